//! The minor fragments that one worker runs of a plan. They take turns, and each waits where an exchange makes it.

mod key_ranges;
mod merge;
mod minor;
mod post;
pub(crate) mod receive;
mod reports;
mod routing;
mod send;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use minor::{Minor, MinorTask};
use planlab_plan::{Column, ColumnSet, Plan, Routing, TableId};
use planlab_storage::Table;
pub use post::Seat;
pub(crate) use post::{Interest, Post};
pub(crate) use receive::{Inlet, Wishes};
pub use reports::node_rows;

/// What all minor fragments on a worker go by.
pub(crate) struct Site {
    pub plan: Plan,
    pub majors: Vec<Major>,
    pub post: Rc<Post>,
    /// Those that this worker has.
    pub tables: Vec<(TableId, Arc<Table>)>,
}

pub(crate) struct Major {
    pub top: Plan,
    pub operators: Vec<Plan>,
    pub width: usize,
    /// The exchange that it sends through, and the fragment that receives from that.
    pub exchange: Option<(Plan, usize)>,
    /// The columns that cross the exchange.
    pub shipped: Vec<Column>,
}

impl Site {
    pub fn new(plan: &Plan, tables: &dyn Fn(TableId) -> Option<Arc<Table>>, seat: Seat) -> Site {
        let fragments = plan.fragments();
        let receivers = |at: usize| fragments[at].exchange.map_or(0, |(_, above)| fragments[above].width);
        let post = Post::new(seat, (0..fragments.len()).map(|at| (fragments[at].width, receivers(at))));
        let majors = fragments.iter().map(|fragment| Major {
            top: fragment.top.clone(),
            operators: fragment.operators().into_iter().cloned().collect(),
            width: fragment.width,
            exchange: fragment.exchange.map(|(node, above)| (node.clone(), above)),
            shipped: fragment.exchange.map_or(Vec::new(), |(node, _)| shipped_columns(plan, node)),
        });
        let tables = plan.scans().filter_map(|scan| Some((scan.table.id, tables(scan.table.id)?)));
        Site { plan: plan.clone(), majors: majors.collect(), post: Rc::new(post), tables: tables.collect() }
    }

    pub fn table(&self, id: TableId) -> Option<Arc<Table>> {
        self.tables.iter().find(|(own, _)| *own == id).map(|(_, table)| table.clone())
    }
}

/// Those that are read above it. Both ends work this out for themselves.
fn shipped_columns(root: &Plan, exchange: &Plan) -> Vec<Column> {
    let path = root.path_to(exchange.id()).unwrap_or_default();
    let mut needed = path.windows(2).fold(ColumnSet::new(), |needed, pair| {
        pair[0].op().needed_from_inputs(&needed).swap_remove(pair[0].position_of(pair[1]))
    });
    if exchange.as_exchange().is_some_and(|own| matches!(own.routing, Routing::Merge(_))) {
        needed.insert_all(&exchange.op().reads());
    }
    exchange.props().columns_in(&needed).cloned().collect()
}
