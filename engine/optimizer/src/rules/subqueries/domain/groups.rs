//! Moving a domain join below the operators that look at several rows at once. Each must keep the runs apart.

use planlab_plan::{
    Aggregate, Column, Comparison, Expr, ExprKind, Frame, GroupingMask, GroupingSets, Ids, Join, JoinKind,
    Op, Plan, Positional, SortKey, Type, Window, WindowCall, WindowFunction,
};

use super::Descent;
use super::rows::repeated;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::remedies;
use crate::rules::subqueries::scalar::repair_counts;
use crate::rules::subqueries::{bigint, extended};
use crate::rules::wording::listed;

const COUNT_OF_HIGHER: &str =
    "SELECT name, (SELECT count(*) FROM emp other WHERE other.sal > e.sal) FROM emp e";

pub(crate) const PUSH_DOMAIN_BELOW_AGGREGATE: Rule = Rule {
    name: "push_domain_below_aggregate",
    title: "Push domain below aggregate",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below GROUP BY or DISTINCT, and adds the domain's columns to the keys.",
    conditions: &["the left side is a domain", "the aggregate has keys, so an empty input gives no row"],
    gain: "One grouping serves all outer values, however they are compared.",
    example: "SELECT name FROM emp e WHERE 2 IN (\n  SELECT count(*) FROM emp other WHERE other.sal > e.sal GROUP BY other.dept_id\n)",
    counter_example: COUNT_OF_HIGHER,
    apply: push_domain_below_aggregate,
};

fn push_domain_below_aggregate(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Aggregate(aggregate) = down.below.op() else { return NO_MATCH };
    if aggregate.keys.is_empty() {
        let why = format!(
            "Without GROUP BY, a value of {} that finds no rows still gets a row. A group key would lose it.",
            down.named()
        );
        context.guard().refuse(Stake::Rows, why, remedies::GROUP_BY)?;
    }
    let reason =
        format!("With {} among the keys, the rows of two runs never fall into one group.", down.named());
    fired(grouped_by_run(&down, aggregate), reason)
}

fn grouped_by_run(down: &Descent, aggregate: &Aggregate<Plan>) -> Plan {
    let (input, keys) = (down.onto(&aggregate.input), down.before(&aggregate.keys));
    down.below.with_op(Aggregate { input, keys, calls: aggregate.calls.clone() })
}

pub(crate) const PUSH_DOMAIN_BELOW_TOTAL: Rule = Rule {
    name: "push_domain_below_total",
    title: "Push domain below total",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below an aggregate without GROUP BY, and brings back the values that find no rows. Losing them is known as the COUNT bug.",
    conditions: &["the left side is a domain", "a value without a group is kept, and its count is 0"],
    gain: "One grouping serves all outer values, however they are compared.",
    example: COUNT_OF_HIGHER,
    counter_example: "-- With GROUP BY, a run that finds no rows has no row at all. Bringing it back would invent a count of 0.\nSELECT name FROM emp e WHERE 2 IN (\n  SELECT count(*) FROM emp other WHERE other.sal > e.sal GROUP BY other.dept_id\n)",
    apply: push_domain_below_total,
};

fn push_domain_below_total(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Aggregate(aggregate) = down.below.op() else { return NO_MATCH };
    if !aggregate.keys.is_empty() {
        return NO_MATCH;
    }
    let reason = format!("Grouping by {} keeps the totals of two runs apart.", down.named());
    keep_empty_runs(&down, &grouped_by_run(&down, aggregate), 1, reason, context)
}

