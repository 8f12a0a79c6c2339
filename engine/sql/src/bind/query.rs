//! A whole query: WITH around its body, and LIMIT.

use planlab_plan::{
    ColumnSet, Error, Limit, OutputColumn, Plan, Result, Type, Value, With, WithId, same_name,
};

use super::scope::Scope;
use super::{Binder, Purpose, Request, Rows, counted};
use crate::syntax::{self, Alias, Body, Clause, OrderItem, QueryExpr, RowCounts, WithQuery};

/// A WITH query, as FROM can name it.
#[derive(Clone)]
pub(super) struct WithTable {
    pub id: WithId,
    pub written_name: String,
    pub unique_name: String,
    pub columns: Vec<OutputColumn>,
}

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &QueryExpr, mut request: Request) -> Result<Rows> {
        let outer_tables = self.with_tables.len();
        let definitions =
            query.with.iter().map(|with| self.define(with, outer_tables)).collect::<Result<Vec<_>>>()?;
        if query.limit.is_some() && request.purpose == Purpose::Input {
            request.purpose = Purpose::Limited;
        }
        let order = query.order.as_ref().map(|order| order.content.as_slice());
        let mut rows = self.body(&query.body, order.unwrap_or_default(), request)?;
        if let Some(limit) = &query.limit {
            let (offset, fetch) = self.row_counts(limit)?;
            let span = query.order.as_ref().map_or(limit.span, |order| order.span.to(limit.span));
            let limit = Limit { input: rows.plan, order: rows.order.clone(), offset, fetch, top_n: false };
            rows.plan = self.node(limit, span)?;
        }
        let tables = self.with_tables.split_off(outer_tables);
        for ((with, table), definition) in query.with.iter().zip(tables).zip(definitions).rev() {
            let wanted: ColumnSet = table.columns.iter().map(|named| &named.column).collect();
            let columns = definition.props().columns_in(&wanted).cloned().collect();
            let op = With { id: table.id, name: table.unique_name, definition, columns, body: rows.plan };
            rows.plan = self.node(op, with.span)?;
        }
        Ok(rows)
    }

    pub(super) fn body(&mut self, body: &Body, order: &[OrderItem], request: Request) -> Result<Rows> {
        let rows = match body {
            Body::Select(select) => return self.select(select, order, request),
            Body::Parenthesized(query) if order.is_empty() => return self.query(query, request),
            Body::Parenthesized(query) if query.has_only_a_body() => {
                return self.body(&query.body, order, request);
            }
            Body::Parenthesized(query) => self.query(query, Request::input(request.labels))?,
            Body::Values(rows, span) => self.values(rows, request.labels, *span)?,
            Body::Union { all, inputs, span } => self.union(*all, inputs, request.labels, *span)?,
        };
        self.sorted(rows, order, request.purpose)
    }

    /// Puts a WITH query in reach. Those from `first_sibling` on belong to the same WITH.
    fn define(&mut self, with: &WithQuery, first_sibling: usize) -> Result<Plan> {
        let name = &with.alias.name;
        if self.with_tables[first_sibling..].iter().any(|table| same_name(&table.written_name, &name.text)) {
            return Err(Error::binding(format!("WITH defines {} twice", name.text)).at(name.span));
        }
        let Rows { plan, mut columns, .. } =
            self.query(&with.query, Request::input(&with.alias.column_names()))?;
        rename(columns.iter_mut().map(|named| &mut named.name).collect(), &with.alias)?;
        self.with_tables.push(WithTable {
            id: self.ids.with_id(),
            written_name: name.text.clone(),
            unique_name: self.labels.with_names.take(&name.text),
            columns,
        });
        Ok(plan)
    }

    fn row_counts(&mut self, limit: &Clause<RowCounts>) -> Result<(u64, Option<u64>)> {
        let mut count = |written: &Option<syntax::Expr>, clause| match written {
            Some(written) => self.row_count(written, clause).map_err(|error| error.at(written.span)),
            None => Ok(None),
        };
        Ok((count(&limit.content.offset, "OFFSET")?.unwrap_or(0), count(&limit.content.fetch, "LIMIT")?))
    }

    /// None for NULL, which sets no bound.
    fn row_count(&mut self, written: &syntax::Expr, clause: &'static str) -> Result<Option<u64>> {
        let (count, _) = self.within(Scope::new(Vec::new(), Some(clause)), |this| this.expr(written))?;
        if !count.is_constant() {
            return Err(Error::unsupported(format!(
                "{clause} with anything but a constant is not supported yet"
            )));
        }
        let is_number = count.ty().is_numeric() || matches!(count.ty(), Type::Null | Type::Text);
        match count.eval(&|_| Value::Null)?.cast(Type::BigInt) {
            Ok(Value::Null) => Ok(None),
            Ok(Value::Integer(rows @ 0..)) if is_number => Ok(Some(rows as u64)),
            _ => Err(Error::binding(format!(
                "{clause} needs a number of rows from 0 to {}, not {count}",
                i64::MAX
            ))),
        }
    }
}

/// Gives the first columns the names that an alias lists.
pub(super) fn rename(names: Vec<&mut String>, alias: &Alias) -> Result<()> {
    if let Some(extra) = alias.columns.get(names.len()) {
        let (table, has) = (&alias.name.text, counted(names.len(), "column"));
        return Err(
            Error::binding(format!("{table} has {has}, but {} names", alias.columns.len())).at(extra.span)
        );
    }
    names.into_iter().zip(&alias.columns).for_each(|(name, given)| name.clone_from(&given.text));
    Ok(())
}
