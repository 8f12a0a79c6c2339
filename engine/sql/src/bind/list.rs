//! The select list, and how other clauses refer to its items.

use planlab_plan::{Error, Expr, Result, Span, Value, counted, same_name};

use super::Binder;
use super::lookup::{ambiguous_item, suggest};
use super::scope::Field;
use super::series::begins_with_series;
use crate::syntax::{Change, Clause, Form, Item, SelectItem, Star, StarChange};
use crate::words::identifier;
use crate::{Word, limits};

/// An entry of the select list, or something else to sort by.
pub(super) struct Selected {
    pub expr: Expr,
    pub name: String,
    /// For a column that is computed for it.
    pub label: Option<String>,
    /// As it was typed. Empty for what a star stands for.
    pub text: String,
}

impl Selected {
    pub fn unlabelled(expr: Expr, name: &str, text: &str) -> Selected {
        Selected { expr, name: name.to_owned(), label: None, text: text.to_owned() }
    }

    pub fn of_field(field: &Field, span: Span) -> Selected {
        Selected::unlabelled(field.value.clone().at(span), &field.name, "")
    }
}

impl Binder<'_> {
    /// Each alias comes in sight as soon as its item is bound.
    pub(super) fn select_list(
        &mut self,
        list: &Clause<Vec<SelectItem>>,
        labels: &[&str],
    ) -> Result<Vec<Selected>> {
        for item in &list.content {
            if let SelectItem::Value { alias: Some(alias), .. } = item {
                self.scope.aliases.push((alias.text.clone(), None));
            }
        }
        let (mut items, mut aliases) = (Vec::new(), 0);
        for item in &list.content {
            match (item, self.unnested_struct(item)?) {
                (_, Some(fields)) => items.extend(fields),
                (SelectItem::Value { item, alias }, None) => {
                    let selected =
                        self.select_item(item, alias.as_ref(), labels.get(items.len()).copied())?;
                    if alias.is_some() {
                        self.scope.aliases[aliases].1 = Some(selected.expr.clone());
                        aliases += 1;
                    }
                    items.push(selected);
                }
                (SelectItem::Star(star), None) => items.extend(self.star(star)?),
            }
            limits::check(items.len(), limits::LIST, "columns in one select list", list.span)?;
        }
        if items.is_empty() {
            return Err(Error::binding("EXCLUDE leaves no column to select").at(list.span));
        }
        Ok(items)
    }

    fn select_item(&mut self, item: &Item, alias: Option<&Word>, label: Option<&str>) -> Result<Selected> {
        let alias = alias.map(|alias| alias.text.as_str());
        let label = alias.or(label);
        self.scope.admits_series = begins_with_series(&item.expr);
        self.scope.admits_unnest = true;
        let expr = self.named_expr(&item.expr, label);
        self.scope.admits_unnest = false;
        let expr = expr.map_err(|error| match (&item.expr.form, alias) {
            // In `SELECT DISTNCT a`, the misspelt keyword has passed for a column with an alias.
            (Form::Column { table: None, name }, Some(_)) if error.suggestion.is_none() => {
                error.did_you_mean(&name.text, ["DISTINCT"])
            }
            _ => error,
        })?;
        let name = match (alias, &item.expr.form) {
            (Some(alias), _) => alias,
            (None, Form::Column { name, .. }) => self.spelling(name, &expr),
            (None, Form::Path(names)) => names.last().map_or("", |name| self.spelling(name, &expr)),
            (None, _) => &item.text,
        };
        Ok(Selected { label: label.map(str::to_owned), ..Selected::unlabelled(expr, name, &item.text) })
    }

    /// A column's name as its table spells it.
    fn spelling<'s>(&'s self, written: &'s Word, value: &Expr) -> &'s str {
        let mut fields = self.scope.fields.iter();
        let field = fields.find(|field| field.value == *value && same_name(&field.name, &written.text));
        field.map_or(&written.text, |field| &field.name)
    }

    fn star(&mut self, star: &Star) -> Result<Vec<Selected>> {
        let Star { owner, changes, span } = star;
        let fields = self.fields_of(owner)?;
        if fields.is_empty() {
            return Err(Error::binding("* needs a table: add FROM").at(*span));
        }
        if let Some(idle) = changes.iter().find(|change| !fields.iter().any(|field| concerns(change, field)))
        {
            let unknown = Error::binding(format!("the star has no column {}", idle.column.text));
            return Err(suggest(
                unknown,
                &idle.column,
                fields.iter().map(|field| field.name.as_str()),
                identifier,
            ));
        }
        let mut items = Vec::new();
        for field in &fields {
            let mut own = changes.iter().filter(|change| concerns(change, field));
            let mut item = Selected::of_field(field, *span);
            self.repeat(&item.expr, *span)?;
            match (own.next().map(|first| &first.change), own.next()) {
                (_, Some(StarChange { column, .. })) => {
                    return Err(Error::binding(format!("{} is listed twice after the star", column.text))
                        .at(column.span));
                }
                (Some(Change::Exclude), _) => continue,
                (Some(Change::Replace(value)), _) => {
                    item.expr = self.named_expr(value, Some(&field.name))?;
                    item.label = Some(field.name.clone());
                    self.repeat(&item.expr, *span)?;
                }
                (Some(Change::Rename(name)), _) => item.name.clone_from(&name.text),
                (None, _) => {}
            }
            items.push(item);
        }
        Ok(items)
    }
}

fn concerns(change: &StarChange, field: &Field) -> bool {
    field.is_called(&change.column) && change.table.iter().all(|table| field.is_of(&table.text))
}

/// The select item that `key` stands for: by its position, by its name, or by repeating its text.
pub(super) fn named_item(key: &Item, items: &[Selected], clause: &str) -> Result<Option<usize>> {
    let fault = |message: String| Err(Error::binding(message).at(key.expr.span));
    match &key.expr.form {
        Form::Literal(Value::Integer(position), _) => match usize::try_from(*position) {
            Ok(position @ 1..) if position <= items.len() => Ok(Some(position - 1)),
            _ => fault(format!(
                "{clause} {position} is out of range: the select list has {}",
                counted(items.len(), "column")
            )),
        },
        Form::Literal(Value::Text(_), _) => {
            fault(format!("{clause} {} is constant text; a name takes double quotes or none", key.text))
        }
        Form::Column { table: None, name } => {
            let mut named = (0..items.len()).filter(|index| same_name(&items[*index].name, &name.text));
            match named.next() {
                Some(first) if named.any(|other| items[other].expr != items[first].expr) => {
                    Err(ambiguous_item(name))
                }
                first => Ok(first),
            }
        }
        _ => Ok(items.iter().position(|item| item.text == key.text)),
    }
}
