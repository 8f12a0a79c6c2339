//! Which columns an expression can see, and how a name finds one.

use std::sync::Arc;

use planlab_plan::{Column, ColumnSet, Error, Expr, Plan, Result, comma_separated, same_name};

use super::aggregate_call::{Call, Mask};
use super::subquery::Attachment;
use super::window::{Window, WindowUse};
use super::{Binder, Rows};
use crate::words::{identifier, table_identifier};
use crate::{Word, limits};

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

    fn is_reached_by(&self, table: Option<&Word>) -> bool {
        table.map_or(!self.is_merged, |table| self.is_of(&table.text))
    }

    fn qualified(&self) -> String {
        match self.table_name() {
            Some(table) => format!("{}.{}", table_identifier(table), identifier(&self.name)),
            None => identifier(&self.name),
        }
    }
}

impl From<Rows> for Relation {
    fn from(rows: Rows) -> Relation {
        let fields = rows.columns.iter().map(|named| Field::new(None, &named.name, &named.column)).collect();
        Relation { plan: rows.plan, fields }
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

    fn has_table(&self, table: &Word) -> bool {
        self.fields.iter().any(|field| field.is_of(&table.text))
    }
}

/// The index of the one field with this name, if there is any.
pub(super) fn find(fields: &[Field], table: Option<&Word>, name: &Word) -> Result<Option<usize>> {
    let matches = |index: &usize| fields[*index].is_called(name) && fields[*index].is_reached_by(table);
    let found: Vec<usize> = (0..fields.len()).filter(matches).collect();
    if found.len() < 2 {
        return Ok(found.first().copied());
    }
    let mut candidates: Vec<String> = found.iter().map(|index| fields[*index].qualified()).collect();
    candidates.dedup();
    let reason = match candidates.split_last() {
        Some((last, others @ [_, ..])) => format!("it could be {} or {last}", comma_separated(others)),
        _ => format!("{} columns of one table have that name", found.len()),
    };
    Err(Error::binding(format!("the column {} is ambiguous: {reason}", name.text)).at(name.span))
}

/// Adds "did you mean", with the suggestion in quotes if it needs them.
pub(super) fn suggest<'a>(
    error: Error,
    written: &Word,
    candidates: impl IntoIterator<Item = &'a str>,
    spell: fn(&str) -> String,
) -> Error {
    let mut error = error.at(written.span).did_you_mean(&written.text, candidates);
    error.suggestion = error.suggestion.as_deref().map(spell);
    error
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

    /// Innermost first.
    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        [&self.scope].into_iter().chain(self.enclosing.iter().rev())
    }

    fn visible_fields(&self) -> impl Iterator<Item = &Field> {
        self.scopes().flat_map(|scope| &scope.fields)
    }

    pub(super) fn column(&mut self, table: Option<&Word>, name: &Word) -> Result<Expr> {
        let value = match table {
            Some(table) => self.qualified_column(table, name)?,
            None => self.bare_column(name)?,
        };
        if !value.args().is_empty() {
            self.repeat(&value, name.span)?;
            limits::check(height(&value), limits::CHAIN, "operators chained in one expression", name.span)?;
        }
        Ok(value)
    }

    fn qualified_column(&self, table: &Word, name: &Word) -> Result<Expr> {
        let fields = self.fields_beside(table)?;
        if let Some(index) = find(fields, Some(table), name)? {
            return Ok(fields[index].value.clone());
        }
        let names = fields.iter().filter(|field| field.is_of(&table.text)).map(|field| field.name.as_str());
        Err(suggest(
            Error::binding(format!("{} has no column {}", table.text, name.text)),
            name,
            names,
            identifier,
        ))
    }

    /// All fields of the innermost scope that has this table.
    pub(super) fn fields_beside(&self, table: &Word) -> Result<&[Field]> {
        let scope = self.scopes().find(|scope| scope.has_table(table));
        scope.map(|scope| scope.fields.as_slice()).ok_or_else(|| self.unknown_qualifier(table))
    }

    fn bare_column(&self, name: &Word) -> Result<Expr> {
        for (depth, scope) in self.scopes().enumerate() {
            if let Some(index) = find(&scope.fields, None, name)? {
                return Ok(scope.fields[index].value.clone());
            }
            if depth == 0
                && scope.aliases_hide_outer
                && let Some(value) = self.alias(name)?
            {
                return Ok(value);
            }
        }
        self.alias(name)?.ok_or_else(|| self.unknown_column(name))
    }

    fn alias(&self, name: &Word) -> Result<Option<Expr>> {
        let named = self.scope.aliases.iter().filter(|(alias, _)| same_name(alias, &name.text));
        let mut values = named.filter_map(|(_, value)| value.as_ref());
        match values.next() {
            Some(first) if values.any(|other| other != first) => Err(ambiguous_item(name)),
            Some(value) if value.is_volatile() => {
                let message =
                    format!("{} has a random value, so its alias cannot be used in an expression", name.text);
                Err(Error::unsupported(message).at(name.span))
            }
            value => Ok(value.cloned()),
        }
    }

    fn unknown_column(&self, name: &Word) -> Error {
        let unknown =
            |advice: &str| Error::binding(format!("there is no column {}{advice}", name.text)).at(name.span);
        if self.scope.aliases.iter().any(|(alias, _)| same_name(alias, &name.text)) {
            return unknown(
                " here; an alias of the select list can be used only after the item that it names",
            );
        }
        let aliases =
            self.scope.aliases.iter().filter(|(_, value)| value.is_some()).map(|(alias, _)| alias.as_str());
        let names = self.visible_fields().map(|field| field.name.as_str()).chain(aliases);
        let error = suggest(unknown(""), name, names, identifier);
        let is_quoted = name.span.end - name.span.start > name.text.len();
        match error.suggestion {
            None if is_quoted => {
                unknown(&format!("; if it is text, write it in single quotes: '{}'", name.text))
            }
            _ => error,
        }
    }

    fn unknown_qualifier(&self, table: &Word) -> Error {
        let mut tables = self.visible_fields().filter_map(|field| field.table.as_ref());
        let hides =
            |own: &&TableName| own.hidden.as_ref().is_some_and(|hidden| same_name(hidden, &table.text));
        if let Some(TableName { visible: alias, .. }) = tables.find(hides) {
            let message = format!("{} goes by its alias here; did you mean {}?", table.text, alias.text);
            return Error {
                suggestion: Some(identifier(&alias.text)),
                ..Error::binding(message).at(table.span)
            };
        }
        let unknown =
            Error::binding(format!("there is no table or alias {} in this part of the query", table.text));
        let mut names: Vec<&str> = self.visible_fields().filter_map(Field::table_name).collect();
        names.dedup();
        // Any one letter is as close to the next as to all others.
        if table.text.len() == 1 && names.len() > 1 {
            names.clear();
        }
        suggest(unknown, table, names, table_identifier)
    }
}

/// The operators on the longest way down. Aliases that use one another make it more than the text shows.
fn height(expr: &Expr) -> usize {
    expr.args().iter().map(|arg| height(arg) + 1).max().unwrap_or(0)
}

pub(super) fn ambiguous_item(name: &Word) -> Error {
    Error::binding(format!("{} is ambiguous: the select list has it more than once", name.text)).at(name.span)
}
