//! Netpbm's grey maps: `P2` or `P5`, the width, the height and the greatest value, and then the cells.

use crate::grid::detect::{Probe, Words};
use crate::grid::dtype::Dtype;
use crate::grid::error::{GridError, Invalid};
use crate::grid::layout::Layout;
use crate::grid::missing::NoData;
use crate::grid::shape::Shape;

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let head = probe.head()?;
    let mut words = Words::new(head, "PGM");
    let Some(magic @ (b"P2" | b"P5" | b"P3" | b"P6")) = words.next() else {
        return Ok(None);
    };
    if words
        .clone()
        .take(3)
        .filter(|word| word[0].is_ascii_digit())
        .count()
        < 3
    {
        return Ok(None);
    }
    if let b"P3" | b"P6" = magic {
        return Err(Invalid::Foreign {
            format: "a colour PPM image",
            advice: "convert it with ppmtopgm",
        }
        .into());
    }
    let width = words.next_size()?;
    let rows = words.next_size()?;
    let greatest = words.next_size()?;
    let shape = Shape::new("pgm", width, Some(rows))?;
    let header = words.offset();
    if magic == b"P2" {
        return probe
            .wrapped_layout(shape, NoData::default(), header)
            .map(Some);
    }

    let size = if greatest < 256 { 1 } else { 2 };
    let dtype = Dtype {
        family: 'u',
        size,
        big_endian: size > 1,
    };
    // Exactly one blank follows the header and its comment, since a cell may look like one.
    let blank = words.offset_past_comment();
    // After a header in CRLF, one byte too many means that every cell is off by one.
    let may_end_line = !head[blank..].starts_with(b"\r\n");
    let start = head.len().min(blank + 1);
    let mut layout = probe.binary_layout(shape, dtype, probe.start + start)?;
    layout.end_mark = may_end_line.then_some(b'\n');
    Ok(Some(layout))
}
