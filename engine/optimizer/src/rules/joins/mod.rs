//! Rules that change the kind, the order or the sides of joins.

mod graph;
mod order;
mod outer;
mod sides;

pub(crate) use order::*;
pub(crate) use outer::*;
pub(crate) use sides::*;
