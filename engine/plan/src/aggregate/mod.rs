//! Aggregate functions, and calls of them.

mod accumulator;
mod moments;
mod quantile;
mod table;

use std::fmt;

pub use accumulator::Accumulator;
pub use moments::Moments;
pub use quantile::Quantile;
pub use table::AggregateFunction;

use crate::{Error, Expr, ExprKind, Result, Type, Value, comma_separated};
use AggregateFunction::*;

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
            function: Count,
            args: Vec::new(),
            distinct: false,
            filter: None,
            order: Vec::new(),
            ty: Type::BigInt,
        }
    }

    /// Checks the arguments, and casts them to what the function takes.
    pub fn new(function: AggregateFunction, args: Vec<Expr>, distinct: bool) -> Result<AggregateCall> {
        let typed = |(index, arg): (usize, Expr)| match (function, index) {
            (StringAgg, 0) => arg.coerce(Type::Text),
            (StringAgg, 1) => separator(&arg),
            (QuantileCont | QuantileDisc, 1) => fraction(&arg, -1.0),
            _ if arg.ty() == Type::Null => arg.coerce(function.default_type()),
            _ => Ok(arg),
        };
        let args = args.into_iter().enumerate().map(typed).collect::<Result<Vec<_>>>()?;
        let types: Vec<Type> = args.iter().map(Expr::ty).collect();
        let function = match (function, types.as_slice()) {
            (Sum, [Type::Interval]) => SumInterval,
            (Avg, [Type::Interval]) => AvgInterval,
            _ => function,
        };
        match (function, args.as_slice()) {
            (Min | Max | Median | QuantileDisc, [key, ..]) | (ArgMin | ArgMax, [_, key]) => {
                key.check_ordered()?
            }
            (List, [item]) => Type::list(item.ty()).map(drop)?,
            _ => {}
        }
        let name = function.name();
        let ty = function.result_type(&types).ok_or_else(|| match args.as_slice() {
            [only] if function.result_type(&[Type::Double]).is_some() => {
                Error::binding(format!("{name} needs a number, but {only} is {}", only.ty()))
            }
            _ => Error::misused(name, &args, function.entry().usage),
        })?;
        Ok(AggregateCall { function, args, distinct, ty, ..AggregateCall::count_rows() })
    }

    /// `function(direct) WITHIN GROUP (ORDER BY key)`, as the ordinary call that means the same.
    pub fn within_group(function: AggregateFunction, direct: Vec<Expr>, key: OrderedExpr) -> Result<Self> {
        let args = match (function, direct.as_slice()) {
            (QuantileCont | QuantileDisc, [share]) => {
                let value = match key.expr.ty() {
                    Type::Decimal { .. } if function == QuantileCont => key.expr.coerce(Type::Double)?,
                    _ => key.expr,
                };
                let share = fraction(share, 0.0)?;
                let share = if key.descending { from_the_top(&share) } else { share };
                return AggregateCall::new(function, vec![value, share], false);
            }
            (Mode, []) => vec![key.expr.clone()],
            _ => {
                let (name, usage) = (function.name(), function.entry().usage);
                return Err(Error::binding(format!(
                    "{name} cannot take these arguments with WITHIN GROUP; it is used as {usage}"
                )));
            }
        };
        Ok(AggregateCall { order: vec![key], ..AggregateCall::new(function, args, false)? })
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
        if matches!(self.function, Count | RegrCount) { Value::Integer(0) } else { Value::Null }
    }

    /// Whether only the set of its rows matters, and not how often each comes.
    pub fn ignores_repeats(&self) -> bool {
        self.distinct || matches!(self.function, Min | Max | BoolAnd | BoolOr | BitAnd | BitOr)
    }

    /// Whether a row whose first argument is NULL has no effect.
    pub fn skips_nulls(&self) -> bool {
        self.function.skips_nulls()
    }

    /// Whether the result can depend on the order in which rows arrive, which SQL leaves open.
    pub fn is_arbitrary(&self) -> bool {
        // Rows that tie in the order are alike, if it sorts by the value itself.
        let is_settled = |value: &Expr| {
            let is_key = |key: &Expr| {
                key == value || (matches!(value.kind(), ExprKind::Cast { .. }) && value.args()[0] == *key)
            };
            value.is_constant() || self.order.iter().map(|key| &key.expr).chain(self.args.get(1)).any(is_key)
        };
        self.function.depends_on_order() && !self.args.first().is_some_and(is_settled)
    }

    /// Whether a group with a row cannot give NULL, where none of `not_null` is NULL.
    pub fn is_never_null(&self, not_null: &crate::ColumnSet) -> bool {
        !self.of_nothing().is_null()
            || (self.filter.is_none()
                && !self.function.makes_nulls()
                && self.args.iter().all(|arg| arg.is_never_null(not_null)))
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

/// As in PostgreSQL, NULL separates with nothing.
fn separator(written: &Expr) -> Result<Expr> {
    written.check_known()?;
    let text = match written.constant_value() {
        Some(Value::Null) => Value::text(""),
        Some(value) => value.cast(Type::Text)?,
        None => {
            let message = format!("the separator must be a constant, but is {written}");
            return Err(Error::binding(message).at(written.span()));
        }
    };
    Ok(Expr::literal(text, Type::Text).at(written.span()))
}

fn fraction(written: &Expr, least: f64) -> Result<Expr> {
    written.check_known()?;
    let is_fraction = |value: &Value| value.as_f64().is_some_and(|number| (least..=1.0).contains(&number));
    let value = written.constant_value().filter(is_fraction).ok_or_else(|| {
        Error::binding(format!("the fraction must be a constant from {least} to 1, but is {written}"))
            .at(written.span())
    })?;
    Ok(Expr::literal(value, written.ty()).at(written.span()))
}

/// The fraction that counts as far from the greatest value as this literal does from the least.
fn from_the_top(fraction: &Expr) -> Expr {
    let value = match fraction.as_literal() {
        Some(&Value::Decimal { units: units @ 1.., scale }) => Some(Value::Decimal { units: -units, scale }),
        _ => None,
    };
    let number = fraction.as_literal().and_then(Value::as_f64).filter(|number| *number != 0.0);
    let turned = match value {
        Some(value) => Expr::literal(value, fraction.ty()),
        None => Expr::literal(Value::Double(number.map_or(1.0, |number| -number)), Type::Double),
    };
    turned.at(fraction.span())
}

impl fmt::Display for AggregateCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Expr::to_string))
    }
}
