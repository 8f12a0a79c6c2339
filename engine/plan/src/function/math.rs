//! Functions on numbers.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Definition, Risk, Signature, float_arg, float_result, integer_arg, mistyped, plain};
use crate::decimal::{self, MAX_PRECISION};
use crate::{Error, Expr, Result, Type, Value, comma_separated};

pub(super) const ABS: Definition = Definition {
    risk: |_| Risk::Overflow,
    ..plain(keeps_type, |args, ty| match ty.is_float() {
        true => float_result(float_arg(args, 0)?.abs(), args, ty),
        false => Value::exact(integer_arg(args, 0)?.checked_abs(), ty),
    })
};

pub(super) const SIGN: Definition = plain(
    |args| Signature::new(keeps_type(args)?.params, Type::TinyInt),
    |args, _| {
        float_arg(args, 0).map(|number| Value::Integer(i128::from(number > 0.0) - i128::from(number < 0.0)))
    },
);

pub(super) const ROUND: Definition = Definition { risk: |_| Risk::Overflow, ..plain(round_signature, round) };

pub(super) const FLOOR: Definition =
    plain(whole_signature, |args, ty| to_whole(args, ty, i128::div_euclid, f64::floor));

pub(super) const CEIL: Definition =
    plain(whole_signature, |args, ty| to_whole(args, ty, |units, one| -(-units).div_euclid(one), f64::ceil));

pub(super) const TRUNC: Definition = plain(
    |args| {
        let Signature { params, result } = round_signature(args)?;
        let result = match params[0] {
            Type::Decimal { precision, .. } => Type::Decimal { precision, scale: result.scale() },
            _ => result,
        };
        Signature::new(params, result)
    },
    |args, ty| {
        to_digits(
            args,
            ty,
            |units, dropped| Some(units / decimal::power_of_ten(dropped)),
            |number, factor| (number * factor).trunc(),
        )
    },
);

pub(super) const WIDTH_BUCKET: Definition = plain(
    |args| {
        Signature::fixed(args, &[Type::Double, Type::Double, Type::Double, Type::Integer], 0, Type::Integer)
    },
    width_bucket,
)
.partial();

pub(super) const RANDOM: Definition =
    Definition { volatile: true, ..plain(|args| Signature::fixed(args, &[], 0, Type::Double), random) };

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
    to_digits(args, ty, |units, dropped| decimal::rescale(units, dropped, 0), decimal::round_scaled)
}

/// `exact` drops so many digits from a count of units, and `float` the fraction of a number times a factor.
fn to_digits(
    args: &[Value],
    ty: Type,
    exact: fn(i128, u8) -> Option<i128>,
    float: fn(f64, f64) -> f64,
) -> Result<Value> {
    let digits = if args.len() > 1 { integer_arg(args, 1)? } else { 0 };
    if ty.is_float() {
        let number = float_arg(args, 0)?;
        let factor = 10_f64.powi(digits.abs().min(308) as i32);
        let rounded =
            if digits < 0 { float(number / factor, 1.0) * factor } else { float(number, factor) / factor };
        return float_result(if rounded.is_finite() { rounded } else { number }, args, ty);
    }
    let (units, scale) = args[0].as_exact().ok_or_else(|| mistyped(args))?;
    let rounded = match u8::try_from((i128::from(scale) - digits).max(0)) {
        Ok(dropped @ ..=MAX_PRECISION) => {
            exact(units, dropped).and_then(|kept| decimal::rescale(kept, 0, dropped))
        }
        _ => Some(0),
    };
    Value::exact(rounded.and_then(|units| decimal::rescale(units, scale, ty.scale())), ty)
}

fn width_bucket(args: &[Value], ty: Type) -> Result<Value> {
    let (number, low, high) = (float_arg(args, 0)?, float_arg(args, 1)?, float_arg(args, 2)?);
    let count = integer_arg(args, 3)?;
    let position = (number - low) * count as f64 / (high - low);
    if count < 1 || low == high || !(high - low).is_finite() || position.is_nan() {
        return Err(Error::runtime(format!(
            "width_bucket needs a number, two different finite bounds and a positive count, but has {}",
            comma_separated(args)
        )));
    }
    Value::exact(Some((position.floor() as i128).clamp(-1, count) + 1), ty)
}

const RANDOM_STEP: u64 = 0x9E37_79B9_7F4A_7C15;
static RANDOM_STATE: AtomicU64 = AtomicU64::new(RANDOM_STEP);

/// Moves `random()` to another place in its sequence, so that two workers do not draw the same numbers.
pub fn stir_random(seed: u64) {
    RANDOM_STATE.fetch_add(crate::key_layout::mix(0, seed), Ordering::Relaxed);
}

/// SplitMix64 over a counter: the engine has no source of entropy, and needs none.
fn random(_: &[Value], _: Type) -> Result<Value> {
    let mut bits = RANDOM_STATE.fetch_add(RANDOM_STEP, Ordering::Relaxed);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    Ok(Value::Double(((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64))
}
