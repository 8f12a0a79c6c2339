//! Adding a constraint or an index to a table, once its rows have been found to keep it.

use planlab_plan::{Error, Result, counted, same_name};
use planlab_protocol::{Constraint, ConstraintKind, Reference, ReferenceAction};
use planlab_sql::Word;
use planlab_sql::statement::{self, Action};

use super::Work;
use super::keys::comparable;
use super::values::Condition;
use super::verify::{Suspects, Suspicion};
use crate::tables::{Entry, first_free};

impl Work<'_> {
    /// Gives its name.
    pub(super) async fn declare(&mut self, table: &str, written: &statement::Constraint) -> Result<String> {
        let place = |error: Error| error.at(written.span);
        let (entry, data) = self.session.tables.read(table)?;
        let constraint = self.resolve(&entry, written).map_err(place)?;
        self.session.tables.edit(table)?.constraints.push(constraint.clone());
        if constraint.kind == ConstraintKind::PrimaryKey {
            for column in entry.positions(&constraint.columns) {
                self.set_not_null(table, column, true).await.map_err(place)?;
            }
        }
        let rows = Suspects { table: &entry, data: &data, kind: Suspicion::Declared };
        self.verify(rows, &constraint).await.map_err(place)?;
        self.session.tables.link();
        Ok(constraint.name)
    }

    fn resolve(&self, table: &Entry, written: &statement::Constraint) -> Result<Constraint> {
        use statement::ConstraintKind as Written;
        let mut columns = table.columns(&written.columns)?;
        let (kind, suffix) = match &written.kind {
            Written::PrimaryKey => match primary_key(table) {
                Some(key) => return Err(Error::binding(format!("{} has a {key} already", table.name()))),
                None => (ConstraintKind::PrimaryKey, "pkey"),
            },
            Written::Unique => (ConstraintKind::Unique, "key"),
            Written::Index { unique } => (ConstraintKind::Index { unique: *unique }, "idx"),
            Written::References { table: parent, columns: referenced, on_delete, on_update } => {
                let parent = self.session.tables.find(parent)?;
                let reference = Reference {
                    columns: referenced_key(table, &columns, &parent, referenced)?,
                    table: parent.name().to_owned(),
                    on_delete: action(*on_delete),
                    on_update: action(*on_update),
                };
                (ConstraintKind::ForeignKey(reference), "fkey")
            }
            Written::Check(condition) => {
                let bound = Condition::bind(&condition.text, table.name(), &table.def, self.start);
                columns = bound.map_err(|error| error.at(condition.span))?.columns;
                (
                    ConstraintKind::Check {
                        condition: condition.text.clone(),
                        table: table.name().to_owned(),
                    },
                    "check",
                )
            }
        };
        let columns = table.names(&columns);
        let is_own = |name: &str| table.constraints.iter().any(|other| same_name(&other.name, name));
        let name = match &written.name {
            Some(name) if is_own(&name.text) => {
                return Err(Error::binding(format!(
                    "{} has a constraint {} already",
                    table.name(),
                    name.text
                ))
                .at(name.span));
            }
            Some(name) => name.text.clone(),
            // The names that PostgreSQL would give.
            None => {
                let middle =
                    columns.iter().filter(|_| kind != ConstraintKind::PrimaryKey).map(String::as_str);
                let parts: Vec<&str> = [table.name()].into_iter().chain(middle).chain([suffix]).collect();
                first_free(&parts.join("_"), |name| is_own(name) || self.table_of_index(name).is_some())
            }
        };
        Ok(Constraint { name, columns, kind })
    }
}

fn primary_key(table: &Entry) -> Option<&Constraint> {
    table.constraints.iter().find(|constraint| constraint.kind == ConstraintKind::PrimaryKey)
}

/// The columns of `parent` that `columns` of `table` refer to.
fn referenced_key(table: &Entry, columns: &[usize], parent: &Entry, written: &[Word]) -> Result<Vec<String>> {
    let name = parent.name();
    let key = match (written, primary_key(parent)) {
        ([], Some(key)) => key.columns.clone(),
        ([], None) => return Err(Error::binding(format!("{name} has no primary key to refer to"))),
        _ => parent.names(&parent.columns(written)?),
    };
    if key.len() != columns.len() {
        let own = counted(columns.len() as u64, "column");
        return Err(Error::binding(format!("the foreign key has {own}, but refers to {}", key.len())));
    }
    if !parent.has_key(&key) {
        let key = key.join(", ");
        return Err(Error::binding(format!(
            "({key}) is not declared a key of {name}; ALTER TABLE {name} ADD UNIQUE ({key}) makes it one"
        )));
    }
    for (&own, other) in columns.iter().zip(parent.positions(&key)) {
        let (own, other) = (&table.def.columns[own], &parent.def.columns[other]);
        if !comparable(own.ty, other.ty) {
            return Err(Error::binding(format!(
                "{} is {}, and cannot refer to {name}.{}, which is {}",
                own.name, own.ty, other.name, other.ty
            )));
        }
    }
    Ok(key)
}

fn action(written: Action) -> ReferenceAction {
    match written {
        Action::Refuse => ReferenceAction::Refuse,
        Action::Cascade => ReferenceAction::Cascade,
        Action::SetNull => ReferenceAction::SetNull,
        Action::SetDefault => ReferenceAction::SetDefault,
    }
}
