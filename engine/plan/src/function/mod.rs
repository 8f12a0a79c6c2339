//! The function table: for each scalar function its signature, its behaviour and its reference implementation.

mod arithmetic;
mod calendar;
mod choice;
mod curves;
mod formats;
mod integers;
mod math;
mod part;
mod pattern;
mod printf;
mod regex;
mod shorthand;
mod spans;
mod strings;
mod table;
mod temporal;
mod text;

pub use part::DatePart;
pub use regex::Matcher;
pub use shorthand::{Expansion, Shorthand};
pub use table::Function;

use crate::{Error, ErrorKind, Expr, Result, Type, Value};

/// The longest text that a function makes.
const MOST_TEXT_BYTES: usize = 16 << 20;
/// The most steps of one call whose work is the product of two lengths.
const MOST_STEPS: u64 = 200_000_000;

/// How an expression can fail, mildest first. Running into a limit of size or work does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    Never,
    /// Only on a result too large for its type.
    Overflow,
    /// On ordinary values, such as a divisor of zero, which a query may take care to keep from it.
    BadValue,
}

/// How a call is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `name(a, b)`
    Call,
    /// `a || b`, and the bit operators
    Concat,
    /// `a + b`
    Sum,
    /// `a * b`
    Product,
    /// `-a`
    Sign,
    /// `a LIKE b [ESCAPE c]`
    Pattern,
    /// `EXTRACT(a FROM b)`
    Extract,
    /// `TRY_CAST(a AS type)`, where the type is that of a NULL as the second argument
    TryCast,
    /// `overlay(a PLACING b FROM c [FOR d])`
    Overlay,
}

struct Definition {
    syntax: Syntax,
    /// Whether a NULL argument makes the result NULL, without a call of `eval`.
    strict: bool,
    /// Whether arguments that are not NULL can give NULL.
    makes_nulls: bool,
    volatile: bool,
    risk: fn(&[Expr]) -> Risk,
    /// Checks the arguments that must be constants, and gives each its one spelling.
    prepare: fn(&mut Vec<Expr>) -> Result<()>,
    signature: fn(&[Expr]) -> Option<Signature>,
    /// Takes arguments of the signature's types, and the result type.
    eval: fn(&[Value], Type) -> Result<Value>,
    of_double: Option<fn(f64) -> f64>,
}

/// A strict, repeatable function that cannot fail, and is written as a call.
const fn plain(
    signature: fn(&[Expr]) -> Option<Signature>,
    eval: fn(&[Value], Type) -> Result<Value>,
) -> Definition {
    Definition {
        syntax: Syntax::Call,
        strict: true,
        makes_nulls: false,
        volatile: false,
        risk: |_| Risk::Never,
        prepare: |_| Ok(()),
        signature,
        eval,
        of_double: None,
    }
}

impl Definition {
    const fn may_overflow(self) -> Definition {
        Definition { risk: |_| Risk::Overflow, ..self }
    }

    /// For a function that is not defined for all values of its arguments' types.
    const fn partial(self) -> Definition {
        Definition { risk: |_| Risk::BadValue, ..self }
    }
}

/// The types that the arguments are cast to, and the type of the result.
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
}

impl Signature {
    fn new(params: impl Into<Vec<Type>>, result: Type) -> Option<Signature> {
        Some(Signature { params: params.into(), result })
    }

    /// Accepts arguments that convert to `params` without a CAST. The last `optional` may be left out.
    fn fixed(args: &[Expr], params: &[Type], optional: usize, result: Type) -> Option<Signature> {
        let given = params.get(..args.len()).filter(|given| given.len() + optional >= params.len())?;
        let converts = |(arg, &to): (&Expr, &Type)| {
            arg.ty().common(to) == Some(to)
                || (arg.ty().is_integer() && to.is_integer())
                || quoted(arg).is_some()
        };
        args.iter().zip(given).all(converts).then(|| Signature::new(given, result))?
    }
}

impl Function {
    /// The function that is called by this name. Operators have no such name.
    pub fn named(name: &str) -> Option<Function> {
        Function::ALL.iter().find(|function| function.entry().is_named(name)).copied()
    }

