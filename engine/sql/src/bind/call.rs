//! Calls by name: aggregates, scalar functions, and what to say of all other names.

use planlab_plan::{
    AggregateFunction, DatePart, Error, Expr, Function, Positional, Result, Span, Type, Value, WindowFunction,
};

use super::Binder;
use super::expr::apply;
use crate::Word;
use crate::syntax::{self, Call};

const GROUPING_NAMES: [&str; 2] = ["grouping", "grouping_id"];

const COALESCE_NAMES: [&str; 2] = ["coalesce", "ifnull"];

/// `year(x)` is short for `EXTRACT(year FROM x)`.
const PART_NAMES: &str = "year quarter month week day hour minute second dayofweek dayofyear isodow epoch";

/// Functions of PostgreSQL and DuckDB that are not misspellings, but are still missing here.
const MISSING: &str = "acos age any_value approx_count_distinct arg_max arg_min array array_agg ascii asin \
    atan atan2 bit_and bit_length bit_or bool_and bool_or cbrt chr concat_ws contains corr cos cot count_if \
    covar_pop covar_samp cume_dist date date_add date_diff date_sub dateadd datediff dayname degrees dense_rank \
    ends_with every first first_value format gcd generate_series getdate group_concat grouping hash if iif initcap \
    isfinite isnan json_extract lag last last_day last_value lcm lead len list listagg log2 lpad make_date \
    make_timestamp max_by md5 median min_by mode monthname now nth_value ntile nvl octet_length percent_rank \
    percentile_cont percentile_disc pi printf quantile quantile_cont radians rank regexp_extract regexp_like \
    regexp_matches regexp_replace repeat reverse row row_number rpad sin split_part stddev stddev_pop stddev_samp \
    strftime string_agg string_split strptime tan to_char to_date to_timestamp today translate trunc typeof unnest \
    uuid var_pop var_samp variance version";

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
                if is_grouping {
                    self.mask(args, alias, span)
                } else {
                    self.scalar_call(&lower, args, call.name.span)
                }
            }
        }
    }

    fn scalar_call(&mut self, name: &str, args: &[syntax::Expr], name_span: Span) -> Result<Expr> {
        match (Function::named(name), args) {
            (Some(function), _) => apply(function, self.exprs(args)?),
            (None, [moment]) if DatePart::named(name).is_some() => {
                let part = Expr::literal(Value::text(name), Type::Text).at(name_span);
                apply(Function::Extract, vec![part, self.expr(moment)?])
            }
            (None, [_, ..]) if name == "coalesce" => self.coalesce(args),
            (None, [_, _]) if name == "ifnull" => self.coalesce(args),
            (None, _) => Err(Error::binding(match name {
                "coalesce" => "coalesce takes one value or more".to_owned(),
                "ifnull" => "ifnull takes two values".to_owned(),
                _ => format!("{name} takes one date or time"),
            })),
        }
    }
}

/// Refuses what only the call of an aggregate can have.
fn check_plain(call: &Call, takes_ignore_nulls: bool) -> Result<()> {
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

fn scalar_names() -> impl Iterator<Item = &'static str> {
    let functions = Function::ALL.iter().flat_map(|function| function.call_names());
    functions.chain(COALESCE_NAMES).chain(PART_NAMES.split(' '))
}

fn unknown_function(name: &Word, lower: &str) -> Error {
    if MISSING.split(' ').any(|missing| missing == lower) {
        return Error::unsupported(format!("the function {lower} is not supported yet")).at(name.span);
    }
    let known = AggregateFunction::names().chain(scalar_names());
    let known = known.chain(Positional::ALL.map(Positional::name)).chain(GROUPING_NAMES);
    Error::binding(format!("there is no function {}", name.text)).at(name.span).did_you_mean(lower, known)
}
