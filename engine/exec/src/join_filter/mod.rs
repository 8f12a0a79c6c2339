//! Filters from joins into scans. A hash join holds one side before the other is read, so the scans of that other side
//! can drop the rows whose key it does not hold, before any further column is fetched.

mod routes;
mod shipping;
mod sieves;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use planlab_plan::{Column, NodeId, Result};
use planlab_storage::Bounds;
pub(crate) use routes::lay_routes;
pub(crate) use shipping::{pack, unite};
pub(crate) use sieves::{ActiveSieve, Sieves};

use crate::batch::Batch;
use crate::expr::Program;
use crate::keys::Sieve;
use crate::meter::Account;

/// For one key of a join.
pub(crate) struct JoinFilter {
    join: NodeId,
    /// Its position among the join's.
    key: usize,
    /// The rows of the largest table that it reaches.
    most_scanned: u64,
    /// None unless the join has made it.
    keys: RefCell<Option<Rc<HeldKeys>>>,
}

pub(crate) struct HeldKeys {
    pub sieve: Sieve,
    /// None if there are no keys.
    bounds: Option<Bounds>,
}

/// The way from a join down to one scan.
pub(crate) struct Route {
    pub scan: NodeId,
    pub column: Column,
    filter: Rc<JoinFilter>,
    between: Vec<NodeId>,
    has_dropped_rows: Cell<bool>,
}

impl JoinFilter {
    pub async fn fill(&self, key: &Program, held: &Batch, account: Account<'_>) -> Result<()> {
        self.keys.take();
        if held.rows() as u64 > self.most_scanned {
            return Ok(());
        }
        let (mut columns, mut bounds) = (Vec::new(), None);
        for (_, batch) in held.chunks() {
            let column = key.eval(&batch, account)?.tightened();
            let Some(own) = column.bounds() else { return Ok(()) };
            bounds = Some(bounds.map_or(own, |others| own.union(others)));
            columns.push(column);
            account.pause_after(batch.rows()).await;
        }
        let mut sieve = Sieve::for_keys(bounds.unwrap_or(Bounds { min: 0, max: 0 }), held.rows());
        for column in columns {
            sieve.add(&column);
            account.pause_after(2 * column.len()).await;
        }
        self.keys.replace(Some(Rc::new(HeldKeys { sieve, bounds })));
        Ok(())
    }
}

impl Route {
    /// The operators that got fewer rows because of it.
    pub fn thinned(&self) -> &[NodeId] {
        if self.has_dropped_rows.get() { &self.between } else { &[] }
    }
}
