//! Operators that line up the columns of their inputs by position. All of them count NULLs as equal.

use crate::{Column, WithId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Union<C> {
    pub inputs: Vec<UnionInput<C>>,
    pub columns: Vec<Column>,
    /// False for plain UNION, which drops repeated rows.
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnionInput<C> {
    pub input: C,
    /// The input's column for each of the union's, of the same type. One may be listed twice.
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SetOperation<C> {
    pub kind: SetKind,
    pub left: UnionInput<C>,
    pub right: UnionInput<C>,
    pub columns: Vec<Column>,
    /// Without it, each row of the result appears once.
    pub all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetKind {
    /// The rows that both have. With ALL, as often as the input with fewer has them.
    Intersect,
    /// The left rows that the right lacks. With ALL, each right row cancels one left row.
    Except,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recursive<C> {
    /// A [`super::WithRef`] in `step` with this id reads the rows that the round before added, by `columns`.
    pub id: WithId,
    pub name: String,
    /// The first round.
    pub anchor: UnionInput<C>,
    /// Each later round. They end with the first that adds no row.
    pub step: UnionInput<C>,
    pub columns: Vec<Column>,
    /// Without it, a row that has been seen is not added again.
    pub all: bool,
}

impl SetKind {
    pub fn keyword(self) -> &'static str {
        match self {
            SetKind::Intersect => "INTERSECT",
            SetKind::Except => "EXCEPT",
        }
    }
}
