//! Moving a domain join below the operators that treat each row by itself.

use planlab_plan::{Column, Comparison, Expr, ExprKind, Op, Plan, Project, Series, Type};

use super::Descent;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};
use crate::rules::subqueries::{bigint, defined};
use crate::rules::with_conjuncts;
use crate::rules::wording::{conditions_that, listed};

pub(crate) const PUSH_DOMAIN_BELOW_FILTER: Rule = Rule {
    name: "push_domain_below_filter",
    title: "Push domain below filter",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain (the distinct outer values) below a filter, which then finds the outer values in its input.",
    conditions: &["the left side is a domain", "the filter's conditions stay in their order"],
    gain: "The filter no longer depends on an outer row, and can later become a join condition.",
    example: "SELECT name FROM dept d WHERE EXISTS (\n  SELECT 1 FROM emp e WHERE e.sal > d.quota\n  GROUP BY e.dept_id HAVING count(*) > d.quota\n)",
    counter_example: "-- Nothing stands between this filter and the join, so it becomes the join's condition, and no domain is needed.\nSELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE e.sal > d.quota)",
    apply: push_domain_below_filter,
};

fn push_domain_below_filter(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let conjuncts = down.below.op().conjuncts();
    let replacement = match down.below.op() {
        Op::Filter(_) => down.under(0),
        Op::Scan(_) => context.filter(down.onto(&with_conjuncts(down.below, Vec::new())), conjuncts.to_vec()),
        _ => return NO_MATCH,
    };
    let reason = format!(
        "{} each row by itself, and after the join each row carries the value of {} that it was made for.",
        conditions_that(conjuncts, "tests", "test"),
        down.named()
    );
    fired(replacement, reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_PROJECT: Rule = Rule {
    name: "push_domain_below_project",
    title: "Push domain below project",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below a projection, which also hands on the domain's columns.",
    conditions: &["the left side is a domain, whose join never pads a row"],
    gain: "The select list no longer depends on an outer row, whatever it makes of NULL.",
    example: "SELECT name, (SELECT coalesce(e.sal, d.quota) FROM emp e WHERE e.id = d.id + 2) FROM dept d",
    counter_example: "-- The select list does not read the outer row, so the filter can move up past it, and no domain is needed.\nSELECT name, (SELECT e.sal + 1 FROM emp e WHERE e.id = d.id + 2) FROM dept d",
    apply: push_domain_below_project,
};

fn push_domain_below_project(node: &Plan, _: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Project(project) = down.below.op() else { return NO_MATCH };
    let reason = format!(
        "A projection makes one row of each row, so it can run after the join, as long as it hands on {}.",
        down.named()
    );
    fired(
        down.below.with_op(Project { input: down.onto(&project.input), items: down.before(&project.items) }),
        reason,
    )
}

pub(crate) const PUSH_DOMAIN_BELOW_SERIES: Rule = Rule {
    name: "push_domain_below_series",
    title: "Push domain below series",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below generate_series, whose bounds then read its input.",
    conditions: &["the left side is a domain"],
    gain: "One operator makes the series of all outer values.",
    example: "SELECT name, (SELECT sum(n) FROM generate_series(1, d.quota) s(n)) FROM dept d",
    counter_example: "-- The bounds 1 and 3 do not read the outer row, so the series is the same in every run.\nSELECT name, (SELECT sum(n) FROM generate_series(1, 3) s(n) WHERE n <= d.quota) FROM dept d",
    apply: |node, _| {
        let down = Descent::of(node)?;
        let Op::Series(Series { column, .. }) = down.below.op() else { return NO_MATCH };
        let reason = format!(
            "Each input row gets its own series for {column}, so the bounds can as well read {} from that row.",
            down.named()
        );
        fired(down.under(0), reason)
    },
};

pub(crate) const PUSH_DOMAIN_BELOW_UNNEST: Rule = Rule {
    name: "push_domain_below_unnest",
    title: "Push domain below UNNEST",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain below UNNEST, whose list then reads its input.",
    conditions: &["the left side is a domain"],
    gain: "One operator takes apart the lists of all outer values.",
    example: "SELECT name, (SELECT sum(n) FROM unnest([d.id, d.quota]) u(n)) FROM dept d",
    counter_example: "-- The list [1, 2] does not read the outer row, so its items are the same in every run.\nSELECT name, (SELECT sum(n) FROM unnest([1, 2]) u(n) WHERE n <= d.quota) FROM dept d",
    apply: |node, _| {
        let down = Descent::of(node)?;
        let Op::Unnest(unnest) = down.below.op() else { return NO_MATCH };
        let reason = format!(
            "Each input row gets its own items for {}, so the list can as well read {} from that row.",
            listed(unnest.columns()),
            down.named()
        );
        fired(down.under(0), reason)
    },
};

pub(crate) const COMPUTE_VALUES_FROM_DOMAIN: Rule = Rule {
    name: "compute_values_from_domain",
    title: "Compute VALUES from the domain",
    family: Family::Subqueries,
    summary: "Replaces the dependent join of a domain and a VALUES list with a projection of the domain, repeated for each listed row.",
    conditions: &["the left side is a domain", "the list reads it"],
    gain: "The dependent join is gone.",
    example: "SELECT name, (SELECT max(n) FROM (VALUES (d.id), (d.quota)) v(n)) FROM dept d",
    counter_example: "-- The list holds only constants. It is the filter above it that reads the outer row.\nSELECT name, (SELECT max(n) FROM (VALUES (1), (2)) v(n) WHERE n > d.quota) FROM dept d",
    apply: compute_values_from_domain,
};

fn compute_values_from_domain(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Values(values) = down.below.op() else { return NO_MATCH };
    let Some((last, earlier)) = values.rows.split_last() else { return NO_MATCH };
    let (mut input, mut exprs) = (down.domain.clone(), last.clone());
    let mut reason =
        format!("The list's {} can be computed from {} alone.", listed(&values.columns), down.named());
    if !earlier.is_empty() {
        let (series, place) = repeated(input, bigint(values.rows.len() as u64), context);
        for (index, expr) in exprs.iter_mut().enumerate() {
            let is_at = |at: u64| Expr::comparison(Comparison::Equal, Expr::column(&place), bigint(at));
            let branches = earlier.iter().zip(1..).flat_map(|(row, at)| [is_at(at), row[index].clone()]);
            *expr = Expr::new(ExprKind::Case, branches.chain([expr.clone()]).collect(), expr.ty());
        }
        reason += &format!(
            " Each row of the domain is repeated {} times, and a new counter ({place}) says which listed row it stands for.",
            values.rows.len()
        );
        input = series;
    }
    let items: Vec<_> =
        values.columns.iter().zip(exprs).map(|(column, expr)| defined(column, expr)).collect();
    fired(down.below.with_op(Project { input, items: down.before(&items) }), reason)
}

/// Each row of `input` so many times, and the column that counts its copies from 1.
pub(super) fn repeated(input: Plan, times: Expr, context: &mut Context) -> (Plan, Column) {
    let (column, span) = (context.ids.column("place", "place", Type::BigInt), input.span());
    let series = Series { input, column: column.clone(), start: bigint(1), stop: times, step: bigint(1) };
    (context.ids.node(series, span), column)
}
