//! The reference implementation of every aggregate: a state that takes rows one by one, or another state.

use std::cell::RefCell;

use super::AggregateFunction::{self, *};
use super::moments::{HigherMoments, Moments, PairMoments};
use super::{AggregateCall, Quantile};
use crate::{Arrange, Error, Interval, Result, Type, Value, decimal, json};

/// The state of one call for one group. FILTER, DISTINCT and ORDER BY are left to the caller.
#[derive(Clone, Debug)]
pub struct Accumulator {
    function: AggregateFunction,
    ty: Type,
    /// The rows that were not skipped.
    count: u64,
    state: State,
}

#[derive(Clone, Debug)]
enum State {
    Count,
    /// A sum of units at a scale, or bits.
    Exact(i128, u8),
    /// A sum, what rounding has lost from it, and whether it may be infinite without an overflow.
    FloatSum(f64, f64, bool),
    Product(f64),
    Intervals(Interval),
    /// The value that is picked so far, and its key for `arg_min` and `arg_max`.
    Picked(Value, Value),
    Spread(Moments),
    Shape(HigherMoments),
    Pairs(PairMoments),
    /// The text so far, and the separator.
    Joined(String, Value),
    /// All values, and the length of their text.
    Kept(Vec<Value>, usize, Option<Quantile>),
}

impl AggregateCall {
    /// The state for no rows.
    pub fn accumulator(&self) -> Accumulator {
        let argument = self.args.first().map_or(Type::Null, |arg| arg.ty());
        let state = match self.function {
            Count | RegrCount => State::Count,
            Sum | Avg if argument.is_float() => State::FloatSum(0.0, 0.0, false),
            Sum | Avg | CountIf | BitOr | BitXor => State::Exact(0, argument.scale()),
            BitAnd => State::Exact(-1, 0),
            Skewness | Kurtosis => State::Shape(HigherMoments::default()),
            Product => State::Product(1.0),
            SumInterval | AvgInterval => State::Intervals(Interval::default()),
            StringAgg | List => State::Joined(String::new(), Value::Null),
            _ if self.keeps_values() => State::Kept(Vec::new(), 0, self.quantile()),
            function if function.is_spread() => State::Spread(Moments::default()),
            function if function.takes_pairs() => State::Pairs(PairMoments::default()),
            _ => State::Picked(Value::Null, Value::Null),
        };
        Accumulator { function: self.function, ty: self.ty, count: 0, state }
    }

    /// Whether its state grows with the rows.
    pub fn keeps_values(&self) -> bool {
        matches!(self.function, StringAgg | List | Mode | Median | QuantileCont | QuantileDisc)
    }
}

impl Accumulator {
    /// Takes the arguments of one row, which may be NULL.
    pub fn add(&mut self, args: &[Value]) -> Result<()> {
        if self.function.skips_nulls() && args.iter().any(Value::is_null) {
            return Ok(());
        }
        let number = |index: usize| args.get(index).and_then(Value::as_f64).unwrap_or(f64::NAN);
        match (&mut self.state, args) {
            (State::Count, _) | (_, []) => {}
            (State::Exact(total, _), [value, ..]) => {
                let units = value.as_exact().map_or((value.as_bool() == Some(true)).into(), |exact| exact.0);
                *total = combined(self.function, *total, units)?;
            }
            (State::FloatSum(sum, lost, saw_infinity), _) => {
                *saw_infinity |= number(0).is_infinite();
                add_exactly(sum, lost, number(0));
            }
            (State::Product(product), _) => *product *= number(0),
            (State::Intervals(total), [value, ..]) => {
                *total = plus(*total, value.as_interval().unwrap_or_default())?;
            }
            (State::Picked(..), [value, key @ ..]) => self.pick(value, key.first().unwrap_or(&Value::Null)),
            (State::Spread(moments), _) => moments.add(number(0)),
            (State::Shape(moments), _) => moments.add(number(0)),
            (State::Pairs(moments), _) => moments.add(number(0), number(1)),
            (State::Joined(text, separator), [value]) if self.function == List => {
                join(text, self.count > 0, separator, "");
                json::write(text, value, self.ty.item().unwrap_or(Type::Null));
            }
            (State::Joined(text, separator), [value, given @ ..]) => {
                *separator = given.first().cloned().unwrap_or(Value::Null);
                join(text, self.count > 0, separator, value.as_text().unwrap_or_default());
            }
            (State::Kept(values, bytes, _), [value, ..]) => {
                *bytes += heap_bytes(value);
                values.push(value.clone());
            }
        }
        self.count += 1;
        Ok(())
    }

