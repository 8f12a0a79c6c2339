//! The places where DuckDB reads an expression otherwise than planlab, and what both read alike.

use planlab_plan::{Comparison, Expr, ExprKind, Function, Type, Value};

use super::typing::{call, cast};

/// Whether an expression may be written twice.
pub(super) type CanRepeat<'a> = &'a dyn Fn(&Expr) -> bool;

/// Whether DuckDB also converts this argument of `expr` from the type `from` unasked.
pub(super) fn casts_alike(expr: &Expr, index: usize, from: Type) -> bool {
    let to = expr.args()[index].ty();
    match (expr.kind(), from) {
        // Its nullif has the type of the first argument, even where ours cannot.
        (ExprKind::Call(Function::NullIf), _) if index == 0 && expr.ty() != from => false,
        // These take each argument as the type that it has.
        (ExprKind::Call(Function::Printf), _) => false,
        (ExprKind::Call(Function::ConcatWith), _) if index == 0 => false,
        // It narrows a constant to a small integer beside it, and so overflows sooner.
        (_, Type::TinyInt | Type::SmallInt) => !to.is_integer(),
        // It gives a column of NULLs the type INTEGER.
        (_, Type::Null) => false,
        (_, Type::HugeInt) => to.is_float(),
        _ => !(from.is_integer() && to.is_integer()) || from.widens_to(to),
    }
}

/// Takes an operation whose arguments are as they are to be written.
pub(super) fn bridged(expr: Expr, can_repeat: CanRepeat) -> Expr {
    let (ExprKind::Call(function), args, ty) = (expr.kind(), expr.args(), expr.ty()) else { return expr };
    match (function, args) {
        (Function::Add | Function::Subtract, _) if ty == Type::Date => {
            call(*function, args.iter().map(as_days).collect::<Vec<_>>(), ty)
        }
        (Function::Subtract, [a, b])
            if [a, b].iter().any(|arg| arg.ty() == Type::Time) && ty == Type::Interval =>
        {
            call(Function::Subtract, [on_one_day(a), on_one_day(b)], ty)
        }
        (Function::Divide, [length, divisor]) if ty == Type::Interval => {
            let one = Expr::literal(Value::Double(1.0), Type::Double);
            call(
                Function::Multiply,
                [length.clone(), call(Function::Divide, [one, divisor.clone()], Type::Double)],
                ty,
            )
        }
        (Function::Substring, [text, start, length @ ..])
            if !is_never_negative(start)
                && args[1..].iter().all(|arg| can_repeat(arg) && !has_substring(arg)) =>
        {
            substring_from_first(text, start, length.first())
        }
        _ => super::calls::respelled(*function, args, ty, can_repeat).unwrap_or(expr),
    }
}

pub(super) fn integer(number: i128) -> Expr {
    Expr::literal(Value::Integer(number), Type::Integer)
}

/// DuckDB adds only an INTEGER to a date.
fn as_days(arg: &Expr) -> Expr {
    if matches!(arg.ty(), Type::BigInt | Type::HugeInt) {
        cast(arg.clone(), Type::Integer)
    } else {
        arg.clone()
    }
}

/// DuckDB subtracts timestamps, but not times.
fn on_one_day(time: &Expr) -> Expr {
    let day = Expr::literal(Value::text("2000-01-01 "), Type::Text);
    cast(call(Function::Append, [day, time.clone()], Type::Text), Type::Timestamp)
}

fn is_never_negative(number: &Expr) -> bool {
    match number.kind() {
        ExprKind::Literal(value) => value.as_f64().is_none_or(|number| number >= 0.0),
        ExprKind::Call(Function::Length | Function::Position | Function::Abs) => true,
        ExprKind::Call(Function::Add | Function::Multiply) | ExprKind::Cast { .. } => {
            number.args().iter().all(|arg| arg.ty().is_numeric() && is_never_negative(arg))
        }
        ExprKind::Call(Function::Greatest) => number.args().iter().any(|arg| *arg == integer(1)),
        _ => false,
    }
}

/// Repeating a position that repeats its own positions would make the text grow exponentially.
fn has_substring(position: &Expr) -> bool {
    position.parts().any(|part| *part.kind() == ExprKind::Call(Function::Substring))
}

/// DuckDB counts a negative start from the end of the text. In SQL it lies before the first character.
fn substring_from_first(text: &Expr, start: &Expr, length: Option<&Expr>) -> Expr {
    let number = |function, a: &Expr, b: &Expr| call(function, [a.clone(), b.clone()], Type::BigInt);
    let unless_below_one = |tested: &Expr, replacement: i128, otherwise: Expr| {
        let below = Expr::comparison(Comparison::Less, tested.clone(), integer(1));
        Expr::new(ExprKind::Case, vec![below, integer(replacement), otherwise], Type::BigInt)
    };
    let Some(length) = length else {
        return call(
            Function::Substring,
            [text.clone(), unless_below_one(start, 1, start.clone())],
            Type::Text,
        );
    };
    let first = number(Function::Greatest, start, &integer(1));
    let end = number(Function::Add, start, length);
    let rest = unless_below_one(&end, 0, number(Function::Subtract, &end, &first));
    call(Function::Substring, [text.clone(), first, rest], Type::Text)
}
