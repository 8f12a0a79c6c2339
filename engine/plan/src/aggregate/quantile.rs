//! Medians and quantiles, of values that can be had by their rank.

use super::table::interpolated_type;
use super::{AggregateCall, AggregateFunction};
use crate::{Error, Interval, Result, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Quantile {
    /// From -1 to 1. A negative one counts from the greatest value.
    fraction: f64,
    interpolates: bool,
    ty: Type,
}

impl AggregateCall {
    /// Some for `median`, `quantile_cont` and `quantile_disc`.
    pub fn quantile(&self) -> Option<Quantile> {
        let fraction = match self.function {
            AggregateFunction::Median => 0.5,
            AggregateFunction::QuantileCont | AggregateFunction::QuantileDisc => {
                self.args.get(1)?.constant_value()?.as_f64()?
            }
            _ => return None,
        };
        let interpolates =
            self.function != AggregateFunction::QuantileDisc && interpolated_type(self.ty).is_some();
        Some(Quantile { fraction, interpolates, ty: self.ty })
    }
}

impl Quantile {
    /// Takes `count` values, at least one, of which `nth(0)` is the least.
    pub fn of(&self, count: usize, nth: &dyn Fn(usize) -> Value) -> Result<Value> {
        let last = count.saturating_sub(1);
        let ranked = |rank: usize| {
            nth(if self.fraction < 0.0 { last - rank.min(last) } else { rank.min(last) }).cast(self.ty)
        };
        if !self.interpolates {
            // Without the allowance, 0.07 of 100 values would be a hair more than 7.
            let reached = (count as f64 * self.fraction.abs() * (1.0 - 4.0 * f64::EPSILON)).ceil();
            return ranked((reached as usize).saturating_sub(1));
        }
        let position = last as f64 * self.fraction.abs();
        let (from, to) = (ranked(position.floor() as usize)?, ranked(position.ceil() as usize)?);
        if from == to {
            return Ok(from);
        }
        between(&from, &to, position.fract()).ok_or_else(|| Error::overflow(self.ty))
    }
}

fn between(from: &Value, to: &Value, share: f64) -> Option<Value> {
    let float = |from: f64, to: f64| from * (1.0 - share) + to * share;
    let micros =
        |from: i128, to: i128| i64::try_from(from + ((to - from) as f64 * share).round() as i128).ok();
    Some(match (from, to) {
        (&Value::Decimal { units: from, scale }, &Value::Decimal { units: to, .. }) => {
            let step = to.checked_sub(from)? as f64 * share;
            let below = from.checked_add(step.floor() as i128)?;
            // Digits beyond the scale are cut off, toward zero.
            Value::Decimal { units: below + i128::from(below < 0 && step.fract() != 0.0), scale }
        }
        (&Value::Real(from), &Value::Real(to)) => Value::Real(float(from.into(), to.into()) as f32),
        (&Value::Double(from), &Value::Double(to)) => Value::Double(float(from, to)),
        (&Value::Time(from), &Value::Time(to)) => Value::Time(micros(from.into(), to.into())?),
        (&Value::Timestamp(from), &Value::Timestamp(to)) => Value::Timestamp(micros(from.into(), to.into())?),
        (Value::Interval(from), Value::Interval(to)) => {
            Value::Interval(Interval::of_micros(micros(from.nominal_micros(), to.nominal_micros())?))
        }
        _ => return None,
    })
}
