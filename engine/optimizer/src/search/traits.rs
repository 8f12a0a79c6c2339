//! Traits: what a parent may require of its input besides the right rows.

use planlab_plan::{Distribution, OrderedExpr};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traits {
    pub convention: Convention,
    /// Within each minor fragment. Empty for any order.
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

impl Traits {
    pub(super) fn unordered(&self) -> Traits {
        Traits { order: Vec::new(), ..self.clone() }
    }
}
