//! Values as places on the number line, and the stretch of it that a condition allows.

use std::fmt;

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Column, Comparison, Expr, ExprKind, Type, Value};

/// Beyond this, the width of a range could overflow.
const FARTHEST: f64 = 1e150;
/// As many bytes as a double holds exactly.
const TEXT_PREFIX: usize = 6;
/// The rounding error of a decimal's place, in steps.
const SLACK: f64 = 1e-6;

/// From `low` up to `high`, which is not included. A value takes up one step, so 1 to 10 is 1 up to 11.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const ALL: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Both ends are included.
    pub fn between(low: f64, high: f64, step: f64) -> Range {
        Range { low, high: (high + step).max(high.next_up()) }
    }

    pub fn of_values(low: &Value, high: &Value, ty: Type) -> Option<Range> {
        let (low, high) = (place(low)?, place(high)?);
        (is_measurable(ty) && low <= high).then(|| Range::between(low, high, step(ty)))
    }

    /// The least range that holds all values of `column` for which `condition` is true.
    pub fn allowed_by(condition: &Expr, column: &Column) -> Range {
        let step = step(column.ty());
        // The first place that is not below a constant, and the first that is above it.
        let around = |bound: &Expr| {
            let place = place(&bound.constant_value()?)?;
            Some(match step {
                0.0 => Range::between(place, place, step),
                _ => Range {
                    low: (place / step - SLACK).ceil() * step,
                    high: ((place / step + SLACK).floor() + 1.0) * step,
                },
            })
        };
        let is_it = |value: &Expr| bare(value).as_column() == Some(column);
        let of_terms = condition.args().iter().map(|term| Range::allowed_by(term, column));
        let range = || match (condition.kind(), condition.args()) {
            (ExprKind::And, _) => of_terms.reduce(Range::meet),
            (ExprKind::Or, _) => of_terms.reduce(Range::hull),
            (ExprKind::Between, [value, low, high]) if is_it(value) => {
                Some(Range { low: around(low)?.low, high: around(high)?.high })
            }
            (ExprKind::InList, [value, list @ ..]) if is_it(value) => {
                list.iter().map(around).reduce(|a, b| Some(a?.hull(b?)))?
            }
            _ => {
                let (value, comparison, bound) = against_constant(condition)?;
                let at = around(bound).filter(|_| is_it(value))?;
                match comparison {
                    Comparison::Equal | Comparison::NotDistinct => Some(at),
                    Comparison::Less => Some(Range { high: at.low, ..Range::ALL }),
                    Comparison::LessOrEqual => Some(Range { high: at.high, ..Range::ALL }),
                    Comparison::Greater => Some(Range { low: at.high, ..Range::ALL }),
                    Comparison::GreaterOrEqual => Some(Range { low: at.low, ..Range::ALL }),
                    Comparison::NotEqual | Comparison::Distinct => None,
                }
            }
        };
        range().unwrap_or(Range::ALL)
    }

    pub fn allowed_by_all(conditions: &[&Expr], column: &Column) -> Range {
        conditions
            .iter()
            .fold(Range::ALL, |range, condition| range.meet(Range::allowed_by(condition, column)))
    }

    pub fn meet(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn width(self) -> f64 {
        (self.high - self.low).max(0.0)
    }

    /// True also of a value that has no place.
    pub fn holds(self, value: &Value) -> bool {
        // A decimal's place can be a rounding error below a bound that is the same number.
        place(value)
            .map(
                |place| {
                    if matches!(value, Value::Decimal { .. }) { place + place.abs() * 1e-14 } else { place }
                },
            )
            .is_none_or(|place| self.low <= place && place < self.high)
    }
}

/// Dates and timestamps count days. A text goes by its first bytes, which keeps its order and no more.
pub(super) fn place(value: &Value) -> Option<f64> {
    match value {
        Value::Boolean(truth) => Some(u8::from(*truth).into()),
        Value::Date(days) => Some((*days).into()),
        Value::Timestamp(micros) | Value::Time(micros) => Some(*micros as f64 / MICROS_PER_DAY as f64),
        Value::Text(text) => {
            let bytes = text.bytes().chain(std::iter::repeat(0)).take(TEXT_PREFIX);
            Some(bytes.fold(0.0, |place, byte| place * 256.0 + f64::from(byte)))
        }
        _ => value.as_f64().filter(|number| number.abs() < FARTHEST),
    }
}

/// The distance between neighbouring values, or 0 where they are dense.
pub(super) fn step(ty: Type) -> f64 {
    match ty {
        Type::Decimal { .. } => 1.0 / planlab_plan::decimal::power_of_ten(ty.scale()) as f64,
        Type::Date | Type::Boolean | Type::Text => 1.0,
        _ if ty.is_integer() => 1.0,
        _ => 0.0,
    }
}

/// Whether the distance between two values says how many lie between them.
pub(super) fn is_measurable(ty: Type) -> bool {
    ty.is_numeric() || matches!(ty, Type::Date | Type::Time | Type::Timestamp | Type::Boolean)
}

/// Without the casts that leave each value in its place.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match (expr.kind(), expr.args()) {
        (ExprKind::Cast { implicit }, [value])
            if value.ty().widens_to(expr.ty())
                || (*implicit && is_measurable(expr.ty()) && is_measurable(value.ty())) =>
        {
            bare(value)
        }
        _ => expr,
    }
}

/// A comparison with a constant, turned so that the constant comes last.
pub(super) fn against_constant(condition: &Expr) -> Option<(&Expr, Comparison, &Expr)> {
    match condition.as_comparison()? {
        (comparison, value, bound) if bound.is_constant() => Some((value, comparison, bound)),
        (comparison, bound, value) if bound.is_constant() => Some((value, comparison.flipped(), bound)),
        _ => None,
    }
}

/// Whether it only bounds the column, so that [`Range::allowed_by`] says all that it does.
pub(super) fn is_bound(condition: &Expr, column: &Column) -> bool {
    let is_inequality = match condition.kind() {
        ExprKind::Compare(comparison) => !matches!(comparison, Comparison::Equal | Comparison::NotDistinct),
        kind => *kind == ExprKind::Between,
    };
    is_inequality && is_measurable(column.ty()) && Range::allowed_by(condition, column) != Range::ALL
}

/// Conditions or keys as the name of a line gives them, cut short where they are long.
pub(super) struct Brief<'a>(pub &'a [&'a Expr], pub &'static str);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 90;
        let text = self.0.iter().map(|expr| expr.to_string()).collect::<Vec<_>>().join(self.1);
        match text.char_indices().nth(LONGEST) {
            Some((end, _)) => write!(f, "{}…", &text[..end]),
            None => f.write_str(&text),
        }
    }
}
