//! Moving conditions below operators other than joins.

use planlab_plan::{
    Comparison, Conjunct, Expr, Filter, NamedExpr, Op, Plan, SortKey, Type, Union, UnionInput,
};

use super::movement::choose;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, declined, fired};
use crate::rules::wording::{brief, conditions_that, listed};
use crate::rules::{inline, with_conjuncts};

pub(crate) const PUSH_FILTER_BELOW_PROJECT: Rule = Rule {
    name: "push_filter_below_project",
    title: "Push filter below project",
    family: Family::Filters,
    summary: "Moves a filter below a projection, with each computed column replaced by its definition.",
    conditions: &["the columns that it reads give the same value each time they are computed"],
    gain: "The projection runs on fewer rows, and the filter can go on down.",
    example: "SELECT name FROM (SELECT name, sal * 12 AS yearly FROM emp) t WHERE yearly > 600",
    counter_example: "SELECT name FROM (SELECT name, random() AS r FROM emp) t WHERE r < 2",
    apply: push_filter_below_project,
};

fn push_filter_below_project(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Project(project) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, |condition| inline(condition, &project.items).map_err(Miss::Declined))?;
    let reason = format!(
        "A projection makes one row of each row, and {} the same thing of its input.",
        conditions_that(&chosen.moved, "asks", "ask")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}

pub(crate) const PUSH_FILTER_BELOW_AGGREGATE: Rule = Rule {
    name: "push_filter_below_aggregate",
    title: "Push filter below aggregate",
    family: Family::Filters,
    summary: "Moves a condition on the group keys below the grouping, as from HAVING to WHERE.",
    conditions: &["the aggregate has group keys", "the condition reads only those keys"],
    gain: "Groups that would be thrown away are never built.",
    example: "SELECT dept_id, sum(sal) FROM emp GROUP BY dept_id HAVING dept_id = 1",
    counter_example: "SELECT dept_id FROM emp GROUP BY dept_id HAVING sum(sal) > 150",
    apply: push_filter_below_aggregate,
};

fn push_filter_below_aggregate(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Aggregate(aggregate) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, |condition| {
        if let Some((result, _)) =
            aggregate.calls.iter().find(|(result, _)| condition.columns().contains(result))
        {
            return declined(format!(
                "{} reads {result}, which is known only after grouping.",
                brief(condition)
            ));
        }
        if aggregate.keys.is_empty() {
            return declined("An aggregate without keys gives one row even if no row reaches it.");
        }
        same_for_equal_rows(condition)?;
        inline(condition, &aggregate.keys).map_err(Miss::Declined)
    })?;
    let reason = format!(
        "{} only group keys, so either all rows of a group pass or none does.",
        conditions_that(&chosen.chosen, "reads", "read")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}

/// 0.0 and -0.0 fall into one group, as do 30 days and a month, but a function can tell them apart.
fn same_for_equal_rows(condition: &Expr) -> Result<(), Miss> {
    let loosely_equal =
        |arg: &Expr| arg.as_column().is_some() && (arg.ty().is_float() || arg.ty() == Type::Interval);
    match condition.parts().find(|part| part.ty() != Type::Boolean && part.args().iter().any(loosely_equal)) {
        Some(part) => declined(format!("{} can differ between values that count as equal.", brief(part))),
        None => Ok(()),
    }
}

pub(crate) const PUSH_FILTER_BELOW_UNION: Rule = Rule {
    name: "push_filter_below_union",
    title: "Push filter below union",
    family: Family::Filters,
    summary: "Copies a filter into each input of a union.",
    conditions: &["the condition gives the same answer each time it is computed"],
    gain: "Each input is filtered early, and its copy can go on down to its own table.",
    example: "SELECT * FROM (SELECT sal AS n FROM emp UNION ALL SELECT amt FROM bonus) t WHERE n > 50",
    counter_example: "SELECT * FROM (SELECT sal AS n FROM emp UNION SELECT amt FROM bonus) t WHERE n > random() - 1",
    apply: push_filter_below_union,
};

fn push_filter_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Union(union) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, |condition| {
        if !union.all {
            same_for_equal_rows(condition)?;
        }
        Ok(condition.clone())
    })?;
    let mut inputs = Vec::new();
    for branch in &union.inputs {
        let renames = union.columns.iter().zip(&branch.columns);
        let renames: Vec<_> = renames
            .map(|(column, own)| NamedExpr { column: column.clone(), expr: Expr::column(own) })
            .collect();
        let mut copies = Vec::new();
        for conjunct in &chosen.moved {
            let expr = inline(&conjunct.expr, &renames).map_err(Miss::Declined)?;
            // The first copy keeps the condition's identity, so that it is seen to move.
            let id = if inputs.is_empty() { conjunct.id } else { context.ids.conjunct(expr.clone()).id };
            copies.push(Conjunct { id, expr, ..conjunct.clone() });
        }
        inputs.push(UnionInput {
            input: context.filter(branch.input.clone(), copies),
            columns: branch.columns.clone(),
        });
    }
    let reason = format!(
        "Each row of the union is a row of one of its {} inputs, where {} the same answer.",
        inputs.len(),
        conditions_that(&chosen.chosen, "gives", "give")
    );
    let below = below.with_op(Union { inputs, ..union.clone() });
    fired(with_conjuncts(&node.with_input(0, below), chosen.stayed), reason)
}

