//! What the generator gives: a function, and how to call it.

use std::ops::Range;

use planlab_plan::{Expr, NodeId, Type, Value};
use planlab_protocol::CodeLine;

use crate::ir::Function;
use crate::{listing, wasm};

/// The rows of a morsel.
pub const MOST_ROWS: usize = 1 << 15;
/// The pairs that the joins of one call may look at, so that it soon returns.
pub const MOST_PAIRS: usize = 1 << 20;

pub struct Routine {
    pub(crate) function: Function,
    /// What each slot of its frame must hold.
    pub slots: Vec<Slot>,
    /// What each 32-bit cell of [`Slot::Counts`] says after a call.
    pub counts: Vec<Count>,
    /// The columns that it hands on, or the keys of its groups.
    pub outputs: Vec<Output>,
    /// Whether row n of its output is row n of the morsel, which it then does not write down.
    pub is_in_step: bool,
    pub states: States,
    /// The names and values of the query's constants.
    pub parameters: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    /// A check failed.
    Declined,
    /// The output has no more room.
    Full,
    /// It met more than [`MOST_PAIRS`].
    Tired,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    Constant(u64),
    ConstantText(Vec<u8>),
    /// Of the morsel.
    Rows,
    /// The rows or groups that the output has room for, a power of two.
    Capacity,
    /// These are parts of an operand: see [`Layout`].
    Values(usize),
    Codes(usize),
    Validity(usize),
    Offsets(usize),
    Text(usize),
    /// These are parts of the table of a probe, by its input's number.
    Places(usize),
    Words(usize),
    /// For each key, where its list begins and ends.
    Ranges(usize),
    Lists(usize),
    /// A byte for each held row, which is set to [`Slot::MATCHED`].
    Marks(usize),
    SieveBits(usize),
    /// Zero while the sieve rests.
    SieveIsOn(usize),
    /// For each output row, 32 bits: its row in this input, or -1 where that is padded.
    RowsOf(usize),
    /// For each output row, 64 bits: the value of this output, or the bits of a float.
    Computed(usize),
    /// For each output row, a byte.
    IsNull(usize),
    /// The table of [`crate::Sink::Groups`], all zero, or that of [`crate::Sink::Index`].
    OwnPlaces,
    OwnWords,
    /// The number of the last place of the groups' table.
    LastPlace,
    /// See [`States`].
    States,
    RecordCells,
    /// For each row of the morsel, 32 bits: its key's number, or -1.
    KeyNumbers,
    /// How many keys the table has so far.
    KeyCount,
    Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// The rows that left an operator.
    Rows(NodeId),
    /// The pairs that a join tested and turned down.
    Rejected(NodeId),
    /// The rows that are left after a sieve. The count before it in the list is of those that came.
    Sifted(usize),
    /// The rows or groups of the output, or the keys of the table.
    Made,
    Pairs,
}

/// A vector that the code reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub input: usize,
    /// A column of that input, or else what the interpreter is to compute from it beforehand. It cannot fail.
    pub expr: Expr,
    /// Set if the values are wanted as the words of this key, of the probe of this input.
    pub key: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub width: Width,
    /// Whether there is a bit for each row that is set unless it is NULL.
    pub is_nullable: bool,
    /// No integer or code lies outside these, not even under a NULL.
    pub bounds: (i64, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Int32,
    Int64,
    Float,
    /// 32-bit integers, one for each entry of a dictionary, and a code for each row.
    ByCode,
    /// A code for each row, where each entry begins in the text, and the text.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Constant(Value, Type),
    /// This column of this input, to be gathered when something reads it.
    Input {
        input: usize,
        position: usize,
        is_padded: bool,
    },
    Computed {
        is_float: bool,
        is_nullable: bool,
    },
}

/// Each group has a record of 64-bit cells. The first counts its rows.
#[derive(Clone, Debug, Default)]
pub struct States {
    pub cells: usize,
    pub measures: Vec<GroupState>,
    /// The words of a key.
    pub words: usize,
    /// None if the keys are hashed, into a power of two of places that is more than the capacity.
    pub grid_places: Option<usize>,
}

/// Where a measure is in a group's record.
#[derive(Clone, Debug)]
pub struct GroupState {
    /// The rows that counted for it.
    pub counted: usize,
    /// A count has none. A sum of floats has a second, for what rounding has lost.
    pub values: Range<usize>,
    pub is_float: bool,
}

impl Slot {
    pub const MATCHED: u8 = 2;
}

impl Status {
    pub fn of(returned: u32) -> Status {
        let all = [Status::Done, Status::Declined, Status::Full, Status::Tired];
        all.get(returned as usize).copied().unwrap_or(Status::Declined)
    }
}

impl Routine {
    pub fn wasm_bytes(&self) -> Vec<u8> {
        wasm::bytes(&self.function)
    }

    pub fn wasm_text(&self) -> Vec<CodeLine> {
        wasm::text(&self.function)
    }

    pub fn listing(&self) -> Vec<CodeLine> {
        listing::lines(&self.function)
    }
}
