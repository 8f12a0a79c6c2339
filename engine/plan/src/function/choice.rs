//! Functions that give one of their arguments, or NULL.

use super::{Definition, Eval, Signature, Syntax, evaluated, plain};
use crate::{Expr, Type, Value};

pub(super) const NULLIF: Definition = Definition {
    strict: false,
    makes_nulls: true,
    ..plain(nullif_signature, |args, ty| {
        if args[0].compare(&args[1]).is_eq() {
            Ok(Value::Null)
        } else if ty.holds_json() {
            Ok(args[0].clone())
        } else {
            args[0].cast(ty)
        }
    })
};

pub(super) const LEAST: Definition = Definition {
    prepare: |args| args.iter().try_for_each(Expr::check_ordered),
    strict: false,
    ..plain(one_type, |args, _| Ok(present(args).min_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null)))
};

pub(super) const GREATEST: Definition = Definition {
    prepare: |args| args.iter().try_for_each(Expr::check_ordered),
    strict: false,
    ..plain(one_type, |args, _| Ok(present(args).max_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null)))
};

pub(super) const TRY_CAST: Definition = Definition {
    syntax: Syntax::TryCast,
    strict: false,
    makes_nulls: true,
    prepare: |args| match args.as_slice() {
        [value, target] => Expr::cast(value.clone(), target.ty()).map(drop),
        _ => Ok(()),
    },
    ..evaluated(
        try_cast_signature,
        Eval::Typed(|args, call| {
            Ok(args[0].cast_from(call.args()[0].ty(), call.ty()).unwrap_or(Value::Null))
        }),
    )
};

fn try_cast_signature(args: &[Expr]) -> Option<Signature> {
    let [value, target] = args else { return None };
    value.ty().can_cast_to(target.ty()).then(|| Signature::new([value.ty(), target.ty()], target.ty()))?
}

fn one_type(args: &[Expr]) -> Option<Signature> {
    let ty = args.iter().try_fold(args.first()?.ty(), |ty, arg| ty.common(arg.ty()))?;
    Signature::new(vec![ty; args.len()], ty)
}

/// The two are compared in their common type, but the result is the first, so `nullif(n, 0.0)` stays whole.
fn nullif_signature(args: &[Expr]) -> Option<Signature> {
    let ([first, _], Signature { params, result }) = (args, one_type(args)?) else { return None };
    Signature::new(
        params,
        if first.ty() != Type::Null && first.ty().widens_to(result) { first.ty() } else { result },
    )
}

fn present(args: &[Value]) -> impl Iterator<Item = &Value> {
    args.iter().filter(|arg| !arg.is_null())
}
