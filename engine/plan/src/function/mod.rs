//! The function table: for each scalar function its signature, its behaviour and its reference implementation.

mod arithmetic;
mod choice;
mod math;
mod pattern;
mod temporal;
mod text;

pub use temporal::DatePart;

use crate::{Error, Expr, Result, Type, Value};

macro_rules! functions {
    ($($function:ident => $definition:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($function,)* }

        impl Function {
            pub const ALL: &[Function] = &[$(Function::$function,)*];

            fn definition(self) -> &'static Definition {
                match self { $(Function::$function => &$definition,)* }
            }
        }
    };
}

functions! {
    Add => arithmetic::ADD,
    Subtract => arithmetic::SUBTRACT,
    Multiply => arithmetic::MULTIPLY,
    Divide => arithmetic::DIVIDE,
    Remainder => arithmetic::REMAINDER,
    Negate => arithmetic::NEGATE,
    Abs => math::ABS,
    Sign => math::SIGN,
    Round => math::ROUND,
    Floor => math::FLOOR,
    Ceil => math::CEIL,
    Sqrt => math::SQRT,
    Power => math::POWER,
    Exp => math::EXP,
    Ln => math::LN,
    Log10 => math::LOG10,
    Random => math::RANDOM,
    NullIf => choice::NULLIF,
    Least => choice::LEAST,
    Greatest => choice::GREATEST,
    Like => pattern::LIKE,
    ILike => pattern::ILIKE,
    Append => text::APPEND,
    Concat => text::CONCAT,
    Length => text::LENGTH,
    Lower => text::LOWER,
    Upper => text::UPPER,
    Substring => text::SUBSTRING,
    Left => text::LEFT,
    Right => text::RIGHT,
    Trim => text::TRIM,
    LeftTrim => text::LTRIM,
    RightTrim => text::RTRIM,
    Replace => text::REPLACE,
    Position => text::STRPOS,
    StartsWith => text::STARTS_WITH,
    Extract => temporal::EXTRACT,
    DateTrunc => temporal::DATE_TRUNC,
}

/// How an expression can fail, mildest first.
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
    /// `a || b`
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
}

struct Definition {
    /// The first is the one that is printed.
    names: &'static [&'static str],
    usage: &'static str,
    syntax: Syntax,
    /// Whether a NULL argument makes the result NULL, without a call of `eval`.
    strict: bool,
    /// Whether arguments that are not NULL can give NULL.
    makes_nulls: bool,
    volatile: bool,
    risk: fn(&[Expr]) -> Risk,
    signature: fn(&[Expr]) -> Option<Signature>,
    /// Takes arguments of the signature's types, and the result type.
    eval: fn(&[Value], Type) -> Result<Value>,
}

/// A strict, repeatable function that cannot fail, and is written as a call.
const fn plain(
    names: &'static [&'static str],
    usage: &'static str,
    signature: fn(&[Expr]) -> Option<Signature>,
    eval: fn(&[Value], Type) -> Result<Value>,
) -> Definition {
    let risk: fn(&[Expr]) -> Risk = |_| Risk::Never;
    Definition {
        names,
        usage,
        syntax: Syntax::Call,
        strict: true,
        makes_nulls: false,
        volatile: false,
        risk,
        signature,
        eval,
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
        let converts =
            |from: Type, to: Type| from.common(to) == Some(to) || (from.is_integer() && to.is_integer());
        args.iter()
            .zip(given)
            .all(|(arg, param)| converts(arg.ty(), *param))
            .then(|| Signature::new(given, result))?
    }
}

impl Function {
    /// The function that is called by this name. Operators have no such name.
    pub fn named(name: &str) -> Option<Function> {
        let called = |function: &&Function| function.call_names().any(|own| own.eq_ignore_ascii_case(name));
        Function::ALL.iter().find(called).copied()
    }

    pub fn call_names(self) -> impl Iterator<Item = &'static str> {
        let definition = self.definition();
        definition.names.iter().skip(usize::from(definition.syntax != Syntax::Call)).copied()
    }

    pub fn name(self) -> &'static str {
        self.definition().names[0]
    }

    /// How it is written, with the kinds of its arguments.
    pub fn usage(self) -> &'static str {
        self.definition().usage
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

/// A REAL or a DOUBLE. Reaching infinity from finite arguments is an overflow.
fn float_result(number: f64, args: &[Value], ty: Type) -> Result<Value> {
    let value = if ty == Type::Real { Value::Real(number as f32) } else { Value::Double(number) };
    let infinite = |value: &Value| value.as_f64().is_some_and(f64::is_infinite);
    if infinite(&value) && !args.iter().any(infinite) { Err(Error::overflow(ty)) } else { Ok(value) }
}

#[cfg(test)]
mod tests;
