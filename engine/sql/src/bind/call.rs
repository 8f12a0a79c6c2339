//! Calls by name: aggregates, scalar functions, and what to say of all other names.

use planlab_plan::{AggregateFunction, Error, Expr, Positional, Result, Span, WindowFunction};

use super::Binder;
use super::function::{is_missing, scalar_names};
use super::series::SERIES;
use super::unnest::UNNEST;
use crate::Word;
use crate::syntax::{self, Call};

const GROUPING_NAMES: [&str; 2] = ["grouping", "grouping_id"];

impl Binder<'_> {
    pub(super) fn call(
        &mut self,
        call: &Call,
        args: &[syntax::Expr],
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        let lower = call.name.text.to_lowercase();
        let (positional, aggregate) = (Positional::named(&lower), AggregateFunction::named(&lower));
        match (&call.over, positional, aggregate) {
            (Some(over), Some(function), _) => {
                check_plain(call, function.picks_a_value())?;
                let bind = |this: &mut Self| {
                    WindowFunction::positional(function, this.exprs(args)?, call.ignore_nulls)
                };
                self.window_call(&lower, bind, over, alias, span)
            }
            (Some(over), None, Some(function)) => {
                let bind =
                    |this: &mut Self| this.aggregate_of(function, call, args).map(WindowFunction::Aggregate);
                self.window_call(&lower, bind, over, alias, span)
            }
            (None, _, Some(function)) => self.aggregate_call(function, call, args, alias, span),
            (None, Some(_), None) => {
                Err(Error::binding(format!("{lower} is a window function, and needs OVER (…)")))
            }
            (None, None, None) if lower == SERIES => {
                check_plain(call, false).and_then(|()| self.selected_series(args, alias, span))
            }
            (None, None, None) if lower == UNNEST => {
                check_plain(call, false).and_then(|()| self.selected_unnest(args, alias, span))
            }
            (over, None, None) => {
                let is_grouping = GROUPING_NAMES.contains(&lower.as_str());
                if !is_grouping && !scalar_names().any(|known| known == lower) {
                    return Err(unknown_function(&call.name, &lower));
                }
                if over.is_some() {
                    let message =
                        format!("{lower} is neither a window function nor an aggregate, so it takes no OVER");
                    return Err(Error::binding(message));
                }
                check_plain(call, false)?;
                if is_grouping { self.mask(args, alias, span) } else { self.scalar_call(&lower, args) }
            }
        }
    }
}

/// Refuses what only the call of an aggregate can have.
pub(super) fn check_plain(call: &Call, takes_ignore_nulls: bool) -> Result<()> {
    let name = call.name.text.to_lowercase();
    let extra = match call {
        Call { distinct: true, .. } | Call { star: true, .. } => "neither DISTINCT nor *",
        Call { filter: Some(_), .. } => "no FILTER",
        Call { order, .. } if !order.is_empty() => "no ORDER BY of its own",
        Call { ignore_nulls: true, .. } if !takes_ignore_nulls => {
            return Err(Error::binding(format!("{name} takes no IGNORE NULLS")));
        }
        _ => return Ok(()),
    };
    Err(Error::binding(format!("{name} is not an aggregate, so it takes {extra}")))
}

fn unknown_function(name: &Word, lower: &str) -> Error {
    if is_missing(lower) {
        return Error::unsupported(format!("the function {lower} is not supported yet")).at(name.span);
    }
    let known = AggregateFunction::names().chain(scalar_names());
    let known = known.chain(Positional::ALL.map(Positional::name)).chain(GROUPING_NAMES).chain([UNNEST]);
    Error::binding(format!("there is no function {}", name.text)).at(name.span).did_you_mean(lower, known)
}
