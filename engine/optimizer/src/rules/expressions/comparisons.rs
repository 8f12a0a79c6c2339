//! Comparisons whose answer is known, or that have a plainer form.

use std::cmp::Ordering;

use planlab_plan::{Comparison, Contents, Expr, Plan, Risk, Value};

use super::{Rewritten, Use, rewrite_parts, rewrite_parts_by_use};
use crate::rule::{Family, Guard, Miss, Rule, Stake};
use crate::rules::facts::is_never_null_at;
use crate::rules::remedies;
use crate::rules::wording::brief;

pub(crate) const SIMPLIFY_SELF_COMPARISON: Rule = Rule {
    name: "simplify_self_comparison",
    title: "Simplify x = x",
    family: Family::Expressions,
    summary: "Turns the condition x = x into x IS NOT NULL. It is not TRUE, because NULL = NULL is unknown.",
    conditions: &[
        "both sides are the same repeatable expression",
        "it is used as a condition, where NULL counts as false, or x cannot be NULL",
    ],
    gain: "A cheaper test, which vanishes if the column cannot be NULL.",
    example: "SELECT name FROM emp WHERE sal = sal",
    counter_example: "SELECT name, sal = sal FROM emp",
    apply: |node, context| {
        let law = "A value equals itself unless it is NULL, and a condition that is unknown counts as false.";
        rewrite_parts_by_use(node, context.guard(), Contents::COMPARISON, law, &|part, used| {
            compare_with_itself(node, part, used, context.guard())
        })
    },
};

fn compare_with_itself(node: &Plan, part: &Expr, used: Use, guard: Guard) -> Rewritten {
    let Some((comparison, value, _)) = part.as_comparison().filter(|(_, a, b)| a == b) else {
        return Err(Miss::NoMatch);
    };
    let holds = comparison.holds(Ordering::Equal);
    if value.is_volatile() {
        let why = format!("{} gives another value each time it is computed.", brief(value));
        guard.refuse(Stake::Rows, why, remedies::VOLATILE)?;
    } else if used == Use::Condition && holds && !comparison.is_null_safe() {
        return Ok(Expr::not_null_test(value.clone()));
    } else if value.risk() == Risk::BadValue {
        let why = format!("{} can fail, and the error would be lost.", brief(value));
        guard.refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
    }
    if used == Use::Value && !comparison.is_null_safe() && !is_never_null_at(node, value) {
        let why = format!(
            "{} is NULL where {} is, and here that is not the same as false.",
            brief(part),
            brief(value)
        );
        guard.refuse(
            Stake::Rows,
            why,
            "Declare the column NOT NULL, or use the comparison as a condition.",
        )?;
    }
    Ok(Expr::boolean(holds))
}

pub(crate) const PUT_CONSTANT_LAST: Rule = Rule {
    name: "put_constant_last",
    title: "Put the constant on the right",
    family: Family::Expressions,
    summary: "Turns 50 < x into x > 50.",
    conditions: &["only the left side is a constant", "the comparison is mirrored, not negated"],
    gain: "Other rules need to know only one form of each comparison.",
    example: "SELECT name FROM emp WHERE 50 < sal",
    counter_example: "-- Both sides are columns, so there is no constant to move.\nSELECT name FROM emp WHERE id < sal",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::COMPARISON,
            "The mirrored comparison says the same.",
            |part| match part.as_comparison() {
                Some((comparison, constant, value))
                    if constant.as_literal().is_some() && !value.is_constant() =>
                {
                    Ok(Expr::comparison(comparison.flipped(), value.clone(), constant.clone()))
                }
                _ => Err(Miss::NoMatch),
            },
        )
    },
};

pub(crate) const SIMPLIFY_DISTINCT_FROM: Rule = Rule {
    name: "simplify_distinct_from",
    title: "Simplify IS DISTINCT FROM",
    family: Family::Expressions,
    summary: "Turns IS [NOT] DISTINCT FROM into <> or = where no NULL can tell them apart, and into a NULL test beside the constant NULL.",
    conditions: &[
        "neither side can be NULL",
        "or it is IS NOT DISTINCT FROM, used as a condition, and one side cannot be NULL",
    ],
    gain: "A plain equality rejects NULLs and carries filters across joins, so more rules apply.",
    example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id IS NOT DISTINCT FROM d.id",
    counter_example: "SELECT name FROM emp WHERE dept_id IS DISTINCT FROM 1",
    apply: |node, context| {
        let law = "No NULL that can arrive here tells the two apart.";
        rewrite_parts_by_use(node, context.guard(), Contents::DISTINCT_FROM, law, &|part, used| {
            plain_comparison(node, part, used, context.guard())
        })
    },
};

fn plain_comparison(node: &Plan, part: &Expr, used: Use, guard: Guard) -> Rewritten {
    let Some((comparison, a, b)) = part.as_comparison().filter(|(comparison, ..)| comparison.is_null_safe())
    else {
        return Err(Miss::NoMatch);
    };
    let equates = comparison == Comparison::NotDistinct;
    match b.as_literal() {
        Some(Value::Null) if equates => return Ok(Expr::null_test(a.clone())),
        Some(Value::Null) => return Ok(Expr::not_null_test(a.clone())),
        // That is IS TRUE or IS FALSE, which has its own rule.
        Some(Value::Boolean(_)) => return Err(Miss::NoMatch),
        _ => {}
    }
    let plain = if equates { Comparison::Equal } else { Comparison::NotEqual };
    let one_is_enough = equates && used == Use::Condition;
    match [a, b].map(|side| is_never_null_at(node, side)) {
        [false, false] => {
            let why = format!(
                "{} and {} can both be NULL, which only this comparison counts as equal.",
                brief(a),
                brief(b)
            );
            guard.refuse(
                Stake::Rows,
                why,
                "Declare both columns NOT NULL, or filter out their NULLs first.",
            )?;
        }
        [first, second] if first != second && !one_is_enough => {
            let nullable = if first { b } else { a };
            let why =
                format!("{} can be NULL, and then {} would be unknown.", brief(nullable), plain.symbol());
            guard.refuse(Stake::Rows, why, remedies::NOT_NULL)?;
        }
        _ => {}
    }
    Ok(Expr::comparison(plain, a.clone(), b.clone()))
}
