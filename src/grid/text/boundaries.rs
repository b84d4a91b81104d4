//! Finds places to cut a text, without decoding it.
//!
//! A *boundary* is an offset at which a row may start: after a line end, or after a row's closing bracket.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr2};

use super::dialect::{Dialect, Rows};
use super::lines::{completes_crlf, find_line_end, is_line_end};
use crate::grid::extent::Tail;
use crate::grid::options::Separator;

impl Dialect {
    /// The boundary after the first row end within `range`, if `bytes` shows one.
    pub fn next_boundary(&self, bytes: &[u8], range: Range<usize>) -> Option<usize> {
        let searched = bytes.get(range.start..range.end.min(bytes.len()))?;
        let Rows::Brackets { open, close, .. } = self.rows else {
            let end = range.start + find_line_end(searched)?;
            let is_crlf = bytes[end] == b'\r' && *bytes.get(end + 1)? == b'\n';
            return Some(end + 1 + usize::from(is_crlf));
        };
        // The last row has no boundary after it, which keeps the closing brackets in one chunk.
        let row_follows = |end: usize| bytes.get(self.skip_joint(bytes, end + 1)) == Some(&open);
        let closes_grid =
            |end: usize| bytes[..end].iter().rfind(|&&byte| !self.is_joint(byte)) == Some(&close);
        let mut ends = memchr_iter(close, searched).map(|end| range.start + end);
        let end = ends.find(|&end| row_follows(end) && !closes_grid(end))?;
        Some(end + 1)
    }

    /// Where the next row starts, from a boundary: past blank lines, comments and rules.
    pub fn next_row(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        loop {
            at += bytes[at..].iter().position(|&byte| !is_line_end(byte))?;
            if self.is_bracketed() || self.starts_row(&bytes[at..]) {
                return Some(at);
            }
            at += find_line_end(&bytes[at..])?;
        }
    }

    /// The boundary after `count` more rows, from a boundary.
    pub fn skip_rows(&self, bytes: &[u8], from: usize, count: usize) -> Option<usize> {
        (0..count).try_fold(from, |at, _| {
            self.next_boundary(bytes, self.next_row(bytes, at)?..bytes.len())
        })
    }

    /// A place to cut near `target`: a boundary within `slack` of it, or else between two fields.
    pub fn cut_near(&self, bytes: &[u8], target: usize, slack: usize) -> Option<usize> {
        let near = bytes.get(..target + 2 * slack)?;
        let after = || self.next_boundary(near, target..near.len());
        let before = || self.next_boundary(near, target.saturating_sub(slack)..target);
        if let Some(boundary) = after().or_else(before) {
            return Some(boundary);
        }
        let has_quotes = memchr(b'"', &near[target..]).is_some();
        let parts_fields = |at: usize| {
            let (previous, next) = (bytes[at - 1], bytes[at]);
            if self.separator == Separator::Digits {
                return previous.is_ascii_digit() && next.is_ascii_digit();
            }
            // A separator with no quote beside it may be inside a quoted cell.
            let is_unquoted = !has_quotes || next == b'"' || bytes[at.saturating_sub(2)] == b'"';
            is_unquoted && self.separates(previous) && !self.is_blank(next) && !self.ends_row(next)
        };
        let parts_lines = |at: usize| !self.is_bracketed() && bytes[at - 1] == b'\n';
        (target.max(1)..bytes.len()).find(|&at| parts_fields(at) || parts_lines(at))
    }

    /// Whether `lines` has a row that is more than bare separators.
    pub fn has_cells(&self, lines: &[u8]) -> bool {
        let mut at = 0;
        while let Some(start) = self.next_row(lines, at) {
            if !self.is_bare(&lines[start..]) {
                return true;
            }
            at = find_line_end(&lines[start..]).map_or(lines.len(), |end| start + end);
        }
        false
    }

    /// What follows the last row of `lines` that has a cell.
    pub fn tail(&self, lines: &[u8]) -> Tail {
        let mut tail = Tail::default();
        let mut end = lines.len();
        while end > 0 {
            let last = end - 1 - usize::from(completes_crlf(lines, end - 1));
            // Long runs of blank lines need no search.
            let start = match lines[..last].last() {
                Some(&byte) if is_line_end(byte) => last,
                _ => memrchr2(b'\n', b'\r', &lines[..last]).map_or(0, |end| end + 1),
            };
            let line = &lines[start..end];
            match line.get(self.skip_blanks(line, 0)) {
                None => {}
                Some(&byte) if is_line_end(byte) => tail.blank_lines += 1,
                _ if !self.starts_row(line) => tail.other_lines += 1,
                _ if self.is_bare(line) => tail.bare_rows += 1,
                _ => break,
            }
            end = start;
        }
        tail
    }
}
