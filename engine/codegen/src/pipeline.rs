//! What the generator is asked for.

use planlab_plan::key_layout::{Meshing, Placing};
use planlab_plan::{Column, Expr, JoinKind, NodeId, Side, Value};

use crate::{Calc, Layout, Operand};

/// Its inputs are numbered: 0 is the morsel, and the held rows of its probes follow in order.
pub struct Pipeline<'a> {
    /// The operator that the morsels come from, and their columns.
    pub node: NodeId,
    pub columns: &'a [Column],
    pub stages: Vec<Stage<'a>>,
    pub sink: Sink<'a>,
}

pub enum Stage<'a> {
    Calc(Calc),
    Sieve(Sieve<'a>),
    Probe(Probe<'a>),
}

/// Drops rows that a join further on would not match.
pub struct Sieve<'a> {
    pub join: NodeId,
    pub column: &'a Column,
    pub meshing: Meshing,
}

pub struct Probe<'a> {
    pub node: NodeId,
    pub kind: &'a JoinKind,
    pub held_side: Side,
    pub held: &'a [Column],
    /// The streamed side of each key, and whether NULL matches NULL there.
    pub keys: Vec<(&'a Expr, bool)>,
    pub residual: Vec<&'a Expr>,
    pub placing: Placing,
    /// Whether each key has a list of rows. If not, a key's number is that of its only row.
    pub has_lists: bool,
}

pub enum Sink<'a> {
    /// Hands on these columns of the rows that leave this operator.
    Rows(NodeId, &'a [Column]),
    /// Aggregates each morsel by itself, and hands on its groups.
    Groups(&'a Grouping),
    /// Numbers the keys of a join's held rows. The morsel's columns are their words. For each: whether it may be NULL.
    Index { node: NodeId, placing: Placing, null_safe: &'a [bool] },
}

pub struct Grouping {
    pub node: NodeId,
    pub keys: Vec<Expr>,
    pub measures: Vec<Measure>,
}

pub struct Measure {
    pub fold: Fold,
    /// None for `count(*)`.
    pub argument: Option<Expr>,
    pub filter: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    Count,
    Sum,
    Least,
    Greatest,
}

/// What the generator may ask about the rows at hand.
pub trait Data {
    /// How the operand lies in memory. None if it is not to be had, or not worth it. Those that are had are numbered
    /// in the order of asking.
    fn layout(&mut self, operand: &Operand) -> Option<Layout>;

    /// Whether a text column of an input has far fewer entries than rows.
    fn is_dictionary(&self, input: usize, position: usize) -> bool;

    /// The value of an expression that reads no input. None if it fails.
    fn constant(&self, expr: &Expr) -> Option<Value>;
}

/// The operator that code cannot be generated for, and what in it is the cause.
#[derive(Debug)]
pub struct Lack {
    pub node: NodeId,
    pub what: String,
}
