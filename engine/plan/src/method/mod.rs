//! How an operator runs. A physical plan is a [`crate::Plan`] in which every node has a method, so whatever
//! reads a logical plan reads a physical one too.

mod distribution;
mod fit;
mod fragments;
mod joins;
mod order;
mod seek;

pub use distribution::{Distribution, Spread};
pub(crate) use fit::check_method;
pub use fragments::Fragment;
pub(crate) use fragments::check_fragments;
pub use order::Delivery;
pub use seek::{Seek, SeekBound};

use crate::Expr;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Method {
    /// A logical operator, which the executor runs in the obvious way, whatever the order of its input.
    #[default]
    Unchosen,
    /// For an operator that runs in only one way, a scan of a whole table, and a top-N.
    Plain,
    /// Reads a table in the order of this one of [`crate::TableDef::access_paths`], and only the range that the
    /// scan's conditions allow.
    IndexScan {
        path: usize,
        /// From its end: descending, with NULLs first.
        backward: bool,
    },
    /// The right input of an index join. It does not run by itself: the join fetches the rows that it finds.
    IndexLookup,
    /// Indexes the join's `build` side by the keys of its equalities.
    HashJoin,
    /// Holds the join's `build` side, and tests every pair.
    NestedLoop,
    /// Walks two inputs that ascend by these keys, with NULLs last.
    MergeJoin {
        keys: Vec<JoinKey>,
    },
    /// Looks each left row up in an access path of the right input, which is a Scan. `keys` are for the
    /// path's first columns.
    IndexJoin {
        path: usize,
        keys: Vec<JoinKey>,
    },
    HashAggregate,
    /// Ends a group as soon as a key changes, so equal keys must arrive together.
    StreamAggregate,
    /// A Limit or an Output whose input already has its order.
    InOrder,
}

/// The two sides of one of a join's equalities.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JoinKey {
    pub left: Expr,
    pub right: Expr,
    /// Whether NULL matches NULL.
    pub null_safe: bool,
}

impl Method {
    pub(crate) fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let (Method::MergeJoin { keys } | Method::IndexJoin { keys, .. }) = self else { return Vec::new() };
        keys.iter_mut().flat_map(|key| [&mut key.left, &mut key.right]).collect()
    }
}
