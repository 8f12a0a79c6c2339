//! Calls of scalar functions and of shorthands.

use planlab_plan::{DatePart, Error, Expansion, Expr, Function, Result, Shorthand, Type, Value, counted};

use super::Binder;
use crate::syntax::{self, Form};

/// Functions of PostgreSQL and DuckDB that are not misspellings, but are missing here.
const MISSING: &str = "approx_count_distinct approx_quantile array decode encode flatten gen_random_uuid getdate \
    hash json_agg json_type json_valid list_concat list_distinct list_filter list_sort list_sum list_transform \
    map_extract nextval quote_ident regexp_instr regexp_match regexp_split_to_array row sha1 sha256 struct_pack \
    timezone to_number uuid version";

/// Those whose first argument may be a bare unit, as in `datediff(day, a, b)`.
const TAKE_UNITS: [&str; 4] = ["date_add", "dateadd", "date_diff", "datediff"];

/// In microseconds since 1970.
const ANOTHER_DAY_AND_TIME: i64 = 1 << 50;

impl Binder<'_> {
    /// `name` is in lower case.
    pub(super) fn scalar_call(&mut self, name: &str, args: &[syntax::Expr]) -> Result<Expr> {
        let shorthand = Shorthand::named(name).find(|shorthand| shorthand.arity.contains(&args.len()));
        let expand = match shorthand.map(|shorthand| shorthand.expansion) {
            Some(Expansion::Case) => return self.case(args, false),
            Some(Expansion::Coalesce) => return self.coalesce(args),
            Some(Expansion::Computed(expand)) => Some(expand),
            None => None,
        };
        let unit = bare_unit(name, args);
        let values = self.exprs(&args[usize::from(unit.is_some())..])?;
        let values: Vec<Expr> = unit.into_iter().chain(values).collect();
        match expand {
            Some(expand) => {
                let at = |moment| expand(name, values.clone(), moment);
                // Only the calls that read the clock differ between two moments.
                if self.parameters.executed_at.is_some() && at(0) != at(ANOTHER_DAY_AND_TIME) {
                    self.parameters.reads_clock = true;
                }
                at(self.catalog.now())
            }
            None => Function::named(name).ok_or_else(|| wrong_count(name, args.len()))?.bind(values),
        }
    }
}

fn bare_unit(name: &str, args: &[syntax::Expr]) -> Option<Expr> {
    let [syntax::Expr { form: Form::Column { table: None, name: unit }, span, .. }, _, _] = args else {
        return None;
    };
    let part = DatePart::named(&unit.text).filter(|_| TAKE_UNITS.contains(&name))?;
    Some(Expr::literal(Value::text(part.name()), Type::Text).at(*span))
}

fn wrong_count(name: &str, count: usize) -> Error {
    let usage = Shorthand::named(name).next().map_or("", |shorthand| shorthand.entry.usage);
    Error::binding(format!("{name} cannot take {}; it is used as {usage}", counted(count, "argument")))
}

pub(super) fn scalar_names() -> impl Iterator<Item = &'static str> {
    let entries = Function::ALL.iter().map(|function| function.entry());
    entries
        .chain(Shorthand::ALL.iter().map(|shorthand| &shorthand.entry))
        .flat_map(|entry| entry.call_names())
}

pub(super) fn is_missing(name: &str) -> bool {
    MISSING.split(' ').any(|missing| missing == name)
}
