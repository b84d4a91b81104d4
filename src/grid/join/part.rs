//! One input among those that are joined.

use crate::grid::bytes::Bytes;
use crate::grid::error::GridError;

pub(in crate::grid) struct Part {
    pub name: String,
    pub size: u64,
    /// Whether several tasks may each read a share of it.
    pub is_splittable: bool,
    /// The task before a part opens it too, for the rows that its last windows reach.
    pub open: Box<dyn Fn() -> Result<Bytes<'static>, GridError> + Send + Sync>,
}

impl Part {
    /// A part that could be read only once, and so is copied first.
    pub fn spooled(name: String, bytes: Bytes<'_>) -> Result<Self, GridError> {
        let blob = bytes.into_blob()?;
        Ok(Self {
            name,
            size: blob.len(),
            is_splittable: false,
            open: Box::new(move || Bytes::of(blob.clone())),
        })
    }

    /// Says that an error is this part's.
    pub fn blame(&self, error: GridError) -> GridError {
        match error {
            GridError::Engine(_) => error,
            _ => GridError::Part {
                name: self.name.clone(),
                error: Box::new(error),
            },
        }
    }
}
