//! Casts between numbers, and between dates and timestamps.

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Type, Value, decimal};
use planlab_storage::{Data, Vector};

use super::arithmetic::{self, Operation, Range};
use super::{Kernel, try_each};

pub(super) fn kernel(from: Type, to: Type) -> Option<Kernel> {
    let is_exact = from == Type::Boolean || from.exact_range().is_some();
    Some(match (from, to, to.exact_range()) {
        _ if from == to => Box::new(|args| Some(args[0].clone())),
        (Type::Real, Type::Double, _)
        | (Type::Json | Type::Nested(_), Type::Text, _)
        | (Type::Nested(_), Type::Json, _) => Box::new(|args| Some(args[0].clone())),
        (Type::Date, Type::Timestamp, _) => {
            Box::new(|args| scaled_up(&args[0], MICROS_PER_DAY.into(), Type::BigInt.exact_range()?))
        }
        (Type::Timestamp, Type::Date, _) => Box::new(|args| {
            let days =
                args[0].to_i64()?.iter().map(|micros| micros.div_euclid(MICROS_PER_DAY) as i32).collect();
            Some(args[0].with_data(Data::from_i32(days)))
        }),
        (_, Type::Real | Type::Double, _) if is_exact => {
            Box::new(move |args| Some(to_float(&args[0], from, to)))
        }
        (_, _, Some(range)) if is_exact && to.scale() >= from.scale() => {
            let factor = decimal::power_of_ten(to.scale() - from.scale());
            Box::new(move |args| scaled_up(&args[0], factor, range))
        }
        (_, _, Some(range)) if is_exact => Box::new(move |args| {
            in_range(&args[0], range, |row| decimal::rescale(args[0].integer(row), from.scale(), to.scale()))
        }),
        (Type::Real | Type::Double, _, Some(range)) if to.is_integer() => Box::new(move |args| {
            let Data::Float(numbers) = args[0].data() else { return None };
            let rounded =
                |number: f64| (number.abs() < 9e18).then(|| (number.round_ties_even() as i64).into());
            in_range(&args[0], range, |row| rounded(numbers[row]))
        }),
        _ => return None,
    })
}

fn scaled_up(vector: &Vector, factor: i128, range: Range) -> Option<Vector> {
    if factor == 1 && vector.bounds().is_some_and(|bounds| arithmetic::within(bounds, range)) {
        return Some(vector.clone());
    }
    let factor = Vector::repeat(&Value::Integer(factor), Type::HugeInt, vector.len());
    arithmetic::exact(Operation::Multiply, vector, &factor, range)
}

pub(super) fn in_range(
    vector: &Vector,
    (least, most): Range,
    units: impl Fn(usize) -> Option<i128>,
) -> Option<Vector> {
    let results =
        try_each(vector.len(), vector.nulls(), |row| units(row).filter(|x| (least..=most).contains(x)));
    Some(vector.with_data(Data::from_i128(results?.into())))
}

/// Numbers of any type as the nearest doubles.
pub(crate) fn doubles(vector: &Vector, from: Type) -> Vec<f64> {
    let divisor = decimal::power_of_ten(from.scale()) as f64;
    match vector.data() {
        Data::Float(numbers) => numbers.to_vec(),
        Data::Int32(units, _) => units.iter().map(|&units| f64::from(units) / divisor).collect(),
        Data::Int64(units, _) => units.iter().map(|&units| units as f64 / divisor).collect(),
        _ => (0..vector.len()).map(|row| vector.integer(row) as f64 / divisor).collect(),
    }
}

fn to_float(vector: &Vector, from: Type, to: Type) -> Vector {
    let mut numbers = doubles(vector, from);
    if to == Type::Real {
        numbers.iter_mut().for_each(|number| *number = (*number as f32).into());
    }
    vector.with_data(Data::Float(numbers.into()))
}