/// Left-joins the domain to `groups`, so that a run without rows has what an aggregate of nothing gives,
/// once for each of the `totals`.
fn keep_empty_runs(
    down: &Descent,
    groups: &Plan,
    totals: u64,
    mut reason: String,
    context: &mut Context,
) -> Attempt {
    // The groups go on with a copy of the domain, since the columns above must come from the left side.
    let (domain, twins) = down.domain.copy(context.ids);
    let input = groups.op().inputs()[0].with_input(0, domain);
    let (mut groups, repairs) = repair_counts(&twins.plan(&groups.with_input(0, input)), context.ids);
    let mut copies = None;
    if let (2.., Op::GroupingSets(grouping)) = (totals, groups.op()) {
        // A mask is never NULL, except in the row that the join pads.
        let (mut grouping, found) = (grouping.clone(), context.ids.column("found", "found", Type::BigInt));
        let branches = vec![Expr::null_test(Expr::column(&found)), bigint(totals), bigint(1)];
        copies = Some(Expr::new(ExprKind::Case, branches, Type::BigInt));
        grouping.masks.push(GroupingMask { column: found, keys: vec![twins.column(&down.columns()[0])] });
        groups = groups.with_op(grouping);
    }
    let on = down.same_run(&twins, context.ids);
    let mut plan =
        context.ids.node(Join::new(JoinKind::Left, down.domain.clone(), groups, on), down.below.span());
    if let Some(copies) = copies {
        plan = repeated(plan, copies, context).0;
    }
    reason += " A run that finds no rows still has a total, so a left join with the domain brings it back";
    if repairs.is_empty() {
        return fired(plan, reason + ", with the NULL that an aggregate of no rows gives.");
    }
    reason += &format!(
        ", and coalesce gives {} the value that it has for no rows.",
        listed(repairs.iter().map(|item| &item.column))
    );
    fired(extended(plan, repairs, context), reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_GROUPING_SETS: Rule = Rule {
    name: "push_domain_below_grouping_sets",
    title: "Push domain below grouping sets",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below ROLLUP, CUBE or GROUPING SETS, and adds the domain's columns to every set.",
    conditions: &["the left side is a domain", "a value that finds no rows keeps its grand total"],
    gain: "One grouping serves all outer values.",
    example: "SELECT d.name, t.* FROM dept d, LATERAL (\n  SELECT e.sal, count(*) FROM emp e WHERE e.dept_id = d.id GROUP BY ROLLUP (e.sal)\n) t",
    counter_example: "-- Only HAVING reads the outer row. The ROLLUP below it is the same in every run, so it needs no domain.\nSELECT d.name, t.* FROM dept d, LATERAL (\n  SELECT e.sal, count(*) FROM emp e GROUP BY ROLLUP (e.sal) HAVING count(*) > d.quota\n) t",
    apply: push_domain_below_grouping_sets,
};

fn push_domain_below_grouping_sets(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::GroupingSets(grouping) = down.below.op() else { return NO_MATCH };
    let groups = down.below.with_op(GroupingSets {
        input: down.onto(&grouping.input),
        keys: down.before(&grouping.keys),
        sets: grouping.sets.iter().map(|set| [down.columns(), set].concat()).collect(),
        ..grouping.clone()
    });
    let reason =
        format!("With {} in every set, the rows of two runs never fall into one group.", down.named());
    match grouping.sets.iter().filter(|set| set.is_empty()).count() {
        0 => fired(groups, reason),
        totals => keep_empty_runs(&down, &groups, totals as u64, reason, context),
    }
}

pub(crate) const PUSH_DOMAIN_BELOW_WINDOW: Rule = Rule {
    name: "push_domain_below_window",
    title: "Push domain below window",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below a window, and adds the domain's columns to PARTITION BY.",
    conditions: &["the left side is a domain"],
    gain: "One window serves all outer values.",
    example: "SELECT d.name, t.* FROM dept d, LATERAL (\n  SELECT e.name, rank() OVER (ORDER BY e.sal) FROM emp e WHERE e.dept_id = d.id\n) t",
    counter_example: "-- The subquery reads nothing of the outer row, so it runs once and needs no domain.\nSELECT name FROM dept d\nWHERE quota IN (SELECT rank() OVER (ORDER BY sal) FROM emp)",
    apply: push_domain_below_window,
};

fn push_domain_below_window(node: &Plan, _: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Window(window) = down.below.op() else { return NO_MATCH };
    let (input, partition) = (down.onto(&window.input), [down.columns(), &window.partition].concat());
    let reason = format!(
        "With {} in PARTITION BY, the window computes {} from the rows of one run only.",
        down.named(),
        listed(window.calls.iter().map(|(column, _)| column))
    );
    fired(down.below.with_op(Window { input, partition, ..window.clone() }), reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_LIMIT: Rule = Rule {
    name: "push_domain_below_limit",
    title: "Push domain below limit",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below a LIMIT, which becomes a filter on the row's number within its run.",
    conditions: &[
        "the left side is a domain",
        "rows are counted for each outer value, and not for all together",
    ],
    gain: "One sort serves all outer values.",
    example: "SELECT name, (SELECT e.name FROM emp e WHERE e.dept_id = d.id ORDER BY e.id LIMIT 1) FROM dept d",
    counter_example: "-- The LIMIT picks its two rows before the outer row is read, so it must not count for each department.\nSELECT name FROM dept d\nWHERE EXISTS (SELECT 1 FROM (SELECT dept_id FROM emp ORDER BY id LIMIT 2) e WHERE e.dept_id = d.id)",
    apply: push_domain_below_limit,
};

fn push_domain_below_limit(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Limit(limit) = down.below.op() else { return NO_MATCH };
    let (window, place) =
        numbered(down.onto(&limit.input), down.columns().to_vec(), limit.order.clone(), "place", context.ids);
    let after = (limit.offset > 0).then_some((Comparison::Greater, limit.offset));
    let up_to = limit.fetch.map(|fetch| (Comparison::LessOrEqual, limit.offset.saturating_add(fetch)));
    let bounds = after.into_iter().chain(up_to).map(|(comparison, bound)| {
        let bound = bigint(i64::try_from(bound).unwrap_or(i64::MAX));
        context.ids.conjunct(Expr::comparison(comparison, Expr::column(&place), bound).at(down.below.span()))
    });
    let bounds = bounds.collect();
    let reason = format!(
        "The limit counts the rows of one run. A new row number ({place}) starts again for each value of {}, so a filter on it keeps the same rows.",
        down.named()
    );
    fired(context.filter(down.below.with_op(window), bounds), reason)
}

/// A window that numbers the rows of each partition, and the number's column.
pub(super) fn numbered(
    input: Plan,
    partition: Vec<Column>,
    order: Vec<SortKey>,
    name: &str,
    ids: &mut Ids,
) -> (Window<Plan>, Column) {
    let (ty, number) = (Type::BigInt, ids.column(name, name, Type::BigInt));
    let function = WindowFunction::Positional {
        function: Positional::RowNumber,
        args: Vec::new(),
        ignore_nulls: false,
        ty,
    };
    let calls = vec![(number.clone(), WindowCall { function, frame: Frame::DEFAULT })];
    (Window { input, partition, order, calls }, number)
}
