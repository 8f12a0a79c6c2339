//! Which of two plans is better, and when one need not be looked at.

use planlab_plan::Side;

use crate::cost::{JoinWork, Operation, Work};

/// Costs that differ by less than this share are a tie: they may be one sum, added up in two orders.
const ROUNDING: f64 = 1e-9;

/// Compared field by field.
#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    /// Operators that use a method which is off, or wait for the end of an input that may have none.
    pub faults: u32,
    pub cost: f64,
    /// Breaks the ties of a model that costs many things alike.
    pub effort: f64,
}

impl Score {
    pub fn plus(self, input: Score, runs: f64) -> Score {
        Score {
            faults: self.faults + input.faults,
            cost: (self.cost + input.cost * runs).min(f64::MAX),
            effort: (self.effort + input.effort * runs).min(f64::MAX),
        }
    }

    /// In a full tie the earlier plan stays.
    pub fn beats(self, other: Score) -> bool {
        if self.faults != other.faults {
            return self.faults < other.faults;
        }
        exceeds(other.cost, self.cost)
            || (!exceeds(self.cost, other.cost) && exceeds(other.effort, self.effort))
    }

    /// What it counts as against a bound. Any plan without a fault is better than one with.
    pub fn as_bound(self) -> f64 {
        if self.faults > 0 { f64::INFINITY } else { self.cost }
    }
}

/// The most that still ties with `cost`.
pub(super) fn slack(cost: f64) -> f64 {
    cost * (1.0 + ROUNDING)
}

pub(super) fn exceeds(cost: f64, bound: f64) -> bool {
    cost > slack(bound)
}

/// About the rows that an operator handles, counted so that a hash join comes before the other joins.
pub(super) fn effort(operation: &Operation) -> f64 {
    let both = |join: JoinWork| join.left.rows + join.right.rows;
    let held = |join: JoinWork, build| if build == Side::Left { join.left.rows } else { join.right.rows };
    1.0 + match operation.work {
        Work::Scan { table, .. } => table.rows,
        Work::IndexScan { fetched, .. } => 1.0 + 2.0 * fetched,
        Work::HashJoin { join, build } => both(join) + held(join, build),
        Work::MergeJoin { join, tested } => 1.0 + 2.0 * both(join) + tested,
        Work::IndexJoin { join, table, .. } => 1.0 + 2.0 * both(join) + table.rows,
        Work::NestedLoop { join, build } => {
            2.0 + 2.0 * both(join) + held(join, build) + join.left.rows * join.right.rows
        }
        Work::HashAggregate(work) => work.input.rows + operation.output.rows,
        Work::StreamAggregate(work) => work.input.rows,
        Work::Sort { input, .. } => 1.0 + input.rows * input.rows.max(4.0).log2(),
        Work::TopN { input, .. } => input.rows,
        _ => operation.output.rows,
    }
}
