//! Comparisons and NULL tests whose answer is known, or that have a cheaper form.

use planlab_plan::{ColumnSet, Comparison, Expr, ExprKind, Plan, Risk, Type, Value};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, declined, fired};
use crate::rules::with_conjuncts;
use crate::rules::wording::brief;

pub(crate) const SIMPLIFY_SELF_COMPARISON: Rule = Rule {
    name: "simplify_self_comparison",
    title: "Simplify x = x",
    family: Family::Expressions,
    summary: "Turns the condition x = x into x IS NOT NULL. It is not TRUE, because NULL = NULL is unknown.",
    conditions: &[
        "both sides are the same repeatable expression",
        "it is a whole condition, where NULL counts as false",
    ],
    gain: "A cheaper test, which vanishes if the column cannot be NULL.",
    example: "SELECT name FROM emp WHERE sal = sal",
    counter_example: "SELECT name, sal = sal FROM emp",
    apply: simplify_self_comparison,
};

fn simplify_self_comparison(node: &Plan, _: &mut Context) -> Attempt {
    for (index, conjunct) in node.op().conjuncts().iter().enumerate() {
        let Some((comparison, value, other)) = conjunct.expr.as_comparison() else { continue };
        if value != other || value.is_volatile() || comparison.is_null_safe() {
            continue;
        }
        let (simpler, when) = match comparison.holds(std::cmp::Ordering::Equal) {
            true => (Expr::not_null_test(value.clone()), "true"),
            false => (Expr::boolean(false), "false"),
        };
        let mut conjuncts = node.op().conjuncts().to_vec();
        conjuncts[index] = conjunct.with_expr(simpler);
        let reason = format!(
            "{} is {when} unless {} is NULL. Then it is unknown, and a condition that is unknown keeps no row.",
            brief(&conjunct.expr),
            brief(value)
        );
        return fired(with_conjuncts(node, conjuncts), reason);
    }
    NO_MATCH
}

pub(crate) const SIMPLIFY_NULL_TEST: Rule = Rule {
    name: "simplify_null_test",
    title: "Decide a NULL test",
    family: Family::Expressions,
    summary: "Answers IS NULL and IS NOT NULL for a value that cannot be NULL.",
    conditions: &[
        "the value is declared NOT NULL, or has passed a test that rejects NULL",
        "no outer join pads it",
    ],
    gain: "The test becomes a constant, which other rules then remove.",
    example: "SELECT name FROM emp WHERE id IS NOT NULL",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL",
    apply: simplify_null_test,
};

fn simplify_null_test(node: &Plan, _: &mut Context) -> Attempt {
    let inputs = node.op().inputs();
    let not_null = inputs.iter().fold(ColumnSet::new(), |known, input| known.union(&input.props().not_null));
    rewrite_parts(node, "That value is never NULL in the rows that arrive here.", |part| {
        match (part.kind(), part.args()) {
            (ExprKind::IsNull | ExprKind::IsNotNull, [value]) if value.is_never_null(&not_null) => {
                match value.risk() {
                    Risk::BadValue => {
                        declined(format!("{} can fail, and the error would be lost.", brief(value)))
                    }
                    _ => Ok(Expr::boolean(*part.kind() == ExprKind::IsNotNull)),
                }
            }
            _ => Err(Miss::NoMatch),
        }
    })
}

pub(crate) const UNWRAP_DATE_CAST: Rule = Rule {
    name: "unwrap_date_cast",
    title: "Compare dates as dates",
    family: Family::Expressions,
    summary: "Compares a DATE with a constant date, instead of casting each row to compare it with a timestamp.",
    conditions: &["a DATE is compared with constant timestamps", "each of them is at midnight"],
    gain: "No cast for each row, and the scan can check the bounds of the column.",
    example: "SELECT count(*) FROM shop_orders WHERE day < DATE '2024-01-01' + INTERVAL '1' MONTH",
    counter_example: "SELECT count(*) FROM shop_orders WHERE day < TIMESTAMP '2024-02-01 12:00:00'",
    apply: |node, _| {
        rewrite_parts(node, "A date counts as its midnight, so both order the same way.", compare_as_dates)
    },
};

fn compare_as_dates(part: &Expr) -> Rewritten {
    let compares = matches!(part.kind(), ExprKind::Compare(_) | ExprKind::Between | ExprKind::InList);
    let is_cast_date =
        |arg: &Expr| matches!(arg.kind(), ExprKind::Cast { .. }) && arg.args()[0].ty() == Type::Date;
    let is_timestamp = |arg: &Expr| matches!(arg.as_literal(), Some(Value::Timestamp(_)));
    let args = part.args();
    let mixed = args.iter().any(is_cast_date) && args.iter().any(is_timestamp);
    if !compares || !mixed || !args.iter().all(|arg| is_cast_date(arg) || is_timestamp(arg)) {
        return Err(Miss::NoMatch);
    }
    let as_date = |arg: &Expr| {
        let Some(moment) = arg.as_literal() else { return Ok(arg.args()[0].clone()) };
        let at_midnight = |date: &Value| {
            date.cast(Type::Timestamp).is_ok_and(|start| Comparison::Equal.eval(&start, moment) == Some(true))
        };
        match moment.cast(Type::Date).ok().filter(at_midnight) {
            Some(date) => Ok(Expr::literal(date, Type::Date).at(arg.span())),
            None => declined(format!("{arg} is not at midnight, so no date equals it.")),
        }
    };
    Ok(part.with_args(args.iter().map(as_date).collect::<Result<_, _>>()?))
}
