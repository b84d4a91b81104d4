//! What one thread makes of a band: tallies, or matches in order.

use super::counter::Counter;
use super::finding::Finding;
use super::listing::Lister;
use super::plan::{Goal, Plan};
use super::search::{Context, Halt, Hits, Pace, Searcher};
use crate::engine::{Outlet, Stopped};
use crate::grid::{Band, Lookup, LookupBuffers};

pub(super) struct Worker<'a> {
    plan: &'a Plan,
    searcher: Searcher,
    hits: Vec<Hits>,
    lookup: LookupBuffers,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            searcher: Searcher::new(plan.level, plan.rules, plan.sizes),
            hits: Vec::new(),
            lookup: LookupBuffers::default(),
        }
    }

    /// Tells the fold of a stack where the band's own cells are missing.
    pub fn locate_missing(
        &self,
        band: Band<'_>,
        outlet: &Outlet<'_, Finding>,
    ) -> Result<(), Stopped> {
        let cells = band.own_cells();
        if !self.plan.is_stack || cells.count_missing() == 0 {
            return Ok(());
        }
        let count = |row: usize| {
            (
                band.origin.0 + row,
                cells.crop(row..row + 1, 0..cells.columns).count_missing(),
            )
        };
        let rows: Vec<_> = (0..cells.rows)
            .map(count)
            .filter(|&(_, missing)| missing > 0)
            .collect();
        let bytes = size_of_val(&rows[..]);
        outlet.emit(Finding::Missing(rows), bytes)
    }

    /// Searches for `orders`, which descend.
    pub fn scan(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        mut pace: Pace<'_>,
        outlet: &Outlet<'_, Finding>,
    ) -> Result<(), Halt> {
        let fits = band.cells.rows.min(band.cells.columns);
        let too_large = orders.partition_point(|&order| order > fits);
        pace.pass(band, too_large);
        let orders = &orders[too_large..];
        let context = &mut Context {
            lookup: Lookup::new(self.plan.level, band, &mut self.lookup),
            pace,
        };
        if let Goal::List(detail) = self.plan.goal {
            let mut lister = Lister {
                plan: self.plan,
                detail,
                orders,
                searcher: &mut self.searcher,
                context,
                hits: &mut self.hits,
                outlet,
            };
            return lister.list(band);
        }
        let mut counter = Counter::new(self.plan, outlet);
        self.searcher.search(band, orders, context, &mut counter)?;
        counter.flush()
    }
}
