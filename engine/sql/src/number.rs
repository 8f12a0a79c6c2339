//! The value and type that a number has when it is written out.

use planlab_plan::decimal::{self, MAX_PRECISION};
use planlab_plan::{Type, Value};

/// The narrowest of INTEGER, BIGINT and HUGEINT, or a decimal of just the digits written, or else a DOUBLE.
pub(crate) fn read(text: &str) -> Option<(Value, Type)> {
    let exact = match text.split_once('.') {
        _ if text.contains(['e', 'E']) => None,
        None => text.parse().ok().map(|number| (Value::Integer(number), integer_type(number))),
        Some((whole, fraction)) => read_decimal(text, whole.trim_start_matches('-').len(), fraction.len()),
    };
    let double = || text.parse().ok().filter(|number: &f64| number.is_finite());
    exact.or_else(|| Some((Value::Double(double()?), Type::Double)))
}

/// The digits alone decide, as in DuckDB, so the least INTEGER is read as a BIGINT.
fn integer_type(number: i128) -> Type {
    match number.unsigned_abs() {
        ..=0x7FFF_FFFF => Type::Integer,
        _ if i64::try_from(number).is_ok() => Type::BigInt,
        _ => Type::HugeInt,
    }
}

fn read_decimal(text: &str, whole_digits: usize, scale: usize) -> Option<(Value, Type)> {
    let precision = u8::try_from(whole_digits + scale).ok().filter(|digits| *digits <= MAX_PRECISION)?;
    let ty = Type::Decimal { precision, scale: scale as u8 };
    Some((Value::exact(decimal::parse(text, ty.scale()), ty).ok()?, ty))
}
