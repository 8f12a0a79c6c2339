//! Times that are stored cut to a unit, and what can still be said of them.

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Comparison, DatePart, Expr, ExprKind, Function, Type, Value};

use super::points::{as_test, successor};
use DatePart::*;

/// Each is made of whole ones of those before it. Weeks stand apart: they are made of days, and make nothing.
const NESTED: [DatePart; 9] = [Microsecond, Millisecond, Second, Minute, Hour, Day, Month, Quarter, Year];

/// The time that an expression cuts, and the unit.
pub(super) fn as_cut(expr: &Expr) -> Option<(&Expr, DatePart)> {
    match (expr.kind(), expr.args()) {
        (ExprKind::Call(Function::DateTrunc), [unit, time]) => Some((time.unwidened(), part(unit)?)),
        (ExprKind::Cast { .. }, [time]) if expr.ty() == Type::Date && time.ty() == Type::Timestamp => {
            as_cut(time).filter(|(_, unit)| is_made_of(*unit, Day)).or(Some((time.unwidened(), Day)))
        }
        _ => None,
    }
}

/// The time of which an expression is the year.
pub(super) fn as_year(expr: &Expr) -> Option<&Expr> {
    let (ExprKind::Call(Function::Extract), [unit, time]) = (expr.kind(), expr.args()) else { return None };
    (part(unit)? == Year && is_time(time)).then(|| time.unwidened())
}

/// The position of an argument that is a time, if the expression is the same for all times of one `unit`.
pub(super) fn steady_argument(expr: &Expr, unit: DatePart) -> Option<usize> {
    let (position, is_steady) = match (expr.kind(), expr.args()) {
        (ExprKind::Call(Function::DateTrunc), [own, _]) => (1, is_made_of(part(own)?, unit)),
        (ExprKind::Call(Function::Extract), [own, _]) => (1, is_made_of(unit_of(part(own)?)?, unit)),
        (ExprKind::Call(Function::MonthName), [_]) => (0, is_made_of(Month, unit)),
        (ExprKind::Call(Function::DayName), [_]) => (0, is_made_of(Day, unit)),
        (ExprKind::Call(Function::Strftime), [_, format]) => {
            let mut codes = format.as_literal()?.as_text()?.split('%').skip(1);
            (0, codes.all(|code| unit_of_code(code).is_some_and(|own| is_made_of(own, unit))))
        }
        (ExprKind::Cast { .. }, [_]) => (0, expr.ty() == Type::Date && is_made_of(Day, unit)),
        _ => (0, borders(expr)?.into_iter().all(|(_, border)| unit.start_of(border) == Some(border))),
    };
    (is_steady && is_time(&expr.args()[position])).then_some(position)
}

/// A test whose borders are new years, as the same test of `year`.
pub(super) fn in_years(test: &Expr, year: &Expr) -> Option<Expr> {
    if matches!(test.kind(), ExprKind::IsNull | ExprKind::IsNotNull) {
        return Some(test.with_args(vec![year.clone()]));
    }
    let compare = |(comparison, border): (Comparison, i64)| {
        let number = Year.of_moment(i32::try_from(border.div_euclid(MICROS_PER_DAY)).ok()?, 0)?;
        Some(Expr::comparison(
            comparison,
            year.clone(),
            Expr::literal(Value::Integer(number.into()), year.ty()),
        ))
    };
    borders(test)?.into_iter().map(compare).collect::<Option<_>>().map(Expr::and)
}

/// A range as `>=` and `<` with timestamps. A test for NULL has none.
fn borders(test: &Expr) -> Option<Vec<(Comparison, i64)>> {
    use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let (_, constants) = as_test(test)?;
    let comparisons = match test.kind() {
        ExprKind::Compare(comparison) => vec![*comparison],
        ExprKind::Between => vec![GreaterOrEqual, LessOrEqual],
        ExprKind::InList => return None,
        _ => Vec::new(),
    };
    let border = |(comparison, constant): (Comparison, &Expr)| {
        let value = constant.as_literal()?;
        let (comparison, value) = match comparison {
            GreaterOrEqual | Less => (comparison, value.clone()),
            Greater => (GreaterOrEqual, successor(value)?),
            LessOrEqual => (Less, successor(value)?),
            _ => return None,
        };
        match value {
            Value::Date(days) => Some((comparison, i64::from(days).checked_mul(MICROS_PER_DAY)?)),
            Value::Timestamp(micros) => Some((comparison, micros)),
            _ => None,
        }
    };
    comparisons.into_iter().zip(constants).map(border).collect()
}

fn is_time(expr: &Expr) -> bool {
    matches!(expr.ty(), Type::Date | Type::Timestamp)
}

fn part(name: &Expr) -> Option<DatePart> {
    DatePart::named(name.as_literal()?.as_text()?)
}

/// The longest unit within which the part does not change.
fn unit_of(part: DatePart) -> Option<DatePart> {
    match part {
        DayOfWeek | IsoDayOfWeek | DayOfYear => Some(Day),
        IsoYear => Some(Week),
        Epoch => None,
        unit => Some(unit),
    }
}

/// The same for what follows a `%` in a format.
fn unit_of_code(code: &str) -> Option<DatePart> {
    match code.strip_prefix('-').unwrap_or(code).chars().next()? {
        'Y' | 'y' => Some(Year),
        'm' | 'b' | 'B' => Some(Month),
        'd' | 'j' | 'a' | 'A' | 'u' | 'w' | 'U' | 'W' | 'V' | 'G' => Some(Day),
        _ => None,
    }
}

fn is_made_of(coarse: DatePart, fine: DatePart) -> bool {
    let longest = match coarse {
        Week => Day,
        Decade | Century | Millennium => Year,
        unit => unit,
    };
    let rank = |unit| NESTED.iter().position(|own| *own == unit);
    coarse == fine || rank(fine).is_some_and(|fine| rank(longest) >= Some(fine))
}
