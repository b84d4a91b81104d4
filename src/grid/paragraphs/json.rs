//! Finds the value of every `"cells"` key in a JSON text, at any depth, without holding the rest.

use std::ops::Range;

use crate::grid::error::Problem;

const KEY: &[u8] = b"\"cells\"";

/// Follows one JSON value a byte at a time.
#[derive(Default)]
pub(super) struct CellsFinder {
    /// Brackets and braces that are open.
    depth: usize,
    string: Option<OpenString>,
    /// Whether the last string was the key, and nothing but its colon has followed.
    follows_key: bool,
    /// Where the list of cells that is open starts, and the depth outside it.
    list: Option<(usize, usize)>,
    /// How many square brackets have opened in a row.
    opened_in_a_row: usize,
    has_found: bool,
}

struct OpenString {
    /// How much of [`KEY`] it matches, if it has not differed yet.
    matched: Option<usize>,
    is_escaped: bool,
}

pub(super) enum Step {
    More,
    /// A list of cells has closed, at these offsets.
    Cells(Range<usize>),
    /// The value has ended.
    End,
}

impl CellsFinder {
    /// Where the list of cells that is open starts.
    pub fn list_start(&self) -> Option<usize> {
        self.list.map(|(start, _)| start)
    }

    /// Takes the byte at `offset`.
    pub fn step(&mut self, byte: u8, offset: usize) -> Result<Step, Problem> {
        if self.string.is_some() {
            self.step_in_string(byte);
            return Ok(Step::More);
        }
        if byte.is_ascii_whitespace() || byte == b':' {
            return Ok(Step::More);
        }
        let follows_key = std::mem::take(&mut self.follows_key);
        let opened_in_a_row = std::mem::take(&mut self.opened_in_a_row);
        match byte {
            b'"' => {
                self.string = Some(OpenString {
                    matched: Some(1),
                    is_escaped: false,
                });
            }
            b'[' | b'{' => {
                if byte == b'[' && follows_key && self.list.is_none() {
                    self.list = Some((offset, self.depth));
                }
                self.opened_in_a_row = if byte == b'[' { opened_in_a_row + 1 } else { 0 };
                self.depth += 1;
            }
            b']' | b'}' => return self.close(offset),
            // Rows of numbers under any other key may be a square, which must not go unchecked.
            _ if opened_in_a_row > 1 && self.list.is_none() => return Err(Problem::NoCellsKey),
            _ => {}
        }
        Ok(Step::More)
    }

    fn step_in_string(&mut self, byte: u8) {
        let Some(string) = &mut self.string else {
            return;
        };
        string.matched = string
            .matched
            .filter(|&at| KEY.get(at) == Some(&byte))
            .map(|at| at + 1);
        if std::mem::take(&mut string.is_escaped) {
            return;
        }
        string.is_escaped = byte == b'\\';
        if byte == b'"' {
            self.follows_key = string.matched == Some(KEY.len());
            self.string = None;
        }
    }

    fn close(&mut self, offset: usize) -> Result<Step, Problem> {
        self.depth = self.depth.saturating_sub(1);
        if let Some((start, _)) = self.list.take_if(|&mut (_, depth)| depth == self.depth) {
            self.has_found = true;
            return Ok(Step::Cells(start..offset + 1));
        }
        match (self.depth, self.has_found) {
            (0, true) => Ok(Step::End),
            (0, false) => Err(Problem::NoCellsKey),
            _ => Ok(Step::More),
        }
    }
}
