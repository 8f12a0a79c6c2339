//! Aggregate functions, and calls of them.

use std::fmt;

use crate::decimal::MAX_PRECISION;
use crate::{Error, Expr, Result, Type};

/// Each skips NULLs. Over no values `count` gives 0, and the others give NULL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AggregateFunction {
    Count,
    /// Exact for integers (as HUGEINT) and decimals (with 38 digits), and DOUBLE for floats.
    Sum,
    /// The sum over the count, as DOUBLE.
    Avg,
    Min,
    Max,
}

impl AggregateFunction {
    pub const ALL: [AggregateFunction; 5] = [Self::Count, Self::Sum, Self::Avg, Self::Min, Self::Max];

    pub fn named(name: &str) -> Option<AggregateFunction> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Avg => "avg",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    fn result_type(self, argument: Type) -> Option<Type> {
        match self {
            Self::Count => Some(Type::BigInt),
            Self::Min | Self::Max => Some(argument),
            Self::Sum | Self::Avg if !argument.is_numeric() => None,
            Self::Sum if argument.is_integer() => Some(Type::HugeInt),
            Self::Sum if argument.is_decimal() => {
                Some(Type::Decimal { precision: MAX_PRECISION, scale: argument.scale() })
            }
            Self::Sum | Self::Avg => Some(Type::Double),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AggregateCall {
    pub function: AggregateFunction,
    /// None for `count(*)`.
    pub argument: Option<Expr>,
    pub distinct: bool,
    pub ty: Type,
}

impl AggregateCall {
    pub fn count_rows() -> AggregateCall {
        AggregateCall {
            function: AggregateFunction::Count,
            argument: None,
            distinct: false,
            ty: Type::BigInt,
        }
    }

    pub fn new(function: AggregateFunction, argument: Expr, distinct: bool) -> Result<AggregateCall> {
        let argument = if argument.ty() == Type::Null { argument.coerce(Type::Integer)? } else { argument };
        let ty = function.result_type(argument.ty()).ok_or_else(|| {
            Error::binding(format!("{} needs a number, but {argument} is {}", function.name(), argument.ty()))
        })?;
        Ok(AggregateCall { function, argument: Some(argument), distinct, ty })
    }

    /// The call as SQL, with its argument spelled by `spell`.
    pub fn render(&self, spell: impl FnOnce(&Expr) -> String) -> String {
        let distinct = if self.distinct { "DISTINCT " } else { "" };
        let argument = self.argument.as_ref().map_or_else(|| "*".to_owned(), spell);
        format!("{}({distinct}{argument})", self.function.name())
    }
}

impl fmt::Display for AggregateCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Expr::to_string))
    }
}
