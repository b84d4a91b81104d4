//! The words of a raster's header, without its comments.

use crate::grid::error::{GridError, Invalid, Limit};
use crate::grid::spelling::{excerpt, quoted};
use crate::grid::text::find_line_end;

#[derive(Clone)]
pub(in crate::grid) struct Words<'a> {
    head: &'a [u8],
    at: usize,
    /// The format's name, for errors.
    format: &'static str,
}

impl<'a> Words<'a> {
    pub fn new(head: &'a [u8], format: &'static str) -> Self {
        Self {
            head,
            at: 0,
            format,
        }
    }

    /// The offset after the last word.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The same, after a comment that touches that word.
    pub fn offset_past_comment(&self) -> usize {
        match &self.head[self.at..] {
            comment @ [b'#', ..] => self.at + find_line_end(comment).unwrap_or(comment.len()),
            _ => self.at,
        }
    }

    /// Takes the next word if it is one of `keys`, in any case. A value may touch a key's colon.
    pub fn key<'k>(&mut self, keys: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
        let mut after = self.clone();
        let word = after.next()?;
        let name = word.split_inclusive(|&byte| byte == b':').next()?;
        let key = keys
            .into_iter()
            .find(|key| name.eq_ignore_ascii_case(key.as_bytes()))?;
        self.at = after.at - (word.len() - name.len());
        Some(key)
    }

    /// Reads a word of the header as a count of rows or columns.
    pub fn size(&self, word: Option<&[u8]>) -> Result<u64, GridError> {
        let word = word.ok_or_else(|| self.damaged("is cut short"))?;
        match String::from_utf8_lossy(word).parse() {
            Ok(size) => Ok(size),
            Err(_) if word.iter().all(u8::is_ascii_digit) => Err(Limit::Shape.into()),
            Err(_) => Err(self.damaged(&format!("has {} for a size", quoted(&excerpt(word))))),
        }
    }

    pub fn next_size(&mut self) -> Result<u64, GridError> {
        let word = self.next();
        self.size(word)
    }

    pub fn damaged(&self, damage: &str) -> GridError {
        GridError::Invalid(Invalid::Header {
            format: self.format,
            damage: damage.to_owned(),
        })
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let mut rest = self.head[self.at..].trim_ascii_start();
        while *rest.first()? == b'#' {
            rest = rest[find_line_end(rest)?..].trim_ascii_start();
        }
        let word = rest
            .split(|&byte| byte.is_ascii_whitespace() || byte == b'#')
            .next()?;
        self.at = self.head.len() - rest.len() + word.len();
        Some(word)
    }
}
