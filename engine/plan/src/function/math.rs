//! Functions on numbers.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Definition, Risk, Signature, float_arg, float_result, integer_arg, mistyped, plain};
use crate::decimal::{self, MAX_PRECISION};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const ABS: Definition = Definition {
    risk: |_| Risk::Overflow,
    ..plain(&["abs"], "abs(number)", keeps_type, |args, ty| match ty.is_float() {
        true => float_result(float_arg(args, 0)?.abs(), args, ty),
        false => Value::exact(integer_arg(args, 0)?.checked_abs(), ty),
    })
};

pub(super) const SIGN: Definition = plain(
    &["sign"],
    "sign(number)",
    |args| Signature::new(keeps_type(args)?.params, Type::TinyInt),
    |args, _| {
        float_arg(args, 0).map(|number| Value::Integer(i128::from(number > 0.0) - i128::from(number < 0.0)))
    },
);

pub(super) const ROUND: Definition = Definition {
    risk: |_| Risk::Overflow,
    ..plain(&["round"], "round(number [, digits])", round_signature, round)
};

pub(super) const FLOOR: Definition = plain(&["floor"], "floor(number)", whole_signature, |args, ty| {
    to_whole(args, ty, i128::div_euclid, f64::floor)
});

pub(super) const CEIL: Definition =
    plain(&["ceil", "ceiling"], "ceil(number)", whole_signature, |args, ty| {
        to_whole(args, ty, |units, one| -(-units).div_euclid(one), f64::ceil)
    });

pub(super) const SQRT: Definition = partial(&["sqrt"], "sqrt(number)", |args, _| {
    within(args, |x| x >= 0.0, "the square root of a negative number", f64::sqrt)
});

pub(super) const LN: Definition = partial(&["ln"], "ln(number)", |args, _| logarithm(args, f64::ln));

pub(super) const LOG10: Definition =
    partial(&["log10", "log"], "log10(number)", |args, _| logarithm(args, f64::log10));

pub(super) const EXP: Definition =
    partial(&["exp"], "exp(number)", |args, ty| float_result(float_arg(args, 0)?.exp(), args, ty));

pub(super) const POWER: Definition = Definition {
    signature: |args| Signature::fixed(args, &[Type::Double; 2], 0, Type::Double),
    ..partial(&["power", "pow"], "power(base, exponent)", power)
};

pub(super) const RANDOM: Definition = Definition {
    volatile: true,
    ..plain(&["random"], "random()", |args| Signature::fixed(args, &[], 0, Type::Double), random)
};

/// A function of one DOUBLE that is not defined for all of them.
const fn partial(
    names: &'static [&'static str],
    usage: &'static str,
    eval: fn(&[Value], Type) -> Result<Value>,
) -> Definition {
    let signature: fn(&[Expr]) -> Option<Signature> =
        |args| Signature::fixed(args, &[Type::Double], 0, Type::Double);
    Definition { risk: |_| Risk::BadValue, ..plain(names, usage, signature, eval) }
}

/// One number in, and one of the same type out.
pub(super) fn keeps_type(args: &[Expr]) -> Option<Signature> {
    let [only] = args else { return None };
    let ty = if only.ty() == Type::Null { Type::Integer } else { only.ty() };
    ty.is_numeric().then(|| Signature::new([ty], ty))?
}

fn whole_signature(args: &[Expr]) -> Option<Signature> {
    match keeps_type(args)?.result {
        ty @ Type::Decimal { precision, .. } => Signature::new([ty], Type::Decimal { precision, scale: 0 }),
        Type::Real => Signature::new([Type::Real], Type::Real),
        _ => Signature::new([Type::Double], Type::Double),
    }
}

fn to_whole(args: &[Value], ty: Type, exact: fn(i128, i128) -> i128, float: fn(f64) -> f64) -> Result<Value> {
    match args {
        [Value::Decimal { units, scale }] => {
            Value::exact(Some(exact(*units, decimal::power_of_ten(*scale))), ty)
        }
        _ => float_result(float(float_arg(args, 0)?), args, ty),
    }
}

/// A decimal that is rounded to a constant number of digits keeps no more than those.
fn round_signature(args: &[Expr]) -> Option<Signature> {
    let (number, digits) = args.split_at_checked(1)?;
    let ty = keeps_type(number)?.result;
    let digit_params = Signature::fixed(digits, &[Type::Integer], 1, ty)?.params;
    let kept = digits.first().map_or(Some(Value::Integer(0)), Expr::constant_value);
    let result = match ty {
        Type::Decimal { precision, scale } => {
            let kept = kept
                .and_then(|kept| kept.as_exact())
                .map_or(scale, |(kept, _)| kept.clamp(0, scale.into()) as u8);
            // Rounding 9.99 up takes one more digit before the point.
            Type::Decimal {
                precision: precision.max(precision - scale + 1 + kept).min(MAX_PRECISION),
                scale: kept,
            }
        }
        _ => ty,
    };
    Signature::new([vec![ty], digit_params].concat(), result)
}

fn round(args: &[Value], ty: Type) -> Result<Value> {
    let digits = if args.len() > 1 { integer_arg(args, 1)? } else { 0 };
    if ty.is_float() {
        let number = float_arg(args, 0)?;
        let factor = 10_f64.powi(digits.abs().min(308) as i32);
        let rounded =
            if digits < 0 { (number / factor).round() * factor } else { (number * factor).round() / factor };
        return float_result(if rounded.is_finite() { rounded } else { number }, args, ty);
    }
    let (units, scale) = args[0].as_exact().ok_or_else(|| mistyped(args))?;
    let rounded = match u8::try_from((i128::from(scale) - digits).max(0)) {
        Ok(dropped @ ..=MAX_PRECISION) => {
            decimal::rescale(units, dropped, 0).and_then(|kept| decimal::rescale(kept, 0, dropped))
        }
        _ => Some(0),
    };
    Value::exact(rounded.and_then(|units| decimal::rescale(units, scale, ty.scale())), ty)
}

fn within(
    args: &[Value],
    defined: fn(f64) -> bool,
    otherwise: &str,
    function: fn(f64) -> f64,
) -> Result<Value> {
    match float_arg(args, 0)? {
        number if defined(number) || number.is_nan() => Ok(Value::Double(function(number))),
        _ => Err(Error::runtime(format!("cannot take {otherwise}: {}", args[0]))),
    }
}

fn logarithm(args: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    within(args, |x| x > 0.0, "the logarithm of a number that is not positive", function)
}

fn power(args: &[Value], ty: Type) -> Result<Value> {
    let (base, exponent) = (float_arg(args, 0)?, float_arg(args, 1)?);
    if (base < 0.0 && exponent.is_finite() && exponent.fract() != 0.0) || (base == 0.0 && exponent < 0.0) {
        return Err(Error::runtime(format!("{} to the power of {} is not a real number", args[0], args[1])));
    }
    float_result(base.powf(exponent), args, ty)
}

/// SplitMix64 over a counter: the engine has no source of entropy, and needs none.
fn random(_: &[Value], _: Type) -> Result<Value> {
    const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
    static STATE: AtomicU64 = AtomicU64::new(STEP);
    let mut bits = STATE.fetch_add(STEP, Ordering::Relaxed);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    Ok(Value::Double(((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64))
}
