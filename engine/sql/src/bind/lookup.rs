//! How a name finds its column, and what to say if it finds none or several.

use planlab_plan::{Error, Expr, Result, comma_separated, same_name};

use super::Binder;
use super::scope::{Field, Scope, TableName};
use crate::words::{identifier, table_identifier};
use crate::{Word, limits};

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
                let field = &scope.fields[index];
                let is_lost =
                    depth == 0 && scope.grouped.as_ref().is_some_and(|grouped| !field.is_among(grouped));
                let alias = if is_lost { self.alias(name)? } else { None };
                return Ok(alias.unwrap_or_else(|| field.value.clone()));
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
