//! Moving conditions below projections and limits, and into scans.

use planlab_plan::{Comparison, Expr, Filter, Op, Plan, SortKey};

use super::movement::choose;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::inline;
use crate::rules::wording::{brief, conditions_that, listed};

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
    let chosen =
        choose(conjuncts, context.guard(), |condition| inline(condition, &project.items, context.guard()))?;
    let reason = format!(
        "A projection makes one row of each row, and {} the same thing of its input.",
        conditions_that(&chosen.moved, "asks", "ask")
    );
    fired(chosen.sink(node, below, 0, context), reason)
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
    let chosen = choose(conjuncts, context.guard(), |condition| match limit.order.first() {
        Some(key) if keeps_a_prefix(condition, key) => Ok(condition.clone()),
        _ => {
            let why = format!("Below the limit, {} would change which rows come first.", brief(condition));
            context.guard().refuse(
                Stake::Rows,
                why,
                "Bound the first sort key so that only the last rows go, as x < 9 does for ORDER BY x.",
            )?;
            Ok(condition.clone())
        }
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

fn push_filter_into_scan(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Scan(scan) = below.op() else { return NO_MATCH };
    let own = &below.props().column_set;
    let chosen = choose(conjuncts, context.guard(), |condition| {
        let mut outer =
            condition.parts().filter_map(Expr::as_column).filter(|column| !own.contains(column)).peekable();
        match outer.peek() {
            Some(_) => {
                let why = format!("{} reads {} of the outer query.", brief(condition), listed(outer));
                declined(why, "Compare with a constant, or let the subquery be unnested into a join first.")
            }
            None => Ok(condition.clone()),
        }
    })?;
    let reason =
        format!("{} nothing but a row of {}.", conditions_that(&chosen.chosen, "needs", "need"), scan.alias);
    fired(chosen.absorb(node, below), reason)
}
