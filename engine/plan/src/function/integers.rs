//! Functions on whole numbers and their bits.

use super::{Definition, Signature, Syntax, integer_arg, plain};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const AND: Definition = operator(|args, ty| of_two(args, ty, |a, b| Some(a & b)));
pub(super) const OR: Definition = operator(|args, ty| of_two(args, ty, |a, b| Some(a | b)));
pub(super) const XOR: Definition = plain(two_alike, |args, ty| of_two(args, ty, |a, b| Some(a ^ b)));

pub(super) const SHIFT_LEFT: Definition = operator(|args, ty| {
    if integer_arg(args, 0)? < 0 || integer_arg(args, 1)? < 0 {
        return Err(Error::runtime(format!("cannot shift {} left by {}", args[0], args[1])));
    }
    of_two(args, ty, |bits, count| match bits {
        0 => Some(0),
        _ => bits.checked_mul(2_i128.checked_pow(count.try_into().ok()?)?),
    })
})
.partial();

pub(super) const SHIFT_RIGHT: Definition = operator(|args, ty| {
    let width = ty.exact_range().map_or(0, |(_, most)| most.count_ones() + 1);
    let (bits, count) = (integer_arg(args, 0)?, integer_arg(args, 1)?);
    Ok(Value::Integer(if (0..width.into()).contains(&count) { bits >> count } else { 0 }))
});

pub(super) const BIT_COUNT: Definition = plain(
    |args| Signature::fixed(args, &[Type::BigInt], 0, Type::TinyInt),
    |args, _| Ok(Value::Integer((integer_arg(args, 0)? as i64).count_ones().into())),
);

pub(super) const GCD: Definition = plain(two_wide, |args, ty| of_two(args, ty, gcd)).may_overflow();

pub(super) const LCM: Definition =
    plain(two_wide, |args, ty| {
        of_two(args, ty, |a, b| {
            if a == 0 || b == 0 { Some(0) } else { (a / gcd(a, b)?).checked_mul(b)?.checked_abs() }
        })
    })
    .may_overflow();

pub(super) const FACTORIAL: Definition = plain(
    |args| Signature::fixed(args, &[Type::Integer], 0, Type::HugeInt),
    |args, ty| match integer_arg(args, 0)? {
        last @ 0.. => Value::exact((1..=last).try_fold(1, i128::checked_mul), ty),
        negative => {
            Err(Error::runtime(format!("cannot take the factorial of a negative number: {negative}")))
        }
    },
)
.partial();

const fn operator(eval: fn(&[Value], Type) -> Result<Value>) -> Definition {
    Definition { syntax: Syntax::Concat, ..plain(two_alike, eval) }
}

fn two_alike(args: &[Expr]) -> Option<Signature> {
    let [a, b] = args else { return None };
    let ty = a.ty().common(b.ty()).map(|ty| if ty == Type::Null { Type::Integer } else { ty })?;
    ty.is_integer().then(|| Signature::new([ty; 2], ty))?
}

fn two_wide(args: &[Expr]) -> Option<Signature> {
    let ty = two_alike(args)?.result.common(Type::BigInt)?;
    Signature::new([ty; 2], ty)
}

fn of_two(args: &[Value], ty: Type, combine: fn(i128, i128) -> Option<i128>) -> Result<Value> {
    Value::exact(combine(integer_arg(args, 0)?, integer_arg(args, 1)?), ty)
}

fn gcd(a: i128, b: i128) -> Option<i128> {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.try_into().ok()
}
