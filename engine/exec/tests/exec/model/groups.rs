//! What aggregates mean.

use std::cmp::Ordering;

use planlab_plan::{
    AggregateCall, AggregateFunction, Column, Error, Expr, NamedExpr, Result, Value, decimal,
};

use super::{Bindings, compare_directed, eval, grouped};
use crate::fixture::Row;

/// The keys, of which those outside `set` are NULL, and then the results.
pub fn aggregate(
    input: &[Bindings],
    keys: &[NamedExpr],
    set: &[Column],
    calls: &[(Column, AggregateCall)],
) -> Result<Vec<Row>> {
    let keyed = |row: &Bindings| {
        let key =
            |key: &NamedExpr| if set.contains(&key.column) { eval(&key.expr, row) } else { Ok(Value::Null) };
        Ok((keys.iter().map(key).collect::<Result<_>>()?, row.clone()))
    };
    let mut groups = grouped(input.iter().map(keyed).collect::<Result<_>>()?);
    if set.is_empty() && groups.is_empty() {
        groups.push((vec![Value::Null; keys.len()], Vec::new()));
    }
    let result = |(key, rows): (Row, Vec<Bindings>)| {
        key.into_iter().map(Ok).chain(calls.iter().map(|(_, call)| fold(call, rows.iter()))).collect()
    };
    groups.into_iter().map(result).collect()
}

pub fn fold<'a>(call: &AggregateCall, rows: impl Iterator<Item = &'a Bindings>) -> Result<Value> {
    let mut read: Vec<(Row, Row)> = Vec::new();
    for row in rows {
        if eval(call.filter.as_ref().unwrap_or(&Expr::boolean(true)), row)? == Value::Boolean(true) {
            let args = call.args.iter().map(|arg| eval(arg, row)).collect::<Result<_>>()?;
            read.push((args, call.order.iter().map(|key| eval(&key.expr, row)).collect::<Result<_>>()?));
        }
    }
    if call.distinct {
        read = grouped(read).into_iter().map(|(args, mut keys)| (args, keys.remove(0))).collect();
    }
    read.sort_by(|(_, a), (_, b)| {
        let keys = call.order.iter().zip(a.iter().zip(b));
        let mut orders = keys.map(|(key, (a, b))| compare_directed(a, b, key.descending, key.nulls_first));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    });
    of_arguments(call, &read.into_iter().map(|(args, _)| args).collect::<Vec<_>>())
}

fn of_arguments(call: &AggregateCall, rows: &[Row]) -> Result<Value> {
    use AggregateFunction::{Avg, Count, Max, Min, Sum};
    let Some(argument) = call.args.first() else { return Ok(Value::Integer(rows.len() as i128)) };
    let values: Row = rows.iter().map(|row| row[0].clone()).filter(|value| !value.is_null()).collect();
    let exact_sum = || values.iter().try_fold(0_i128, |sum, value| sum.checked_add(value.as_exact()?.0));
    let sum = || match argument.ty().is_float() {
        true => Ok(values.iter().filter_map(Value::as_f64).fold(0.0, |sum, value| sum + value)),
        false => {
            exact_sum().map(|sum| decimal::to_f64(sum, argument.ty().scale())).ok_or(Error::overflow(call.ty))
        }
    };
    Ok(match call.function {
        Count => Value::Integer(values.len() as i128),
        Min | Max | Avg | Sum if values.is_empty() => Value::Null,
        Min => values.into_iter().min_by(Value::compare).unwrap(),
        Max => values.into_iter().rev().max_by(Value::compare).unwrap(),
        Avg => Value::Double(sum()? / values.len() as f64),
        Sum if call.ty.is_float() => Value::Double(sum()?),
        Sum => Value::exact(exact_sum(), call.ty)?,
        _ => {
            let mut accumulator = call.accumulator();
            rows.iter().try_for_each(|row| accumulator.add(row))?;
            accumulator.result()?
        }
    })
}
