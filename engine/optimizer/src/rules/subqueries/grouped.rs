//! Less work for an aggregate subquery that has become a join with its groups.

use planlab_plan::{
    Aggregate, Column, Comparison, Expr, Frame, Join, JoinKind, NamedExpr, Op, Plan, Renaming, Side, Window,
    WindowCall, WindowFunction,
};

use super::source::Source;
use super::{defined, extended, only_when};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::lineage::equal_means_same;
use crate::rules::remedies;
use crate::rules::wording::{listed, rows, tables};

/// The keys must be estimated to keep less than this share of the rows, and to come from a table this much smaller.
const WORTH_RESTRICTING: f64 = 0.3;
/// Fewer rows than this are grouped in no time.
const MANY_ROWS: f64 = 1000.0;

pub(crate) const RESTRICT_GROUPED_SUBQUERY: Rule = Rule {
    name: "restrict_grouped_subquery",
    title: "Group only what is asked for",
    family: Family::Subqueries,
    summary: "Before a grouping, drops the rows whose key no outer row has. A semi join with the small table that the outer keys come from finds them.",
    conditions: &[
        "the join drops the groups that have no match",
        "a group key equals a column of a filtered table on the other side",
        "that table is estimated to be small, and to remove most rows",
    ],
    gain: "Far fewer groups are built.",
    example: "SELECT name FROM shop_products p WHERE id <= 3\nAND price > (SELECT avg(i.quantity) FROM shop_items i WHERE i.product_id = p.id)",
    counter_example: "SELECT name FROM shop_products p WHERE id > 3\nAND price > (SELECT avg(i.quantity) FROM shop_items i WHERE i.product_id = p.id)",
    apply: restrict_grouped_subquery,
};

fn restrict_grouped_subquery(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    let Some((groups, aggregate)) = grouping_under_filter(&join.right) else { return NO_MATCH };
    let is_restricted = matches!(aggregate.input.op(), Op::Join(Join { kind: JoinKind::Semi, .. }));
    if is_restricted
        || aggregate.calls.is_empty()
        || join.kind.keeps_unmatched(Side::Right)
        || groups.props().volatile
    {
        return NO_MATCH;
    }
    let mut miss = NO_MATCH;
    for (outer, key) in asked_keys(join, aggregate).filter(|(_, key)| key.expr.as_column().is_some()) {
        for (table, column) in filtered_suppliers(&join.left, outer) {
            let (keys, twins) = table.copy(context.ids);
            let equality =
                Expr::comparison(Comparison::Equal, key.expr.clone(), Expr::column(&twins.column(column)));
            let on = vec![context.ids.conjunct(equality)];
            let input =
                context.ids.node(Join::new(JoinKind::Semi, aggregate.input.clone(), keys, on), groups.span());
            let estimator = context.estimator();
            let (all, kept) = (estimator.rows(&aggregate.input), estimator.rows(&input));
            let read = aggregate.input.nodes().map(|below| estimator.rows(below)).fold(0.0, f64::max);
            if read < MANY_ROWS
                || kept > WORTH_RESTRICTING * all
                || estimator.work(table) > WORTH_RESTRICTING * read
            {
                let why = format!(
                    "Reading {} again is not estimated to pay: it would keep {} of {}.",
                    tables(table),
                    rows(kept),
                    rows(all)
                );
                if let Err(refusal) = context.guard().refuse(
                    Stake::Work,
                    why,
                    "Filter the outer table down to a few rows, and group a large one.",
                ) {
                    miss = Err(refusal);
                    continue;
                }
            }
            let reason = format!(
                "A group matches only if {} is a value of {column}, so the rows of all other groups can go first. That leaves an estimated {} of {}.",
                key.column,
                rows(kept),
                rows(all)
            );
            let restricted = groups.with_input(0, input);
            let right = if join.right.is(groups) { restricted } else { join.right.with_input(0, restricted) };
            return fired(node.with_input(1, right), reason);
        }
    }
    miss
}

fn grouping_under_filter(plan: &Plan) -> Option<(&Plan, &Aggregate<Plan>)> {
    let groups = if let Op::Filter(filter) = plan.op() { &filter.input } else { plan };
    if let Op::Aggregate(aggregate) = groups.op() { Some((groups, aggregate)) } else { None }
}

/// The left and right columns that a join compares with `=`.
fn equal_columns(join: &Join<Plan>) -> impl Iterator<Item = (&Column, &Column)> {
    let equalities = join
        .on
        .iter()
        .filter(|conjunct| matches!(conjunct.expr.as_comparison(), Some((Comparison::Equal, ..))));
    equalities.filter_map(|conjunct| {
        let (left, right) = join.equated(&conjunct.expr)?;
        Some((left.as_column()?, right.as_column()?))
    })
}

/// The keys of the aggregate on the join's right, each with the left column that it must equal.
fn asked_keys<'a>(
    join: &'a Join<Plan>,
    aggregate: &'a Aggregate<Plan>,
) -> impl Iterator<Item = (&'a Column, &'a NamedExpr)> {
    equal_columns(join)
        .filter_map(|(outer, own)| Some((outer, aggregate.keys.iter().find(|key| key.column == *own)?)))
}