pub(crate) const PUSH_FILTER_BELOW_LIMIT: Rule = Rule {
    name: "push_filter_below_limit",
    title: "Push filter below limit",
    family: Family::Filters,
    summary: "Moves a filter below ORDER BY and LIMIT in the one case where that is legal: it only cuts off the end of the order.",
    conditions: &[
        "the condition bounds the first sort key",
        "the rows that it removes, NULLs included, sort last",
    ],
    gain: "Fewer rows are sorted.",
    example: "SELECT * FROM (SELECT name, sal FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 3) t WHERE sal > 50",
    counter_example: "SELECT * FROM (SELECT name, sal FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 2) t WHERE sal < 100",
    apply: push_filter_below_limit,
};

fn push_filter_below_limit(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Limit(limit) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, |condition| match limit.order.first() {
        Some(key) if keeps_a_prefix(condition, key) => Ok(condition.clone()),
        _ => declined(format!("Below the limit, {} would change which rows come first.", brief(condition))),
    })?;
    let reason = format!(
        "The rows that {} all sort after the rows that pass, so no passing row moves up without them.",
        conditions_that(&chosen.chosen, "removes", "remove")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}

fn keeps_a_prefix(condition: &Expr, key: &SortKey) -> bool {
    let Some((comparison, value, bound)) = condition.as_comparison() else { return false };
    let ascending = if key.descending { comparison.flipped() } else { comparison };
    let bounds_key = value.as_column() == Some(&key.column) && bound.as_literal().is_some();
    bounds_key && !key.nulls_first && matches!(ascending, Comparison::Less | Comparison::LessOrEqual)
}

pub(crate) const PUSH_FILTER_BELOW_WITH: Rule = Rule {
    name: "push_filter_below_with",
    title: "Push filter below WITH",
    family: Family::Filters,
    summary: "Moves a filter into the query that uses a shared WITH query, but never into the shared query itself.",
    conditions: &["the filter goes to the body, whose rows are the rows of the WITH"],
    gain: "The filter can go on down.",
    example: "SELECT * FROM (\n  WITH paid AS (SELECT id, sal FROM emp)\n  SELECT a.id FROM paid a JOIN paid b ON a.sal < b.sal\n) t WHERE id > 1",
    counter_example: "WITH paid AS (SELECT id, sal FROM emp)\nSELECT a.id FROM paid a JOIN paid b ON a.sal < b.sal WHERE a.id > 1",
    apply: push_filter_below_with,
};

fn push_filter_below_with(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::With(with) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, |condition| Ok(condition.clone()))?;
    let reason = format!(
        "With hands on the rows of its body unchanged, so {} as well be checked there. {} itself stays whole.",
        conditions_that(&chosen.chosen, "can", "can"),
        with.name
    );
    fired(chosen.sink(node, below, 1, context), reason)
}

pub(crate) const PUSH_FILTER_INTO_SCAN: Rule = Rule {
    name: "push_filter_into_scan",
    title: "Push filter into scan",
    family: Family::Filters,
    summary: "Hands a condition to the scan, which applies it while it reads.",
    conditions: &[
        "the filter stands right above the scan",
        "the condition reads only that table, and is repeatable",
    ],
    gain: "Rows that do not pass never leave the scan, and parts of a Parquet file can be skipped unread.",
    example: "SELECT id FROM shop_orders WHERE day = DATE '2024-03-01'",
    counter_example: "SELECT name FROM emp WHERE random() < 2",
    apply: push_filter_into_scan,
};

fn push_filter_into_scan(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Scan(scan) = below.op() else { return NO_MATCH };
    let own = &below.props().column_set;
    let chosen = choose(conjuncts, |condition| {
        let mut outer =
            condition.parts().filter_map(Expr::as_column).filter(|column| !own.contains(column)).peekable();
        match outer.peek() {
            Some(_) => declined(format!("{} reads {} of the outer query.", brief(condition), listed(outer))),
            None => Ok(condition.clone()),
        }
    })?;
    let reason =
        format!("{} nothing but a row of {}.", conditions_that(&chosen.chosen, "needs", "need"), scan.alias);
    fired(chosen.absorb(node, below), reason)
}
