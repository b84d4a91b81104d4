//! Lines, which end with LF, CRLF or CR.

use memchr::{memchr_iter, memchr2, memmem};

pub(in crate::grid) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub(in crate::grid) fn find_line_end(bytes: &[u8]) -> Option<usize> {
    memchr2(b'\n', b'\r', bytes)
}

/// Whether `bytes[at]` is the LF of a CRLF, and so ends no further line.
pub(super) fn completes_crlf(bytes: &[u8], at: usize) -> bool {
    at > 0 && bytes[at - 1..].starts_with(b"\r\n")
}

/// How many lines end in `bytes[..end]`.
pub(in crate::grid) fn count_lines(bytes: &[u8], end: usize) -> u64 {
    let line_feeds = memchr_iter(b'\n', &bytes[..end]);
    let lone_returns =
        memchr_iter(b'\r', &bytes[..end]).filter(|&at| !completes_crlf(bytes, at + 1));
    (line_feeds.count() + lone_returns.count()) as u64
}

/// Whether a line is a rule of a table: `|---|:-:|`, `+===+===+` or `--- ---`. The row of dashes
/// `| - | - |` is not.
pub(in crate::grid) fn is_rule(line: &[u8]) -> bool {
    let strokes: [&[u8]; 7] = [b"---", b"===", b"-+-", b"+-+", b"+--+", b":-", b"-:"];
    line.iter().all(|byte| b"-=+:| ".contains(byte))
        && strokes
            .iter()
            .any(|stroke| memmem::find(line, stroke).is_some())
}

/// Whether a line is what `psql` writes below a table: `(3 rows)`.
pub(super) fn is_row_count(line: &[u8]) -> bool {
    let count = line.strip_suffix(b" rows)").or(line.strip_suffix(b" row)"));
    matches!(count, Some([b'(', digits @ ..]) if digits.iter().all(u8::is_ascii_digit))
}
