//! Working out at planning time what does not depend on any row.

use planlab_plan::{Column, ColumnSet, Contents, Expr, ExprKind, Function, Plan, Risk, Value};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Attempt, Context, Family, Guard, Miss, Rule, Stake, declined};
use crate::rules::remedies;
use crate::rules::wording::brief;

/// Every later step would show the text.
const MAX_FOLDED_BYTES: usize = 1000;

pub(crate) const FOLD_CONSTANTS: Rule = Rule {
    name: "fold_constants",
    title: "Fold constants",
    family: Family::Expressions,
    summary: "Replaces an expression that reads no column with its value, computed while planning.",
    conditions: &["it reads no column", "it gives the same value every time", "computing it does not fail"],
    gain: "It is computed once instead of once for each row, and other rules can see its value.",
    example: "SELECT name FROM emp WHERE sal > 25 * 2",
    counter_example: "SELECT CASE WHEN sal > 999 THEN 1 / 0 ELSE 0 END FROM emp",
    apply: fold_constants,
};

fn fold_constants(node: &Plan, context: &mut Context) -> Attempt {
    rewrite_parts(
        node,
        context.guard(),
        Contents::CONSTANT_WORK,
        "It reads no column, so it is the same for every row.",
        |part| {
            if part.columns().is_empty() && !part.has_parameter() {
                folded(part, &|_| Value::Null, context.guard())
            } else {
                Err(Miss::NoMatch)
            }
        },
    )
}

/// The value of `expr` on a row that is known while planning, or why it must wait until the query runs.
pub(crate) fn folded(expr: &Expr, row: &dyn Fn(&Column) -> Value, guard: Guard) -> Result<Expr, Miss> {
    if expr.is_volatile() {
        let why = format!("{} gives another value each time it is computed.", brief(expr));
        return declined(why, remedies::VOLATILE);
    }
    if expr.has_parameter() {
        let why = format!("{} is not known until EXECUTE.", brief(expr));
        return declined(why, "Write a constant in place of the parameter.");
    }
    match expr.eval(row) {
        Ok(Value::Text(text)) if text.len() > MAX_FOLDED_BYTES => {
            let why = format!("{} is too long a text to write into the plan.", brief(expr));
            guard.refuse(Stake::Work, why, "Make a text of at most 1,000 bytes.")?;
            Ok(Expr::literal(Value::Text(text), expr.ty()))
        }
        Ok(value) => Ok(Expr::literal(value, expr.ty())),
        Err(_) => {
            let why = format!("{} fails, which is an error only if a row reaches it.", brief(expr));
            declined(why, "Use values on which it does not fail, such as a divisor other than 0.")
        }
    }
}

pub(crate) const PROPAGATE_NULL: Rule = Rule {
    name: "propagate_null",
    title: "Propagate NULL",
    family: Family::Expressions,
    summary: "Replaces an operation on a constant NULL with NULL. That is why x = NULL finds nothing.",
    conditions: &[
        "an argument is the constant NULL",
        "the operation gives NULL whenever that argument is NULL",
    ],
    gain: "Nothing is computed, and a filter that is always NULL can then be seen to keep no row.",
    example: "SELECT name FROM emp WHERE sal = NULL",
    counter_example: "SELECT name FROM emp WHERE sal = 40 OR NULL",
    apply: propagate_null,
};

fn propagate_null(node: &Plan, context: &mut Context) -> Attempt {
    rewrite_parts(
        node,
        context.guard(),
        Contents::NULL,
        "An unknown argument makes the result unknown, whatever the others are.",
        |part| {
            let has_null = part.args().iter().any(|arg| arg.as_literal().is_some_and(Value::is_null));
            // The NULL of these two stands for a missing ELSE, and for a type.
            if !has_null || matches!(part.kind(), ExprKind::Case | ExprKind::Call(Function::TryCast)) {
                return Err(Miss::NoMatch);
            }
            if !part.is_null_when(&ColumnSet::new()) {
                let why = format!("{} can have a value although an argument is NULL.", brief(part));
                context.guard().refuse(
                    Stake::Rows,
                    why,
                    "Use an operation that is NULL whenever an argument is, such as + or =.",
                )?;
            } else if part.risk() == Risk::BadValue {
                let why = format!("{} can fail, and the error would be lost.", brief(part));
                context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
            }
            Ok(Expr::null(part.ty()))
        },
    )
}

pub(crate) const SIMPLIFY_CASE: Rule = Rule {
    name: "simplify_case",
    title: "Drop dead CASE branches",
    family: Family::Expressions,
    summary: "Removes the branches of a CASE that can never be reached.",
    conditions: &["a WHEN is a constant"],
    gain: "Fewer tests for each row, and often no CASE at all.",
    example: "SELECT CASE WHEN 1 = 2 THEN 0 WHEN sal > 50 THEN sal END FROM emp",
    counter_example: "-- No WHEN is a constant. The ELSE looks dead, but a row whose sal is NULL reaches it.\nSELECT CASE WHEN sal > 50 THEN 1 WHEN sal <= 50 THEN 2 ELSE 3 END FROM emp",
    apply: |node, context| {
        let law = "A WHEN that is false or NULL is never taken, and nothing after a true one is reached.";
        rewrite_parts(node, context.guard(), Contents::CASE, law, live_branches)
    },
};

fn live_branches(part: &Expr) -> Rewritten {
    let (ExprKind::Case, [branches @ .., otherwise]) = (part.kind(), part.args()) else {
        return Err(Miss::NoMatch);
    };
    if branches.iter().step_by(2).all(|condition| condition.as_literal().is_none()) {
        return Err(Miss::NoMatch);
    }
    let mut args = Vec::new();
    let mut last = otherwise;
    for branch in branches.chunks(2) {
        match branch[0].as_literal().map(Value::as_bool) {
            Some(Some(true)) => {
                last = &branch[1];
                break;
            }
            Some(_) => {}
            None => args.extend_from_slice(branch),
        }
    }
    if args.is_empty() {
        return Ok(last.clone());
    }
    args.push(last.clone());
    Ok(part.with_args(args))
}
