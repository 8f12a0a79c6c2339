//! Work that is done once and read several times.

use crate::{Column, WithId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct With<C> {
    pub id: WithId,
    /// Unique in the query.
    pub name: String,
    pub definition: C,
    /// The columns of the definition that are kept for the references.
    pub columns: Vec<Column>,
    pub body: C,
    /// Whether the query says MATERIALIZED, which forbids inlining it.
    pub is_materialized: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WithRef {
    pub id: WithId,
    pub name: String,
    /// Unique in the query, like a scan's.
    pub alias: String,
    pub columns: Vec<WithColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WithColumn {
    pub column: Column,
    /// One of the `columns` of the operator that it reads.
    pub source: Column,
}
