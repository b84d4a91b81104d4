//! Counts matches in a fixed number of bins, however large the grid turns out to be.

use super::search::Hits;

/// The most bins along each side.
const SIDE: usize = 64;

/// How many matches have their top left cell in each rectangle of a grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Density {
    /// A bin has 2^shift rows, and columns.
    shifts: [u32; 2],
    counts: Vec<u64>,
}

impl Default for Density {
    fn default() -> Self {
        Self {
            shifts: [0; 2],
            counts: vec![0; SIDE * SIDE],
        }
    }
}

impl Density {
    /// The rows and the columns in a bin.
    pub fn bin_size(&self) -> (u64, u64) {
        (1 << self.shifts[0], 1 << self.shifts[1])
    }

    /// The first row, the first column and the count of each bin that has a match.
    pub fn bins(&self) -> impl Iterator<Item = (u64, u64, u64)> {
        let bins = self
            .counts
            .iter()
            .enumerate()
            .filter(|&(_, &count)| count > 0);
        bins.map(|(index, &count)| {
            (
                ((index / SIDE) as u64) << self.shifts[0],
                ((index % SIDE) as u64) << self.shifts[1],
                count,
            )
        })
    }

    /// Doubles the bins until they reach this cell.
    pub(super) fn cover(&mut self, row: u64, column: u64) {
        let shift =
            |index: u64, least: u32| (u64::BITS - (index / SIDE as u64).leading_zeros()).max(least);
        let shifts = [shift(row, self.shifts[0]), shift(column, self.shifts[1])];
        if shifts != self.shifts {
            let finer = std::mem::replace(
                self,
                Self {
                    shifts,
                    ..Self::default()
                },
            );
            finer
                .bins()
                .for_each(|(row, column, count)| self.add(row, column, count));
        }
    }

    fn add(&mut self, row: u64, column: u64, count: u64) {
        self.cover(row, column);
        self.counts
            [(row >> self.shifts[0]) as usize * SIDE + (column >> self.shifts[1]) as usize] +=
            count;
    }

    /// Adds hits a bin at a time, since a dense grid has billions.
    pub(super) fn add_hits(&mut self, mut hits: Hits, rows_before: u64) {
        while let Some((row, column)) = hits.positions().next() {
            let (row, column) = (rows_before + row as u64, column as u64);
            let (along, size) = if hits.vertical {
                (row, self.bin_size().0)
            } else {
                (column, self.bin_size().1)
            };
            let end = u64::from(hits.mask.trailing_zeros()) + size - along % size;
            let later = if end < 64 { hits.mask >> end << end } else { 0 };
            self.add(row, column, (hits.mask ^ later).count_ones().into());
            hits.mask = later;
        }
    }

    pub(super) fn transposed(&self) -> Self {
        let mut transposed = Self {
            shifts: [self.shifts[1], self.shifts[0]],
            ..Self::default()
        };
        self.bins()
            .for_each(|(row, column, count)| transposed.add(column, row, count));
        transposed
    }
}
