//! Lists the matches of a band in order.

mod earliest;
mod gatherer;
mod lister;
mod writer;

pub(super) use lister::Lister;
