//! Queries and their clauses.

use planlab_plan::{Error, Result, Type, Value};
use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::Lowering;
use crate::limits;
use crate::syntax::{
    Body, Clause, Expr, Form, Item, OrderItem, QueryExpr, RowCounts, Select, SelectItem, WithQuery,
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
        self.refuse(recursive, "WITH RECURSIVE", 2)?;
        self.cursor.skip(1);
        self.list(cte_tables, |this, cte| {
            // MATERIALIZED and its opposite are hints, and cannot change the rows.
            let ast::Cte { alias, query, from, materialized: _, closing_paren_token: _ } = cte;
            let start = this.cursor.index();
            let alias = this.alias(alias)?;
            this.cursor.eat_any(&[Keyword::AS, Keyword::NOT, Keyword::MATERIALIZED]);
            let query = *this.subquery(query)?;
            this.refuse_unknown(from.is_some())?;
            Ok(WithQuery { alias, query, span: this.cursor.since(start) })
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
            let all = self.union_keywords(operator, quantifier)?;
            let right = self.body(right)?;
            let mut inputs = match body {
                Body::Union { all: earlier, inputs, .. } if earlier == all => inputs,
                other => vec![other],
            };
            inputs.push(right);
            body = Body::Union { all, inputs, span: self.cursor.since(start) };
        }
        Ok(body)
    }

    /// Whether the operation is UNION ALL.
    fn union_keywords(&mut self, operator: ast::SetOperator, quantifier: ast::SetQuantifier) -> Result<bool> {
        use ast::SetQuantifier::{All, AllByName, ByName, DistinctByName};
        self.refuse(operator != ast::SetOperator::Union, &self.cursor.text().to_uppercase(), 1)?;
        self.cursor.skip(1);
        self.cursor.eat_any(&[Keyword::ALL, Keyword::DISTINCT]);
        self.refuse(matches!(quantifier, ByName | AllByName | DistinctByName), "UNION BY NAME", 2)?;
        Ok(quantifier == All)
    }

    fn simple_body(&mut self, body: Box<ast::SetExpr>) -> Result<Body> {
        match *body {
            ast::SetExpr::Select(select) => self.select(*select).map(|select| Body::Select(Box::new(select))),
            ast::SetExpr::Query(query) => self.subquery(query).map(Body::Parenthesized),
            ast::SetExpr::Values(values) => self.values(values),
            _ => Err(self.cursor.unsupported(&self.cursor.text().to_uppercase(), 1)),
        }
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

    fn select(&mut self, select: ast::Select) -> Result<Select> {
        let ast::Select {
            select_token: _,
            optimizer_hints: _,
            distinct,
            select_modifiers,
            top,
            top_before_distinct: _,
            projection,
            exclude,
            into,
            from,
            lateral_views,
            prewhere,
            selection,
            connect_by,
            group_by,
            cluster_by,
            distribute_by,
            sort_by,
            having,
            named_window,
            qualify,
            window_before_qualify: _,
            value_table_mode,
            flavor: _,
        } = select;
        let start = self.cursor.index();
        self.cursor.skip(1);
        self.refuse_unknown(select_modifiers.is_some() || value_table_mode.is_some())?;
        self.refuse(matches!(distinct, Some(ast::Distinct::On(_))), "DISTINCT ON", 2)?;
        self.cursor.eat(Keyword::ALL);
        let distinct = self.cursor.eat(Keyword::DISTINCT).then(|| self.cursor.since(start + 1));
        if top.is_some() {
            return Err(self.cursor.unsupported_spelling("TOP", 1, "LIMIT"));
        }
        let items = self.list(projection, Self::select_item)?;
        let items = Clause { content: items, span: self.cursor.since(start) };
        self.refuse(into.is_some(), "SELECT INTO", 1)?;
        self.cursor.eat(Keyword::FROM);
        let from = self.list(from, Self::joined_table)?;
        self.refuse_unknown(exclude.is_some() || !lateral_views.is_empty() || prewhere.is_some())?;
        let filter = self.condition(selection)?;
        self.refuse(!connect_by.is_empty(), "CONNECT BY", 2)?;
        let group = self.group(group_by)?;
        self.refuse_unknown(!(cluster_by.is_empty() && distribute_by.is_empty() && sort_by.is_empty()))?;
        let having = self.condition(having)?;
        self.refuse(!named_window.is_empty() || qualify.is_some(), &self.cursor.text().to_uppercase(), 1)?;
        Ok(Select { distinct, items, from, filter, group, having, span: self.cursor.since(start) })
    }

    fn condition(&mut self, condition: Option<ast::Expr>) -> Result<Option<Clause<Expr>>> {
        condition.map(|condition| self.clause(1, |this| this.expr(condition))).transpose()
    }

    fn select_item(&mut self, item: ast::SelectItem) -> Result<SelectItem> {
        use ast::SelectItemQualifiedWildcardKind::ObjectName;
        let start = self.cursor.index();
        let (table, options) = match item {
            ast::SelectItem::UnnamedExpr(expr) => {
                return Ok(SelectItem::Value { item: self.item(expr)?, alias: None });
            }
            ast::SelectItem::ExprWithAlias { expr, alias } => {
                let item = self.item(expr)?;
                self.cursor.eat(Keyword::AS);
                return Ok(SelectItem::Value { item, alias: Some(self.word(&alias)?) });
            }
            ast::SelectItem::Wildcard(options) => (None, options),
            ast::SelectItem::QualifiedWildcard(ObjectName(name), options) => {
                (Some(self.object_name(&name)?), options)
            }
            _ => return Err(self.unknown_syntax()),
        };
        self.cursor.eat_token(&Token::Period);
        self.pass(&Token::Mul)?;
        self.refuse(has_options(&options), &format!("* {}", self.cursor.text().to_uppercase()), 1)?;
        Ok(SelectItem::Star { table, span: self.cursor.since(start) })
    }

    fn item(&mut self, expr: ast::Expr) -> Result<Item> {
        let start = self.cursor.index();
        let expr = self.expr(expr)?;
        Ok(Item { expr, text: self.cursor.text_since(start) })
    }

    fn group(&mut self, group: ast::GroupByExpr) -> Result<Option<Clause<Vec<Item>>>> {
        let ast::GroupByExpr::Expressions(mut keys, modifiers) = group else {
            return Err(self.cursor.unsupported("GROUP BY ALL", 3));
        };
        if keys.is_empty() {
            return Ok(None);
        }
        let group = self.clause(2, |this| {
            if matches!(keys.as_slice(), [ast::Expr::Tuple(parts)] if parts.is_empty()) {
                this.cursor.eat_group();
                keys.clear();
            }
            this.check_keys(keys.len())?;
            this.list(keys, Self::item)
        })?;
        self.refuse(!modifiers.is_empty(), "grouping by several sets of columns", 2)?;
        Ok(Some(group))
    }

    fn order(&mut self, order: ast::OrderBy) -> Result<Vec<OrderItem>> {
        let ast::OrderBy { kind: ast::OrderByKind::Expressions(keys), interpolate: None } = order else {
            return Err(self.cursor.unsupported("ORDER BY ALL", 1));
        };
        self.check_keys(keys.len())?;
        self.list(keys, |this, key| {
            let ast::OrderByExpr { expr, options: ast::OrderByOptions { sort, nulls_first }, with_fill } =
                key;
            let key = this.item(expr)?;
            this.refuse_unknown(with_fill.is_some() || matches!(sort, Some(ast::OrderBySort::Using(_))))?;
            this.cursor.skip(usize::from(sort.is_some()) + 2 * usize::from(nulls_first.is_some()));
            let descending = matches!(sort, Some(ast::OrderBySort::Desc));
            Ok(OrderItem { key, descending, nulls_first: nulls_first.unwrap_or(descending) })
        })
    }

    fn check_keys(&self, count: usize) -> Result<()> {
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
        self.refuse(with_ties, "FETCH WITH TIES", 2)?;
        Ok(count)
    }
}

fn has_options(options: &ast::WildcardAdditionalOptions) -> bool {
    !matches!(
        options,
        ast::WildcardAdditionalOptions {
            wildcard_token: _,
            opt_ilike: None,
            opt_exclude: None,
            opt_except: None,
            opt_replace: None,
            opt_rename: None,
            opt_alias: None,
        }
    )
}
