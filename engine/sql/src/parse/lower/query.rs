//! Whole queries: WITH, set operations, ORDER BY and LIMIT.

use planlab_plan::{Error, Result, SetKind, Type, Value, same_name};
use sqlparser::ast;
use sqlparser::keywords::Keyword;

use super::Lowering;
use crate::limits;
use crate::syntax::{
    Body, Clause, Combination, Expr, Form, OrderItem, QueryExpr, RowCounts, Select, Table, WithQuery,
};

impl Lowering<'_> {
    pub(super) fn query(&mut self, query: ast::Query) -> Result<QueryExpr> {
        let ast::Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        let start = self.cursor.index();
        let with = with.map_or(Ok(Vec::new()), |with| self.with(with))?;
        let body = self.body(body)?;
        let order = order_by.map(|order| self.clause(2, |this| this.order(order))).transpose()?;
        let limit = self.clause(0, |this| this.row_counts(limit_clause, fetch))?;
        self.refuse(!locks.is_empty(), "locking rows", 2)?;
        self.refuse_unknown(
            for_clause.is_some()
                || settings.is_some()
                || format_clause.is_some()
                || !pipe_operators.is_empty(),
        )?;
        let limit =
            Some(limit).filter(|limit| limit.content.offset.is_some() || limit.content.fetch.is_some());
        Ok(QueryExpr { with, body, order, limit, span: self.cursor.since(start) })
    }

    pub(super) fn subquery(&mut self, query: Box<ast::Query>) -> Result<Box<QueryExpr>> {
        self.parenthesized(|this| this.query(*query)).map(Box::new)
    }

    fn with(&mut self, with: ast::With) -> Result<Vec<WithQuery>> {
        let ast::With { with_token: _, recursive, cte_tables } = with;
        self.cursor.skip(1 + usize::from(recursive));
        self.list(cte_tables, |this, cte| {
            let ast::Cte { alias, query, from, materialized, closing_paren_token: _ } = cte;
            let is_materialized = materialized == Some(ast::CteAsMaterialized::Materialized);
            let start = this.cursor.index();
            let alias = this.alias(alias)?;
            this.cursor.eat_any(&[Keyword::AS, Keyword::NOT, Keyword::MATERIALIZED]);
            let earlier_tables = this.tables.len();
            let query = *this.subquery(query)?;
            let uses_own_name =
                this.tables[earlier_tables..].iter().any(|table| same_name(table, &alias.name.text));
            this.refuse_unknown(from.is_some())?;
            Ok(WithQuery {
                alias,
                query,
                recursive,
                uses_own_name,
                is_materialized,
                span: this.cursor.since(start),
            })
        })
    }

    /// Takes a chain of set operations apart in a loop, because it may be long.
    fn body(&mut self, mut leftmost: Box<ast::SetExpr>) -> Result<Body> {
        let mut operations = Vec::new();
        while let ast::SetExpr::SetOperation { left, op, set_quantifier, right } = *leftmost {
            operations.push((op, set_quantifier, right));
            leftmost = left;
        }
        let start = self.cursor.index();
        let mut body = self.simple_body(leftmost)?;
        for (operator, quantifier, right) in operations.into_iter().rev() {
            let mut next = self.set_keywords(operator, quantifier)?;
            next.inputs = match body {
                Body::Combined(run)
                    if run.kind.is_none()
                        && (next.kind, next.all, next.by_name) == (None, run.all, run.by_name) =>
                {
                    run.inputs
                }
                other => vec![other],
            };
            next.inputs.push(self.body(right)?);
            body = Body::Combined(Combination { span: self.cursor.since(start), ..next });
        }
        Ok(body)
    }

    /// The operation, still without its inputs.
    fn set_keywords(
        &mut self,
        operator: ast::SetOperator,
        quantifier: ast::SetQuantifier,
    ) -> Result<Combination> {
        use ast::SetQuantifier::{All, AllByName, ByName, DistinctByName};
        let kind = match operator {
            ast::SetOperator::Union => None,
            ast::SetOperator::Intersect => Some(SetKind::Intersect),
            ast::SetOperator::Except | ast::SetOperator::Minus => Some(SetKind::Except),
        };
        let span = self.cursor.here();
        self.cursor.skip(1);
        self.cursor.eat_any(&[Keyword::ALL, Keyword::DISTINCT]);
        let by_name = matches!(quantifier, ByName | AllByName | DistinctByName);
        self.refuse(by_name && kind.is_some(), "BY NAME after INTERSECT or EXCEPT", 2)?;
        self.cursor.skip(2 * usize::from(by_name));
        Ok(Combination {
            kind,
            all: matches!(quantifier, All | AllByName),
            by_name,
            inputs: Vec::new(),
            span,
        })
    }

    fn simple_body(&mut self, body: Box<ast::SetExpr>) -> Result<Body> {
        match *body {
            ast::SetExpr::Select(select) => self.select(*select).map(|select| Body::Select(Box::new(select))),
            ast::SetExpr::Query(query) => self.subquery(query).map(Body::Parenthesized),
            ast::SetExpr::Values(values) => self.values(values),
            ast::SetExpr::Table(table) => self.whole_table(&table),
            _ => Err(self.cursor.unsupported(&self.cursor.text().to_uppercase(), 1)),
        }
    }

    /// `TABLE t`.
    fn whole_table(&mut self, table: &ast::Table) -> Result<Body> {
        let parts = [&table.schema_name, &table.table_name].into_iter().flatten().map(Some);
        let Clause { content: name, span } = self.clause(1, |this| this.dotted(parts))?;
        let table = Table { span: name.span, source: self.named_table(name)?, alias: None };
        Ok(Body::Select(Box::new(Select::all_of(vec![table], span))))
    }

    fn values(&mut self, values: ast::Values) -> Result<Body> {
        let ast::Values { explicit_row: _, value_keyword: _, rows } = values;
        let row = |this: &mut Self, row: ast::Parens<Vec<ast::Expr>>| {
            this.cursor.eat(Keyword::ROW);
            this.clause(0, |this| this.parenthesized(|this| this.list(row.content, Self::expr)))
        };
        let Clause { content, span } = self.clause(1, |this| this.list(rows, row))?;
        Ok(Body::Values(content, span))
    }

    fn order(&mut self, order: ast::OrderBy) -> Result<Vec<OrderItem>> {
        let items = match order.kind {
            ast::OrderByKind::Expressions(keys) => self.order_items(keys)?,
            ast::OrderByKind::All(options) => {
                let span = self.clause(1, |_| Ok(()))?.span;
                let (descending, nulls_first) = self.direction(&options)?;
                vec![OrderItem { key: None, span, descending, nulls_first }]
            }
        };
        self.refuse_unknown(order.interpolate.is_some()).map(|()| items)
    }

    /// What follows ORDER BY, in a query, a window or a call.
    pub(super) fn order_items(&mut self, keys: Vec<ast::OrderByExpr>) -> Result<Vec<OrderItem>> {
        self.check_keys(keys.len())?;
        self.list(keys, |this, ast::OrderByExpr { expr, options, with_fill }| {
            let key = this.item(expr)?;
            let (descending, nulls_first) = this.direction(&options)?;
            this.refuse_unknown(with_fill.is_some())?;
            Ok(OrderItem { span: key.expr.span, key: Some(key), descending, nulls_first })
        })
    }

    /// Whether the order is descending, and whether NULLs come first.
    fn direction(&mut self, options: &ast::OrderByOptions) -> Result<(bool, bool)> {
        let ast::OrderByOptions { sort, nulls_first } = options;
        self.refuse_unknown(matches!(sort, Some(ast::OrderBySort::Using(_))))?;
        self.cursor.skip(usize::from(sort.is_some()) + 2 * usize::from(nulls_first.is_some()));
        let descending = matches!(sort, Some(ast::OrderBySort::Desc));
        Ok((descending, nulls_first.unwrap_or(descending)))
    }

    pub(super) fn check_keys(&self, count: usize) -> Result<()> {
        limits::check(count, limits::LIST, "keys to group or sort by", self.cursor.here())
    }

    /// LIMIT, OFFSET and FETCH, which may come in any order.
    fn row_counts(
        &mut self,
        limit: Option<ast::LimitClause>,
        mut fetch: Option<ast::Fetch>,
    ) -> Result<RowCounts> {
        let (mut offset, mut count) = match limit {
            None => (None, None),
            Some(ast::LimitClause::LimitOffset { limit, offset, limit_by }) => {
                self.refuse(!limit_by.is_empty(), "LIMIT BY", 1)?;
                (offset.map(|offset| offset.value), limit)
            }
            Some(ast::LimitClause::OffsetCommaLimit { .. }) => {
                return Err(self.cursor.unsupported_spelling("LIMIT with a comma", 1, "LIMIT and OFFSET"));
            }
        };
        if count.is_some() && fetch.is_some() {
            return Err(Error::syntax("a query can have LIMIT or FETCH, but not both").at(self.cursor.here()));
        }
        let mut counts = RowCounts::default();
        loop {
            if self.cursor.eat_all(&[Keyword::LIMIT, Keyword::ALL]) {
                continue;
            } else if let Some(count) = count.take_if(|_| self.cursor.eat(Keyword::LIMIT)) {
                counts.fetch = Some(self.expr(count)?);
            } else if let Some(offset) = offset.take_if(|_| self.cursor.eat(Keyword::OFFSET)) {
                counts.offset = Some(self.expr(offset)?);
                self.cursor.eat_any(&[Keyword::ROW, Keyword::ROWS]);
            } else if let Some(fetch) = fetch.take_if(|_| self.cursor.eat(Keyword::FETCH)) {
                counts.with_ties = fetch.with_ties;
                counts.fetch = Some(self.fetch(fetch)?);
            } else {
                return Ok(counts);
            }
        }
    }

    fn fetch(&mut self, fetch: ast::Fetch) -> Result<Expr> {
        let ast::Fetch { with_ties, percent, quantity } = fetch;
        self.cursor.eat_any(&[Keyword::FIRST, Keyword::NEXT]);
        let count = match quantity {
            Some(count) => self.expr(count)?,
            None => {
                self.node(Form::Literal(Value::Integer(1), Type::Integer), Vec::new(), self.cursor.index())
            }
        };
        self.refuse(percent, "FETCH with PERCENT", 1)?;
        self.cursor.eat_any(&[Keyword::ROW, Keyword::ROWS, Keyword::ONLY]);
        self.cursor.skip(2 * usize::from(with_ties));
        Ok(count)
    }
}
