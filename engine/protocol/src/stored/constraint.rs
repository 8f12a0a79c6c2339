//! A constraint or an index, as it is stored.

use serde::{Deserialize, Serialize};

use crate::{Constraint, ConstraintKind, Reference, ReferenceAction};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredConstraint {
    name: String,
    columns: Vec<String>,
    kind: Kind,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    PrimaryKey,
    Unique,
    Index,
    UniqueIndex,
    ForeignKey { table: String, columns: Vec<String>, on_delete: Action, on_update: Action },
    Check { condition: String, table: String },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Refuse,
    Cascade,
    SetNull,
    SetDefault,
}

impl From<Constraint> for StoredConstraint {
    fn from(Constraint { name, columns, kind }: Constraint) -> Self {
        let action = |action| match action {
            ReferenceAction::Refuse => Action::Refuse,
            ReferenceAction::Cascade => Action::Cascade,
            ReferenceAction::SetNull => Action::SetNull,
            ReferenceAction::SetDefault => Action::SetDefault,
        };
        let kind = match kind {
            ConstraintKind::PrimaryKey => Kind::PrimaryKey,
            ConstraintKind::Unique => Kind::Unique,
            ConstraintKind::Index { unique: false } => Kind::Index,
            ConstraintKind::Index { unique: true } => Kind::UniqueIndex,
            ConstraintKind::ForeignKey(Reference { table, columns, on_delete, on_update }) => {
                Kind::ForeignKey {
                    table,
                    columns,
                    on_delete: action(on_delete),
                    on_update: action(on_update),
                }
            }
            ConstraintKind::Check { condition, table } => Kind::Check { condition, table },
        };
        StoredConstraint { name, columns, kind }
    }
}

impl From<StoredConstraint> for Constraint {
    fn from(StoredConstraint { name, columns, kind }: StoredConstraint) -> Self {
        let action = |action| match action {
            Action::Refuse => ReferenceAction::Refuse,
            Action::Cascade => ReferenceAction::Cascade,
            Action::SetNull => ReferenceAction::SetNull,
            Action::SetDefault => ReferenceAction::SetDefault,
        };
        let kind = match kind {
            Kind::PrimaryKey => ConstraintKind::PrimaryKey,
            Kind::Unique => ConstraintKind::Unique,
            Kind::Index => ConstraintKind::Index { unique: false },
            Kind::UniqueIndex => ConstraintKind::Index { unique: true },
            Kind::ForeignKey { table, columns, on_delete, on_update } => {
                let (on_delete, on_update) = (action(on_delete), action(on_update));
                ConstraintKind::ForeignKey(Reference { table, columns, on_delete, on_update })
            }
            Kind::Check { condition, table } => ConstraintKind::Check { condition, table },
        };
        Constraint { name, columns, kind }
    }
}
