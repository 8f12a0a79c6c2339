//! Spellings of function calls that mean in DuckDB what the calls mean here.

use planlab_plan::{AggregateCall, AggregateFunction, Comparison, Expr, ExprKind, Function, Type, Value};

use super::gaps::{CanRepeat, integer};
use super::typing::{call, cast};

/// An argument that is written several times has at most so many parts, or nesting would multiply them.
const MOST_REPEATED_PARTS: usize = 100;

/// Takes arguments as they are to be written. None if the call can stay as it is.
pub(super) fn respelled(function: Function, args: &[Expr], ty: Type, can_repeat: CanRepeat) -> Option<Expr> {
    use Function::*;
    let is_repeatable = |arg: &Expr| can_repeat(arg) && arg.parts().nth(MOST_REPEATED_PARTS).is_none();
    Some(match (function, args) {
        (LeftPad | RightPad, [value, length]) => {
            call(function, [value.clone(), length.clone(), text(" ")], ty)
        }
        (OctetLength, [blob]) if blob.ty() == Type::Blob => {
            call(Divide, [call(Length, [call(Hex, args, Type::Text)], ty), integer(2)], ty)
        }
        (BitCount, [bits]) if bits.ty() != Type::BigInt => {
            call(function, [cast(bits.clone(), Type::BigInt)], ty)
        }
        (WidthBucket, [number, low, high, count]) if args.iter().all(is_repeatable) => {
            bucket(number, low, high, count)
        }
        (RegexpMatches | RegexpFullMatch, _) => with_flags(function, args, 2, ty),
        (RegexpExtract | RegexpReplace, _) => with_flags(function, args, 3, ty),
        (DateTrunc, [unit, moment]) if quoted(unit) == Some("century") => first_of_years(moment, 100),
        (DateTrunc, [unit, moment]) if quoted(unit) == Some("millennium") => first_of_years(moment, 1000),
        // With an offset in the format, DuckDB's result has a time zone.
        (Strptime | TryStrptime, [_, format]) if quoted(format)?.contains("%z") => {
            cast(call(function, args, ty), ty)
        }
        // DuckDB's count is unsigned.
        (JsonArrayLength, _) => cast(call(function, args, ty), ty),
        (TryCast, [value, target]) if value.ty() == Type::Text && ty.is_nested() => call(
            function,
            [call(function, [value.clone(), Expr::null(Type::Json)], Type::Json), target.clone()],
            ty,
        ),
        (TryCast, [value, _]) if value.ty().is_nested() && ty == Type::Text => {
            cast(cast(value.clone(), Type::Json), ty)
        }
        (TryCast, [value, target]) if value.ty() == Type::Text => {
            // DuckDB also reads '1.5' as an integer or an interval, and '1/2/3' as a date or a time.
            let form = match ty {
                Type::Date | Type::Timestamp => r"^\s*[+-]?\d{4,}-[^/]*$",
                Type::Time => r"^\s*\d+:[\d:.]*\s*$",
                Type::Interval => r"^[^a-zA-Z:]*[a-zA-Z:][\w\W]*",
                _ if ty.is_integer() => r"^\s*[+-]?\d+\s*$",
                _ => return None,
            };
            call(function, [call(RegexpExtract, [value.clone(), text(form)], Type::Text), target.clone()], ty)
        }
        _ => return None,
    })
}

/// Takes the text of the call, with its OVER if it has one.
pub(super) fn aggregate(call: &AggregateCall, text: String) -> String {
    match call.function {
        // Where these are NULL here, DuckDB divides zero by zero.
        AggregateFunction::Corr | AggregateFunction::RegrSlope => {
            format!("nullif({text}, CAST('NaN' AS DOUBLE))")
        }
        // Its count is unsigned.
        AggregateFunction::RegrCount => format!("CAST({text} AS BIGINT)"),
        _ => text,
    }
}

fn text(text: &str) -> Expr {
    Expr::literal(Value::text(text), Type::Text)
}

fn quoted(arg: &Expr) -> Option<&str> {
    arg.as_literal()?.as_text()
}

/// DuckDB has no `width_bucket`.
fn bucket(number: &Expr, low: &Expr, high: &Expr, count: &Expr) -> Expr {
    let double = |function, a: Expr, b: &Expr| call(function, [a, b.clone()], Type::Double);
    let from_low = |to: &Expr| double(Function::Subtract, cast(to.clone(), Type::Double), low);
    let position =
        double(Function::Divide, double(Function::Multiply, from_low(number), count), &from_low(high));
    let next = |number: Expr| call(Function::Add, [cast(number, Type::Integer), integer(1)], Type::Integer);
    let branches = vec![
        Expr::comparison(Comparison::Less, position.clone(), integer(0)),
        integer(0),
        Expr::comparison(Comparison::GreaterOrEqual, position.clone(), count.clone()),
        next(count.clone()),
        next(call(Function::Floor, [position], Type::Double)),
    ];
    Expr::new(ExprKind::Case, branches, Type::Integer)
}

/// DuckDB begins a century with the year 00, and not with 01.
fn first_of_years(moment: &Expr, years: i32) -> Expr {
    let number = |function, a: Expr, b: Expr| call(function, [a, b], Type::BigInt);
    let past =
        number(Function::Subtract, number(Function::Extract, text("year"), moment.clone()), integer(1));
    let spans = number(Function::Divide, past, Expr::literal(Value::Double(years.into()), Type::Double));
    let whole = cast(call(Function::Floor, [spans], Type::Double), Type::BigInt);
    let year = number(Function::Add, number(Function::Multiply, whole, integer(years.into())), integer(1));
    cast(call(Function::MakeDate, [year, integer(1), integer(1)], Type::Date), Type::Timestamp)
}

/// In DuckDB `.` matches a line break only with the flag `s`, and no flag makes `^` match after one.
fn with_flags(function: Function, args: &[Expr], position: usize, ty: Type) -> Expr {
    let written = args.get(position).and_then(quoted).unwrap_or_default();
    let mut flags = written.replace(['s', 'm', 'n'], "");
    let mut args = args[..position.min(args.len())].to_vec();
    if written.trim_end_matches(['c', 'g', 'i']).ends_with(['m', 'n']) {
        args[1] = call(Function::Append, [text("(?m-s)"), args[1].clone()], Type::Text);
    } else if quoted(&args[1]).is_none_or(|pattern| unescaped(pattern, "\\.", "").contains('.')) {
        flags.push('s');
    }
    if let Some(replacement) = args.get(2).and_then(quoted) {
        args[2] = text(&unescaped(replacement, "\\&", "\\0"));
    }
    if !flags.is_empty() {
        args.resize(position, integer(0));
        args.push(text(&flags));
    }
    call(function, args, ty)
}

/// Replaces an escape sequence, except where its backslash is itself escaped.
fn unescaped(text: &str, sequence: &str, replacement: &str) -> String {
    text.split("\\\\").map(|piece| piece.replace(sequence, replacement)).collect::<Vec<_>>().join("\\\\")
}
