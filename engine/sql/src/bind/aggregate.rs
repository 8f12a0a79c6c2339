//! The grouping of a SELECT. Expressions are bound against FROM first, and then restated over the groups.

use std::collections::HashMap;

use planlab_plan::{
    Aggregate, Column, ColumnSet, Error, Expr, GroupingMask, GroupingSets, NamedExpr, Plan, Result, Span,
};

use super::Binder;
use super::aggregate_call::Mask;
use super::group::{Groups, Key};
use super::subquery::columns_of;
use crate::syntax::Select;

impl Binder<'_> {
    /// GROUP BY, or without one the first aggregate.
    pub(super) fn aggregation_span(&self, select: &Select) -> Span {
        let first_call = self.scope.calls.first().map(|call| call.span);
        select.group.as_ref().map(|group| group.span).or(first_call).unwrap_or(select.items.span)
    }

    /// Groups `input`, and restates `later`, the window functions and the waiting subqueries over the groups.
    pub(super) fn aggregate(
        &mut self,
        input: Plan,
        mut groups: Groups,
        later: Vec<&mut Expr>,
        span: Span,
    ) -> Result<Plan> {
        let calls = std::mem::take(&mut self.scope.calls);
        let arguments = calls.iter().flat_map(|call| call.call.exprs());
        let input =
            self.attach(input, &columns_of(groups.keys.iter().map(|key| &key.expr).chain(arguments)))?;
        let windows = self.scope.windows.iter().flat_map(|window| window.exprs());
        let read_later = self.scope.sources(&columns_of(later.iter().map(|expr| &**expr).chain(windows)));
        self.add_determined_keys(&mut groups, &read_later);
        let Groups { keys, sets } = groups;
        let keys: Vec<_> = keys
            .into_iter()
            .map(|key| self.item_over(&input, key.expr, key.alias.as_deref(), false))
            .collect();
        self.regroup(&input, &keys, sets.len() > 1, later)?;
        let calls = calls.into_iter().map(|call| (call.column, call.call)).collect();
        let masks = std::mem::take(&mut self.scope.masks);
        if sets.len() == 1 && masks.is_empty() {
            return self.node(Aggregate { input, keys, calls }, span);
        }
        let masks = masks.into_iter().map(|mask| over_keys(mask, &keys)).collect::<Result<_>>()?;
        let sets =
            sets.iter().map(|set| set.iter().map(|index| keys[*index].column.clone()).collect()).collect();
        self.node(GroupingSets { input, keys, sets, calls, masks }, span)
    }

    /// Where every set has a table's key, that table's other columns have one value in a group, and may be read.
    fn add_determined_keys(&self, groups: &mut Groups, read: &ColumnSet) {
        let columns_in =
            |set: &Vec<usize>| set.iter().filter_map(|index| groups.keys[*index].expr.as_column()).collect();
        let always = groups
            .sets
            .iter()
            .map(columns_in)
            .reduce(|a: ColumnSet, b| a.intersection(&b))
            .unwrap_or_default();
        let listed: ColumnSet = groups.keys.iter().filter_map(|key| key.expr.as_column()).collect();
        let wanted = read.difference(&listed);
        for field in self.scope.fields.iter().filter(|field| field.value.columns().intersects(&wanted)) {
            if field.table_keys.iter().any(|key| key.is_subset(&always)) {
                groups.sets.iter_mut().for_each(|set| set.push(groups.keys.len()));
                groups.keys.push(Key { expr: field.value.clone(), alias: None });
            }
        }
    }

    /// `pads` says that a key is NULL in the rows of the sets that lack it.
    fn regroup(&mut self, input: &Plan, keys: &[NamedExpr], pads: bool, later: Vec<&mut Expr>) -> Result<()> {
        let lost = input.props().column_set.difference(&keys.iter().map(|key| &key.column).collect());
        let computed: HashMap<&Expr, &Column> = keys.iter().map(|key| (&key.expr, &key.column)).collect();
        let key_for = |part: &Expr| computed.get(part).map(|column| Expr::column(column).at(part.span()));
        // A constant inside an expression stays one: it may be the digits of a `round`, or the part of an EXTRACT.
        let regroup = |expr: &mut Expr| {
            let whole = key_for(expr).filter(|_| pads);
            *expr = whole
                .unwrap_or_else(|| expr.replace(&mut |part| key_for(part).filter(|_| !part.is_constant())));
            ungrouped(expr, &lost)
        };
        later.into_iter().try_for_each(regroup)?;
        self.scope.windows.iter_mut().flat_map(|window| window.exprs_mut()).try_for_each(regroup)?;
        for attachment in &mut self.scope.attachments {
            attachment.exprs_mut().into_iter().try_for_each(regroup)?;
            let nodes = attachment
                .plan()
                .into_iter()
                .filter(|plan| plan.props().outer.intersects(&lost))
                .flat_map(Plan::nodes);
            nodes.flat_map(|node| node.op().exprs()).try_for_each(|expr| ungrouped(expr, &lost))?;
        }
        Ok(())
    }
}

fn over_keys(mask: Mask, keys: &[NamedExpr]) -> Result<GroupingMask> {
    let column_of = |arg: &Expr| {
        let key = keys.iter().find(|key| key.expr == *arg).map(|key| key.column.clone());
        key.ok_or_else(|| {
            Error::binding(format!("GROUPING takes only keys of the GROUP BY, and {arg} is none"))
                .at(arg.span())
        })
    };
    Ok(GroupingMask { keys: mask.keys.iter().map(column_of).collect::<Result<_>>()?, column: mask.column })
}

/// Fails if `expr` reads a column that grouping has dropped.
fn ungrouped(expr: &Expr, lost: &ColumnSet) -> Result<()> {
    let Some(part) = expr.parts().find(|part| part.as_column().is_some_and(|column| lost.contains(column)))
    else {
        return Ok(());
    };
    let aggregate = if part.ty().holds_json() { "any_value" } else { "min" };
    let message = format!("{part} must be in GROUP BY, or inside an aggregate such as {aggregate}({part})");
    Err(Error::binding(message).at(part.span()).at(expr.span()))
}
