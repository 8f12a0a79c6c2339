//! Functions of one number.

use planlab_plan::{Expr, Function, Type, Value, decimal};
use planlab_storage::{Data, Vector};

use super::cast::in_range;
use super::{Kernel, try_each};

pub(super) fn kernel(function: Function, call: &Expr) -> Option<Kernel> {
    let (from, to) = (call.args().first()?.ty(), call.ty());
    let digits = match call.args().get(1).map(Expr::constant_value) {
        None => 0,
        Some(Some(Value::Integer(digits @ 0..=15))) => digits as u8,
        _ => return None,
    };
    let factor = 10_f64.powi(digits.into());
    Some(match (function, to.exact_range()) {
        (Function::Abs, Some(range)) => {
            Box::new(move |args| in_range(&args[0], range, |row| args[0].integer(row).checked_abs()))
        }
        (Function::Round, Some(range)) if digits.min(from.scale()) == to.scale() => Box::new(move |args| {
            in_range(&args[0], range, |row| decimal::rescale(args[0].integer(row), from.scale(), to.scale()))
        }),
        _ if to != Type::Double => return None,
        (Function::Round, _) => {
            Box::new(move |args| finite(&args[0], |x| decimal::round_scaled(x, factor) / factor))
        }
        (Function::Abs, _) => Box::new(|args| finite(&args[0], f64::abs)),
        (Function::Floor, _) => Box::new(|args| finite(&args[0], f64::floor)),
        (Function::Ceil, _) => Box::new(|args| finite(&args[0], f64::ceil)),
        _ => {
            let compute = function.of_double()?;
            Box::new(move |args| finite(&args[0], compute))
        }
    })
}

/// Declines if a result is not finite, which may be an error.
fn finite(vector: &Vector, compute: impl Fn(f64) -> f64) -> Option<Vector> {
    let Data::Float(numbers) = vector.data() else { return None };
    let results =
        try_each(numbers.len(), vector.nulls(), |row| Some(compute(numbers[row])).filter(|x| x.is_finite()));
    Some(vector.with_data(Data::Float(results?.into())))
}
