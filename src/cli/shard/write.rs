//! Writes one shard's report.

use std::io;

use loshu::Shard;
use serde::Serialize;

use super::{Closing, FORMAT_VERSION};
use crate::cli::output::Output;
use crate::cli::render::json_line;

pub struct Writer {
    out: Output,
    shard: Shard,
    limit: Option<u64>,
    records: u64,
}

impl Writer {
    /// No shard needs more records than the whole job's `limit`.
    pub fn new(out: Output, shard: Shard, limit: Option<u64>) -> Self {
        Self {
            out,
            shard,
            limit,
            records: 0,
        }
    }

    fn is_full(&self) -> bool {
        self.limit == Some(self.records)
    }

    /// A record's first field is `part`, a number that `merge` orders the records of all shards by.
    pub fn record(&mut self, record: &impl Serialize) -> io::Result<()> {
        if self.is_full() {
            return Ok(());
        }
        self.records += 1;
        json_line(&mut self.out, record)
    }

    pub fn finish(mut self, job: &impl Serialize, result: &impl Serialize) -> anyhow::Result<()> {
        let (shard, shards, records) = (self.shard.index(), self.shard.count(), self.records);
        let loshu_version = env!("CARGO_PKG_VERSION").to_owned();
        json_line(
            &mut self.out,
            &Closing {
                format_version: FORMAT_VERSION,
                loshu_version,
                shard,
                shards,
                records,
                job,
                result,
            },
        )?;
        self.out.finish()
    }
}
