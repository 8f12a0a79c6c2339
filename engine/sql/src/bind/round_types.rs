//! The types of a recursive query's columns: those of its first part, widened where the step would lose digits.

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::decimal::MAX_PRECISION;
use planlab_plan::{Column, DatePart, Expr, ExprKind, Function, Op, Type, Value};

use super::Rows;

/// Says whether any type changed, as the step must then be bound again. None changes more than three times.
pub(super) fn widen(types: &mut [Type], anchor: &Rows, step: &Rows) -> bool {
    let mut changed = false;
    for ((ty, first), later) in types.iter_mut().zip(&anchor.columns).zip(&step.columns) {
        let (first, later) = (&first.column, &later.column);
        let is_chosen = || {
            definition(anchor, first).is_some_and(|value| *value.kind() == ExprKind::Cast { implicit: false })
        };
        let wider = match (*ty, later.ty()) {
            (Type::Null, wider) => wider,
            (Type::Date, Type::Timestamp) if !definition(step, later).is_some_and(is_whole_days) => {
                Type::Timestamp
            }
            (Type::Decimal { .. }, Type::Real | Type::Double) | (Type::Real, Type::Double)
                if !is_chosen() =>
            {
                Type::Double
            }
            (Type::Decimal { scale: own, .. }, Type::Decimal { scale, .. })
                if scale > own && !is_chosen() =>
            {
                // A scale that grows twice grows in every round, as that of a product does.
                if *ty == first.ty() {
                    Type::Decimal { precision: MAX_PRECISION, scale }
                } else {
                    Type::Double
                }
            }
            _ => *ty,
        };
        changed |= wider != *ty;
        *ty = wider;
    }
    changed
}

/// What a select list computes for `column`.
fn definition<'a>(rows: &'a Rows, column: &Column) -> Option<&'a Expr> {
    rows.plan.nodes().find_map(|node| {
        let Op::Project(project) = node.op() else { return None };
        project
            .items
            .iter()
            .find(|item| item.column == *column && !item.is_pass_through())
            .map(|item| &item.expr)
    })
}

/// Whether a timestamp is sure to be a midnight, or an interval to have no hours.
fn is_whole_days(value: &Expr) -> bool {
    let mut waiting = vec![value];
    while let Some(part) = waiting.pop() {
        match (part.kind(), part.args()) {
            _ if matches!(part.ty(), Type::Date | Type::Boolean) || part.ty().is_integer() => {}
            (ExprKind::Literal(Value::Null), _) => {}
            (ExprKind::Literal(Value::Interval(length)), _) if length.micros % MICROS_PER_DAY == 0 => {}
            (ExprKind::Literal(Value::Double(count)), _) if count.fract() == 0.0 => {}
            (ExprKind::Call(Function::DateTrunc), [unit, _]) if is_a_day_or_more(unit) => {}
            (
                ExprKind::Call(Function::Add | Function::Subtract | Function::Multiply | Function::Negate)
                | ExprKind::Cast { .. }
                | ExprKind::Case
                | ExprKind::Coalesce,
                args,
            ) => waiting.extend(args),
            _ => return false,
        }
    }
    true
}

fn is_a_day_or_more(unit: &Expr) -> bool {
    unit.as_literal()
        .and_then(Value::as_text)
        .and_then(DatePart::named)
        .is_some_and(|unit| unit <= DatePart::Day)
}
