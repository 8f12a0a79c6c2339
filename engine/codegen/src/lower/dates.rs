//! Moving dates and timestamps, and taking them apart.

use planlab_plan::calendar::{MICROS_PER_DAY, SAFE_DAYS};
use planlab_plan::{DatePart, Expr, ExprKind, Function, Type, Value};

use super::arithmetic::Checks;
use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Range, Ty, Val};
use crate::terms::TermId;

const DAYS: Range = (-SAFE_DAYS as i128, SAFE_DAYS as i128);
const MICROS: Range = (DAYS.0 * MICROS_PER_DAY as i128, DAYS.1 * MICROS_PER_DAY as i128);
/// The calendar repeats after an era of 400 years.
const ERA_DAYS: i64 = 146_097;
/// Enough that every safe day comes after the start of the first.
const ERAS_BEFORE_YEAR_0: i64 = 700;
/// From 1 March of the year 0 to 1970.
const DAYS_BEFORE_1970: i64 = 719_468;

enum Operation {
    ToTimestamp,
    ToDate,
    /// Two dates, or a date and days.
    OfDays(Binary),
    /// A timestamp and a constant interval without months.
    ByInterval(Binary, Value, i64),
    Extract(DatePart),
}

pub(super) fn covers(expr: &Expr) -> bool {
    operation(expr).is_some()
}

fn operation(expr: &Expr) -> Option<Operation> {
    let args = expr.args();
    let op = match (expr.kind(), args.first()?.ty(), expr.ty()) {
        (ExprKind::Cast { .. }, Type::Date, Type::Timestamp) => return Some(Operation::ToTimestamp),
        (ExprKind::Cast { .. }, Type::Timestamp, Type::Date) => return Some(Operation::ToDate),
        (ExprKind::Call(Function::Extract), ..) if matches!(args[1].ty(), Type::Date | Type::Timestamp) => {
            let part = DatePart::named(args[0].as_literal()?.as_text()?)?;
            let is_covered =
                matches!(part, DatePart::Year | DatePart::Quarter | DatePart::Month | DatePart::Day);
            return is_covered.then_some(Operation::Extract(part));
        }
        (ExprKind::Call(Function::Add), ..) => Binary::Add,
        (ExprKind::Call(Function::Subtract), ..) => Binary::Subtract,
        _ => return None,
    };
    match (args[0].ty(), args[1].ty()) {
        (Type::Date, Type::BigInt | Type::Date) | (Type::BigInt, Type::Date) => Some(Operation::OfDays(op)),
        (Type::Timestamp, Type::Interval) => {
            let amount = args[1].constant_value()?;
            let Value::Interval(length) = amount else { return None };
            // Its days and its time could cancel out beyond the end of the calendar.
            let is_short = length.months == 0 && length.days.unsigned_abs() < 1_000_000;
            Some(Operation::ByInterval(
                op,
                amount,
                length.nominal_micros().try_into().ok().filter(|_| is_short)?,
            ))
        }
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn of_dates(&mut self, term: TermId) -> Lowered<Scalar> {
        let (expr, args) = (self.terms[term].expr.clone(), self.terms[term].args.clone());
        let operation = operation(&expr).ok_or_else(|| self.lack(&expr.to_string()))?;
        let first = self.scalar(args[usize::from(matches!(operation, Operation::Extract(_)))])?;
        let second = match &operation {
            Operation::OfDays(_) => self.scalar(args[1])?,
            Operation::ByInterval(_, amount, micros) => {
                let name = self.parameter(amount);
                Scalar::of(self.passed_in(&name, Ty::I64, *micros))
            }
            _ => Scalar::of(Val::long(0)),
        };
        let (null, name) = (first.null.or(&second.null), format!("t{term}"));
        let mut checks = Checks { lowering: self, null: &null, name: &name };
        let value = match operation {
            Operation::ToTimestamp => {
                checks.narrow(Binary::Multiply, &first.value, &Val::long(MICROS_PER_DAY))
            }
            Operation::ToDate => day_of(&first.value),
            Operation::OfDays(op) => {
                let days = checks.narrow(op, &first.value, &second.value);
                if expr.ty() == Type::Date { checks.within(days, DAYS) } else { days }
            }
            Operation::ByInterval(op, ..) => {
                let moment = checks.within(first.value, MICROS);
                let moved = checks.narrow(op, &moment, &second.value);
                checks.within(moved, MICROS)
            }
            Operation::Extract(part) => {
                let days = if expr.args()[1].ty() == Type::Date { first.value } else { day_of(&first.value) };
                let days = checks.within(days, DAYS);
                self.part_of_day(part, &days)
            }
        };
        Ok(Scalar { value, null })
    }

    /// Howard Hinnant's method: with years that begin in March, the leap day comes last.
    fn part_of_day(&mut self, part: DatePart, days: &Val) -> Val {
        let over = |value: &Val, divisor| value.with(Binary::Divide, divisor);
        let times = |value: &Val, factor| value.with(Binary::Multiply, factor);
        let code = &mut self.code;
        let day = code
            .name("day", days.narrow().with(Binary::Add, DAYS_BEFORE_1970 + ERAS_BEFORE_YEAR_0 * ERA_DAYS));
        let of_era = code.name("day_of_era", day.with(Binary::Remainder, ERA_DAYS));
        let leap_days = over(&of_era, 1460).minus(&over(&of_era, 36_524)).plus(&over(&of_era, ERA_DAYS - 1));
        let year = code.name_within("year_of_era", (0, 399), over(&of_era.minus(&leap_days), 365));
        let before = times(&year, 365).plus(&over(&year, 4)).minus(&over(&year, 100));
        let of_year = code.name_within("day_of_year", (0, 365), of_era.minus(&before));
        let from_march = code.name("from_march", over(&times(&of_year, 5).with(Binary::Add, 2), 153));
        let month = from_march.with(Binary::Add, 2).with(Binary::Remainder, 12);
        match part {
            DatePart::Year => {
                let eras = over(&day, ERA_DAYS).with(Binary::Subtract, ERAS_BEFORE_YEAR_0);
                times(&eras, 400).plus(&year).plus(&from_march.with(Binary::GreaterOrEqual, 10))
            }
            DatePart::Quarter => over(&month, 3).with(Binary::Add, 1),
            DatePart::Month => month.with(Binary::Add, 1),
            _ => {
                let before = over(&times(&from_march, 153).with(Binary::Add, 2), 5);
                code.name_within("day_of_month", (1, 31), of_year.minus(&before).with(Binary::Add, 1))
            }
        }
        .wide()
    }
}

/// Rounds down, also before 1970.
fn day_of(micros: &Val) -> Val {
    let is_before = micros.with(Binary::Remainder, MICROS_PER_DAY).with(Binary::Less, 0);
    micros.with(Binary::Divide, MICROS_PER_DAY).minus(&is_before.wide())
}
