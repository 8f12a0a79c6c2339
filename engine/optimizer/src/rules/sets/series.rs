//! A series whose bounds come from the rows beside it.

use planlab_plan::{DependentJoin, JoinKind, Op, Plan, Series};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, declined, fired};
use crate::rules::wording::tables;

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
    if !matches!(series.input.op(), Op::Values(one) if one.rows.len() == 1 && one.columns.is_empty()) {
        return NO_MATCH;
    }
    if join.kind != JoinKind::Inner {
        let kind = join.kind.words();
        return declined(format!(
            "The {kind} does not give exactly one row for each value of {}.",
            series.column
        ));
    }
    let reason = format!(
        "Both give each row of {} once for each value of its own {}.",
        tables(&join.left),
        series.column
    );
    let attached = join.right.with_op(Series { input: join.left.clone(), ..series.clone() });
    fired(context.filter(attached, join.on.clone()), reason)
}
