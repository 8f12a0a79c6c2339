//! Subqueries in expressions. Each leaves a column in its place, and waits to be joined in below its user.

use planlab_plan::{
    Column, ColumnSet, Comparison, DependentJoin, Error, Expr, Join, JoinKind, NamedExpr, Op, Plan, Result,
    Series, Span, Type, counted,
};

use super::{Binder, Request, Rows};
use crate::syntax::{self, QueryExpr};

/// Something that has to be computed for each row before an expression can be.
pub(super) struct Attachment {
    column: Column,
    work: Work,
    pub span: Span,
}

enum Work {
    Subquery {
        kind: JoinKind,
        plan: Plan,
        guard: Option<Expr>,
    },
    /// A volatile value that is read more than once, and must be the same each time.
    Pinned(Expr),
    /// Its start, stop and step.
    Series([Expr; 3]),
    /// The list.
    Unnest(Expr),
}

impl Attachment {
    pub fn series(column: Column, bounds: [Expr; 3], span: Span) -> Attachment {
        Attachment { column, work: Work::Series(bounds), span }
    }

    pub fn unnest(column: Column, list: Expr, span: Span) -> Attachment {
        Attachment { column, work: Work::Unnest(list), span }
    }

    /// For an unnest, its list with the column for the items.
    pub fn list(&self) -> Option<NamedExpr> {
        match &self.work {
            Work::Unnest(list) => Some(NamedExpr { column: self.column.clone(), expr: list.clone() }),
            _ => None,
        }
    }

    pub fn is_series(&self) -> bool {
        matches!(self.work, Work::Series(_))
    }

    pub fn column(&self) -> &Column {
        &self.column
    }

    pub fn plan(&self) -> Option<&Plan> {
        match &self.work {
            Work::Subquery { plan, .. } => Some(plan),
            Work::Pinned(_) | Work::Series(_) | Work::Unnest(_) => None,
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.work {
            Work::Subquery { kind: JoinKind::Mark { test, .. }, guard, .. } => {
                test.iter_mut().chain(guard).collect()
            }
            Work::Subquery { guard, .. } => guard.iter_mut().collect(),
            Work::Pinned(value) | Work::Unnest(value) => vec![value],
            Work::Series(bounds) => bounds.iter_mut().collect(),
        }
    }

    pub fn reads(&self) -> ColumnSet {
        match &self.work {
            Work::Subquery { kind, plan, guard } => {
                columns_of(kind.test().into_iter().chain(guard)).union(&plan.props().outer)
            }
            Work::Pinned(value) | Work::Unnest(value) => value.columns().clone(),
            Work::Series(bounds) => columns_of(bounds),
        }
    }
}

pub(super) fn columns_of<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> ColumnSet {
    let mut columns = ColumnSet::new();
    exprs.into_iter().for_each(|expr| columns.insert_all(expr.columns()));
    columns
}

/// `condition IS TRUE`, or `IS NOT TRUE`.
pub(super) fn is_true(condition: Expr, wanted: bool) -> Expr {
    let comparison = if wanted { Comparison::NotDistinct } else { Comparison::Distinct };
    let span = condition.span();
    Expr::comparison(comparison, condition, Expr::boolean(true)).at(span)
}

impl Binder<'_> {
    pub(super) fn scalar_subquery(
        &mut self,
        query: &QueryExpr,
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        Ok(self.row_subquery(query, 1, alias, span)?.remove(0))
    }

    /// The values of a subquery's only row. Whoever uses one of them must use the first.
    pub(super) fn row_subquery(
        &mut self,
        query: &QueryExpr,
        width: usize,
        alias: Option<&str>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (plan, columns) = self.of_width(query, width, alias, "a subquery that is used as a value")?;
        self.scope.columns.extend(&columns);
        self.wait(columns[0].clone(), JoinKind::Single, plan, span)?;
        Ok(columns.iter().map(|column| Expr::column(column).at(span)).collect())
    }

    pub(super) fn exists(&mut self, query: &QueryExpr, alias: Option<&str>, span: Span) -> Result<Expr> {
        let plan = self.query(query, Request::input(&[]))?.plan;
        self.mark("exists", alias, None, plan, span)
    }

    pub(super) fn any(
        &mut self,
        comparison: Comparison,
        values: &syntax::Expr,
        query: &QueryExpr,
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        let values = self.row(values)?;
        let (plan, columns) = self.of_width(query, values.len(), None, "a subquery after IN, ANY or ALL")?;
        let others: Vec<Expr> = columns.iter().map(|column| Expr::column(column).at(query.span)).collect();
        let test = self.compare_rows(comparison, &values, &others, span)?.at(span);
        self.mark(if comparison == Comparison::Equal { "in" } else { "any" }, alias, Some(test), plan, span)
    }

