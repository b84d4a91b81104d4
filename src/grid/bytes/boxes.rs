//! Rewrites the box-drawing characters of a table in ASCII, so that the decoders see one-byte separators.
//!
//! ```text
//! ┌───┬───┐      +---+---+
//! │ 4 │ 9 │  ->  | 4 | 9 |
//! ```

use std::io::{self, BufRead, BufReader, Read};

pub(super) struct AsciiBoxes<R> {
    reader: BufReader<R>,
    /// Rewritten bytes that are not yet handed on.
    text: Vec<u8>,
}

impl<R: Read> AsciiBoxes<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::new(reader),
            text: Vec::new(),
        }
    }

    /// The length of the text, without the start of a character that may turn out to draw a box.
    fn settled(&self) -> usize {
        match self.text[..] {
            [.., 0xe2] => self.text.len() - 1,
            [.., 0xe2, 0x94 | 0x95] => self.text.len() - 2,
            _ => self.text.len(),
        }
    }
}

impl<R: Read> Read for AsciiBoxes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut ready = self.settled();
        while ready == 0 {
            let input = self.reader.fill_buf()?;
            let length = input.len();
            if length == 0 {
                ready = self.text.len();
                break;
            }
            for &byte in input {
                self.text.push(byte);
                if let Some(ascii) = self.text.last_chunk().and_then(in_ascii) {
                    self.text.truncate(self.text.len() - 3);
                    self.text.push(ascii);
                }
            }
            self.reader.consume(length);
            ready = self.settled();
        }
        let length = (&self.text[..ready]).read(buffer)?;
        self.text.drain(..length);
        Ok(length)
    }
}

fn in_ascii(utf8: &[u8; 3]) -> Option<u8> {
    match str::from_utf8(utf8).ok()?.parse().ok()? {
        '│' | '┃' | '║' | '┆' | '┊' => Some(b'|'),
        '─' | '━' | '═' | '╌' | '┄' => Some(b'-'),
        '\u{2500}'..='\u{257f}' => Some(b'+'),
        _ => None,
    }
}
