//! GROUP BY and aggregates. Expressions are bound against FROM first, and then restated over the groups.

use std::collections::HashMap;

use planlab_plan::{Aggregate, AggregateCall, AggregateFunction, ColumnSet, Error, Expr, Plan, Result, Span};

use super::Binder;
use super::scope::{Call, Scope, find};
use super::select::{Selected, named_item};
use super::subquery::{Attachment, columns_of};
use crate::limits;
use crate::syntax::{self, Form, Item, Select};

/// A key of GROUP BY, with the alias that the select list gives it.
pub(super) struct Key {
    expr: Expr,
    alias: Option<String>,
}

impl Scope {
    fn reads_aggregate(&self, columns: &ColumnSet) -> bool {
        let through_subquery = |attachment: &Attachment| {
            columns.contains(attachment.column())
                && self.calls.iter().any(|call| attachment.reads().contains(&call.column))
        };
        self.calls.iter().any(|call| columns.contains(&call.column))
            || self.attachments.iter().any(through_subquery)
    }
}

impl Binder<'_> {
    pub(super) fn group_keys(&mut self, written: &[Item], items: &[Selected]) -> Result<Vec<Key>> {
        self.scope.bars_aggregates = Some("GROUP BY");
        let mut keys: Vec<Key> = Vec::new();
        for key in written {
            let expr = self.group_key(key, items)?;
            if self.scope.reads_aggregate(expr.columns()) {
                let message = format!("GROUP BY {} refers to an aggregate, which cannot be a key", key.text);
                return Err(Error::binding(message).at(key.expr.span));
            }
            if keys.iter().all(|earlier| earlier.expr != expr) {
                let alias = items.iter().filter(|item| item.expr == expr).find_map(|item| item.label.clone());
                keys.push(Key { expr, alias });
            }
        }
        self.scope.bars_aggregates = None;
        Ok(keys)
    }

    /// Here, unlike in ORDER BY, a column of FROM comes before a select item of the same name.
    fn group_key(&mut self, key: &Item, items: &[Selected]) -> Result<Expr> {
        let is_field = match &key.expr.form {
            Form::Column { table: None, name } => find(&self.scope.fields, None, name)?.is_some(),
            _ => false,
        };
        match if is_field { None } else { named_item(key, items, "GROUP BY")? } {
            Some(index) => Ok(items[index].expr.clone()),
            None => self.expr(&key.expr),
        }
    }

    /// The column that will hold the aggregate. `argument` is None for `count(*)`.
    pub(super) fn aggregate_call(
        &mut self,
        function: AggregateFunction,
        argument: Option<&syntax::Expr>,
        distinct: bool,
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        // An argument is computed for every row, whichever branch of a CASE around the call is taken.
        let guard = std::mem::take(&mut self.scope.guard);
        let call = match argument {
            Some(argument) => AggregateCall::new(function, vec![self.expr(argument)?], distinct)?,
            None => AggregateCall::count_rows(),
        };
        self.scope.guard = guard;
        let read = columns_of(call.exprs());
        // As the standard has it, an aggregate of an outer query's columns belongs to that query.
        let reads_own = self.scope.columns.intersects(&read);
        let outer =
            self.enclosing.iter_mut().rev().find(|scope| !reads_own && scope.columns.intersects(&read));
        let owner = outer.unwrap_or(&mut self.scope);
        if let Some(clause) = owner.bars_aggregates {
            let advice = if clause == "WHERE" { "; to filter groups, use HAVING" } else { "" };
            return Err(Error::binding(format!(
                "the aggregate {} cannot be used in {clause}{advice}",
                function.name()
            )));
        }
        if owner.reads_aggregate(&read) {
            let message = "an aggregate cannot be used inside another; compute the inner one in a subquery";
            return Err(Error::binding(message));
        }
        if let Some(earlier) = owner.calls.iter().find(|earlier| earlier.call == call) {
            return Ok(Expr::column(&earlier.column));
        }
        let column =
            self.labels.column(&mut self.ids, function.name(), Some(call.to_string()), alias, call.ty);
        owner.calls.push(Call { column: column.clone(), call, span });
        limits::check(owner.calls.len(), limits::LIST, "aggregates", span)?;
        Ok(Expr::column(&column))
    }

    /// GROUP BY, or without one the first aggregate.
    pub(super) fn aggregation_span(&self, select: &Select) -> Span {
        let first_call = self.scope.calls.first().map(|call| call.span);
        select.group.as_ref().map(|group| group.span).or(first_call).unwrap_or(select.items.span)
    }

    /// Groups `input`, and restates `later` and the waiting subqueries over the groups.
    pub(super) fn aggregate(
        &mut self,
        input: Plan,
        keys: Vec<Key>,
        later: Vec<&mut Expr>,
        span: Span,
    ) -> Result<Plan> {
        let calls = std::mem::take(&mut self.scope.calls);
        let arguments = calls.iter().flat_map(|call| call.call.exprs());
        let input = self.attach(input, &columns_of(keys.iter().map(|key| &key.expr).chain(arguments)))?;
        let keys: Vec<_> = keys
            .into_iter()
            .map(|key| self.item_over(&input, key.expr, key.alias.as_deref(), false))
            .collect();
        let lost = input.props().column_set.difference(&keys.iter().map(|key| &key.column).collect());
        // A constant stays one: it may be the digits of a `round`, or the part of an EXTRACT.
        let computed: HashMap<&Expr, _> =
            keys.iter().filter(|key| !key.expr.is_constant()).map(|key| (&key.expr, &key.column)).collect();
        let regroup = |expr: &mut Expr| {
            *expr = expr
                .replace(&mut |part| computed.get(part).map(|column| Expr::column(column).at(part.span())));
            ungrouped(expr, &lost)
        };
        later.into_iter().try_for_each(regroup)?;
        for attachment in &mut self.scope.attachments {
            attachment.exprs_mut().into_iter().try_for_each(regroup)?;
            let nodes = attachment
                .plan()
                .into_iter()
                .filter(|plan| plan.props().outer.intersects(&lost))
                .flat_map(Plan::nodes);
            nodes.flat_map(|node| node.op().exprs()).try_for_each(|expr| ungrouped(expr, &lost))?;
        }
        let calls = calls.into_iter().map(|call| (call.column, call.call)).collect();
        self.node(Aggregate { input, keys, calls }, span)
    }
}

/// Fails if `expr` reads a column that grouping has dropped.
fn ungrouped(expr: &Expr, lost: &ColumnSet) -> Result<()> {
    let Some(part) = expr.parts().find(|part| part.as_column().is_some_and(|column| lost.contains(column)))
    else {
        return Ok(());
    };
    let message = format!("{part} must be in GROUP BY, or inside an aggregate such as min({part})");
    Err(Error::binding(message).at(part.span()).at(expr.span()))
}
