//! The definition of a match, written plainly and sharing no code with the engine.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::square::{Class, Rules, Values};

pub type Rows = Vec<Vec<Option<i64>>>;
/// Row, column, order, sum and cells.
pub type Found = (u64, u64, usize, i128, Vec<i64>);

pub fn matches(grid: &Rows, orders: RangeInclusive<usize>, rules: Rules) -> Vec<Found> {
    let mut found = Vec::new();
    for top in 0..grid.len() {
        for left in 0..grid[0].len() {
            for n in orders
                .clone()
                .take_while(|n| top + n <= grid.len() && left + n <= grid[0].len())
            {
                if let Some((sum, cells)) =
                    test(n, rules, |row, column| grid[top + row][left + column])
                {
                    found.push((top as u64, left as u64, n, sum, cells));
                }
            }
        }
    }
    found
}

fn test(
    n: usize,
    rules: Rules,
    cell: impl Fn(usize, usize) -> Option<i64>,
) -> Option<(i128, Vec<i64>)> {
    let line = |at: &dyn Fn(usize) -> (usize, usize)| {
        (0..n)
            .map(|i| cell(at(i).0, at(i).1).map(i128::from))
            .sum::<Option<i128>>()
    };
    let sum = line(&|i| (0, i))?;
    let diagonals = match rules.class {
        Class::Semi => 0,
        Class::Magic | Class::Associative => 1,
        Class::Pandiagonal | Class::Ultra => n,
    };
    let adds_up = (0..n).all(|k| line(&|i| (k, i)) == Some(sum) && line(&|i| (i, k)) == Some(sum))
        && (0..diagonals).all(|k| {
            line(&|i| (i, (i + k) % n)) == Some(sum)
                && line(&|i| (i, (2 * n - 1 - i - k) % n)) == Some(sum)
        });
    if !adds_up || rules.sum.is_some_and(|wanted| wanted != sum) {
        return None;
    }
    let cells: Vec<i64> = (0..n * n)
        .map(|i| cell(i / n, i % n))
        .collect::<Option<_>>()?;
    let pair = |i: usize| i128::from(cells[i]) + i128::from(cells[n * n - 1 - i]);
    let associative = !matches!(rules.class, Class::Associative | Class::Ultra)
        || (0..n * n).all(|i| pair(i) == pair(0));
    let set = || cells.iter().copied().collect::<BTreeSet<_>>();
    let values = match rules.values {
        Values::Normal => set() == (1..=(n * n) as i64).collect(),
        Values::Distinct => set().len() == n * n,
        Values::Any => true,
    };
    (associative && values).then_some((sum, cells))
}
