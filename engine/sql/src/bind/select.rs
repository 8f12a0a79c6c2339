//! One SELECT, clause by clause, with the ORDER BY that may read its tables.

use planlab_plan::{
    Aggregate, Column, ColumnSet, Error, Expr, Filter, NamedExpr, OutputColumn, Plan, Project, Result,
    SortKey, Span, Value, same_name,
};

use super::scope::{Field, Scope, ambiguous_item};
use super::subquery::columns_of;
use super::{Binder, Purpose, Request, Rows, counted};
use crate::syntax::{Clause, Form, Item, OrderItem, Select, SelectItem};
use crate::{Word, limits};

/// An entry of the select list, or something else to sort by.
pub(super) struct Selected {
    pub expr: Expr,
    pub name: String,
    pub is_alias: bool,
    /// For a column that is computed for it.
    pub label: Option<String>,
    /// As it was typed. Empty for what a star stands for.
    pub text: String,
}

/// The select list, followed by what only ORDER BY needs.
struct Selection {
    items: Vec<Selected>,
    visible: usize,
    /// The item for each key of ORDER BY.
    sorted_by: Vec<usize>,
}

impl Selected {
    fn unlabelled(expr: Expr, name: &str, text: &str) -> Selected {
        Selected { expr, name: name.to_owned(), is_alias: false, label: None, text: text.to_owned() }
    }

