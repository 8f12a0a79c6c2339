//! `generate_series` and `range` in FROM, and `generate_series` as a select item.

use planlab_plan::{Comparison, Error, Expr, Result, Series, Span, Type, Value, comma_separated, same_name};

use super::Binder;
use super::scope::{Field, Relation, TableName};
use super::subquery::{Attachment, columns_of};
use super::unnest::UNNEST;
use crate::Word;
use crate::syntax::{self, Form, Table};
use crate::words::FILE_READERS;

pub(super) const SERIES: &str = "generate_series";

const TABLE_FUNCTIONS: [&str; 3] = [SERIES, "range", UNNEST];

/// Table functions of PostgreSQL and DuckDB that are not misspellings.
const MISSING: [&str; 2] = ["flatten", "json_each"];

impl Binder<'_> {
    pub(super) fn table_function(
        &mut self,
        name: &Word,
        args: &[syntax::Expr],
        table: &Table,
    ) -> Result<Relation> {
        let (function, span) = (name.text.to_lowercase(), table.span);
        if !TABLE_FUNCTIONS.contains(&function.as_str()) {
            return Err(unknown_table_function(&function).at(name.span));
        }
        let args = self.exprs(args)?;
        let [start, stop, step] = bounds(&function, args).map_err(|error| error.at(span))?;
        let stop = self.pin(stop, span)?;
        let alias = table.alias.as_ref();
        let label = alias.map_or(&function, |alias| &alias.columns.first().unwrap_or(&alias.name).text);
        let column = self.ids.column(label, label, start.ty());
        let input = self.one_row(span)?;
        let input = self.attach(input, &columns_of([&start, &stop, &step]))?;
        let series = Series { input, column: column.clone(), start, stop: stop.clone(), step };
        let mut plan = self.node(series, span)?;
        if function == "range" {
            self.repeat(&stop, span)?;
            let before_stop = Expr::comparison(Comparison::NotEqual, Expr::column(&column), stop).at(span);
            plan = self.filter(plan, before_stop, span)?;
        }
        // PostgreSQL names the column after a bare alias, and DuckDB after the function.
        let field = Field::new(Some(TableName { visible: name.clone(), hidden: None }), label, &column);
        let synonym = alias.is_some_and(|alias| alias.columns.is_empty()).then_some(function);
        Ok(Relation { plan, fields: vec![Field { synonym, ..field }], order: Vec::new() })
    }

    /// As in PostgreSQL, each row is repeated for each value of the series.
    pub(super) fn selected_series(
        &mut self,
        args: &[syntax::Expr],
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        if !std::mem::take(&mut self.scope.admits_series)
            || self.scope.attachments.iter().any(Attachment::is_series)
        {
            return Err(Error::unsupported(format!(
                "{SERIES} can stand in FROM, or begin one item of a select list"
            )));
        }
        let bounds = bounds(SERIES, self.exprs(args)?)?;
        let column = self.labels.column(&mut self.ids, SERIES, None, alias, bounds[0].ty());
        Ok(self.add_attachment(Attachment::series(column, bounds, span)))
    }
}

/// Whether a select item is a series, or begins with one, as `generate_series(…)::DATE` does.
pub(super) fn begins_with_series(item: &syntax::Expr) -> bool {
    match (&item.form, item.args.first()) {
        (Form::Call(call), _) => same_name(&call.name.text, SERIES),
        (Form::Cast(_) | Form::Apply(_), Some(first)) => begins_with_series(first),
        _ => false,
    }
}

/// The start, the stop and the step, with the types that a series takes.
fn bounds(function: &str, args: Vec<Expr>) -> Result<[Expr; 3]> {
    let span: Option<Span> = args.first().and_then(Expr::span);
    let number = |value| Expr::literal(Value::Integer(value), Type::BigInt).at(span);
    let is_of_times =
        args.iter().any(|arg| matches!(arg.ty(), Type::Date | Type::Timestamp | Type::Interval));
    let misused = || {
        Error::binding(format!(
            "{function} cannot take ({}); it is used as {function}([start,] stop [, step]) with whole numbers, \
             or as {function}(start, stop, interval) with dates or timestamps",
            comma_separated(args.iter().map(Expr::ty))
        ))
    };
    let [start, stop, step] = match args.as_slice() {
        [stop] if !is_of_times => [number(0), stop.clone(), number(1)],
        [start, stop] if !is_of_times => [start.clone(), stop.clone(), number(1)],
        [start, stop, step] => [start.clone(), stop.clone(), step.clone()],
        _ => return Err(misused()),
    };
    let typed = |value: Expr, ty: Type| {
        let fits = value.ty().common(ty) == Some(ty)
            || (value.ty().is_integer() && ty.is_integer())
            || matches!(value.as_literal(), Some(Value::Text(_)));
        if fits { value.coerce(ty) } else { Err(misused()) }
    };
    let (ty, step_type) =
        if is_of_times { (Type::Timestamp, Type::Interval) } else { (Type::BigInt, Type::BigInt) };
    Ok([typed(start, ty)?, typed(stop, ty)?, typed(step, step_type)?])
}

fn unknown_table_function(name: &str) -> Error {
    match name {
        _ if FILE_READERS.contains(&name) => Error::unsupported(format!(
            "{name} takes only the path of a file; set how it is read in its import settings, or with --with"
        )),
        _ if MISSING.contains(&name) => {
            Error::unsupported(format!("the table function {name} is not supported yet"))
        }
        _ => Error::binding(format!("there is no table function {name}")).did_you_mean(name, TABLE_FUNCTIONS),
    }
}
