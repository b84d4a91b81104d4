//! The joined grid as a chain: each part is a segment, and a large one is several.

use std::sync::Arc;

use fearless_simd::Level;

use super::part::Part;
use super::template::Template;
use crate::engine::Shard;
use crate::grid::chain::{Chain, Reading, Segments};
use crate::grid::content::Content;
use crate::grid::encoded::Encoded;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats;
use crate::grid::options::ReadOptions;
use crate::grid::rows::{RowSink, read_rows};
use crate::grid::shape::Shape;
use crate::grid::source::{Interrupt, Source};

/// A part that can be split has a segment for about this many bytes.
const SEGMENT_BYTES: u64 = if cfg!(test) { 200 } else { 16 << 20 };

struct Joined {
    parts: Vec<Part>,
    /// The index of each segment's part, and its share of that.
    segments: Vec<(usize, Shard)>,
    options: Arc<ReadOptions>,
    several: Several,
    template: Option<Template>,
    width: usize,
    /// Each strip opens every part again, so only large parts are read in strips, and they are not split.
    strip_columns: Option<usize>,
}

/// What becomes of a part that holds several grids, as a stack or an archive does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grid) enum Several {
    Join,
    /// Nobody asked for the join, so it must not make squares across boards.
    Refuse,
}

/// Takes each grid of a part, and whether it is the only one.
type OnGrid<'a> = dyn FnMut(Box<dyn Source>, bool) -> Result<(), Interrupt> + 'a;

pub(in crate::grid) fn join<'a>(
    parts: Vec<Part>,
    options: Arc<ReadOptions>,
    several: Several,
) -> Result<Content<'a>, GridError> {
    if options.boards {
        return Err(Invalid::SeveralGrids.into());
    }
    let mut joined = Joined {
        template: Template::detect(&parts, &options)?,
        parts,
        segments: Vec::new(),
        several,
        options,
        width: 0,
        strip_columns: None,
    };
    let first = joined.first_grid()?;
    joined.width = first.shape().columns();
    let has_large_part = joined
        .parts
        .iter()
        .any(|part| part.size > 2 * SEGMENT_BYTES);
    joined.strip_columns = first
        .strip_columns()
        .filter(|&columns| has_large_part && columns < joined.width);
    joined.segments = joined.cut();

    let mut shape = Shape::new("", joined.width as u64, None)?;
    shape.detected = first.shape().detected.clone();
    shape.detected.fortran_order = false;
    shape.detected.parts = joined.parts.len();
    Ok(Content::Grid(Box::new(Chain::new(shape, joined))))
}

impl Joined {
    /// That of the first part that is not empty.
    fn first_grid(&self) -> Result<Box<dyn Source>, GridError> {
        let mut first = None;
        for part in &self.parts {
            let outcome = self.for_each_grid(part, Level::new(), &mut |source, _| {
                first = Some(source);
                Err(Interrupt::Stopped)
            });
            match first {
                Some(source) => return Ok(source),
                None => outcome.map_err(Interrupt::into_error)?,
            }
        }
        Err(Invalid::Empty.into())
    }

    fn cut(&self) -> Vec<(usize, Shard)> {
        let mut segments = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let count = match part.is_splittable && self.strip_columns.is_none() {
                true => (part.size / SEGMENT_BYTES).clamp(1, 1 << 20) as u32,
                false => 1,
            };
            let shares = (0..count).flat_map(|share| Shard::new(share, count));
            segments.extend(shares.map(|share| (index, share)));
        }
        segments
    }

    fn for_each_grid(
        &self,
        part: &Part,
        level: Level,
        on_grid: &mut OnGrid<'_>,
    ) -> Result<(), Interrupt> {
        let content = (part.open)().map(Content::Bytes);
        let mut on_allowed = |source: Box<dyn Source>, is_only: bool| {
            if self.several == Several::Refuse && (!is_only || source.shape().stack.is_some()) {
                return Err(GridError::from(Invalid::SeveralGrids).into());
            }
            on_grid(source, is_only)
        };
        self.descend(content, level, true, &mut on_allowed)
            .map_err(|interrupt| match interrupt {
                Interrupt::Failed(error) => Interrupt::Failed(part.blame(error)),
                Interrupt::Stopped => Interrupt::Stopped,
            })
    }

    fn descend(
        &self,
        content: Result<Content<'static>, GridError>,
        level: Level,
        is_only: bool,
        on_grid: &mut OnGrid<'_>,
    ) -> Result<(), Interrupt> {
        let mut visit = |content| match formats::unpack(content, &self.options)? {
            Content::Grid(source) => on_grid(source, is_only),
            Content::Bytes(mut bytes) => {
                let template = self.template.as_ref();
                let layout =
                    template.map(|template| template.apply(&mut bytes, &self.options, level));
                let source = match layout.transpose()?.flatten() {
                    Some(layout) => Box::new(Encoded::new(bytes, layout)?),
                    None => formats::open(bytes, &self.options)?,
                };
                on_grid(source, is_only)
            }
            Content::Several(mut several) => several
                .members
                .try_for_each(|member| self.descend((member.open)(), level, false, on_grid)),
        };
        match visit(content?) {
            Err(Interrupt::Failed(GridError::Invalid(Invalid::Empty))) => Ok(()),
            outcome => outcome,
        }
    }
}

impl Segments for Joined {
    fn sizes(&self) -> Vec<u64> {
        let size =
            |&(part, share): &(usize, Shard)| self.parts[part].size / u64::from(share.count());
        self.segments.iter().map(size).collect()
    }

    fn strip_columns(&self) -> Option<usize> {
        self.strip_columns
    }

    fn read(
        &self,
        segment: usize,
        reading: &Reading<'_>,
        sink: &mut dyn RowSink,
    ) -> Result<u64, Interrupt> {
        let (part, share) = self.segments[segment];
        let mut skipped_lines = 0;
        self.for_each_grid(
            &self.parts[part],
            reading.job.level(),
            &mut |mut source, is_only| {
                let columns = source.shape().columns();
                if columns != self.width {
                    return Err(GridError::from(Invalid::PartWidth {
                        columns,
                        first: self.width,
                    })
                    .into());
                }
                let may_split = share.count() > 1 && is_only && !source.shape().is_transposed();
                // What cannot be split belongs to the first share.
                if (may_split && source.split(share)?) || share.index() == 0 {
                    skipped_lines += read_rows(
                        source,
                        reading.job,
                        reading.columns.clone(),
                        reading.sizes,
                        sink,
                    )?
                    .skipped_inside;
                }
                Ok(())
            },
        )?;
        Ok(skipped_lines)
    }

    /// Each part is verified as its rows are taken.
    fn verify(&self) -> Result<(), GridError> {
        Ok(())
    }
}
