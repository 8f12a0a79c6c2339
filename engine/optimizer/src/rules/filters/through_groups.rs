//! Moving conditions below operators that look at several rows together. Only whole groups may be removed.

use planlab_plan::{Column, ColumnSet, Expr, Filter, Op, Plan};

use super::movement::{choose, same_for_equal_rows};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::{brief, conditions_that};
use crate::rules::{inline, remedies};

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
    let chosen = choose(conjuncts, context.guard(), |condition| {
        if let Some((result, _)) =
            aggregate.calls.iter().find(|(result, _)| condition.columns().contains(result))
        {
            let why = format!("{} reads {result}, which is known only after grouping.", brief(condition));
            return declined(why, remedies::ONLY_KEYS);
        }
        if aggregate.keys.is_empty() {
            context.guard().refuse(
                Stake::Rows,
                "An aggregate without keys gives one row even if no row reaches it.",
                remedies::GROUP_BY,
            )?;
        }
        same_for_equal_rows(condition, context.guard())?;
        inline(condition, &aggregate.keys, context.guard())
    })?;
    let reason = format!(
        "{} only group keys, so either all rows of a group pass or none does.",
        conditions_that(&chosen.chosen, "reads", "read")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}

/// The first column of `below` that the condition reads and that is not among `keys`.
fn read_beyond<'a>(condition: &'a Expr, below: &'a Plan, keys: &ColumnSet) -> Option<&'a Column> {
    below.props().columns_in(condition.columns()).find(|column| !keys.contains(column))
}

pub(crate) const PUSH_FILTER_BELOW_GROUPING_SETS: Rule = Rule {
    name: "push_filter_below_grouping_sets",
    title: "Push filter below grouping sets",
    family: Family::Filters,
    summary: "Moves a condition on keys that every grouping set has below the grouping.",
    conditions: &["the condition reads only keys that are in every set", "no set is empty"],
    gain: "Groups that would be thrown away are never built, in any of the sets.",
    example: "SELECT dept_id, name, sum(sal) FROM emp GROUP BY dept_id, ROLLUP (name) HAVING dept_id = 1",
    counter_example: "SELECT dept_id, count(*) FROM emp GROUP BY ROLLUP (dept_id) HAVING dept_id IS NULL",
    apply: push_filter_below_grouping_sets,
};

fn push_filter_below_grouping_sets(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::GroupingSets(grouping) = below.op() else { return NO_MATCH };
    let keys: ColumnSet = grouping.keys.iter().map(|key| &key.column).collect();
    let shared =
        grouping.sets.iter().fold(keys.clone(), |shared, set| shared.intersection(&set.iter().collect()));
    let chosen = choose(conjuncts, context.guard(), |condition| {
        match read_beyond(condition, below, &shared) {
            Some(key) if keys.contains(key) => {
                let why = format!(
                    "{} reads {key}, which is padded with NULL in the sets that lack it.",
                    brief(condition)
                );
                context.guard().refuse(Stake::Rows, why, "Test only keys that are in every grouping set.")?;
            }
            Some(result) => {
                let why = format!("{} reads {result}, which is known only after grouping.", brief(condition));
                return declined(why, remedies::ONLY_KEYS);
            }
            None if grouping.sets.iter().any(Vec::is_empty) => {
                context.guard().refuse(
                    Stake::Rows,
                    "The empty grouping set gives one row even if no row reaches it.",
                    remedies::EMPTY_SET,
                )?;
            }
            None => {}
        }
        same_for_equal_rows(condition, context.guard())?;
        inline(condition, &grouping.keys, context.guard())
    })?;
    let reason = format!(
        "{} only keys that every set has, so either all rows of a group pass or none does.",
        conditions_that(&chosen.chosen, "reads", "read")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}

pub(crate) const PUSH_FILTER_BELOW_WINDOW: Rule = Rule {
    name: "push_filter_below_window",
    title: "Push filter below window",
    family: Family::Filters,
    summary: "Moves a condition on the PARTITION BY columns below a window.",
    conditions: &["the condition reads only partition keys", "it gives the same answer each time"],
    gain: "Partitions that would be thrown away are never sorted.",
    example: "SELECT * FROM (\n  SELECT name, dept_id, sum(sal) OVER (PARTITION BY dept_id) AS pay FROM emp\n) t WHERE dept_id = 1",
    counter_example: "SELECT * FROM (\n  SELECT name, sal, rank() OVER (ORDER BY sal DESC NULLS LAST) AS place FROM emp\n) t WHERE sal < 100",
    apply: push_filter_below_window,
};

fn push_filter_below_window(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Window(window) = below.op() else { return NO_MATCH };
    let keys = window.partition.iter().collect();
    let chosen = choose(conjuncts, context.guard(), |condition| {
        match read_beyond(condition, below, &keys) {
            Some(column) if window.input.props().column_set.contains(column) => {
                let why = format!(
                    "{} reads {column}, which is no partition key. Below the window it would change what the other rows see.",
                    brief(condition)
                );
                context.guard().refuse(
                    Stake::Rows,
                    why,
                    "Test only columns that are in the PARTITION BY of the window.",
                )?;
                Ok(condition.clone())
            }
            Some(result) => {
                let why = format!("{} reads {result}, which the window computes.", brief(condition));
                declined(why, "Test only PARTITION BY columns: a condition on the result has to wait for it.")
            }
            None => same_for_equal_rows(condition, context.guard()).map(|()| condition.clone()),
        }
    })?;
    let reason = format!(
        "{} only partition keys, so whole partitions go, and a row sees only its own partition.",
        conditions_that(&chosen.chosen, "reads", "read")
    );
    fired(chosen.sink(node, below, 0, context), reason)
}
