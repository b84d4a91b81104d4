//! An enumeration in shards: what each one stores, and how the stored parts are joined.

use anyhow::{Context, ensure};
use loshu::{Enumerate, Shard};
use serde::{Deserialize, Serialize};

use super::Job;
use crate::cli::Status;
use crate::cli::options::Format;
use crate::cli::output::Output;
use crate::cli::shard::{Reports, Writer};

/// `part` is the task's number, and `ranks` are the cells as indices into the sorted numbers.
#[derive(Serialize, Deserialize)]
struct Record<Ranks> {
    part: u64,
    ranks: Ranks,
}

/// A listing has its records instead.
#[derive(Serialize, Deserialize)]
struct Outcome {
    partial_count: Option<u128>,
}

pub(super) fn run(
    job: &Job,
    request: &Enumerate<'_>,
    shard: Shard,
    out: Output,
) -> anyhow::Result<Status> {
    let mut writer = Writer::new(out, shard, job.limit);
    let partial_count = if job.list {
        super::list(request, |batch| {
            batch.ranks().try_for_each(|ranks| {
                writer.record(&Record {
                    part: batch.task(),
                    ranks,
                })
            })
        })?;
        None
    } else {
        Some(request.count()?)
    };
    writer
        .finish(job, &Outcome { partial_count })
        .map(|()| Status::Success)
}

pub fn merge(
    reports: &Reports,
    out: Output,
    format: Format,
    expected: Option<u128>,
) -> anyhow::Result<Status> {
    let job: Job = reports.job()?;
    if !job.list {
        let total = reports
            .results::<Outcome>()?
            .iter()
            .try_fold(0u128, |total, outcome| {
                total.checked_add(outcome.partial_count?)
            });
        return job
            .count(total.context("a report has no usable count")?)
            .print(out, format, expected);
    }
    ensure!(
        (1..=loshu::enumerate::MAX_ORDER).contains(&job.order),
        "the reports are damaged: no job has order {}",
        job.order
    );
    let cells = job.order * job.order;
    let (mut listing, numbers) = (
        job.listing(out, format),
        job.numbers.as_ref().map_or(cells, Vec::len),
    );
    let records = reports
        .parts()
        .into_iter()
        .flat_map(|(part, shard)| reports.records::<Record<Vec<u16>>>(part, shard));
    for record in records.take(job.limit.map_or(usize::MAX, |limit| limit as usize)) {
        let ranks = record?.ranks;
        ensure!(
            ranks.len() == cells && ranks.iter().all(|&rank| usize::from(rank) < numbers),
            "a stored square is damaged"
        );
        listing.print(std::iter::once(&ranks[..]))?;
    }
    listing.finish(expected)
}