    fn of_field(field: &Field, span: Span) -> Selected {
        Selected::unlabelled(field.value.clone().at(span), &field.name, "")
    }
}

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &Select, order: &[OrderItem], request: Request) -> Result<Rows> {
        let from = self.from(&select.from, select.items.span)?;
        let mut scope = Scope::new(from.fields, Some("WHERE"));
        for item in &select.items.content {
            if let SelectItem::Value { alias: Some(alias), .. } = item {
                scope.aliases.push((alias.text.clone(), None));
            }
        }
        let (rows, _) = self.within(scope, |this| this.clauses(from.plan, select, order, request))?;
        Ok(rows)
    }

    fn clauses(
        &mut self,
        mut plan: Plan,
        select: &Select,
        order: &[OrderItem],
        request: Request,
    ) -> Result<Rows> {
        let Request { purpose, labels } = request;
        if let Some(filter) = &select.filter {
            let condition = self.condition(&filter.content, "WHERE")?;
            plan = self.filter(plan, condition, filter.span)?;
        }
        self.scope.bars_aggregates = None;
        let items = self.select_list(&select.items, labels)?;
        let aliased = items.iter().filter(|item| item.is_alias);
        self.scope.aliases = aliased.map(|item| (item.name.clone(), Some(item.expr.clone()))).collect();
        let keys = select.group.as_ref().map(|group| self.group_keys(&group.content, &items)).transpose()?;
        let mut having =
            select.having.as_ref().map(|having| self.condition(&having.content, "HAVING")).transpose()?;
        let mut selection = self.selection(items, order, select.distinct.is_some(), purpose)?;
        if keys.is_some() || having.is_some() || !self.scope.calls.is_empty() {
            let span = self.aggregation_span(select);
            let grouped = selection.items.iter_mut().map(|item| &mut item.expr).chain(&mut having);
            plan = self.aggregate(plan, keys.unwrap_or_default(), grouped.collect(), span)?;
        }
        if let Some((condition, clause)) = having.zip(select.having.as_ref()) {
            plan = self.filter(plan, condition, clause.span)?;
        }
        let mut rows = self.project(plan, selection, order, purpose, select.items.span)?;
        if let Some(span) = select.distinct {
            let keys = rows.plan.props().columns.iter().map(NamedExpr::pass_through).collect();
            rows.plan = self.node(Aggregate { input: rows.plan, keys, calls: Vec::new() }, span)?;
        }
        Ok(rows)
    }

    pub(super) fn filter(&mut self, input: Plan, condition: Expr, span: Span) -> Result<Plan> {
        let input = self.attach(input, condition.columns())?;
        let conjuncts = vec![self.ids.conjunct(condition)];
        self.node(Filter { input, conjuncts }, span)
    }

    /// ORDER BY after a UNION, VALUES or a query in parentheses, where only the result's columns are in sight.
    pub(super) fn sorted(&mut self, rows: Rows, order: &[OrderItem], purpose: Purpose) -> Result<Rows> {
        let Some((first, last)) = order.first().zip(order.last()) else { return Ok(rows) };
        let span = first.key.expr.span.to(last.key.expr.span);
        let fields: Vec<Field> =
            rows.columns.iter().map(|named| Field::new(None, &named.name, &named.column)).collect();
        let items = fields.iter().map(|field| Selected::of_field(field, span)).collect();
        let sort = |this: &mut Self| {
            let selection = this.selection(items, order, false, purpose)?;
            if selection.items.len() > selection.visible {
                return this.project(rows.plan, selection, order, purpose, span);
            }
            let columns: Vec<Column> = rows.columns.iter().map(|named| named.column.clone()).collect();
            Ok(Rows { order: sort_keys(&selection, &columns, order), ..rows })
        };
        Ok(self.within(Scope::new(fields, Some("this ORDER BY")), sort)?.0)
    }

    fn select_list(&mut self, list: &Clause<Vec<SelectItem>>, labels: &[&str]) -> Result<Vec<Selected>> {
        let mut items = Vec::new();
        for item in &list.content {
            match item {
                SelectItem::Value { item, alias } => {
                    items.push(self.select_item(item, alias.as_ref(), labels.get(items.len()).copied())?)
                }
                SelectItem::Star { table, span } => items.extend(self.star(table.as_ref(), *span)?),
            }
            limits::check(items.len(), limits::LIST, "columns in one select list", list.span)?;
        }
        Ok(items)
    }

    fn select_item(&mut self, item: &Item, alias: Option<&Word>, label: Option<&str>) -> Result<Selected> {
        let alias = alias.map(|alias| alias.text.as_str());
        let label = alias.or(label);
        let expr = self.named_expr(&item.expr, label).map_err(|error| match (&item.expr.form, alias) {
            // In `SELECT DISTNCT a`, the misspelt keyword has passed for a column with an alias.
            (Form::Column { table: None, name }, Some(_)) if error.suggestion.is_none() => {
                error.did_you_mean(&name.text, ["DISTINCT"])
            }
            _ => error,
        })?;
        let name = match (alias, &item.expr.form) {
            (Some(alias), _) => alias,
            (None, Form::Column { name, .. }) => self.spelling(name, &expr),
            (None, _) => &item.text,
        };
        Ok(Selected {
            is_alias: alias.is_some(),
            label: label.map(str::to_owned),
            ..Selected::unlabelled(expr, name, &item.text)
        })
    }

    /// A column's name as its table spells it.
    fn spelling<'s>(&'s self, written: &'s Word, value: &Expr) -> &'s str {
        let mut fields = self.scope.fields.iter();
        let field = fields.find(|field| field.value == *value && same_name(&field.name, &written.text));
        field.map_or(&written.text, |field| &field.name)
    }

    fn star(&mut self, table: Option<&Word>, span: Span) -> Result<Vec<Selected>> {
        let fields: Vec<&Field> = match table {
            Some(table) => {
                self.fields_beside(table)?.iter().filter(|field| field.is_of(&table.text)).collect()
            }
            None => self.scope.fields.iter().filter(|field| !field.is_merged).collect(),
        };
        if fields.is_empty() {
            return Err(Error::binding("* needs a table: add FROM").at(span));
        }
        let items: Vec<Selected> = fields.into_iter().map(|field| Selected::of_field(field, span)).collect();
        items.iter().try_for_each(|item| self.repeat(&item.expr, span))?;
        Ok(items)
    }

    fn selection(
        &mut self,
        mut items: Vec<Selected>,
        order: &[OrderItem],
        distinct: bool,
        purpose: Purpose,
    ) -> Result<Selection> {
        let visible = items.len();
        let mut sorted_by = Vec::new();
        for OrderItem { key, .. } in order {
            if let Some(index) = named_item(key, &items[..visible], "ORDER BY")? {
                sorted_by.push(index);
                continue;
            }
            let expr = self.expr(&key.expr)?;
            let index = items.iter().position(|item| item.expr == expr).unwrap_or(items.len());
            if index == items.len() && distinct {
                let message =
                    format!("with DISTINCT, ORDER BY can use only what is selected, and {} is not", key.text);
                return Err(Error::binding(message).at(key.expr.span));
            } else if index == items.len() {
                items.push(Selected::unlabelled(expr, &key.text, &key.text));
            }
            sorted_by.push(index);
        }
        if purpose == Purpose::Input {
            items.truncate(visible);
            sorted_by.clear();
        }
        Ok(Selection { items, visible, sorted_by })
    }

    fn project(
        &mut self,
        input: Plan,
        selection: Selection,
        order: &[OrderItem],
        purpose: Purpose,
        span: Span,
    ) -> Result<Rows> {
        let input = self.attach(input, &columns_of(selection.items.iter().map(|item| &item.expr)))?;
        let (mut items, mut columns, mut made) = (Vec::new(), Vec::new(), ColumnSet::new());
        for selected in &selection.items {
            let item = self.item_over(
                &input,
                selected.expr.clone(),
                selected.label.as_deref(),
                purpose == Purpose::Result,
            );
            columns.push(item.column.clone());
            if !made.contains(&item.column) {
                made.insert(&item.column);
                items.push(item);
            }
        }
        let order = sort_keys(&selection, &columns, order);
        let named = selection.items.into_iter().zip(columns).take(selection.visible);
        let columns = named.map(|(item, column)| OutputColumn { name: item.name, column }).collect();
        Ok(Rows { plan: self.node(Project { input, items }, span)?, columns, order })
    }

    /// A column of `input` passes through, and anything else gets a new one.
    pub(super) fn item_over(
        &mut self,
        input: &Plan,
        expr: Expr,
        alias: Option<&str>,
        is_final: bool,
    ) -> NamedExpr {
        let column = match expr.as_column() {
            Some(column) if input.props().column_set.contains(column) => column.clone(),
            _ => self.labels.computed(&mut self.ids, &expr, alias, is_final),
        };
        NamedExpr { column, expr }
    }
}

fn sort_keys(selection: &Selection, columns: &[Column], order: &[OrderItem]) -> Vec<SortKey> {
    let key = |(index, item): (&usize, &OrderItem)| SortKey {
        column: columns[*index].clone(),
        descending: item.descending,
        nulls_first: item.nulls_first,
    };
    selection.sorted_by.iter().zip(order).map(key).collect()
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
