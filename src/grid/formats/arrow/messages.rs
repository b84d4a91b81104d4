//! Finds the *messages*: the schema, the dictionaries and the record batches.
//!
//! A message is a mark, a length, a header of that length, and a body. A stream is a run of them that
//! ends with a length of 0. A file also has a footer that lists them.

use arrow_ipc::{Message, root_as_footer, root_as_message};
use arrow_schema::Schema;

use crate::grid::bytes::Blob;
use crate::grid::error::GridError;
use crate::grid::formats::guard::{damaged, guarded};

pub(super) const FORMAT: &str = "Arrow";
const MAGIC: &[u8] = b"ARROW1";
const MARK: [u8; 4] = [0xff; 4];

pub(super) struct Stored {
    header: Blob,
    pub body: Blob,
}

impl Stored {
    /// Headers are read again for each use, since those of a wide frame are large.
    pub fn with_header<T>(
        &self,
        take: impl FnOnce(Message<'_>) -> Result<T, GridError>,
    ) -> Result<T, GridError> {
        let header = self.header.to_vec()?;
        take(guarded(FORMAT, || root_as_message(&header))?)
    }
}

/// The schema, and the other messages in the order in which they apply.
pub(super) fn list(blob: &Blob) -> Result<(Schema, Vec<Stored>), GridError> {
    match word_at(blob, 0)? {
        MARK => list_stream(blob),
        _ => list_file(blob),
    }
}

fn list_file(blob: &Blob) -> Result<(Schema, Vec<Stored>), GridError> {
    let length_at = blob.len().saturating_sub(4 + MAGIC.len() as u64);
    if blob.part(length_at + 4..blob.len())?.to_vec()? != MAGIC {
        return Err(damaged(FORMAT, "it has no footer"));
    }
    let length = u32::from_le_bytes(word_at(blob, length_at)?);
    let footer = blob
        .part(length_at.wrapping_sub(length.into())..length_at)?
        .to_vec()?;
    let footer = guarded(FORMAT, || root_as_footer(&footer))?;
    let blocks = footer
        .dictionaries()
        .into_iter()
        .chain(footer.recordBatches())
        .flatten();
    let messages = blocks.map(|block| {
        let message = message_at(blob, &mut (block.offset() as u64))?;
        message.ok_or_else(|| damaged(FORMAT, "its footer points at no message"))
    });
    Ok((
        convert(footer.schema())?,
        messages.collect::<Result<_, _>>()?,
    ))
}

fn list_stream(blob: &Blob) -> Result<(Schema, Vec<Stored>), GridError> {
    let mut offset = 0;
    let first =
        message_at(blob, &mut offset)?.ok_or_else(|| damaged(FORMAT, "it has no schema"))?;
    let schema = first.with_header(|header| convert(header.header_as_schema()))?;
    let mut messages = Vec::new();
    while let Some(message) = message_at(blob, &mut offset)? {
        messages.push(message);
    }
    if offset < blob.len() {
        return Err(damaged(FORMAT, "more follows the end of the stream"));
    }
    Ok((schema, messages))
}

fn convert(schema: Option<arrow_ipc::Schema<'_>>) -> Result<Schema, GridError> {
    let schema = schema.filter(|schema| schema.endianness().equals_to_target_endianness());
    let schema =
        schema.ok_or_else(|| damaged(FORMAT, "it has no schema in this machine's byte order"))?;
    guarded(FORMAT, || arrow_ipc::convert::try_fb_to_schema(schema))
}

/// Moves `offset` past the message there. `None` is the end of a stream.
fn message_at(blob: &Blob, offset: &mut u64) -> Result<Option<Stored>, GridError> {
    // Writers before 2019 had no mark.
    if word_at(blob, *offset)? == MARK {
        *offset += 4;
    }
    let length = u32::from_le_bytes(word_at(blob, *offset)?);
    *offset += 4;
    if length == 0 {
        return Ok(None);
    }
    let header = blob.part_at(*offset, length.into())?;
    *offset += header.len();
    let mut message = Stored {
        header,
        body: blob.part(0..0)?,
    };
    message.body =
        message.with_header(|header| Ok(blob.part_at(*offset, header.bodyLength() as u64)?))?;
    *offset += message.body.len();
    Ok(Some(message))
}

fn word_at(blob: &Blob, offset: u64) -> Result<[u8; 4], GridError> {
    let mut word = [0; 4];
    std::io::Read::read_exact(&mut blob.part_at(offset, 4)?.reader(), &mut word)?;
    Ok(word)
}
