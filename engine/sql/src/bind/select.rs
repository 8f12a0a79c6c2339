//! One SELECT, clause by clause, with the ORDER BY that may read its tables.

use planlab_plan::{
    Aggregate, Column, ColumnSet, Error, Expr, Filter, NamedExpr, OrderedExpr, OutputColumn, Plan,
    Positional, Project, Result, SortKey, Span,
};

use super::aggregate_call::Call;
use super::group::Groups;
use super::order::Selection;
use super::scope::Scope;
use super::subquery::columns_of;
use super::window::{WindowUse, misplaced_window};
use super::{Binder, Purpose, Request, Rows};
use crate::syntax::{self, Clause, OrderItem, Select};

/// The clauses after FROM, bound against its columns.
struct Clauses {
    filter: Option<Clause<Expr>>,
    groups: Option<Groups>,
    having: Option<Clause<Expr>>,
    qualify: Option<Clause<Expr>>,
    selection: Selection,
}

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &Select, order: &[OrderItem], request: Request) -> Result<Rows> {
        let from = self.from(&select.from, select.items.span)?;
        let from = self.separate_twins(from, select.group.as_ref())?;
        let bind = |this: &mut Self| {
            let mut clauses = this.clauses(select, order, request)?;
            this.inherit_order(&from.order, &mut clauses, select, request.purpose);
            this.operators(from.plan, clauses, select, request.purpose)
        };
        Ok(self.within(Scope::new(from.fields, None), bind)?.0)
    }

    /// The select list comes first, since the others may use its aliases.
    fn clauses(&mut self, select: &Select, order: &[OrderItem], request: Request) -> Result<Clauses> {
        self.name_windows(&select.windows)?;
        let mut items = self.select_list(&select.items, request.labels)?;
        if let Some(group) = &select.group {
            self.separate_draws(&mut items, group.span)?;
        }
        self.scope.bars_aggregates = Some("WHERE");
        let filter = self.early_condition(select.filter.as_ref(), "WHERE")?;
        if let Some(filter) =
            filter.as_ref().filter(|filter| self.scope.reads_aggregate(filter.content.columns()))
        {
            let message = "WHERE cannot use the alias of an aggregate; to filter groups, use HAVING";
            return Err(Error::binding(message).at(filter.span));
        }
        (self.scope.bars_aggregates, self.scope.aliases_hide_outer) = (None, true);
        let groups = select.group.as_ref().map(|group| self.groups(group, &items)).transpose()?.flatten();
        self.scope.grouped =
            Some(columns_of(groups.iter().flat_map(|groups| &groups.keys).map(|key| &key.expr)));
        let having = self.early_condition(select.having.as_ref(), "HAVING")?;
        self.scope.grouped = None;
        let qualify = self.clause_condition(select.qualify.as_ref(), "QUALIFY")?;
        if let Some(qualify) = qualify.as_ref().filter(|_| self.scope.windows.is_empty()) {
            let message =
                "QUALIFY needs a window function, in it or in the select list; other conditions go in WHERE";
            return Err(Error::binding(message).at(qualify.span));
        }
        let distinct = select.distinct.as_ref().map(|distinct| distinct.content.as_slice());
        let selection = self.selection(items, order, distinct, request.purpose)?;
        Ok(Clauses { filter, groups, having, qualify, selection })
    }

    fn is_grouped(&self, clauses: &Clauses) -> bool {
        clauses.groups.is_some()
            || clauses.having.is_some()
            || !self.scope.calls.is_empty()
            || !self.scope.masks.is_empty()
    }

    /// No operator keeps its input's order, so whatever would see the order of FROM's only table asks for it anew.
    fn inherit_order(&mut self, order: &[SortKey], clauses: &mut Clauses, select: &Select, purpose: Purpose) {
        if order.is_empty() {
            return;
        }
        let span = select.items.span;
        let key = |key: &SortKey| OrderedExpr {
            expr: Expr::column(&key.column).at(span),
            descending: key.descending,
            nulls_first: key.nulls_first,
        };
        let order: Vec<OrderedExpr> = order.iter().map(key).collect();
        if self.is_grouped(clauses) {
            for Call { call, .. } in &mut self.scope.calls {
                if call.order.is_empty() && !call.distinct && call.is_arbitrary() {
                    call.order.clone_from(&order);
                }
            }
            return;
        }
        let is_wanted = match &select.distinct {
            Some(on) => !on.content.is_empty(),
            None => purpose != Purpose::Input,
        };
        if is_wanted && !self.scope.windows.iter().any(WindowUse::sorts) {
            clauses.selection.sort_by_default(&order);
        }
        self.scope.windows.iter_mut().for_each(|window| window.number_by_default(&order));
    }

    fn clause_condition(
        &mut self,
        written: Option<&Clause<syntax::Expr>>,
        keyword: &str,
    ) -> Result<Option<Clause<Expr>>> {
        let Some(Clause { content, span }) = written else { return Ok(None) };
        Ok(Some(Clause { content: self.condition(content, keyword)?, span: *span }))
    }

    /// A condition that is tested before the window functions are computed.
    fn early_condition(
        &mut self,
        written: Option<&Clause<syntax::Expr>>,
        keyword: &str,
    ) -> Result<Option<Clause<Expr>>> {
        match self.clause_condition(written, keyword)? {
            Some(bound) if self.scope.reads_window(bound.content.columns()) => {
                Err(misplaced_window(keyword).at(bound.span))
            }
            bound => Ok(bound),
        }
    }

    /// In SQL's order: WHERE, GROUP BY, HAVING, windows, QUALIFY, the select list and DISTINCT.
    fn operators(
        &mut self,
        input: Plan,
        clauses: Clauses,
        select: &Select,
        purpose: Purpose,
    ) -> Result<Rows> {
        let is_grouped = self.is_grouped(&clauses);
        let Clauses { filter, groups, mut having, mut qualify, mut selection } = clauses;
        let mut plan = self.filter_by(input, filter)?;
        if is_grouped {
            let span = self.aggregation_span(select);
            let conditions = having.iter_mut().chain(&mut qualify).map(|clause| &mut clause.content);
            let later = selection.items.iter_mut().map(|item| &mut item.expr).chain(conditions);
            plan = self.aggregate(plan, groups.unwrap_or_else(Groups::whole), later.collect(), span)?;
        }
        plan = self.filter_by(plan, having)?;
        plan = self.compute_windows(plan)?;
        plan = self.filter_by(plan, qualify)?;
        let (mut rows, distinct_on) = self.project(plan, selection, purpose, select.items.span)?;
        let Some(Clause { span, .. }) = select.distinct else { return Ok(rows) };
        rows.plan = if distinct_on.is_empty() {
            let keys = rows.plan.props().columns.iter().map(NamedExpr::pass_through).collect();
            self.node(Aggregate { input: rows.plan, keys, calls: Vec::new() }, span)?
        } else {
            let order = rows.order.iter().filter(|key| !distinct_on.contains(&key.column)).cloned().collect();
            self.first_rows(rows.plan, Positional::RowNumber, distinct_on, order, 1, span)?
        };
        Ok(rows)
    }

    fn filter_by(&mut self, input: Plan, condition: Option<Clause<Expr>>) -> Result<Plan> {
        match condition {
            Some(Clause { content, span }) => self.filter(input, content, span),
            None => Ok(input),
        }
    }

    pub(super) fn filter(&mut self, input: Plan, condition: Expr, span: Span) -> Result<Plan> {
        let input = self.attach(input, condition.columns())?;
        let conjuncts = vec![self.ids.conjunct(condition)];
        self.node(Filter { input, conjuncts }, span)
    }

    /// Also gives the columns of DISTINCT ON.
    pub(super) fn project(
        &mut self,
        input: Plan,
        selection: Selection,
        purpose: Purpose,
        span: Span,
    ) -> Result<(Rows, Vec<Column>)> {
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
        let order = selection.sort_keys(&columns);
        let distinct_on = selection.distinct_on.iter().map(|index| columns[*index].clone()).collect();
        let named = selection.items.into_iter().zip(columns).take(selection.visible);
        let columns = named.map(|(item, column)| OutputColumn { name: item.name, column }).collect();
        Ok((Rows { plan: self.node(Project { input, items }, span)?, columns, order }, distinct_on))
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
