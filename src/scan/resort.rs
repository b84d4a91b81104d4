//! Puts matches into row order.
//!
//! A transposed match is a match, so a grid in Fortran order is scanned as it is stored, and its listing
//! comes column by column. That of a grid in strips comes strip by strip. Either is sorted in runs, which
//! go to temporary files and are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::ControlFlow;

use super::batch::{Batch, Detail};
use super::summary::Position;

/// Row, column, order, and the two halves of the sum. The cells follow, if there are any.
const HEAD: usize = 5;
/// This many runs of one size are merged into one, which bounds the open files.
const FAN_IN: usize = 64;

pub(super) struct Resorter {
    detail: Detail,
    is_transposed: bool,
    run_words: usize,
    words: Vec<i64>,
    starts: Vec<usize>,
    /// Sorted runs, each with how many merges made it.
    runs: Vec<(File, u32)>,
}

impl Resorter {
    pub fn new(detail: Detail, is_transposed: bool, run_words: usize) -> Self {
        Self {
            detail,
            is_transposed,
            run_words,
            words: Vec::new(),
            starts: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn add(&mut self, batch: &Batch) -> io::Result<()> {
        for found in batch.iter() {
            let Position { order, row, column } = found.position;
            let (row, column) = if self.is_transposed {
                (column, row)
            } else {
                (row, column)
            };
            self.starts.push(self.words.len());
            self.words.extend([
                row as i64,
                column as i64,
                order as i64,
                found.sum as i64,
                (found.sum >> 64) as i64,
            ]);
            let cells = found.square.map_or(&[][..], |square| square.cells());
            if self.is_transposed {
                let mirrored = |index: usize| cells[index % order * order + index / order];
                self.words.extend((0..cells.len()).map(mirrored));
            } else {
                self.words.extend(cells);
            }
        }
        if self.words.len() >= self.run_words {
            self.spill()
        } else {
            Ok(())
        }
    }

    /// Passes on every match so far, unless the handler breaks.
    pub fn drain(
        &mut self,
        on_batch: &mut dyn FnMut(Batch) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let mut held = Vec::new();
        self.write_sorted(&mut held)?;
        let mut runs = readers(std::mem::take(&mut self.runs));
        runs.push(Box::new(&held[..]));
        let mut batch = Batch::default();
        let flow = merge(runs, self.detail, |record| {
            let position = Position {
                row: record[0] as u64,
                column: record[1] as u64,
                order: record[2] as usize,
            };
            batch.entries.push((
                position,
                i128::from(record[4]) << 64 | i128::from(record[3] as u64),
            ));
            batch.cells.extend(&record[HEAD..]);
            Ok(if batch.is_full() {
                on_batch(std::mem::take(&mut batch))
            } else {
                ControlFlow::Continue(())
            })
        })?;
        Ok(if flow.is_continue() && !batch.entries.is_empty() {
            on_batch(batch)
        } else {
            flow
        })
    }

    fn write_sorted(&mut self, out: &mut impl Write) -> io::Result<()> {
        let words = &self.words;
        self.starts
            .sort_unstable_by_key(|&start| &words[start..start + 3]);
        for start in self.starts.drain(..) {
            out.write_all(bytemuck::cast_slice(
                &words[start..start + length(&words[start..], self.detail)],
            ))?;
        }
        self.words.clear();
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let run = write_run(|out| self.write_sorted(out))?;
        self.runs.push((run, 0));
        while let Some(first) = self.runs.len().checked_sub(FAN_IN)
            && self.runs[first].1 == self.runs[first + FAN_IN - 1].1
        {
            let (merges, runs) = (self.runs[first].1 + 1, readers(self.runs.split_off(first)));
            let run = write_run(|out| {
                merge(runs, self.detail, |record| {
                    out.write_all(bytemuck::cast_slice(record))
                        .map(ControlFlow::Continue)
                })
                .map(drop)
            })?;
            self.runs.push((run, merges));
        }
        Ok(())
    }
}

fn length(record: &[i64], detail: Detail) -> usize {
    HEAD + if detail == Detail::Cells {
        (record[2] * record[2]) as usize
    } else {
        0
    }
}

fn write_run(fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<File> {
    let mut out = BufWriter::with_capacity(1 << 16, tempfile::tempfile()?);
    fill(&mut out)?;
    let mut file = out.into_inner()?;
    file.rewind().map(|()| file)
}

fn readers<'a>(runs: Vec<(File, u32)>) -> Vec<Box<dyn io::BufRead + 'a>> {
    runs.into_iter()
        .map(|(file, _)| Box::new(BufReader::with_capacity(1 << 16, file)) as _)
        .collect()
}

fn merge(
    mut runs: Vec<Box<dyn io::BufRead + '_>>,
    detail: Detail,
    mut take: impl FnMut(&[i64]) -> io::Result<ControlFlow<()>>,
) -> io::Result<ControlFlow<()>> {
    let (mut heap, mut record) = (BinaryHeap::new(), Vec::new());
    let mut to_advance = 0..runs.len();
    loop {
        for run in to_advance {
            if !runs[run].fill_buf()?.is_empty() {
                let mut head = [0i64; HEAD];
                runs[run].read_exact(bytemuck::cast_slice_mut(&mut head))?;
                heap.push(Reverse((head, run)));
            }
        }
        let Some(Reverse((head, run))) = heap.pop() else {
            return Ok(ControlFlow::Continue(()));
        };
        record.resize(length(&head, detail), 0);
        record[..HEAD].copy_from_slice(&head);
        runs[run].read_exact(bytemuck::cast_slice_mut(&mut record[HEAD..]))?;
        if take(&record)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        to_advance = run..run + 1;
    }
}
