//! Why a grid cannot be read.

use std::io;

/// Why a grid cannot be read. The message says what was found, where, and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// Opening, reading or decompressing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Text that is not a grid of integers.
    #[error("line {line}{}: {problem}", field.map_or(String::new(), |field| format!(", field {field}")))]
    Text {
        /// The line, from 1.
        line: u64,
        /// The field, from 1, where one is at fault.
        field: Option<usize>,
        /// What is wrong there.
        problem: String,
    },
    /// The input as a whole is not a grid that can be read.
    #[error("{0}")]
    Invalid(String),
    /// The input is past a stated limit, or the job does not fit in memory.
    #[error("{0}")]
    Limit(String),
    /// The file was cut short, rewritten or unreadable while it was being read.
    #[error(
        "the file changed, or its storage failed, while it was being read; scan it again once it is complete"
    )]
    Changed,
}

impl GridError {
    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(super) fn on_line(line: u64, problem: impl Into<String>) -> Self {
        Self::Text {
            line,
            field: None,
            problem: problem.into(),
        }
    }
}

/// Input text, shortened and with control characters escaped, for a message.
pub(super) fn excerpt(text: &[u8]) -> String {
    const LONGEST: usize = 40;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    let shown = shown
        .escape_debug()
        .to_string()
        .replace("\\\"", "\"")
        .replace("\\'", "'");
    format!("`{shown}{}`", if text.len() > LONGEST { "…" } else { "" })
}
