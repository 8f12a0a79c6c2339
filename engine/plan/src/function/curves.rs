//! Roots, powers, logarithms and trigonometry, all on DOUBLE.

use super::{Definition, Signature, float_arg, float_result, plain};
use crate::{Error, Expr, Result, Type, Value};

/// A function of one number that is defined for all of them, or else for those that pass a test.
macro_rules! curve {
    ($function:expr) => {
        curve!($function, |args, _| float_arg(args, 0).map($function).map(Value::Double))
    };
    ($function:expr, $defined:expr, $otherwise:expr) => {
        curve!($function, |args, _| within(&args[0], $defined, $otherwise).map($function).map(Value::Double))
            .partial()
    };
    ($function:expr, $eval:expr) => {
        Definition { of_double: Some($function), ..plain(one_double, $eval) }
    };
}

const NO_LOGARITHM: &str = "the logarithm of a number that is not positive";

pub(super) const SQRT: Definition = curve!(f64::sqrt, |x| x >= 0.0, "the square root of a negative number");
pub(super) const CBRT: Definition = curve!(f64::cbrt);
pub(super) const LN: Definition = curve!(f64::ln, |x| x > 0.0, NO_LOGARITHM);
pub(super) const LOG10: Definition = curve!(f64::log10, |x| x > 0.0, NO_LOGARITHM);
pub(super) const LOG2: Definition = curve!(f64::log2, |x| x > 0.0, NO_LOGARITHM);
pub(super) const RADIANS: Definition = curve!(f64::to_radians);
pub(super) const SIN: Definition = curve!(f64::sin);
pub(super) const COS: Definition = curve!(f64::cos);
pub(super) const TAN: Definition = curve!(f64::tan);
pub(super) const COT: Definition = curve!(|x: f64| x.tan().recip());
pub(super) const ASIN: Definition = curve!(f64::asin, |x| x.abs() <= 1.0, "asin of a number beyond ±1");
pub(super) const ACOS: Definition = curve!(f64::acos, |x| x.abs() <= 1.0, "acos of a number beyond ±1");
pub(super) const ATAN: Definition = curve!(f64::atan);
pub(super) const SINH: Definition = curve!(f64::sinh);
pub(super) const COSH: Definition = curve!(f64::cosh);
pub(super) const TANH: Definition = curve!(f64::tanh);
pub(super) const ASINH: Definition = curve!(f64::asinh);
pub(super) const ACOSH: Definition = curve!(f64::acosh, |x| x >= 1.0, "acosh of a number below 1");
pub(super) const ATANH: Definition = curve!(f64::atanh, |x| x.abs() <= 1.0, "atanh of a number beyond ±1");

pub(super) const EXP: Definition =
    curve!(f64::exp, |args, ty| float_result(float_arg(args, 0)?.exp(), args, ty)).partial();

pub(super) const DEGREES: Definition =
    curve!(f64::to_degrees, |args, ty| float_result(float_arg(args, 0)?.to_degrees(), args, ty))
        .may_overflow();

pub(super) const PI: Definition = plain(
    |args| Signature::fixed(args, &[], 0, Type::Double),
    |_, _| Ok(Value::Double(std::f64::consts::PI)),
);

pub(super) const POWER: Definition = plain(two_doubles, power).partial();

pub(super) const LOG: Definition =
    plain(|args| one_double(args).or_else(|| two_doubles(args)), log).partial();

pub(super) const ATAN2: Definition =
    plain(two_doubles, |args, _| Ok(Value::Double(float_arg(args, 0)?.atan2(float_arg(args, 1)?))));

pub(super) const IS_NAN: Definition = plain(test, |args, _| Ok(Value::Boolean(float_arg(args, 0)?.is_nan())));

pub(super) const IS_INFINITE: Definition =
    plain(test, |args, _| Ok(Value::Boolean(float_arg(args, 0)?.is_infinite())));

pub(super) const IS_FINITE: Definition =
    plain(test, |args, _| Ok(Value::Boolean(float_arg(args, 0)?.is_finite())));

fn one_double(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Double], 0, Type::Double)
}

fn two_doubles(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Double; 2], 0, Type::Double)
}

fn test(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Double], 0, Type::Boolean)
}

fn within(value: &Value, defined: fn(f64) -> bool, otherwise: &str) -> Result<f64> {
    let number = value.as_f64().filter(|number| defined(*number) || number.is_nan());
    number.ok_or_else(|| Error::runtime(format!("cannot take {otherwise}: {value}")))
}

fn log(args: &[Value], _: Type) -> Result<Value> {
    let digits = |value| within(value, |x| x > 0.0, NO_LOGARITHM).map(f64::log10);
    let [base, number] = args else { return digits(&args[0]).map(Value::Double) };
    within(base, |base| base != 1.0, "a logarithm to this base")?;
    Ok(Value::Double(digits(number)? / digits(base)?))
}

fn power(args: &[Value], ty: Type) -> Result<Value> {
    let (base, exponent) = (float_arg(args, 0)?, float_arg(args, 1)?);
    if (base < 0.0 && exponent.is_finite() && exponent.fract() != 0.0) || (base == 0.0 && exponent < 0.0) {
        return Err(Error::runtime(format!("{} to the power of {} is not a real number", args[0], args[1])));
    }
    float_result(base.powf(exponent), args, ty)
}
