//! Casts that lose nothing, and so need not run.

use planlab_plan::{Comparison, Contents, Expr, ExprKind, Type, Value};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Family, Guard, Miss, Rule, Stake};
use crate::rules::wording::brief;

/// What `expr` casts, if it is a cast.
fn cast_value(expr: &Expr) -> Option<&Expr> {
    matches!(expr.kind(), ExprKind::Cast { .. }).then(|| &expr.args()[0])
}

fn refuse_lossy(cast: &Expr, value: &Expr, guard: Guard) -> Result<(), Miss> {
    let why = format!("{} does not keep all {} values apart and in order.", brief(cast), value.ty());
    guard.refuse(Stake::Rows, why, "Cast to a type that holds every value, as BIGINT does for INTEGER.")
}

pub(crate) const REMOVE_NEEDLESS_CAST: Rule = Rule {
    name: "remove_needless_cast",
    title: "Remove a needless cast",
    family: Family::Expressions,
    summary: "Removes a cast to the type that the value has, and a cast to a wider type and back.",
    conditions: &["the type in between holds every value of the first"],
    gain: "Nothing is converted, and a plain column is left for other rules to reason about.",
    example: "SELECT CAST(CAST(id AS BIGINT) AS INTEGER) FROM shop_products WHERE id < 3",
    counter_example: "SELECT CAST(CAST(price AS INTEGER) AS DECIMAL(9, 2)) FROM shop_products WHERE id < 3",
    apply: |node, context| {
        rewrite_parts(node, context.guard(), Contents::CAST, "Every value comes out as it went in.", |part| {
            uncast(part, context.guard())
        })
    },
};

fn uncast(part: &Expr, guard: Guard) -> Rewritten {
    let Some(value) = cast_value(part) else { return Err(Miss::NoMatch) };
    match cast_value(value) {
        _ if value.ty() == part.ty() => Ok(value.clone()),
        Some(first) if first.ty() == part.ty() && first.ty().widens_to(value.ty()) => Ok(first.clone()),
        Some(first) if first.ty() == part.ty() => refuse_lossy(value, first, guard).map(|()| first.clone()),
        _ => Err(Miss::NoMatch),
    }
}

pub(crate) const UNWRAP_NUMBER_CAST: Rule = Rule {
    name: "unwrap_number_cast",
    title: "Cast the constant, not the column",
    family: Family::Expressions,
    summary: "Compares a number with constants of its own type, instead of widening it in each row.",
    conditions: &["the cast loses nothing", "the number's own type holds each constant exactly"],
    gain: "No cast for each row, and the scan can check the bounds of the column.",
    example: "SELECT name FROM shop_products WHERE CAST(id AS BIGINT) = 7",
    counter_example: "SELECT count(*) FROM shop_products WHERE CAST(price AS INTEGER) = 7",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::CAST,
            "The cast keeps all values apart and in order.",
            |part| compare_uncast(part, context.guard()),
        )
    },
};

fn compare_uncast(part: &Expr, guard: Guard) -> Rewritten {
    let (ExprKind::Compare(_) | ExprKind::Between | ExprKind::InList, [cast, constants @ ..]) =
        (part.kind(), part.args())
    else {
        return Err(Miss::NoMatch);
    };
    let is_exact = |value: &&Expr| value.ty().exact_range().is_some() && cast.ty().is_numeric();
    let Some(value) = cast_value(cast).filter(is_exact) else { return Err(Miss::NoMatch) };
    if constants.iter().any(|constant| constant.as_literal().is_none()) {
        return Err(Miss::NoMatch);
    }
    if !value.ty().widens_to(cast.ty()) {
        refuse_lossy(cast, value, guard)?;
    }
    let narrow = |constant: &Expr| match converted_exactly(constant, value.ty()) {
        Some(narrowed) => Ok(narrowed),
        None => {
            let why = format!("No {} equals {constant}.", value.ty());
            guard.refuse(
                Stake::Rows,
                why,
                "Compare with a constant that the type of the column holds exactly.",
            )?;
            rounded(constant, value.ty())
        }
    };
    let args = [Ok(value.clone())].into_iter().chain(constants.iter().map(narrow));
    Ok(part.with_args(args.collect::<Result<_, _>>()?))
}

/// The constant as a value of `ty`, whatever that loses.
fn rounded(constant: &Expr, ty: Type) -> Rewritten {
    let value = constant.as_literal().and_then(|value| value.cast(ty).ok()).ok_or(Miss::NoMatch)?;
    Ok(Expr::literal(value, ty).at(constant.span()))
}

/// The constant as a value of `ty`, if casting that back gives it again.
fn converted_exactly(constant: &Expr, ty: Type) -> Option<Expr> {
    let original = constant.as_literal()?;
    let converted = original.cast(ty).ok()?;
    let comes_back = Comparison::NotDistinct.eval(&converted.cast(constant.ty()).ok()?, original)?;
    comes_back.then(|| Expr::literal(converted, ty).at(constant.span()))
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
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::CAST,
            "A date counts as its midnight, so both order the same way.",
            |part| compare_as_dates(part, context.guard()),
        )
    },
};

fn compare_as_dates(part: &Expr, guard: Guard) -> Rewritten {
    let compares = matches!(part.kind(), ExprKind::Compare(_) | ExprKind::Between | ExprKind::InList);
    let is_cast_date = |arg: &Expr| cast_value(arg).is_some_and(|value| value.ty() == Type::Date);
    let is_timestamp = |arg: &Expr| matches!(arg.as_literal(), Some(Value::Timestamp(_)));
    let args = part.args();
    let mixed = args.iter().any(is_cast_date) && args.iter().any(is_timestamp);
    if !compares || !mixed || !args.iter().all(|arg| is_cast_date(arg) || is_timestamp(arg)) {
        return Err(Miss::NoMatch);
    }
    let as_date = |arg: &Expr| match cast_value(arg).cloned().or_else(|| converted_exactly(arg, Type::Date)) {
        Some(date) => Ok(date),
        None => {
            let why = format!("{arg} is not at midnight, so no date equals it.");
            guard.refuse(Stake::Rows, why, "Compare with a date, or with a timestamp at 00:00:00.")?;
            rounded(arg, Type::Date)
        }
    };
    Ok(part.with_args(args.iter().map(as_date).collect::<Result<_, _>>()?))
}
