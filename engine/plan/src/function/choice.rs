//! Functions that pick one of their arguments.

use super::{Definition, Signature, plain};
use crate::{Expr, Value};

pub(super) const NULLIF: Definition = Definition {
    strict: false,
    makes_nulls: true,
    ..plain(
        &["nullif"],
        "nullif(value, value)",
        |args| one_type(args).filter(|_| args.len() == 2),
        |args, _| Ok(if args[0].compare(&args[1]).is_eq() { Value::Null } else { args[0].clone() }),
    )
};

pub(super) const LEAST: Definition = Definition {
    strict: false,
    ..plain(&["least"], "least(value, …)", one_type, |args, _| {
        Ok(present(args).min_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null))
    })
};

pub(super) const GREATEST: Definition = Definition {
    strict: false,
    ..plain(&["greatest"], "greatest(value, …)", one_type, |args, _| {
        Ok(present(args).max_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null))
    })
};

fn one_type(args: &[Expr]) -> Option<Signature> {
    let ty = args.iter().try_fold(args.first()?.ty(), |ty, arg| ty.common(arg.ty()))?;
    Signature::new(vec![ty; args.len()], ty)
}

fn present(args: &[Value]) -> impl Iterator<Item = &Value> {
    args.iter().filter(|arg| !arg.is_null())
}
