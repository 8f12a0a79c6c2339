//! A parsed query to step 0: names are looked up and types checked, and nothing is simplified.

mod access;
mod aggregate;
mod aggregate_call;
mod call;
mod expr;
mod frame;
mod function;
mod group;
mod join;
mod labels;
mod list;
mod lookup;
mod order;
mod parameter;
mod query;
mod recursive;
mod round_types;
mod row;
mod scope;
mod select;
mod series;
mod sets;
mod subquery;
mod table;
mod unnest;
mod values;
mod view;
mod window;

use planlab_plan::{
    Catalog, ColumnSet, Expr, Ids, NamedExpr, Op, Output, OutputColumn, Plan, Project, Result, SortKey, Span,
    Values,
};

use crate::{Parameters, Query, limits};
use labels::Labels;
pub use parameter::infer_parameters;
use query::WithTable;
use scope::Scope;
use view::Views;

/// The naive plan, and the source of identities with which rewrites carry on.
pub fn bind(query: &Query, catalog: &Catalog) -> Result<(Plan, Ids)> {
    let mut parameters = query.parameters.clone();
    if parameters.are_of_change {
        parameters = infer_parameters(query, catalog)?;
        parameters.list.iter_mut().for_each(|parameter| parameter.is_inlined = true);
    }
    bind_with(query, catalog, &mut parameters)
}

fn bind_with(query: &Query, catalog: &Catalog, parameters: &mut Parameters) -> Result<(Plan, Ids)> {
    let mut binder = Binder {
        catalog,
        parameters,
        ids: Ids::new(),
        labels: Labels::new(query, catalog),
        scope: Scope::default(),
        enclosing: Vec::new(),
        with_tables: Vec::new(),
        views: Views::new(query),
        nesting: 0,
        columns: ColumnSet::new(),
        repeated_parts: 0,
    };
    let Rows { plan, columns, order } =
        binder.query(&query.root, Request { purpose: Purpose::Result, labels: &[] })?;
    let span = query.root.order.as_ref().map_or(query.root.span, |order| order.span);
    let root = binder.node(Output { input: plan, columns, order }, span)?;
    Ok((root, binder.ids))
}

struct Binder<'a> {
    catalog: &'a Catalog,
    parameters: &'a mut Parameters,
    ids: Ids,
    labels: Labels,
    /// What the expression that is being bound can see.
    scope: Scope,
    /// The scopes around it, outermost first.
    enclosing: Vec<Scope>,
    /// The WITH queries in reach, outermost first.
    with_tables: Vec<WithTable>,
    views: Views,
    /// The expressions, queries and tables that are being bound, one inside the other.
    nesting: usize,
    /// These measure the plan so far against the limits.
    columns: ColumnSet,
    repeated_parts: usize,
}

/// A bound query.
struct Rows {
    plan: Plan,
    columns: Vec<OutputColumn>,
    /// Empty unless the query's purpose keeps an order.
    order: Vec<SortKey>,
}

/// What is asked of a query.
#[derive(Clone, Copy)]
struct Request<'a> {
    purpose: Purpose,
    /// What its first columns are called outside it, which makes good labels for those that it computes.
    labels: &'a [&'a str],
}

impl<'a> Request<'a> {
    fn input(labels: &'a [&'a str]) -> Request<'a> {
        Request { purpose: Purpose::Input, labels }
    }

    fn ordered(labels: &'a [&'a str]) -> Request<'a> {
        Request { purpose: Purpose::Ordered, labels }
    }
}

/// What becomes of a query's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The user sees them, in their order.
    Result,
    /// A LIMIT picks some by their order, or the SELECT that reads them may take it over.
    Ordered,
    /// Another query reads them, and their order means nothing.
    Input,
}

impl Binder<'_> {
    fn node(&mut self, op: impl Into<Op<Plan>>, span: Span) -> Result<Plan> {
        let plan = self.ids.node(op, Some(span));
        plan.op().for_each_expr(&mut |expr| self.infer_from(expr));
        self.columns.insert_all(&plan.props().column_set);
        limits::check(
            plan.depth(),
            limits::PLAN_DEPTH,
            "levels of joins, subqueries and WITH queries",
            span,
        )?;
        limits::check(
            self.columns.len(),
            limits::PLAN_COLUMNS,
            "columns in the query's tables and lists",
            span,
        )?;
        Ok(plan)
    }

    fn nested<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let bound = bind(self);
        self.nesting -= 1;
        bound
    }

    /// One row without columns.
    fn one_row(&mut self, span: Span) -> Result<Plan> {
        self.node(Values { columns: Vec::new(), rows: vec![Vec::new()] }, span)
    }

    /// `input` with more columns, or as it is if there are none.
    fn extended(&mut self, input: Plan, more: Vec<NamedExpr>, span: Span) -> Result<Plan> {
        if more.is_empty() {
            return Ok(input);
        }
        let items = input.props().columns.iter().map(NamedExpr::pass_through).chain(more).collect();
        self.node(Project { input, items }, span)
    }

    /// Counts an expression that the plan holds once more than the text does.
    fn repeat(&mut self, expr: &Expr, span: Span) -> Result<()> {
        self.repeated_parts += expr.parts().take(limits::REPEATED_PARTS + 1).count();
        limits::check(
            self.repeated_parts,
            limits::REPEATED_PARTS,
            "terms repeated by CASEs, aliases, rows, windows and stars",
            span,
        )
    }
}