    pub fn name(self) -> &'static str {
        self.entry().name()
    }

    /// How it is written, with the kinds of its arguments.
    pub fn usage(self) -> &'static str {
        self.entry().usage
    }

    /// A call as a user wrote it. Unlike [`Expr::call`], this also checks date parts, flags and formats.
    pub fn bind(self, mut args: Vec<Expr>) -> Result<Expr> {
        let is_pattern = |start: &Expr| quoted(start).is_some_and(|text| text.trim().parse::<i64>().is_err());
        if self == Function::Substring && args.len() == 2 && is_pattern(&args[1]) {
            return shorthand::substring_by_pattern(args);
        }
        (self.definition().prepare)(&mut args).map_err(|error| match error.kind {
            ErrorKind::Runtime => Error { kind: ErrorKind::Binding, ..error },
            _ => error,
        })?;
        Expr::call(self, args)
    }

    /// For a function of one DOUBLE, what it computes wherever that is finite.
    pub fn of_double(self) -> Option<fn(f64) -> f64> {
        self.definition().of_double
    }

    pub fn syntax(self) -> Syntax {
        self.definition().syntax
    }

    /// Whether any NULL argument makes the result NULL.
    pub fn is_strict(self) -> bool {
        self.definition().strict
    }

    pub fn is_volatile(self) -> bool {
        self.definition().volatile
    }

    pub(crate) fn makes_nulls(self) -> bool {
        self.definition().makes_nulls
    }

    pub(crate) fn risk(self, args: &[Expr]) -> Risk {
        (self.definition().risk)(args)
    }

    pub(crate) fn signature(self, args: &[Expr]) -> Option<Signature> {
        (self.definition().signature)(args)
    }

    /// The reference implementation, for a call whose result has type `result`.
    pub fn eval(self, args: &[Value], result: Type) -> Result<Value> {
        if self.is_strict() && args.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        (self.definition().eval)(args, result)
    }
}

/// For arguments that the signature should have ruled out.
fn mistyped(args: &[Value]) -> Error {
    Error::internal(format!("a function got arguments of the wrong types: {args:?}"))
}

fn text_arg(args: &[Value], index: usize) -> Result<&str> {
    args.get(index).and_then(Value::as_text).ok_or_else(|| mistyped(args))
}

fn integer_arg(args: &[Value], index: usize) -> Result<i128> {
    args.get(index).and_then(Value::as_exact).map(|(units, _)| units).ok_or_else(|| mistyped(args))
}

fn float_arg(args: &[Value], index: usize) -> Result<f64> {
    args.get(index).and_then(Value::as_f64).ok_or_else(|| mistyped(args))
}

fn optional_text<'a>(args: &'a [Value], index: usize, default: &'a str) -> &'a str {
    args.get(index).and_then(Value::as_text).unwrap_or(default)
}

fn quoted(arg: &Expr) -> Option<&str> {
    arg.as_literal()?.as_text()
}

fn text_literal(text: &str) -> Expr {
    Expr::literal(Value::text(text), Type::Text)
}

fn integer_literal(number: i32) -> Expr {
    Expr::literal(Value::Integer(number.into()), Type::Integer)
}

/// The text of an argument that must be known before any row is.
fn constant_text(arg: &Expr, role: &str) -> Result<String> {
    arg.constant_value().as_ref().and_then(Value::as_text).map(str::to_owned).ok_or_else(|| {
        Error::binding(format!("the {role} must be constant text, but is {arg}")).at(arg.span())
    })
}

/// Replaces such an argument, if it is given, by the literal that `spell` makes of it.
fn respell(arg: Option<&mut Expr>, role: &str, spell: impl Fn(&str) -> Result<String>) -> Result<()> {
    let Some(arg) = arg else { return Ok(()) };
    let text = spell(&constant_text(arg, role)?).map_err(|error| error.at(arg.span()))?;
    *arg = text_literal(&text).at(arg.span());
    Ok(())
}

/// Asked before text of that length is made.
fn check_length(bytes: u128) -> Result<()> {
    match bytes <= MOST_TEXT_BYTES as u128 {
        true => Ok(()),
        false => {
            Err(Error::limit(format!("a function may make text of at most {} MB", MOST_TEXT_BYTES >> 20)))
        }
    }
}

fn check_steps(a: usize, b: usize, work: &str) -> Result<()> {
    match (a as u64).saturating_mul(b as u64) <= MOST_STEPS {
        true => Ok(()),
        false => Err(Error::limit(format!("{work} would take too long on text of this length"))),
    }
}

/// A REAL or a DOUBLE. Reaching infinity from finite arguments is an overflow.
fn float_result(number: f64, args: &[Value], ty: Type) -> Result<Value> {
    let value = if ty == Type::Real { Value::Real(number as f32) } else { Value::Double(number) };
    let infinite = |value: &Value| value.as_f64().is_some_and(f64::is_infinite);
    if infinite(&value) && !args.iter().any(infinite) { Err(Error::overflow(ty)) } else { Ok(value) }
}

#[cfg(test)]
mod tests;
