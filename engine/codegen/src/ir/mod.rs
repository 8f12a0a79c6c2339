//! The IR: typed values over variables and buffers, and a flat list of structured statements.

mod builder;
mod value;

pub(crate) use builder::{Builder, Mutable, Scope};
use planlab_plan::NodeId;
pub(crate) use value::{Binary, Kind, Range, Unary, Val};

use crate::Status;

/// The rows that one mask stands for.
pub(crate) const BLOCK_ROWS: i32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    /// Also truth values, row numbers and addresses.
    I32,
    I64,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// What a buffer is an array of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Byte,
    I32,
    I64,
    F64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    /// Its address.
    pub buffer: Val,
    pub cell: Cell,
    pub index: Val,
    /// Cells to add to the index.
    pub offset: u32,
}

#[derive(Default)]
pub(crate) struct Function {
    /// Names are only for people. They are not in the module.
    pub vars: Vec<(String, Ty)>,
    /// The variable that each slot of the frame is read into.
    pub slots: Vec<(Var, NodeId)>,
    pub body: Vec<(NodeId, Statement)>,
}

/// A statement that opens a block has an [`Statement::End`].
pub(crate) enum Statement {
    Set(Var, Val),
    Store(Place, Val),
    If(Val),
    Else,
    Loop(Label, Repeat),
    End,
    /// If the value is true: goes on with the loop's next round.
    Skip(Val, Label),
    /// If the value is true: leaves the loop.
    Leave(Val, Label),
    /// If the value is true: returns, for this reason.
    Stop(Val, Status, &'static str),
    /// Sets a bit for each row of the block from `first` on that passes, four rows to an instruction.
    Lanes {
        mask: Var,
        first: Var,
        test: LaneTest,
    },
    Remark(String),
}

pub(crate) enum Repeat {
    Forever,
    /// From the variable's value on, while it is below the end.
    Count {
        var: Var,
        end: Val,
        step: i32,
    },
    /// Over the bits that are set in `mask`, which it clears.
    Bits {
        var: Var,
        mask: Var,
    },
}

pub(crate) enum LaneTest {
    /// One of the comparisons of signed integers.
    Compare(Binary, Lane, Lane),
    /// [`Binary::And`] or [`Binary::Or`], of one or more.
    Join(Binary, Vec<LaneTest>),
}

/// 32-bit integers.
#[derive(Clone)]
pub(crate) enum Lane {
    /// The address of a column.
    Column(Val),
    /// The same in every row.
    Same(Val),
}

impl Cell {
    /// The logarithm of its bytes.
    pub fn shift(self) -> u32 {
        match self {
            Cell::Byte => 0,
            Cell::I32 => 2,
            Cell::I64 | Cell::F64 => 3,
        }
    }
}
