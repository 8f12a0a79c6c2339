//! The function table: for each scalar function its signature, its behaviour and its reference implementation.

mod arguments;
mod arithmetic;
mod calendar;
mod choice;
mod curves;
mod documents;
mod formats;
mod integers;
mod lists;
mod maps;
mod math;
mod part;
mod pattern;
mod printf;
mod regex;
mod shorthand;
mod spans;
mod strings;
mod structs;
mod table;
mod temporal;
mod text;

pub use math::stir_random;
pub use part::DatePart;
pub use regex::Matcher;
pub use shorthand::{Expansion, Shorthand};
pub use table::Function;

use crate::{Error, ErrorKind, Expr, Result, Type, Value};
use arguments::{
    check_length, check_steps, constant_text, float_arg, float_result, integer_arg, integer_literal,
    mistyped, optional_text, quoted, respell, text_arg, text_literal,
};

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
    /// `a[b]`, or `a[b:c]`
    Subscript,
    /// `[a, b]`
    List,
    /// `{a: b, c: d}`
    Struct,
    /// `b = ANY(a)`
    Any,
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
    eval: Eval,
    of_double: Option<fn(f64) -> f64>,
}

type OfJson = fn(&str, &[Value], &Expr) -> Result<Value>;

/// Each takes arguments of the signature's types.
#[derive(Clone, Copy)]
enum Eval {
    /// Also takes the result type.
    Plain(fn(&[Value], Type) -> Result<Value>),
    /// Also takes the call, for the types of its arguments.
    Typed(fn(&[Value], &Expr) -> Result<Value>),
    /// Takes the JSON text of the first argument, which is empty for NULL, then the others and the call.
    OfJson(OfJson),
}

/// A strict, repeatable function that cannot fail, and is written as a call.
const fn plain(
    signature: fn(&[Expr]) -> Option<Signature>,
    eval: fn(&[Value], Type) -> Result<Value>,
) -> Definition {
    evaluated(signature, Eval::Plain(eval))
}

/// The same, for a function that looks into its first argument, and so needs no copy of it.
const fn of_json(signature: fn(&[Expr]) -> Option<Signature>, eval: OfJson) -> Definition {
    evaluated(signature, Eval::OfJson(eval))
}

const fn evaluated(signature: fn(&[Expr]) -> Option<Signature>, eval: Eval) -> Definition {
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
        // Their digits decide the type of the result.
        if let (Function::Round | Function::Trunc, [_, digits]) = (self, args.as_slice()) {
            digits.check_known()?;
        }
        let function = lists::overload(self, &args);
        (function.definition().prepare)(&mut args).map_err(|error| match error.kind {
            ErrorKind::Runtime => Error { kind: ErrorKind::Binding, ..error },
            _ => error,
        })?;
        Expr::call(function, args)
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

    /// Whether a call with these very arguments, as binding leaves them, gives `ty`.
    pub(crate) fn accepts(self, args: &[Expr], ty: Type) -> bool {
        // NULLIF gives the type that its first argument had before both were cast to one.
        let gives = |result: Type| result == ty || (self == Function::NullIf && result.can_cast_to(ty));
        let fits = |own: Signature| gives(own.result) && own.params.into_iter().eq(args.iter().map(Expr::ty));
        self.signature(args).is_some_and(fits)
    }

    /// The reference implementation, given the values of the arguments of `call`.
    pub(crate) fn eval(self, args: &[Value], call: &Expr) -> Result<Value> {
        match self.definition().eval {
            _ if self.is_strict() && args.iter().any(Value::is_null) => Ok(Value::Null),
            Eval::Plain(eval) => eval(args, call.ty()),
            Eval::Typed(eval) => eval(args, call),
            Eval::OfJson(eval) => eval(args[0].as_text().unwrap_or_default(), &args[1..], call),
        }
    }

    /// For a function that looks into the JSON text of its first argument, what it computes from that
    /// text, the other arguments and the call. It is for the caller to heed [`Function::is_strict`].
    pub fn of_json(self) -> Option<OfJson> {
        match self.definition().eval {
            Eval::OfJson(eval) => Some(eval),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
