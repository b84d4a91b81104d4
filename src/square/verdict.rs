//! Why a square is not a match.

use std::fmt;

use super::{Class, Line, Rules, Square, Values, magic_constant};

/// One way in which a square breaks the rules. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A line has the wrong sum.
    Sum {
        /// Which.
        line: Line,
        /// Its sum.
        found: i128,
        /// The prescribed sum, or else the one that most lines have.
        wanted: i128,
    },
    /// A cell and the one opposite it through the centre have the wrong sum.
    Pair {
        /// The row and column of the first of them.
        cell: (usize, usize),
        /// Their sum.
        found: i128,
        /// The sum that most pairs have.
        wanted: i128,
    },
    /// A number appears more than once.
    Repeated {
        /// The number.
        value: i64,
        /// How often.
        times: usize,
    },
    /// A number lies outside 1 to n².
    OutOfRange(i64),
    /// The numbers from one to the other, inclusive, do not appear.
    Absent(i64, i64),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Sum {
                line,
                found,
                wanted,
            } => write!(f, "{line} adds to {found}, not {wanted}"),
            Self::Pair {
                cell: (row, column),
                found,
                wanted,
            } => {
                write!(
                    f,
                    "the cell at row {row}, column {column} and its opposite add to {found}, not {wanted}"
                )
            }
            Self::Repeated { value, times } => write!(f, "{value} is repeated ({times} times)"),
            Self::OutOfRange(value) => write!(f, "{value} is out of range"),
            Self::Absent(first, last) if first == last => write!(f, "{first} is missing"),
            Self::Absent(first, last) => write!(f, "{first} to {last} are missing"),
        }
    }
}

impl Rules {
    /// The classes that `square` belongs to, under these values and this sum.
    pub fn classes(&self, square: Square<'_>) -> Vec<Class> {
        let order = square.order();
        let sum = square.sum(Line::Row(0));
        // A class lists the lines of the looser ones first, and those are added up only once.
        let adds_up = |class: Class, known: usize| {
            class
                .lines(order)
                .skip(known)
                .all(|line| square.sum(line) == sum)
        };
        let is_semi = self.sum.is_none_or(|wanted| wanted == sum)
            && adds_up(Class::Semi, 1)
            && self.values.admits(square.cells());
        let is_magic = is_semi && adds_up(Class::Magic, 2 * order);
        let is_pandiagonal = is_magic && adds_up(Class::Pandiagonal, 2 * order + 2);
        let is_associative = is_magic && square.has_opposites_for(sum);
        let holds = |class: &Class| match class {
            Class::Semi => is_semi,
            Class::Magic => is_magic,
            Class::Pandiagonal => is_pandiagonal,
            Class::Associative => is_associative,
            Class::Ultra => is_pandiagonal && is_associative,
        };
        Class::ALL.into_iter().filter(holds).collect()
    }

    /// Every fault of `square`. There is none exactly when [`Rules::accepts`] holds.
    pub fn faults(&self, square: Square<'_>) -> Vec<Fault> {
        let (order, cells) = (square.order(), square.cells());
        let sums: Vec<_> = self
            .class
            .lines(order)
            .map(|line| (line, square.sum(line)))
            .collect();
        let mut faults = self.value_faults(cells);
        // With the wrong numbers, the lines may well agree on some other sum.
        let constant =
            (self.values == Values::Normal && faults.is_empty()).then(|| magic_constant(order));
        let wanted = self
            .sum
            .or(constant)
            .unwrap_or_else(|| commonest(sums.iter().map(|&(_, sum)| sum)));
        let wrong = sums.into_iter().filter(|&(_, found)| found != wanted);
        faults.splice(
            ..0,
            wrong.map(|(line, found)| Fault::Sum {
                line,
                found,
                wanted,
            }),
        );
        if self.class.is_associative() {
            let pairs = || super::opposite_sums(cells).take(cells.len().div_ceil(2));
            let wanted = commonest(pairs());
            let wrong = pairs().enumerate().filter(|&(_, found)| found != wanted);
            faults.extend(wrong.map(|(index, found)| Fault::Pair {
                cell: (index / order, index % order),
                found,
                wanted,
            }));
        }
        faults
    }

    fn value_faults(&self, cells: &[i64]) -> Vec<Fault> {
        if self.values.admits(cells) {
            return Vec::new();
        }
        let mut sorted = cells.to_vec();
        sorted.sort_unstable();
        let repeats = sorted.chunk_by(i64::eq).filter(|run| run.len() > 1);
        let mut faults: Vec<_> = repeats
            .map(|run| Fault::Repeated {
                value: run[0],
                times: run.len(),
            })
            .collect();
        if self.values == Values::Normal {
            let range = 1..=cells.len() as i64;
            sorted.dedup();
            faults.extend(
                sorted
                    .extract_if(.., |value| !range.contains(value))
                    .map(Fault::OutOfRange),
            );
            let gaps = [0]
                .iter()
                .chain(&sorted)
                .zip(sorted.iter().copied().chain([range.end() + 1]));
            faults.extend(
                gaps.filter(|&(below, above)| below + 1 < above)
                    .map(|(below, above)| Fault::Absent(below + 1, above - 1)),
            );
        }
        faults
    }
}

fn commonest(sums: impl Iterator<Item = i128>) -> i128 {
    let mut sums: Vec<_> = sums.collect();
    sums.sort_unstable();
    sums.chunk_by(i128::eq)
        .max_by_key(|run| run.len())
        .map_or(0, |run| run[0])
}
