//! Traits: what a parent may require of its input besides the right rows.

use planlab_plan::OrderedExpr;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traits {
    pub convention: Convention,
    /// Empty for any order.
    pub order: Vec<OrderedExpr>,
    pub distribution: Distribution,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// Says what the rows are, and has no cost.
    Logical,
    /// Says how they are made.
    #[default]
    Physical,
}

/// Where the rows are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Distribution {
    /// All in one stream.
    #[default]
    Singleton,
}

impl Traits {
    pub(super) fn ordered(order: Vec<OrderedExpr>) -> Traits {
        Traits { order, ..Traits::default() }
    }
}