/// The filtered tables within `plan` that have each value of `column` but NULL, with their column for it.
fn filtered_suppliers<'a>(plan: &'a Plan, column: &'a Column) -> Vec<(&'a Plan, &'a Column)> {
    let (mut found, mut waiting) = (Vec::new(), vec![(plan, column)]);
    while let Some((plan, column)) = waiting.pop() {
        if let Some(source) = Source::of(plan) {
            let is_filtered_table = plan.size() > 1 && matches!(source.leaf.op(), Op::Scan(_));
            found.extend((is_filtered_table && !plan.props().can_fail).then_some((plan, column)));
            continue;
        }
        if let Op::Join(join @ Join { kind: JoinKind::Inner | JoinKind::Semi, .. }) = plan.op() {
            waiting.extend(
                equal_columns(join).find(|(left, _)| *left == column).map(|(_, right)| (&join.right, right)),
            );
            waiting.extend(
                equal_columns(join).find(|(_, right)| *right == column).map(|(left, _)| (&join.left, left)),
            );
        }
        if matches!(plan.op(), Op::Join(_) | Op::Filter(_) | Op::Project(_)) {
            let suppliers =
                plan.op().inputs().into_iter().filter(|input| input.props().column_set.contains(column));
            waiting.extend(suppliers.map(|input| (input, column)));
        }
    }
    found
}

pub(crate) const SUBQUERY_TO_WINDOW: Rule = Rule {
    name: "subquery_to_window",
    title: "Turn subquery into window",
    family: Family::Subqueries,
    summary: "Replaces the join of a table with its own groups by a window over that table.",
    conditions: &[
        "both sides read the same rows of one table",
        "each group key is equated with the same column of the outer row",
        "an outer row with a NULL key still finds no group",
    ],
    gain: "The table is read once and no join is needed, but all its rows are held in memory.",
    example: "SET rules.subquery_to_window = on;\nSELECT name FROM emp e\nWHERE sal >= (SELECT avg(sal) FROM emp other WHERE other.dept_id = e.dept_id)",
    counter_example: "SET rules.subquery_to_window = on;\nSELECT name FROM emp e\nWHERE id > 1 AND sal >= (SELECT avg(sal) FROM emp other WHERE other.dept_id = e.dept_id)",
    apply: subquery_to_window,
};

fn subquery_to_window(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Inner | JoinKind::Left, .. }) = node.op() else {
        return NO_MATCH;
    };
    let Op::Aggregate(aggregate) = join.right.op() else { return NO_MATCH };
    let (Some(outer), Some(inner)) = (Source::of(&join.left), Source::of(&aggregate.input)) else {
        return NO_MATCH;
    };
    if aggregate.calls.is_empty() || join.right.props().volatile || join.right.props().arbitrary {
        return NO_MATCH;
    }
    let read = join.right.op().reads();
    let has_all_columns = |twins: &Renaming| {
        aggregate.input.props().columns_in(&read).all(|column| twins.column(column) != *column)
    };
    let other_rows =
        || format!("{} and {} do not read the same rows.", tables(&join.left), tables(&join.right));
    let remedy = "Read the same table, with the same filters, in the query and in its subquery.";
    let Some(twins) = inner.covering(&outer).filter(has_all_columns) else {
        return declined(other_rows(), remedy);
    };
    if outer.covering(&inner).is_none() {
        context.guard().refuse(Stake::Rows, other_rows(), remedy)?;
    }
    let mut partition = Vec::new();
    for key in &aggregate.keys {
        let twin = twins.expr(&key.expr);
        let asks = |(outer, asked): &(&Column, &NamedExpr)| *asked == key && twin.as_column() == Some(outer);
        match asked_keys(join, aggregate).find(asks).filter(|(outer, _)| equal_means_same(outer.ty())) {
            Some((outer, _)) => partition.push(outer.clone()),
            None => {
                let why = format!("{} need not be the outer row's own {twin}.", key.column);
                return declined(
                    why,
                    "Equate each column of the subquery with the same column of the outer row.",
                );
            }
        }
    }
    if let Some((column, _)) =
        aggregate.calls.iter().find(|(_, call)| call.distinct || !call.order.is_empty())
    {
        let why = format!("{column} has DISTINCT or ORDER BY, which a window does not take.");
        return declined(why, "Leave DISTINCT and ORDER BY out of the call.");
    }
    // Each row meets its own group. What is left of the join is its condition, on that one pair.
    let mut items: Vec<NamedExpr> =
        aggregate.keys.iter().map(|key| defined(&key.column, twins.expr(&key.expr))).collect();
    let mut calls = Vec::new();
    for (column, call) in &aggregate.calls {
        let (mut call, name) = (call.clone(), format!("partition_{}", column.name()));
        call.exprs_mut().for_each(|expr| *expr = twins.expr(expr));
        let result = context.ids.column(&name, &name, column.ty());
        items.push(defined(column, Expr::column(&result)));
        calls.push((result, WindowCall { function: WindowFunction::Aggregate(call), frame: Frame::DEFAULT }));
    }
    let reason = format!(
        "Both sides read the same rows, so the group that a row of {} joins is its own partition by {}.",
        tables(&join.left),
        listed(&partition)
    );
    let window = join.right.with_op(Window { input: join.left.clone(), partition, order: Vec::new(), calls });
    let mut conditions = join.on.clone();
    for conjunct in &mut conditions {
        conjunct.expr = conjunct
            .expr
            .substitute(|column| Some(items.iter().find(|item| item.column == *column)?.expr.clone()));
    }
    if join.kind == JoinKind::Inner {
        let matches = context.filter(window, conditions);
        return fired(extended(matches, items, context), reason);
    }
    let matches = Expr::and(conditions.into_iter().map(|conjunct| conjunct.expr).collect());
    if matches.is_volatile() {
        context.guard().refuse(
            Stake::Rows,
            "The join's condition calls random(), so it must run once for each pair.",
            remedies::VOLATILE,
        )?;
    }
    items.iter_mut().for_each(|item| item.expr = only_when(matches.clone(), item.expr.clone()));
    fired(extended(window, items, context), reason)
}
