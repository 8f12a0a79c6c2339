//! Rules that remove joins, or change their kind, their order or their sides.

pub mod by_hand;
mod conditions;
mod elimination;
mod graph;
mod laws;
mod order;
mod outer;
mod projections;
mod repeats;
mod semi;
mod sides;
mod table_side;
mod unions;

pub(crate) use conditions::*;
pub(crate) use elimination::*;
pub(crate) use laws::*;
pub(crate) use order::*;
pub(crate) use outer::*;
pub(crate) use projections::*;
pub(crate) use repeats::*;
pub(crate) use semi::*;
pub(crate) use sides::*;
pub(crate) use unions::*;
