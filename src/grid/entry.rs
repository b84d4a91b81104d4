//! Opens an input into its grids.

use std::sync::Arc;

use super::boards::split_boards;
use super::bytes::Bytes;
use super::content::{Content, Cost, Member, Members};
use super::error::{GridError, Invalid};
use super::formats;
use super::options::ReadOptions;
use super::source::Source;
use crate::engine::Progress;

/// An input, or something inside one, that is yet to be opened.
pub(crate) struct Entry<'a> {
    member: Member<'a>,
    options: Arc<ReadOptions>,
}

pub(crate) enum Opened<'a> {
    One(Box<dyn Source + 'a>),
    Several {
        /// The sum of the entries' sizes, if it is known.
        size: Option<u64>,
        entries: Box<dyn Iterator<Item = Entry<'a>> + Send + 'a>,
    },
}

impl<'a> Entry<'a> {
    pub(super) fn new(member: Member<'a>, options: Arc<ReadOptions>) -> Self {
        Self { member, options }
    }

    /// What to add to the name of whatever holds it.
    pub fn suffix(&self) -> &str {
        &self.member.suffix
    }

    pub fn cost(&self) -> Cost {
        self.member.cost
    }

    pub(super) fn options(&self) -> Arc<ReadOptions> {
        Arc::clone(&self.options)
    }

    /// A wait for a pipe ends when `progress` is cancelled.
    pub fn open(self, progress: &'a Progress) -> Result<Opened<'a>, GridError> {
        let options = self.options();
        Ok(match self.unpack(Some(progress))? {
            Content::Bytes(bytes) if options.boards => {
                return Self::open_boards(bytes, &options, progress);
            }
            Content::Bytes(bytes) => Opened::One(formats::open(bytes, &options)?),
            Content::Grid(source) => Opened::One(source),
            Content::Several(members) => Opened::several(members, options),
        })
    }

    fn open_boards(
        mut text: Bytes<'a>,
        options: &ReadOptions,
        progress: &'a Progress,
    ) -> Result<Opened<'a>, GridError> {
        if formats::is_one_grid_by_format(&mut text, options)? {
            return Ok(Opened::One(formats::open(text, options)?));
        }
        let size = text.size.unwrap_or(0);
        let boards = Member::ready(String::new(), size, split_boards(text, options.skip_rows));
        let options = ReadOptions {
            boards: false,
            skip_rows: 0,
            ..options.clone()
        };
        Self::new(boards, options.into()).open(progress)
    }

    /// Opens an entry that must be one grid.
    pub fn open_one(self, progress: &'a Progress) -> Result<Box<dyn Source + 'a>, GridError> {
        match self.open(progress)? {
            Opened::One(source) if source.shape().stack.is_none() => return Ok(source),
            Opened::One(_) => {}
            Opened::Several { mut entries, .. } => {
                if let (Some(only), None) = (entries.next(), entries.next()) {
                    return only.open_one(progress);
                }
            }
        }
        Err(Invalid::SeveralGrids.into())
    }

    /// Takes off compression and containers. Any bytes that are left are text or plain binary cells.
    pub(super) fn unpack(self, progress: Option<&'a Progress>) -> Result<Content<'a>, GridError> {
        let mut content = (self.member.open)()?;
        if let (Content::Bytes(bytes), Some(progress)) = (&mut content, progress) {
            bytes.cancel_with(progress);
        }
        formats::unpack(content, &self.options)
    }
}

impl<'a> Opened<'a> {
    fn several(members: Members<'a>, options: Arc<ReadOptions>) -> Self {
        let entries = members
            .members
            .map(move |member| Entry::new(member, Arc::clone(&options)));
        Self::Several {
            size: members.size,
            entries: Box::new(entries),
        }
    }
}
