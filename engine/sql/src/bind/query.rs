//! A whole query: WITH around its body, and LIMIT.

use planlab_plan::{
    ColumnSet, Error, Expr, Limit, OutputColumn, Plan, Positional, Result, SortKey, Span, Type, Value, With,
    WithId, counted, same_name,
};

use super::scope::Scope;
use super::{Binder, Purpose, Request, Rows};
use crate::syntax::{self, Alias, Body, Clause, OrderItem, QueryExpr, RowCounts, WithQuery};

/// A WITH query, as FROM can name it.
#[derive(Clone)]
pub(super) struct WithTable {
    pub id: WithId,
    pub written_name: String,
    pub unique_name: String,
    pub columns: Vec<OutputColumn>,
    pub order: Vec<SortKey>,
    /// False for a recursive query until its first part, which gives it its columns, has been bound.
    pub is_readable: bool,
}

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &QueryExpr, mut request: Request) -> Result<Rows> {
        if query.limit.is_some() && request.purpose == Purpose::Input {
            request.purpose = Purpose::Ordered;
        }
        self.nested(|this| {
            this.under_with(query, |this| {
                let order = query.order.as_ref().map(|order| order.content.as_slice());
                let mut rows = this.body(&query.body, order.unwrap_or_default(), request)?;
                if let Some(limit) = &query.limit {
                    let span = query.order.as_ref().map_or(limit.span, |order| order.span.to(limit.span));
                    rows.plan = this.limit(rows.plan, &rows.order, limit, span)?;
                }
                Ok(rows)
            })
        })
    }

    /// Binds a body with the query's WITH queries in reach, and puts them above it.
    pub(super) fn under_with(
        &mut self,
        query: &QueryExpr,
        body: impl FnOnce(&mut Self) -> Result<Rows>,
    ) -> Result<Rows> {
        let outer_tables = self.with_tables.len();
        let definitions =
            query.with.iter().map(|with| self.define(with, outer_tables)).collect::<Result<Vec<_>>>()?;
        let mut rows = body(self)?;
        let tables = self.with_tables.split_off(outer_tables);
        for ((with, table), definition) in query.with.iter().zip(tables).zip(definitions).rev() {
            let sorted_by = table.order.iter().map(|key| &key.column);
            let wanted: ColumnSet =
                table.columns.iter().map(|named| &named.column).chain(sorted_by).collect();
            let columns = definition.props().columns_in(&wanted).cloned().collect();
            let op = With {
                id: table.id,
                name: table.unique_name,
                definition,
                columns,
                body: rows.plan,
                is_materialized: with.is_materialized,
            };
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
            Body::Combined(combination) => self.combination(combination, request.labels)?,
        };
        self.sorted(rows, body, order, request.purpose)
    }

    /// Puts a WITH query in reach. Those from `first_sibling` on belong to the same WITH.
    fn define(&mut self, with: &WithQuery, first_sibling: usize) -> Result<Plan> {
        let name = &with.alias.name;
        if self.with_tables[first_sibling..].iter().any(|table| same_name(&table.written_name, &name.text)) {
            return Err(Error::binding(format!("WITH defines {} twice", name.text)).at(name.span));
        }
        // Several dialects have no RECURSIVE. It is not missed where the name can mean nothing else.
        let is_recursive = with.uses_own_name && (with.recursive || !self.knows_table(&name.text));
        let unique_name = self.labels.with_names.take(&name.text);
        let Rows { plan, mut columns, order } = match is_recursive {
            true => self.nested(|this| this.recursive(with, &unique_name))?,
            false => self.query(&with.query, Request::ordered(&with.alias.column_names()))?,
        };
        rename(columns.iter_mut().map(|named| &mut named.name).collect(), &with.alias)?;
        self.with_tables.push(WithTable {
            id: self.ids.with_id(),
            written_name: name.text.clone(),
            unique_name,
            columns,
            order,
            is_readable: true,
        });
        Ok(plan)
    }

    fn limit(
        &mut self,
        mut input: Plan,
        order: &[SortKey],
        limit: &Clause<RowCounts>,
        span: Span,
    ) -> Result<Plan> {
        let (offset, mut fetch) = self.row_counts(limit)?;
        if limit.content.with_ties && order.is_empty() {
            return Err(
                Error::binding("WITH TIES needs an ORDER BY, which says what a tie is").at(limit.span)
            );
        }
        if let Some(rows) = fetch.take_if(|rows| limit.content.with_ties && *rows > 0) {
            input =
                self.first_rows(input, Positional::Rank, Vec::new(), order.to_vec(), offset + rows, span)?;
            if offset == 0 {
                return Ok(input);
            }
        }
        self.node(Limit { input, order: order.to_vec(), offset, fetch, top_n: false }, span)
    }

    fn row_counts(&mut self, limit: &Clause<RowCounts>) -> Result<(u64, Option<u64>)> {
        let mut count = |written: &Option<syntax::Expr>, clause| match written {
            Some(written) => self.row_count(written, clause).map_err(|error| error.at(written.span)),
            None => Ok(None),
        };
        Ok((count(&limit.content.offset, "OFFSET")?.unwrap_or(0), count(&limit.content.fetch, "LIMIT")?))
    }

    pub(super) fn constant(&mut self, written: &syntax::Expr, clause: &'static str) -> Result<Expr> {
        let (value, _) = self.within(Scope::new(Vec::new(), Some(clause)), |this| this.expr(written))?;
        if value.is_constant() {
            return Ok(value);
        }
        Err(Error::unsupported(format!("{clause} with anything but a constant is not supported yet"))
            .at(written.span))
    }

    /// None for NULL, which sets no bound.
    fn row_count(&mut self, written: &syntax::Expr, clause: &'static str) -> Result<Option<u64>> {
        let count = self.constant(written, clause)?;
        if self.defers_row_count(&count) {
            return Ok(Some(1));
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
