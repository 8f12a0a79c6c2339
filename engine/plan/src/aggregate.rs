//! Aggregate functions, and calls of them.

use std::fmt;

use crate::decimal::MAX_PRECISION;
use crate::{Error, Expr, Result, Type, Value, comma_separated};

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
    /// Empty for `count(*)`.
    pub args: Vec<Expr>,
    pub distinct: bool,
    /// `FILTER (WHERE …)`. The arguments are computed only for the rows where it is true.
    pub filter: Option<Expr>,
    /// `ORDER BY` inside the call.
    pub order: Vec<OrderedExpr>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderedExpr {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

impl AggregateCall {
    pub fn count_rows() -> AggregateCall {
        AggregateCall {
            function: AggregateFunction::Count,
            args: Vec::new(),
            distinct: false,
            filter: None,
            order: Vec::new(),
            ty: Type::BigInt,
        }
    }

    /// Checks the arguments, and casts them to what the function takes.
    pub fn new(function: AggregateFunction, args: Vec<Expr>, distinct: bool) -> Result<AggregateCall> {
        let Ok([argument]) = <[Expr; 1]>::try_from(args) else {
            return Err(Error::binding(format!("{} takes one argument", function.name())));
        };
        let argument = if argument.ty() == Type::Null { argument.coerce(Type::Integer)? } else { argument };
        let ty = function.result_type(argument.ty()).ok_or_else(|| {
            Error::binding(format!("{} needs a number, but {argument} is {}", function.name(), argument.ty()))
        })?;
        Ok(AggregateCall { function, args: vec![argument], distinct, ty, ..AggregateCall::count_rows() })
    }

    /// The arguments, then the filter, then the order.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.args.iter().chain(&self.filter).chain(self.order.iter().map(|key| &key.expr))
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.args.iter_mut().chain(&mut self.filter).chain(self.order.iter_mut().map(|key| &mut key.expr))
    }

    /// What it gives for no rows.
    pub fn of_nothing(&self) -> Value {
        if self.function == AggregateFunction::Count { Value::Integer(0) } else { Value::Null }
    }

    /// Whether only the set of its rows matters, and not how often each comes.
    pub fn ignores_repeats(&self) -> bool {
        self.distinct || matches!(self.function, AggregateFunction::Min | AggregateFunction::Max)
    }

    /// Whether a row whose first argument is NULL has no effect.
    pub fn skips_nulls(&self) -> bool {
        true
    }

    /// Whether the result can depend on the order in which rows arrive, which SQL leaves open.
    pub fn is_arbitrary(&self) -> bool {
        false
    }

    /// Whether a group with a row cannot give NULL, where none of `not_null` is NULL.
    pub fn is_never_null(&self, not_null: &crate::ColumnSet) -> bool {
        !self.of_nothing().is_null()
            || (self.filter.is_none() && self.args.iter().all(|arg| arg.is_never_null(not_null)))
    }

    /// The call as SQL, with its expressions spelled by `spell` in the order of [`AggregateCall::exprs`].
    pub fn render(&self, mut spell: impl FnMut(&Expr) -> String) -> String {
        let distinct = if self.distinct { "DISTINCT " } else { "" };
        let args = if self.args.is_empty() {
            "*".to_owned()
        } else {
            comma_separated(self.args.iter().map(&mut spell))
        };
        let filter = self.filter.as_ref().map(|filter| format!(" FILTER (WHERE {})", spell(filter)));
        let keys = self
            .order
            .iter()
            .map(|key| spell(&key.expr) + crate::text::direction(key.descending, key.nulls_first));
        let order = if self.order.is_empty() {
            String::new()
        } else {
            format!(" ORDER BY {}", comma_separated(keys))
        };
        format!("{}({distinct}{args}{order}){}", self.function.name(), filter.unwrap_or_default())
    }
}

impl fmt::Display for AggregateCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Expr::to_string))
    }
}
