//! Tells whether a file is still as it was when it was opened.

use std::fs::{File, Metadata};
use std::time::SystemTime;

use crate::grid::error::GridError;

pub(super) struct Watch {
    pub file: File,
    pub length: u64,
    modified: Option<SystemTime>,
}

impl Watch {
    pub fn new(file: File, metadata: &Metadata) -> Self {
        Self {
            file,
            length: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }

    /// The system changes the length or the time before it changes the content. So if this passes,
    /// everything that was read before the call is of one version of the file.
    pub fn verify(&self) -> Result<(), GridError> {
        let now = self.file.metadata()?;
        if now.len() == self.length && now.modified().ok() == self.modified {
            Ok(())
        } else {
            Err(GridError::Changed)
        }
    }
}