    /// Takes the rows of `later`, a state of the same call, as if they came after its own.
    pub fn merge(&mut self, later: &Accumulator) -> Result<()> {
        match (&mut self.state, &later.state) {
            _ if later.count == 0 => {}
            (State::Count, State::Count) => {}
            (State::Exact(total, _), State::Exact(units, _)) => {
                *total = combined(self.function, *total, *units)?;
            }
            (State::FloatSum(sum, lost, saw_infinity), State::FloatSum(more, more_lost, infinite)) => {
                *saw_infinity |= infinite;
                *lost += more_lost;
                add_exactly(sum, lost, *more);
            }
            (State::Product(product), State::Product(factor)) => *product *= factor,
            (State::Intervals(total), State::Intervals(more)) => *total = plus(*total, *more)?,
            (State::Picked(..), State::Picked(value, key)) => self.pick(value, key),
            (State::Spread(moments), State::Spread(more)) => moments.merge(*more),
            (State::Shape(moments), State::Shape(more)) => moments.merge(*more),
            (State::Pairs(moments), State::Pairs(more)) => moments.merge(*more),
            (State::Joined(text, separator), State::Joined(more, given)) => {
                *separator = given.clone();
                join(text, self.count > 0, separator, more);
            }
            (State::Kept(values, bytes, _), State::Kept(more, more_bytes, _)) => {
                *bytes += more_bytes;
                values.extend_from_slice(more);
            }
            _ => return Err(Error::internal("the states of two different aggregates were merged")),
        }
        self.count += later.count;
        Ok(())
    }

    fn pick(&mut self, value: &Value, key: &Value) {
        let State::Picked(picked, picked_key) = &mut self.state else { return };
        let is_better = match self.function {
            Min | BoolAnd => value.compare(picked).is_lt(),
            Max | BoolOr => value.compare(picked).is_gt(),
            ArgMin => key.compare(picked_key).is_lt(),
            ArgMax => key.compare(picked_key).is_gt(),
            function => function == Last,
        };
        if is_better || self.count == 0 {
            (*picked, *picked_key) = (value.clone(), key.clone());
        }
    }

    pub fn result(&self) -> Result<Value> {
        let average = |sum: f64| Value::Double(sum / self.count as f64);
        let double = |number: Option<f64>| number.map_or(Value::Null, Value::Double);
        Ok(match &self.state {
            State::Count => Value::Integer(self.count.into()),
            _ if self.count == 0 => Value::Null,
            State::Exact(units, scale) if self.function == Avg => average(decimal::to_f64(*units, *scale)),
            State::Exact(units, _) => Value::exact(Some(*units), self.ty)?,
            State::FloatSum(sum, _, false) if sum.is_infinite() => return Err(Error::overflow(self.ty)),
            State::FloatSum(sum, lost, _) => {
                let sum = if lost.is_finite() { sum + lost } else { *sum };
                if self.function == Avg { average(sum) } else { Value::Double(sum) }
            }
            State::Product(product) => Value::Double(*product),
            State::Intervals(total) if self.function == SumInterval => Value::Interval(*total),
            State::Intervals(total) => Value::Interval(total.divided(self.count)),
            State::Picked(value, _) => value.clone(),
            State::Spread(moments) => double(moments.spread(self.function)),
            State::Shape(moments) => double(moments.result(self.function)),
            State::Pairs(moments) => double(moments.result(self.function)),
            State::Joined(text, _) if self.function == List => Value::text(format!("[{text}]")),
            State::Joined(text, _) => Value::text(text),
            State::Kept(values, _, Some(quantile)) => {
                let order = RefCell::new(values.iter().collect::<Vec<_>>());
                let nth =
                    |rank| (*order.borrow_mut().select_nth_unstable_by(rank, |a, b| a.compare(b)).1).clone();
                quantile.of(values.len(), &nth)?
            }
            State::Kept(values, ..) if self.function == Mode => most_frequent(values),
            State::Kept(..) => return Err(Error::internal("the fraction of a quantile is not a constant")),
        })
    }

    /// The bytes that it holds beside its own size.
    pub fn memory(&self) -> usize {
        match &self.state {
            State::Picked(value, key) => heap_bytes(value) + heap_bytes(key),
            State::Joined(text, _) => text.capacity(),
            State::Kept(values, bytes, _) => values.capacity() * size_of::<Value>() + bytes,
            _ => 0,
        }
    }
}

fn combined(function: AggregateFunction, a: i128, b: i128) -> Result<i128> {
    match function {
        BitAnd => Ok(a & b),
        BitOr => Ok(a | b),
        BitXor => Ok(a ^ b),
        _ => a.checked_add(b).ok_or_else(|| Error::runtime("overflow: a sum has more than 38 digits")),
    }
}

fn plus(a: Interval, b: Interval) -> Result<Interval> {
    a.plus(b).ok_or_else(|| Error::overflow(Type::Interval))
}

/// Knuth's two-sum.
fn add_exactly(sum: &mut f64, lost: &mut f64, value: f64) {
    let rounded = *sum + value;
    let taken = rounded - *sum;
    *lost += (*sum - (rounded - taken)) + (value - taken);
    *sum = rounded;
}

fn join(text: &mut String, has_values: bool, separator: &Value, more: &str) {
    if has_values {
        text.push_str(separator.as_text().unwrap_or(","));
    }
    text.push_str(more);
}

fn heap_bytes(value: &Value) -> usize {
    value.as_bytes().map_or(0, |bytes| bytes.len() + 2 * size_of::<usize>())
}

fn most_frequent(values: &[Value]) -> Value {
    let mut rows: Vec<usize> = (0..values.len()).collect();
    rows.arrange_by(|&a, &b| values[a].compare(&values[b]));
    let runs = rows.chunk_by(|&a, &b| values[a].compare(&values[b]).is_eq());
    let best = runs.max_by_key(|run| (run.len(), std::cmp::Reverse(run[0])));
    best.map_or(Value::Null, |run| values[run[0]].clone())
}
