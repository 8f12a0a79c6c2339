//! Which columns an expression can see, and what waits to be computed for it.

use std::sync::Arc;

use planlab_plan::{Column, ColumnSet, Expr, Plan, Result, SortKey, same_name};

use super::aggregate_call::{Call, Mask};
use super::subquery::Attachment;
use super::window::{Window, WindowUse};
use super::{Binder, Rows};
use crate::Word;
use crate::words::{identifier, table_identifier};

/// A column of FROM, under the names that the query knows it by.
#[derive(Clone)]
pub(super) struct Field {
    pub table: Option<TableName>,
    pub name: String,
    /// A column, or the coalesce of two that a FULL JOIN has merged.
    pub value: Expr,
    /// Whether USING has merged it into another field, so that only its table's name reaches it.
    pub is_merged: bool,
    /// A second name that reaches it.
    pub synonym: Option<String>,
    /// If it is a stored table's column, that table's keys without NULLs.
    pub table_keys: Arc<[ColumnSet]>,
}

#[derive(Clone)]
pub(super) struct TableName {
    /// The alias, or the table's own name if it has none.
    pub visible: Word,
    /// The name that an alias hides.
    pub hidden: Option<String>,
}

/// Something in FROM.
pub(super) struct Relation {
    pub plan: Plan,
    pub fields: Vec<Field>,
    /// That of a view, a derived table or a WITH query. It may read columns that no field has.
    pub order: Vec<SortKey>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub fields: Vec<Field>,
    /// The columns of the fields and of the attachments.
    pub columns: ColumnSet,
    /// The aliases of the select list, each with its value once that has been bound.
    pub aliases: Vec<(String, Option<Expr>)>,
    /// Whether they come before the columns of outer queries, as they do from GROUP BY on.
    pub aliases_hide_outer: bool,
    /// In HAVING, outside its aggregates: what the keys of the groups read. An alias hides any other column.
    pub grouped: Option<ColumnSet>,
    /// Whether the next call is a select item's `generate_series`.
    pub admits_series: bool,
    /// Whether a select item is being bound, outside its aggregates and windows.
    pub admits_unnest: bool,
    /// The clause that is being bound, if it can hold neither an aggregate nor a window function.
    pub bars_aggregates: Option<&'static str>,
    pub calls: Vec<Call>,
    pub masks: Vec<Mask>,
    pub named_windows: Vec<(String, Window)>,
    pub windows: Vec<WindowUse>,
    /// Subqueries that wait for the operator that uses them.
    pub attachments: Vec<Attachment>,
    /// The conditions under which CASE or COALESCE reaches the expression that is being bound.
    pub guard: Vec<Expr>,
}

impl Field {
    pub fn new(table: Option<TableName>, name: &str, column: &Column) -> Field {
        Field::computed(table, name, Expr::column(column))
    }

    pub fn computed(table: Option<TableName>, name: &str, value: Expr) -> Field {
        Field {
            table,
            name: name.to_owned(),
            value,
            is_merged: false,
            synonym: None,
            table_keys: Arc::default(),
        }
    }

    pub fn is_called(&self, name: &Word) -> bool {
        same_name(&self.name, &name.text) || self.synonym.iter().any(|synonym| same_name(synonym, &name.text))
    }

    /// `options` also names the table `sys.options`.
    pub fn is_of(&self, table: &str) -> bool {
        self.table_name().is_some_and(|own| {
            same_name(own, table) || own.rsplit_once('.').is_some_and(|(_, last)| same_name(last, table))
        })
    }

    pub fn table_name(&self) -> Option<&str> {
        self.table.as_ref().map(|table| table.visible.text.as_str())
    }

    /// Whether `columns` hold its value, or a key that decides it.
    pub fn is_among(&self, columns: &ColumnSet) -> bool {
        self.value.columns().is_subset(columns) || self.table_keys.iter().any(|key| key.is_subset(columns))
    }

    pub fn is_reached_by(&self, table: Option<&Word>) -> bool {
        table.map_or(!self.is_merged, |table| self.is_of(&table.text))
    }

    pub fn qualified(&self) -> String {
        match self.table_name() {
            Some(table) => format!("{}.{}", table_identifier(table), identifier(&self.name)),
            None => identifier(&self.name),
        }
    }
}

impl From<Rows> for Relation {
    fn from(rows: Rows) -> Relation {
        let fields = rows.columns.iter().map(|named| Field::new(None, &named.name, &named.column)).collect();
        Relation { plan: rows.plan, fields, order: rows.order }
    }
}

impl Scope {
    pub fn new(fields: Vec<Field>, bars_aggregates: Option<&'static str>) -> Scope {
        let mut columns = ColumnSet::new();
        fields.iter().for_each(|field| columns.insert_all(field.value.columns()));
        Scope { fields, columns, bars_aggregates, ..Scope::default() }
    }

    /// `columns`, and all that the waiting attachments among them read in turn.
    pub fn sources(&self, columns: &ColumnSet) -> ColumnSet {
        let mut sources = columns.clone();
        for attachment in self.attachments.iter().rev() {
            if sources.contains(attachment.column()) {
                sources.insert_all(&attachment.reads());
            }
        }
        sources
    }

    pub fn reads_aggregate(&self, columns: &ColumnSet) -> bool {
        let sources = self.sources(columns);
        let masks = self.masks.iter().map(|mask| &mask.column);
        self.calls.iter().map(|call| &call.column).chain(masks).any(|column| sources.contains(column))
    }

    pub fn reads_window(&self, columns: &ColumnSet) -> bool {
        let sources = self.sources(columns);
        self.windows.iter().any(|window| sources.contains(&window.column))
    }

    pub fn has_table(&self, table: &Word) -> bool {
        self.fields.iter().any(|field| field.is_of(&table.text))
    }
}

impl Binder<'_> {
    /// Binds something in a new scope, and gives that scope back too.
    pub(super) fn within<T>(
        &mut self,
        scope: Scope,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Scope)> {
        self.enclosing.push(std::mem::replace(&mut self.scope, scope));
        let bound = bind(self);
        let enclosing = self.enclosing.pop().unwrap_or_default();
        let scope = std::mem::replace(&mut self.scope, enclosing);
        Ok((bound?, scope))
    }
}
