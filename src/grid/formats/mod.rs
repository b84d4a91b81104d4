//! The formats, a file each. To add one, write its `recognise` and list it in `registry`.

mod delimited;
mod foreign;
mod memory;
mod nested;
mod npy;
mod pgm;
mod raster;
mod raw;
mod registry;

pub(super) use foreign::starts_json_object;
pub(super) use memory::Memory;
pub(super) use registry::declares_its_shape;
pub(super) use registry::{detect, open};
