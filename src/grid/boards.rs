//! Takes a text of several grids apart.

use super::bytes::Bytes;
use super::content::{Content, Member};
use super::error::GridError;
use super::paragraphs::Paragraphs;

pub(super) fn split_boards(text: Bytes<'_>, skip_rows: usize) -> Result<Content<'_>, GridError> {
    let mut paragraphs = Paragraphs::of_boards(text, skip_rows)?;
    let size = paragraphs.bytes.whole().map(|text| text.len() as u64);
    let mut has_failed = false;
    let members = (0u64..).map_while(move |index| {
        if has_failed {
            return None;
        }
        let board = next_board(&mut paragraphs).transpose()?;
        has_failed = board.is_err();
        let size = board.as_ref().ok().and_then(Content::size);
        Some(Member::ready(
            format!("[{index}]"),
            size.unwrap_or(0),
            board,
        ))
    });
    Content::of(size, members)
}

fn next_board<'a>(paragraphs: &mut Paragraphs<'_>) -> Result<Option<Content<'a>>, GridError> {
    let board = paragraphs.next().and_then(|paragraph| {
        let Some(paragraph) = paragraph else {
            return Ok(None);
        };
        let mut board = paragraphs.bytes.part(paragraph.range)?;
        board.history.lines_before = paragraph.line - 1;
        Ok(Some(Content::Bytes(board)))
    });
    paragraphs.bytes.verify().and(board)
}
