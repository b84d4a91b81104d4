//! Binary cells with no header. The options give their type and the width.

use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid};
use crate::grid::layout::Layout;
use crate::grid::shape::Shape;

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let Some(dtype) = probe.options.dtype else {
        return Ok(None);
    };
    let width = probe.options.width.ok_or(Invalid::NoWidth)?;
    let shape = Shape::new("raw", width.get() as u64, None)?;
    probe.binary_layout(shape, dtype, 0).map(Some)
}
