//! What a caller says about an input. An option always wins over what the content suggests.

use std::num::NonZeroUsize;

use super::dtype::Dtype;
use super::missing::NoData;

/// What the content of a file cannot say for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// Cells in a row, for raw binary and flat text.
    pub width: Option<NonZeroUsize>,
    /// The type of raw binary cells.
    pub dtype: Option<Dtype>,
    /// What parts the cells of text.
    pub separator: Option<Separator>,
    /// Words and numbers that stand for a missing cell.
    pub nodata: Option<NoData>,
    /// What to do with a first row or column that may be labels. Without it, that is an error.
    pub labels: Option<Labels>,
    /// Whether a text holds several grids, with a blank line or a line of their shape between them.
    pub boards: bool,
    /// Lines of text to ignore at the top.
    pub skip_rows: usize,
    /// Fields to ignore at the start of every line of delimited text, or columns of a data frame.
    pub skip_columns: usize,
}

/// The answer for a first row or column that may be labels, as one that counts up by one may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Labels {
    /// It is labels.
    Drop,
    /// It is cells.
    Keep,
}

/// What parts the cells of a row of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[non_exhaustive]
pub enum Separator {
    /// `,`
    #[strum(to_string = ",", serialize = "comma")]
    Comma,
    /// `;`
    #[strum(to_string = ";", serialize = "semicolon")]
    Semicolon,
    /// `|`
    #[strum(to_string = "|", serialize = "bar")]
    Bar,
    /// One tab, so that two in a row have a missing cell between them.
    #[strum(to_string = "tab", serialize = "\t", serialize = "\\t")]
    Tab,
    /// Any run of spaces and tabs.
    #[strum(to_string = "blanks", serialize = " ", serialize = "space")]
    Blanks,
    /// Nothing: each digit is a cell.
    #[strum(to_string = "none")]
    Digits,
}

impl Separator {
    /// The byte, if each one ends a field. Only such text can have empty fields.
    #[inline(always)]
    pub(super) fn byte(self) -> Option<u8> {
        match self {
            Self::Comma => Some(b','),
            Self::Semicolon => Some(b';'),
            Self::Bar => Some(b'|'),
            Self::Tab => Some(b'\t'),
            Self::Blanks | Self::Digits => None,
        }
    }
}
