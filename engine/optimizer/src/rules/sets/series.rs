//! A series or a list that comes from the rows beside it.

use planlab_plan::{DependentJoin, Expr, JoinKind, Op, Plan, Series, Unnest};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::{brief, listed, tables};

pub(crate) const ATTACH_LATERAL_SERIES: Rule = Rule {
    name: "attach_lateral_series",
    title: "Run a lateral series over its rows",
    family: Family::Subqueries,
    summary: "Replaces a dependent join with generate_series by a series that reads its bounds from each row of its input.",
    conditions: &[
        "the right side is a series and nothing else",
        "the join drops the rows whose series is empty",
    ],
    gain: "One operator makes all the series, and no join is left.",
    example: "SELECT name, n FROM dept, generate_series(1, quota) AS s(n)",
    counter_example: "SELECT name, n FROM dept LEFT JOIN generate_series(1, quota) AS s(n) ON TRUE",
    apply: attach_lateral_series,
};

fn attach_lateral_series(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: None }) = node.op() else { return NO_MATCH };
    let Op::Series(series) = join.right.op() else { return NO_MATCH };
    if !is_one_bare_row(&series.input) {
        return NO_MATCH;
    }
    if join.kind != JoinKind::Inner {
        let kind = join.kind.words();
        let why = format!("The {kind} does not give exactly one row for each value of {}.", series.column);
        context.guard().refuse(Stake::Rows, why, "Join the series with a comma or an inner join.")?;
    }
    let reason = format!(
        "Both give each row of {} once for each value of its own {}.",
        tables(&join.left),
        series.column
    );
    let attached = join.right.with_op(Series { input: join.left.clone(), ..series.clone() });
    fired(context.filter(attached, join.on.clone()), reason)
}

pub(crate) const ATTACH_LATERAL_UNNEST: Rule = Rule {
    name: "attach_lateral_unnest",
    title: "Run a lateral UNNEST over its rows",
    family: Family::Subqueries,
    summary: "Replaces a dependent join with UNNEST by an UNNEST that reads its list from each row of its input.",
    conditions: &[
        "the right side is an UNNEST and nothing else",
        "it is an inner join, or a left join without a condition",
    ],
    gain: "One operator takes all the lists apart, and no join is left.",
    example: "SELECT name, n FROM dept, unnest([id, quota]) AS u(n)",
    counter_example: "SELECT name, n FROM dept LEFT JOIN unnest([id, quota]) AS u(n) ON n > 2",
    apply: attach_lateral_unnest,
};

fn attach_lateral_unnest(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: None }) = node.op() else { return NO_MATCH };
    let Op::Unnest(unnest) = join.right.op() else { return NO_MATCH };
    if !is_one_bare_row(&unnest.input) {
        return NO_MATCH;
    }
    let items = listed(unnest.lists.iter().map(|list| &list.column));
    let mut reason = format!("Both give each row of {} once for each of its own {items}", tables(&join.left));
    let mut attached = Unnest { input: join.left.clone(), ..unnest.clone() };
    match (&join.kind, join.on.iter().find(|condition| condition.expr != Expr::boolean(true))) {
        (JoinKind::Inner, _) => {
            fired(context.filter(join.right.with_op(attached), join.on.clone()), reason + ".")
        }
        (JoinKind::Left, None) => {
            attached.pads = true;
            reason += ", or once with NULL if it has none.";
            fired(join.right.with_op(attached), reason)
        }
        (JoinKind::Left, Some(condition)) => {
            let why =
                format!("A row must also be kept if {} fails for all its items.", brief(&condition.expr));
            context.guard().refuse(Stake::Rows, why, "Write ON TRUE, or an inner join.")?;
            attached.pads = true;
            fired(context.filter(join.right.with_op(attached), join.on.clone()), reason + ".")
        }
        (kind, _) => {
            let why = format!("The {} does not give one row for each {items}.", kind.words());
            declined(why, "Put the UNNEST in FROM, after a comma or in a LEFT JOIN ON TRUE.")
        }
    }
}

fn is_one_bare_row(plan: &Plan) -> bool {
    matches!(plan.op(), Op::Values(one) if one.rows.len() == 1 && one.columns.is_empty())
}
