//! What is declared of a table's rows. Tables and columns go by their names, as they are spelt there.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub name: String,
    /// For a CHECK, those that it reads.
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    Index {
        unique: bool,
    },
    ForeignKey(Reference),
    /// `table` is what the condition may call its table, which can have been renamed since.
    Check {
        condition: String,
        table: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub table: String,
    pub columns: Vec<String>,
    pub on_delete: ReferenceAction,
    pub on_update: ReferenceAction,
}

/// What becomes of the rows that refer to a key that goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceAction {
    Refuse,
    Cascade,
    SetNull,
    SetDefault,
}

impl Constraint {
    pub fn is_key(&self) -> bool {
        matches!(
            self.kind,
            ConstraintKind::PrimaryKey | ConstraintKind::Unique | ConstraintKind::Index { unique: true }
        )
    }

    pub fn is_index(&self) -> bool {
        matches!(self.kind, ConstraintKind::Index { .. })
    }

    pub fn reference(&self) -> Option<&Reference> {
        match &self.kind {
            ConstraintKind::ForeignKey(reference) => Some(reference),
            _ => None,
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns.join(", ");
        match &self.kind {
            ConstraintKind::PrimaryKey => write!(f, "PRIMARY KEY ({columns})"),
            ConstraintKind::Unique => write!(f, "UNIQUE ({columns})"),
            ConstraintKind::Index { unique: true } => write!(f, "UNIQUE INDEX {} ({columns})", self.name),
            ConstraintKind::Index { unique: false } => write!(f, "INDEX {} ({columns})", self.name),
            ConstraintKind::ForeignKey(reference) => write!(f, "FOREIGN KEY ({columns}) {reference}"),
            ConstraintKind::Check { condition, .. } => write!(f, "CHECK ({condition})"),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "REFERENCES {} ({})", self.table, self.columns.join(", "))?;
        for (event, action) in [("DELETE", self.on_delete), ("UPDATE", self.on_update)] {
            match action {
                ReferenceAction::Refuse => {}
                ReferenceAction::Cascade => write!(f, " ON {event} CASCADE")?,
                ReferenceAction::SetNull => write!(f, " ON {event} SET NULL")?,
                ReferenceAction::SetDefault => write!(f, " ON {event} SET DEFAULT")?,
            }
        }
        Ok(())
    }
}
