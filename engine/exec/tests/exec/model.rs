//! What each operator means, one row at a time and with no cleverness.

use std::cmp::Ordering;
use std::collections::HashMap;

use planlab_plan::{
    Aggregate, AggregateCall, AggregateFunction, Column, Conjunct, Error, Expr, Join, JoinKind, Op, Plan,
    Result, Side, SortKey, Value, WithId, decimal,
};

use crate::fixture::Row;

/// The values of a row's columns, and of those of the queries around it.
type Bindings = Vec<(Column, Value)>;

pub struct Model<'a> {
    tables: &'a [Vec<Row>],
    withs: HashMap<WithId, Vec<Bindings>>,
}

fn get(row: &Bindings, column: &Column) -> Value {
    row.iter().rev().find(|(own, _)| own == column).unwrap().1.clone()
}

fn eval(expr: &Expr, row: &Bindings) -> Result<Value> {
    expr.eval(&|column| get(row, column))
}

fn holds(conjuncts: &[Conjunct], row: &Bindings) -> Result<bool> {
    for term in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
        if eval(term, row)?.as_bool() != Some(true) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn extended<'a>(row: &Bindings, columns: impl IntoIterator<Item = &'a Column>, values: Row) -> Bindings {
    row.iter().cloned().chain(columns.into_iter().cloned().zip(values)).collect()
}

