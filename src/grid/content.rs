//! What an input turns out to hold: one grid, or several.

use super::bytes::Bytes;
use super::error::{GridError, Invalid};
use super::source::Source;

pub(super) enum Content<'a> {
    /// A file's bytes, whose format is yet to be found.
    Bytes(Bytes<'a>),
    Grid(Box<dyn Source + 'a>),
    Several(Members<'a>),
}

/// The files of a folder or an archive, the sheets of a workbook, or the pages of an image.
pub(super) struct Members<'a> {
    /// The sum of their sizes, if it is known.
    pub size: Option<u64>,
    pub members: Box<dyn Iterator<Item = Member<'a>> + Send + 'a>,
}

/// Something that any thread can open.
pub(super) struct Member<'a> {
    /// What to add to the name of the input that holds it: `/a.csv` or `[first]`.
    pub suffix: String,
    pub cost: Cost,
    pub open: Box<dyn FnOnce() -> Result<Content<'a>, GridError> + Send + 'a>,
}

/// What a scheduler needs to know of an input before it is opened.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// In bytes, if it is known.
    pub size: Option<u64>,
    /// Whether most of the work is a decompression that one thread has to do.
    pub is_serial: bool,
}

impl Cost {
    pub(super) fn of_size(size: u64) -> Self {
        Self {
            size: Some(size),
            is_serial: false,
        }
    }
}

impl<'a> Member<'a> {
    pub fn new(
        suffix: String,
        cost: Cost,
        open: impl FnOnce() -> Result<Content<'a>, GridError> + Send + 'a,
    ) -> Self {
        Self {
            suffix,
            cost,
            open: Box::new(open),
        }
    }

    /// A member that is already open, or has failed.
    pub fn ready(suffix: String, size: u64, content: Result<Content<'a>, GridError>) -> Self {
        Self::new(suffix, Cost::of_size(size), || content)
    }
}

impl<'a> Content<'a> {
    /// In bytes, if it is known.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Bytes(bytes) => bytes.size,
            Self::Grid(source) => source.size(),
            Self::Several(members) => members.size,
        }
    }

    /// The content of a file with these members. A lone member stands for the file, and needs no suffix.
    pub fn of(
        size: Option<u64>,
        members: impl Iterator<Item = Member<'a>> + Send + 'a,
    ) -> Result<Self, GridError> {
        let mut members = members.peekable();
        let first = members.next().ok_or(Invalid::Empty)?;
        if members.peek().is_none() {
            return (first.open)();
        }
        let members = Box::new(std::iter::once(first).chain(members));
        Ok(Self::Several(Members { size, members }))
    }
}

impl<'a> From<Vec<Member<'a>>> for Members<'a> {
    fn from(members: Vec<Member<'a>>) -> Self {
        Self {
            size: members.iter().map(|member| member.cost.size).sum(),
            members: Box::new(members.into_iter()),
        }
    }
}
