//! Arithmetic on numbers. Exact numbers stay in 32 or 64 bits, unchecked, while their bounds rule out overflow.

use planlab_plan::{Function, Type, Value};
use planlab_storage::{Bounds, Data, Vector};

use super::{Kernel, either_null, try_each, zip_with};

/// The least and the greatest result that is not an overflow.
pub(super) type Range = (i128, i128);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

pub(super) fn kernel(function: Function, ty: Type) -> Option<Kernel> {
    let operation = match function {
        Function::Add => Operation::Add,
        Function::Subtract => Operation::Subtract,
        Function::Multiply | Function::Negate => Operation::Multiply,
        Function::Divide => Operation::Divide,
        Function::Remainder => Operation::Remainder,
        _ => return None,
    };
    let range = ty.exact_range();
    let apply = move |a: &Vector, b: &Vector| match range {
        Some(range) => exact(operation, a, b, range),
        None => float(operation, a, b, ty),
    };
    Some(Box::new(move |args| match args {
        [a, b] => apply(a, b),
        _ => apply(&args[0], &Vector::repeat(&Value::Integer(-1), ty, args[0].len())),
    }))
}

/// Works on units, whatever their scale. None on overflow and on division by zero.
pub(super) fn exact(operation: Operation, a: &Vector, b: &Vector, range: Range) -> Option<Vector> {
    let data = match operation {
        Operation::Divide | Operation::Remainder => divided(operation, a, b, range),
        _ => unchecked(operation, a, b, range)
            .or_else(|| unchecked(operation, &a.tightened(), &b.tightened(), range)),
    };
    Some(Vector::new(data.or_else(|| checked(operation, a, b, range))?, either_null(a, b)))
}

/// The bounds of the results, if they fit both the range and 64 bits.
fn result_bounds(operation: Operation, a: Bounds, b: Bounds, range: Range) -> Option<Bounds> {
    let (min, max) = match operation {
        Operation::Add => (a.min.checked_add(b.min)?, a.max.checked_add(b.max)?),
        Operation::Subtract => (a.min.checked_sub(b.max)?, a.max.checked_sub(b.min)?),
        _ => {
            let corners = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)];
            corners.into_iter().try_fold((i64::MAX, i64::MIN), |(min, max), (a, b)| {
                a.checked_mul(b).map(|product| (min.min(product), max.max(product)))
            })?
        }
    };
    Some(Bounds { min, max }).filter(|bounds| within(*bounds, range))
}

pub(super) fn within(bounds: Bounds, (least, most): Range) -> bool {
    least <= bounds.min.into() && most >= bounds.max.into()
}

fn unchecked(operation: Operation, a: &Vector, b: &Vector, range: Range) -> Option<Data> {
    macro_rules! wrapping {
        ($a:expr, $b:expr) => {
            match operation {
                Operation::Add => zip_with($a, $b, |a, b| a.wrapping_add(b)),
                Operation::Subtract => zip_with($a, $b, |a, b| a.wrapping_sub(b)),
                _ => zip_with($a, $b, |a, b| a.wrapping_mul(b)),
            }
        };
    }
    let bounds = result_bounds(operation, a.bounds()?, b.bounds()?, range)?;
    Some(match (a.data(), b.data()) {
        (Data::Int32(a, _), Data::Int32(b, _)) if bounds.fit_32_bits() => {
            Data::Int32(wrapping!(a, b).into(), bounds)
        }
        (Data::Int32(a, _), Data::Int32(b, _)) if operation == Operation::Multiply => {
            Data::Int64(zip_with(a, b, |a, b| i64::from(a).wrapping_mul(b.into())).into(), bounds)
        }
        _ => Data::Int64(wrapping!(&a.to_i64()?, &b.to_i64()?).into(), bounds),
    })
}

fn divided(operation: Operation, a: &Vector, b: &Vector, range: Range) -> Option<Data> {
    let (dividends, divisors) = (a.to_i64()?, b.to_i64()?);
    let results = try_each(a.len(), either_null(a, b).as_ref(), |row| match operation {
        Operation::Divide => dividends[row].checked_div(divisors[row]),
        _ => dividends[row].checked_rem(divisors[row]),
    });
    let results = Vector::new(Data::from_i64(results?.into()), None);
    within(results.bounds()?, range).then(|| results.data().clone())
}

fn checked(operation: Operation, a: &Vector, b: &Vector, (least, most): Range) -> Option<Data> {
    let results = try_each(a.len(), either_null(a, b).as_ref(), |row| {
        let (a, b) = (a.integer(row), b.integer(row));
        let result = match operation {
            Operation::Add => a.checked_add(b),
            Operation::Subtract => a.checked_sub(b),
            Operation::Multiply if i64::try_from(a).is_ok() && i64::try_from(b).is_ok() => Some(a * b),
            Operation::Multiply => a.checked_mul(b),
            Operation::Divide => a.checked_div(b),
            Operation::Remainder => a.checked_rem(b),
        };
        result.filter(|result| (least..=most).contains(result))
    });
    Some(Data::from_i128(results?.into()))
}

fn float(operation: Operation, a: &Vector, b: &Vector, ty: Type) -> Option<Vector> {
    let (Data::Float(x), Data::Float(y)) = (a.data(), b.data()) else { return None };
    let mut results = match operation {
        Operation::Add => zip_with(x, y, |x, y| x + y),
        Operation::Subtract => zip_with(x, y, |x, y| x - y),
        Operation::Multiply => zip_with(x, y, |x, y| x * y),
        Operation::Divide => zip_with(x, y, |x, y| x / y),
        Operation::Remainder => zip_with(x, y, |x, y| x % y),
    };
    if ty == Type::Real {
        results.iter_mut().for_each(|result| *result = (*result as f32).into());
    }
    let nulls = either_null(a, b);
    if !results.iter().fold(true, |finite, result| finite & result.is_finite()) {
        let divides = matches!(operation, Operation::Divide | Operation::Remainder);
        let overflows = |row: usize| results[row].is_infinite() && x[row].is_finite() && y[row].is_finite();
        try_each(results.len(), nulls.as_ref(), |row| {
            (!(overflows(row) || divides && y[row] == 0.0)).then_some(())
        })?;
    }
    Some(Vector::new(Data::Float(results.into()), nulls))
}
