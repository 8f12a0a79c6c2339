//! The laws of arithmetic that hold for NULL and for numbers of a fixed size. `x * 0 = 0` is not among them.

use planlab_plan::{Contents, Expr, ExprKind, Function, Type, decimal};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Family, Guard, Miss, Rule, Stake, declined};
use crate::rules::wording::brief;

pub(crate) const REMOVE_ARITHMETIC_IDENTITY: Rule = Rule {
    name: "remove_arithmetic_identity",
    title: "Drop + 0 and * 1",
    family: Family::Expressions,
    summary: "Turns x + 0, x - 0, x * 1 and x / 1 into x. It leaves x * 0, which is NULL where x is.",
    conditions: &["x is an integer or a decimal", "the result has as many digits after the point as x"],
    gain: "Less to compute, and a plain column is left for other rules to reason about.",
    example: "SELECT name FROM emp WHERE sal * 1 > 50",
    counter_example: "SELECT name, sal * 0 FROM emp",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::ARITHMETIC,
            "The operation changes no value, and NULL stays NULL.",
            |part| operand_alone(part, context.guard()),
        )
    },
};

fn operand_alone(part: &Expr, guard: Guard) -> Rewritten {
    let (ExprKind::Call(function), [a, b]) = (part.kind(), part.args()) else { return Err(Miss::NoMatch) };
    let is = |arg: &Expr, number: i128| {
        let exact = arg.as_literal().and_then(|value| value.as_exact());
        exact.is_some_and(|(units, scale)| units == number * decimal::power_of_ten(scale))
    };
    let operand = match function {
        Function::Add | Function::Subtract if is(b, 0) => a,
        Function::Multiply | Function::Divide if is(b, 1) => a,
        Function::Add if is(a, 0) => b,
        Function::Multiply if is(a, 1) => b,
        Function::Multiply if is(a, 0) || is(b, 0) => {
            let why = format!("{} is NULL, and not 0, where its other factor is NULL.", brief(part));
            guard.refuse(
                Stake::Rows,
                why,
                "Write 0 if that is what is meant: this rule is for + 0, - 0, * 1 and / 1.",
            )?;
            return if is(a, 0) { a } else { b }.clone().coerce(part.ty()).map_err(|_| Miss::NoMatch);
        }
        _ => return Err(Miss::NoMatch),
    };
    if operand.ty().scale() != part.ty().scale() || !operand.ty().widens_to(part.ty()) {
        let why = format!("{} is {}, but {} is {}.", brief(part), part.ty(), brief(operand), operand.ty());
        return declined(why, "Write the constant without a decimal point, and do not divide a decimal.");
    }
    operand.clone().coerce(part.ty()).map_err(|_| Miss::NoMatch)
}

pub(crate) const MOVE_CONSTANT_ACROSS_COMPARISON: Rule = Rule {
    name: "move_constant_across_comparison",
    title: "Move a constant across a comparison",
    family: Family::Expressions,
    summary: "Turns x + 10 > 60 into x > 50.",
    conditions: &["x is an integer or a date, so nothing is rounded", "the new constant fits the type"],
    gain: "No arithmetic for each row, and the scan can check the bounds of the column.",
    example: "SELECT name FROM emp WHERE sal + 10 > 60",
    counter_example: "SELECT name FROM emp WHERE sal - 10 < 9223372036854775807",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::ARITHMETIC,
            "Adding the same whole number to both sides keeps their order.",
            |part| isolate_operand(part, context.guard()),
        )
    },
};

fn isolate_operand(part: &Expr, guard: Guard) -> Rewritten {
    let Some((comparison, sum, bound)) = part.as_comparison() else { return Err(Miss::NoMatch) };
    let (ExprKind::Call(function), [a, b], Some(limit)) = (sum.kind(), sum.args(), bound.as_literal()) else {
        return Err(Miss::NoMatch);
    };
    let (operand, amount, inverse) = match (function, a.as_literal(), b.as_literal()) {
        (Function::Add, None, Some(amount)) => (a, amount, Function::Subtract),
        (Function::Add, Some(amount), None) => (b, amount, Function::Subtract),
        (Function::Subtract, None, Some(amount)) => (a, amount, Function::Add),
        _ => return Err(Miss::NoMatch),
    };
    let ty = sum.ty();
    if ty.is_float() {
        let why = format!("{} is rounded, so the moved constant could give another answer.", brief(sum));
        guard.refuse(Stake::Rows, why, "Use an integer or a date, whose sums are exact.")?;
    }
    if operand.ty() != ty || !(ty.is_integer() || ty.is_float() || ty == Type::Date) || amount.is_null() {
        return Err(Miss::NoMatch);
    }
    let operands = vec![bound.clone(), if a == operand { b } else { a }.clone()];
    match Expr::new(ExprKind::Call(inverse), operands, ty).apply(&[limit.clone(), amount.clone()]) {
        Ok(moved) => {
            Ok(Expr::comparison(comparison, operand.clone(), Expr::literal(moved, ty).at(bound.span())))
        }
        Err(_) => {
            let why = format!("{bound} {} {amount} does not fit {ty}.", inverse.name());
            declined(why, "Compare with a constant further from the limits of the type.")
        }
    }
}
