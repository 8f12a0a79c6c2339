//! What an operator costs, by one of several models.

mod calcite;
mod calibrated;
mod drill;
mod implementation;
mod price;
mod textbook;
mod work;

use std::ops::Add;

pub(crate) use calcite::Calcite;
pub use calcite::bindable_scan_cost;
pub use calibrated::Calibrated;

pub(crate) use drill::Drill;
pub(crate) use implementation::{Demand, Implementation, Reading};
pub use price::{NodeCost, Priced, price};
pub(crate) use textbook::Textbook;
pub use work::{AggregateWork, Delivery, ExchangeWork, Flow, JoinWork, Operation, Work};

use crate::formula::Sheet;

/// A model fills the parts that it has, and leaves the others 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub rows: f64,
    pub cpu: f64,
    pub io: f64,
    pub network: f64,
    pub memory: f64,
}

pub trait CostModel {
    /// Of the operator alone, with a line on the sheet for each part. No part is negative.
    fn cost(&self, operation: &Operation, sheet: &mut Sheet) -> Cost;

    /// The number by which plans are compared. That of a sum of costs is the sum of theirs.
    fn total(&self, cost: &Cost) -> f64;

    /// What that number is, in a few words: "rows that joins produce".
    fn unit(&self) -> &'static str;

    /// Whether operators that stream into a LIMIT pay only for the rows that it is expected to take.
    fn stops_early(&self) -> bool {
        false
    }

    /// Whether its cost is the time that passes, which copies of an operator share, and not the work of all.
    fn counts_time(&self) -> bool {
        false
    }

    /// The part of an operator's rows that its cost is for, when it runs in so many minor fragments.
    fn share_of_one(&self, width: u32) -> f64 {
        if self.counts_time() { 1.0 / f64::from(width) } else { 1.0 }
    }
}

impl Cost {
    pub fn times(self, runs: f64) -> Cost {
        self.zip(self, |part, _| part * runs)
    }

    fn zip(self, other: Cost, apply: impl Fn(f64, f64) -> f64) -> Cost {
        let part = |of: fn(&Cost) -> f64| apply(of(&self), of(&other)).min(f64::MAX);
        Cost {
            rows: part(|cost| cost.rows),
            cpu: part(|cost| cost.cpu),
            io: part(|cost| cost.io),
            network: part(|cost| cost.network),
            memory: part(|cost| cost.memory),
        }
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        self.zip(other, f64::add)
    }
}
