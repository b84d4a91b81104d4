//! Turns a semi-magic square, known only up to the order of its rows and columns, into squares.
//!
//! A pair of diagonals fixes the order up to 32 moves (8 at order 3): rows and columns permuted alike
//! and symmetrically about the middle, a reflection, and transposition. A given cell leaves only the
//! moves that bring its number to it.

use fearless_simd::Simd;

use super::columns::{Chunks, Path, index};
use super::diagonals::{Permutation, permutations};
use super::{MOST_ORDER, Series, Set};
use crate::engine::Stopped;
use crate::enumerate::batch::Yield;
use crate::enumerate::problem::Problem;
use crate::square::{Class, frenicle_pairs};

/// Ranks row by row, or the cell that a move takes each cell from.
type Cells = [u8; 32];

pub(super) struct Speller {
    order: usize,
    listing: bool,
    semi: bool,
    moves: Vec<Cells>,
    /// For each cell, the moves that bring it to the first given. Without givens, all are under cell 0.
    arriving: Vec<Vec<Cells>>,
    givens: Vec<(usize, usize)>,
    /// All the given numbers, and those of each row and of each column. Empty for a single given.
    given_numbers: Set,
    given_lines: [Vec<Set>; 2],
    /// How many orders of rows and columns suit the givens, for the semi-magic class.
    free_orders: u64,
    ascending: Vec<(usize, usize)>,
    /// The offsets and their sum, where sums modulo 256 can mislead.
    exact: Option<(Vec<i128>, i128)>,
}

impl Speller {
    pub fn new(problem: &Problem, sum: i128, listing: bool) -> Self {
        let (order, offsets, givens) = (problem.order, &problem.offsets, problem.givens.clone());
        let transposes = givens.len() < 2;
        let symmetric = |p: &Permutation| {
            (0..order).all(|index| usize::from(p[index] + p[order - 1 - index]) == order - 1)
        };
        let mut moves = Vec::new();
        for p in permutations(order).into_iter().filter(symmetric) {
            for (mirror, transpose) in [(false, false), (true, false), (false, true), (true, true)]
                .into_iter()
                .take(if transposes { 4 } else { 2 })
            {
                moves.push(std::array::from_fn(|cell| {
                    let (row, column) = (
                        p[cell / order % order],
                        p[if mirror { order - 1 - cell % order } else { cell % order }],
                    );
                    if transpose { column * order as u8 + row } else { row * order as u8 + column }
                }));
            }
        }
        let arrives = |from: usize| {
            moves
                .iter()
                .copied()
                .filter(|sources: &Cells| givens.first().map_or(0, |&(cell, _)| sources[cell].into()) == from)
                .collect()
        };
        let lines = |line_of: &dyn Fn(usize) -> usize| {
            let numbers = |line| {
                givens
                    .iter()
                    .filter(|&&(cell, _)| line_of(cell) == line)
                    .fold(0, |set, &(_, rank)| set | 1 << rank)
            };
            (0..order).map(numbers).filter(|&set| set != 0).collect::<Vec<Set>>()
        };
        let given_lines = [lines(&|cell| cell / order), lines(&|cell| cell % order)];
        let free_orders = given_lines
            .iter()
            .map(|lines| (1..=(order - lines.len()) as u64).product::<u64>())
            .product::<u64>();
        let (least, greatest) =
            (offsets[..order].iter().sum::<i128>(), offsets.iter().rev().take(order).sum::<i128>());
        Self {
            order,
            listing,
            semi: problem.class == Class::Semi,
            arriving: (0..problem.cells()).map(arrives).collect(),
            moves,
            given_numbers: if transposes { 0 } else { given_lines[0].iter().sum() },
            given_lines,
            free_orders: free_orders << u32::from(transposes),
            givens,
            ascending: if problem.unique && listing { frenicle_pairs(order) } else { Vec::new() },
            exact: (greatest - sum > 255 || sum - least > 255).then(|| (offsets.clone(), sum)),
        }
    }

    /// Whether a series can be a row (axis 0) or a column: it has all of one line's givens, or none.
    #[inline(always)]
    pub fn allows(&self, axis: usize, series: Set) -> bool {
        series & self.given_numbers == 0 || self.given_lines[axis].contains(&(series & self.given_numbers))
    }

