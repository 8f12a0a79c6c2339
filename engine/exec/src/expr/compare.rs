//! Comparisons. Every type but text is compared as integers.

use planlab_plan::{Comparison, Interval, Type, Value};
use planlab_storage::{Data, Vector};

use super::{either_null, zip_with};

/// An integer that orders as SQL orders the number: both zeros are equal, and NaN is above all.
#[inline]
pub(crate) fn float_key(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    let signed = if number < 0.0 { -magnitude } else { magnitude };
    if number.is_nan() { i64::MAX } else { signed }
}

/// Integers or text, with the same order and equalities as the values.
pub(crate) fn comparable(vector: &Vector, ty: Type) -> Vector {
    let nominal = |row| Interval::from_held(vector.integer(row)).nominal_micros();
    match vector.data() {
        Data::Float(numbers) => {
            vector.with_data(Data::from_i64(numbers.iter().map(|&x| float_key(x)).collect::<Vec<_>>().into()))
        }
        _ if ty == Type::Interval => {
            vector.with_data(Data::from_i128((0..vector.len()).map(nominal).collect()))
        }
        _ => vector.clone(),
    }
}

/// Any comparison is one of these, or its negation.
#[derive(Clone, Copy)]
enum Test {
    Equal,
    Less,
    Greater,
}

/// The test, and 1 if its outcome is to be negated.
fn reduce(comparison: Comparison) -> (Test, i32) {
    match comparison {
        Comparison::Equal | Comparison::NotDistinct => (Test::Equal, 0),
        Comparison::NotEqual | Comparison::Distinct => (Test::Equal, 1),
        Comparison::Less => (Test::Less, 0),
        Comparison::GreaterOrEqual => (Test::Less, 1),
        Comparison::Greater => (Test::Greater, 0),
        Comparison::LessOrEqual => (Test::Greater, 1),
    }
}

fn each_pair<T: Copy + PartialOrd>(a: &[T], comparison: Comparison, b: &[T]) -> Vec<i32> {
    let (test, negate) = reduce(comparison);
    let less = |a, b| zip_with(a, b, |a: T, b| i32::from(a < b) ^ negate);
    match test {
        Test::Equal => zip_with(a, b, |a, b| i32::from(a == b) ^ negate),
        Test::Less => less(a, b),
        Test::Greater => less(b, a),
    }
}

fn each_with<T: Copy + PartialOrd>(values: &[T], comparison: Comparison, constant: T) -> Vec<i32> {
    let (test, negate) = reduce(comparison);
    match test {
        Test::Equal => values.iter().map(|&x| i32::from(x == constant) ^ negate).collect(),
        Test::Less => values.iter().map(|&x| i32::from(x < constant) ^ negate).collect(),
        Test::Greater => values.iter().map(|&x| i32::from(x > constant) ^ negate).collect(),
    }
}

fn each_text<'a>(
    rows: usize,
    comparison: Comparison,
    pair: impl Fn(usize) -> (&'a [u8], &'a [u8]),
) -> Vec<i32> {
    let pairs = (0..rows).map(pair);
    match reduce(comparison) {
        (Test::Equal, negate) => pairs.map(|(a, b)| i32::from(a == b) ^ negate).collect(),
        _ => pairs.map(|(a, b)| comparison.holds(a.cmp(b)).into()).collect(),
    }
}

pub(crate) fn vectors(a: &Vector, comparison: Comparison, b: &Vector, ty: Type) -> Vector {
    let (a, b) = (comparable(a, ty), comparable(b, ty));
    let mut truths = match (a.data(), b.data()) {
        (Data::Int32(a, _), Data::Int32(b, _)) => each_pair(a, comparison, b),
        (Data::Text(..), _) => each_text(a.len(), comparison, |row| (a.bytes(row), b.bytes(row))),
        _ => match a.to_i64().zip(b.to_i64()) {
            Some((a, b)) => each_pair(&a, comparison, &b),
            None => {
                (0..a.len()).map(|row| comparison.holds(a.integer(row).cmp(&b.integer(row))).into()).collect()
            }
        },
    };
    let nulls = either_null(&a, &b);
    match nulls.as_ref().filter(|_| comparison.is_null_safe()) {
        None => Vector::new(Data::from_truths(truths), nulls),
        Some(nulls) => {
            for row in (!nulls.inner()).set_indices() {
                truths[row] = comparison.holds(a.is_null(row).cmp(&b.is_null(row))).into();
            }
            Vector::new(Data::from_truths(truths), None)
        }
    }
}

pub(crate) fn with_constant(vector: &Vector, comparison: Comparison, constant: &Value, ty: Type) -> Vector {
    let in_general = || vectors(vector, comparison, &Vector::repeat(constant, ty, vector.len()), ty);
    if constant.is_null() || comparison.is_null_safe() || ty == Type::Interval {
        return in_general();
    }
    let one = Vector::repeat(constant, ty, 1);
    let truths = match (vector.data(), one.data()) {
        (Data::Int32(values, _), Data::Int32(only, _)) => each_with(values, comparison, only[0]),
        (Data::Int64(values, _), Data::Int32(..) | Data::Int64(..)) => {
            each_with(values, comparison, one.integer(0) as i64)
        }
        (Data::Float(values), Data::Float(only)) if !only[0].is_nan() => {
            floats_with(values, comparison, only[0])
        }
        (Data::Text(codes, pool), _) => {
            let wanted = one.bytes(0);
            each_text(codes.len(), comparison, |row| (pool.get(codes[row]), wanted))
        }
        _ => return in_general(),
    };
    vector.with_data(Data::from_truths(truths))
}

/// NaN is greater than any other number, so "greater" is "not at most".
fn floats_with(values: &[f64], comparison: Comparison, constant: f64) -> Vec<i32> {
    match reduce(comparison) {
        (Test::Greater, negate) => values.iter().map(|&x| i32::from(x <= constant) ^ negate ^ 1).collect(),
        _ => each_with(values, comparison, constant),
    }
}