fn compare_rows(a: &Row, b: &Row) -> Ordering {
    a.iter().zip(b).map(|(a, b)| a.compare(b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// Items with equal keys, each group under the key of its first.
fn grouped<T>(mut items: Vec<(Row, T)>) -> Vec<(Row, Vec<T>)> {
    items.sort_by(|a, b| compare_rows(&a.0, &b.0));
    let mut groups: Vec<(Row, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.last_mut() {
            Some((last, members)) if compare_rows(last, &key).is_eq() => members.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    groups
}

fn distinct(rows: Vec<Row>) -> Vec<Row> {
    grouped(rows.into_iter().map(|row| (row, ())).collect()).into_iter().map(|(row, _)| row).collect()
}

fn sort(rows: &mut [Bindings], order: &[SortKey]) {
    rows.sort_by(|a, b| {
        let by_key = |key: &SortKey| match (get(a, &key.column), get(b, &key.column)) {
            (a, b) if a.is_null() || b.is_null() => {
                (a.is_null() != key.nulls_first).cmp(&(b.is_null() != key.nulls_first))
            }
            (a, b) if key.descending => b.compare(&a),
            (a, b) => a.compare(&b),
        };
        order.iter().map(by_key).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    });
}

impl<'a> Model<'a> {
    pub fn new(tables: &'a [Vec<Row>]) -> Model<'a> {
        Model { tables, withs: HashMap::new() }
    }

    pub fn rows(&mut self, plan: &Plan) -> Result<Vec<Row>> {
        let values = |row: Bindings| plan.props().columns.iter().map(|column| get(&row, column)).collect();
        Ok(self.run(plan, &Vec::new())?.into_iter().map(values).collect())
    }

    fn run(&mut self, plan: &Plan, outer: &Bindings) -> Result<Vec<Bindings>> {
        let own = |values: Row| extended(outer, &plan.props().columns, values);
        let mut rows = match plan.op() {
            Op::Scan(scan) => self.tables[scan.table.id.0 as usize].iter().cloned().map(own).collect(),
            Op::Values(values) => {
                let row =
                    |exprs: &Vec<Expr>| exprs.iter().map(|e| eval(e, outer)).collect::<Result<_>>().map(own);
                values.rows.iter().map(row).collect::<Result<_>>()?
            }
            Op::Project(project) => {
                let items =
                    |row| project.items.iter().map(|item| eval(&item.expr, row)).collect::<Result<_>>();
                self.run(&project.input, outer)?
                    .iter()
                    .map(|row| items(row).map(own))
                    .collect::<Result<_>>()?
            }
            Op::Join(join) => return self.join(join, None, outer),
            Op::DependentJoin(dependent) => {
                return self.join(&dependent.join, dependent.guard.as_ref(), outer);
            }
            Op::Aggregate(aggregate) => self.aggregate(aggregate, outer)?.into_iter().map(own).collect(),
            Op::Union(union) => {
                let mut rows: Vec<Row> = Vec::new();
                for branch in &union.inputs {
                    let values =
                        |row: Bindings| branch.columns.iter().map(|column| get(&row, column)).collect();
                    rows.extend(self.run(&branch.input, outer)?.into_iter().map(values));
                }
                if union.all { rows } else { distinct(rows) }.into_iter().map(own).collect()
            }
            Op::With(with) => {
                let rows = self.run(&with.definition, outer)?;
                self.withs.insert(with.id, rows);
                self.run(&with.body, outer)?
            }
            Op::WithRef(reference) => {
                let values = |row| reference.columns.iter().map(|read| get(row, &read.source)).collect();
                self.withs[&reference.id].iter().map(values).map(own).collect()
            }
            op @ (Op::Filter(_) | Op::Limit(_) | Op::Output(_)) => self.run(op.inputs()[0], outer)?,
            _ => return Err(Error::unsupported("the model lacks this operator")),
        };
        match plan.op() {
            Op::Output(output) => sort(&mut rows, &output.order),
            Op::Limit(limit) => {
                sort(&mut rows, &limit.order);
                let fetch = limit.fetch.map_or(usize::MAX, |fetch| fetch as usize);
                rows = rows.into_iter().skip(limit.offset as usize).take(fetch).collect();
            }
            _ => {}
        }
        let passing =
            |row: Bindings| holds(plan.op().conjuncts(), &row).map(|holds| holds.then_some(row)).transpose();
        rows.into_iter().filter_map(passing).collect()
    }

    /// Treats every join as dependent, which makes no difference to one that is not.
    fn join(&mut self, join: &Join<Plan>, guard: Option<&Expr>, outer: &Bindings) -> Result<Vec<Bindings>> {
        let padded = |row: &Bindings, side: &Plan| {
            extended(row, &side.props().columns, vec![Value::Null; side.props().columns.len()])
        };
        let (mut out, mut matched_right) = (Vec::new(), Vec::new());
        for left in self.run(&join.left, outer)? {
            let runs =
                guard.map_or(Ok(true), |guard| eval(guard, &left).map(|v| v.as_bool() == Some(true)))?;
            let mut matches = Vec::new();
            for (position, pair) in
                if runs { self.run(&join.right, &left)? } else { Vec::new() }.into_iter().enumerate()
            {
                if holds(&join.on, &pair)? {
                    matched_right.push(position);
                    matches.push(pair);
                }
            }
            match &join.kind {
                JoinKind::Semi => out.extend((!matches.is_empty()).then_some(left)),
                JoinKind::Anti => out.extend(matches.is_empty().then_some(left)),
                JoinKind::Mark { column, test } => {
                    out.push(extended(&left, [column], vec![mark(test, &matches)?]))
                }
                JoinKind::Single if matches.len() > 1 => return Err(Error::runtime("more than one row")),
                kind if matches.is_empty() && kind.keeps_unmatched(Side::Left) => {
                    out.push(padded(&left, &join.right))
                }
                _ => out.extend(matches),
            }
        }
        if join.kind.keeps_unmatched(Side::Right) {
            let rights = self.run(&join.right, outer)?.into_iter().enumerate();
            out.extend(
                rights.filter(|(at, _)| !matched_right.contains(at)).map(|(_, row)| padded(&row, &join.left)),
            );
        }
        Ok(out)
    }

    fn aggregate(&mut self, aggregate: &Aggregate<Plan>, outer: &Bindings) -> Result<Vec<Row>> {
        let keyed = |row: Bindings| {
            Ok((aggregate.keys.iter().map(|key| eval(&key.expr, &row)).collect::<Result<_>>()?, row))
        };
        let mut groups =
            grouped(self.run(&aggregate.input, outer)?.into_iter().map(keyed).collect::<Result<_>>()?);
        if aggregate.keys.is_empty() && groups.is_empty() {
            groups.push(Default::default());
        }
        let result = |(key, rows): (Row, Vec<Bindings>)| {
            key.into_iter().map(Ok).chain(aggregate.calls.iter().map(|(_, call)| fold(call, &rows))).collect()
        };
        groups.into_iter().map(result).collect()
    }
}

fn mark(test: &Option<Expr>, matches: &[Bindings]) -> Result<Value> {
    let Some(test) = test else { return Ok(Value::Boolean(!matches.is_empty())) };
    let outcomes = matches.iter().map(|pair| eval(test, pair)).collect::<Result<Vec<_>>>()?;
    let best = [Value::Boolean(true), Value::Null].into_iter().find(|outcome| outcomes.contains(outcome));
    Ok(best.unwrap_or(Value::Boolean(false)))
}

fn fold(call: &AggregateCall, rows: &[Bindings]) -> Result<Value> {
    let argument = call.args.first().cloned().unwrap_or(Expr::boolean(true));
    let mut values = rows.iter().map(|row| eval(&argument, row)).collect::<Result<Vec<_>>>()?;
    values.retain(|value| !value.is_null());
    if call.distinct {
        values = distinct(values.into_iter().map(|value| vec![value]).collect()).concat();
    }
    let exact_sum = || values.iter().try_fold(0_i128, |sum, value| sum.checked_add(value.as_exact()?.0));
    let sum = || match argument.ty().is_float() {
        true => Ok(values.iter().filter_map(Value::as_f64).fold(0.0, |sum, value| sum + value)),
        false => {
            exact_sum().map(|sum| decimal::to_f64(sum, argument.ty().scale())).ok_or(Error::overflow(call.ty))
        }
    };
    Ok(match call.function {
        AggregateFunction::Count => Value::Integer(values.len() as i128),
        _ if values.is_empty() => Value::Null,
        AggregateFunction::Min => values.into_iter().min_by(Value::compare).unwrap(),
        AggregateFunction::Max => values.into_iter().rev().max_by(Value::compare).unwrap(),
        AggregateFunction::Avg => Value::Double(sum()? / values.len() as f64),
        AggregateFunction::Sum if call.ty.is_float() => Value::Double(sum()?),
        AggregateFunction::Sum => Value::exact(exact_sum(), call.ty)?,
        function => unreachable!("the model has no {function:?}"),
    })
}