    fn of_width(
        &mut self,
        query: &QueryExpr,
        width: usize,
        label: Option<&str>,
        what: &str,
    ) -> Result<(Plan, Vec<Column>)> {
        let Rows { plan, columns, .. } = self.query(query, Request::input(label.as_slice()))?;
        if columns.len() == width {
            return Ok((plan, columns.into_iter().map(|named| named.column).collect()));
        }
        let wanted = match width {
            1 => format!("{what} must have one column"),
            _ => format!("a subquery that is compared with {width} values must have {width} columns"),
        };
        Err(Error::binding(format!("{wanted}, but this one has {}", counted(columns.len(), "column")))
            .at(query.span))
    }

    /// Named after the first table that the subquery reads: `exists_orders`.
    fn mark(
        &mut self,
        word: &str,
        alias: Option<&str>,
        test: Option<Expr>,
        plan: Plan,
        span: Span,
    ) -> Result<Expr> {
        let table = plan.nodes().find_map(|node| match node.op() {
            Op::Scan(scan) => Some(scan.alias.as_str()),
            Op::WithRef(reference) => Some(reference.alias.as_str()),
            _ => None,
        });
        let name = format!("{word}_{}", table.unwrap_or("rows"));
        let column = self.labels.column(&mut self.ids, &name, None, alias, Type::Boolean);
        self.wait(column.clone(), JoinKind::Mark { column, test }, plan, span)
    }

    fn wait(&mut self, column: Column, kind: JoinKind, plan: Plan, span: Span) -> Result<Expr> {
        let guard = self.guard(span)?;
        Ok(self.add_attachment(Attachment { column, work: Work::Subquery { kind, plan, guard }, span }))
    }

    /// An expression with the value of `value` that can be read again and again.
    pub(super) fn pin(&mut self, value: Expr, span: Span) -> Result<Expr> {
        if !value.is_volatile() {
            return Ok(value);
        }
        let column = self.ids.column("drawn", "drawn", value.ty());
        let (own_span, otherwise) = (value.span(), Expr::null(value.ty()));
        let value = match self.guard(span)? {
            Some(guard) => Expr::case(vec![(guard, value)], otherwise)?.at(own_span),
            None => value,
        };
        Ok(self.add_attachment(Attachment { column, work: Work::Pinned(value), span }).at(own_span))
    }

    /// Where the CASEs and COALESCEs around the current expression reach it.
    fn guard(&mut self, span: Span) -> Result<Option<Expr>> {
        let Some((last, earlier)) = self.scope.guard.split_last() else { return Ok(None) };
        // AND goes on after a NULL, where CASE does not, so each term but the last has to be true or false.
        let decided = |term: &Expr| match term.is_never_null(&ColumnSet::new()) {
            true => term.clone(),
            false => is_true(term.clone(), true),
        };
        let guard = Expr::and(earlier.iter().map(decided).chain([last.clone()]).collect());
        self.repeat(&guard, span)?;
        Ok(Some(guard))
    }

    pub(super) fn add_attachment(&mut self, attachment: Attachment) -> Expr {
        let column = Expr::column(&attachment.column);
        self.scope.columns.insert(&attachment.column);
        self.scope.attachments.push(attachment);
        column
    }

    /// Joins in the waiting attachments that supply `needed`, and those that they read in turn.
    pub(super) fn attach(&mut self, plan: Plan, needed: &ColumnSet) -> Result<Plan> {
        let needed = self.scope.sources(needed);
        let due: Vec<_> =
            self.scope.attachments.extract_if(.., |attachment| needed.contains(&attachment.column)).collect();
        if due.iter().any(|attachment| attachment.list().is_some()) {
            return self.attach_in_step(plan, due);
        }
        due.into_iter().try_fold(plan, |plan, attachment| self.attach_one(plan, attachment))
    }

    pub(super) fn attach_one(&mut self, input: Plan, attachment: Attachment) -> Result<Plan> {
        let Attachment { column, work, span } = attachment;
        match work {
            Work::Subquery { kind, plan, guard } => {
                self.node(DependentJoin { join: Join::new(kind, input, plan, Vec::new()), guard }, span)
            }
            Work::Pinned(expr) => self.extended(input, vec![NamedExpr { column, expr }], span),
            Work::Series([start, stop, step]) => self.node(Series { input, column, start, stop, step }, span),
            Work::Unnest(_) => Err(Error::internal("an unnest was attached by itself")),
        }
    }
}