    /// Whether every pair of diagonals stands for the same number of squares, which need not be seen.
    #[inline(always)]
    pub fn counts_pairs(&self) -> bool {
        self.order > 3 && !self.listing && !self.semi && self.givens.is_empty() && self.exact.is_none()
    }

    #[inline(always)]
    pub fn squares_per_pair(&self) -> u64 {
        self.moves.len() as u64
    }

    /// Lists the squares of the column choices in `paths`, or returns their count.
    #[inline(always)]
    pub fn spell<S: Simd>(
        &self,
        simd: S,
        series: &Series,
        (rows, doubled): (&[Set; MOST_ORDER], bool),
        chunks: &Chunks,
        paths: &[Path],
        out: &mut Yield<'_>,
    ) -> Result<u64, Stopped> {
        let (transversals, mut count) = (&series.transversals, 0);
        for &path in paths {
            let mut columns = [0, 1, 2, 3, 0].map(
                #[inline(always)]
                |group| chunks.sets[group][index(path, group)],
            );
            columns[self.order - 1] = series.all ^ columns[0] ^ columns[1] ^ columns[2] ^ columns[3];
            if !self.allows(1, columns[self.order - 1]) {
                continue;
            } else if self.semi {
                count += self.free_orders << u32::from(doubled);
                continue;
            }
            let [even, odd] = transversals.magic(simd, chunks, path);
            let mut magic = u128::from(odd) << 64 | u128::from(even);
            while magic.count_ones() > 1 {
                let first = magic.trailing_zeros() as usize;
                magic &= magic - 1;
                let mut partners = magic & transversals.partners[first];
                while partners != 0 {
                    let diagonals = [first, partners.trailing_zeros() as usize]
                        .map(|number| transversals.permutations[number % 128]);
                    count += self.spell_pair(rows, &columns, diagonals, doubled, out)?;
                    partners &= partners - 1;
                }
            }
        }
        Ok(count)
    }

    fn spell_pair(
        &self,
        rows: &[Set; MOST_ORDER],
        columns: &[Set; MOST_ORDER],
        [main, other]: [Permutation; 2],
        doubled: bool,
        out: &mut Yield<'_>,
    ) -> Result<u64, Stopped> {
        let (order, last) = (self.order, self.order * self.order - 1);
        // Columns that the two diagonals exchange go to mirrored places, and rows follow the main one.
        let (mut column_of, mut places, mut next) = ([0; MOST_ORDER], [0; MOST_ORDER], 0);
        (0..order).for_each(|column| column_of[usize::from(main[column])] = column);
        for column in 0..order {
            let mate = column_of[usize::from(other[column])];
            if mate == column {
                places[order / 2] = column;
            } else if mate > column {
                (places[next], places[order - 1 - next], next) = (column, mate, next + 1);
            }
        }
        let mut square: Cells = [0; _];
        for (cells, &place) in square.chunks_exact_mut(order).zip(&places[..order]) {
            let row = rows[usize::from(main[place])];
            cells
                .iter_mut()
                .zip(places)
                .for_each(|(cell, column)| *cell = (row & columns[column]).trailing_zeros() as u8);
        }
        if let Some((offsets, sum)) = &self.exact {
            let diagonal = |start: usize, step: usize| {
                (0..order).map(|index| offsets[usize::from(square[start + index * step])]).sum::<i128>()
            };
            if diagonal(0, order + 1) != *sum || diagonal(order - 1, order - 1) != *sum {
                return Ok(0);
            }
        }
        let mut count = self.spell_moves(&square, out)?;
        if doubled {
            count += self.spell_moves(&square.map(|rank| last as u8 - rank), out)?;
        }
        Ok(count)
    }

    fn spell_moves(&self, square: &Cells, out: &mut Yield<'_>) -> Result<u64, Stopped> {
        let cells = self.order * self.order;
        let from = self.givens.first().and_then(|&(_, rank)| memchr::memchr(rank as u8, &square[..cells]));
        let mut count = 0;
        for sources in &self.arriving[from.unwrap_or(0)] {
            let at = |cell: usize| square[usize::from(sources[cell % 32]) % 32];
            if self.givens.iter().all(|&(cell, rank)| at(cell) == rank as u8)
                && self.ascending.iter().all(|&(a, b)| at(a) < at(b))
            {
                if self.listing {
                    out.push((0..cells).map(|cell| at(cell).into()))?;
                } else {
                    count += 1;
                }
            }
        }
        Ok(count)
    }
}
