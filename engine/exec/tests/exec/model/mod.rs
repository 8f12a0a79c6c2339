//! What each operator means, one row at a time and with no cleverness.

mod groups;
mod windows;

use std::cmp::Ordering;
use std::collections::HashMap;

use planlab_plan::{
    Aggregate, Column, Conjunct, Error, Expr, GroupingSets, Join, JoinKind, Op, Plan, Recursive, Result,
    Series, SetKind, SetOperation, Side, SortKey, UnionInput, Unnest, Value, WithId, json,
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

pub fn compare_directed(a: &Value, b: &Value, descending: bool, nulls_first: bool) -> Ordering {
    match (a.is_null(), b.is_null()) {
        (false, false) if descending => b.compare(a),
        (false, false) => a.compare(b),
        (a, b) => (a != nulls_first).cmp(&(b != nulls_first)),
    }
}

fn compare_by(a: &Bindings, b: &Bindings, order: &[SortKey]) -> Ordering {
    let by_key = |key: &SortKey| {
        compare_directed(&get(a, &key.column), &get(b, &key.column), key.descending, key.nulls_first)
    };
    order.iter().map(by_key).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

fn sort(rows: &mut [Bindings], order: &[SortKey]) {
    rows.sort_by(|a, b| compare_by(a, b, order));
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
            Op::Exchange(exchange) => self.run(&exchange.input, outer)?,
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
            Op::Aggregate(Aggregate { input, keys, calls }) => {
                let all: Vec<Column> = keys.iter().map(|key| key.column.clone()).collect();
                groups::aggregate(&self.run(input, outer)?, keys, &all, calls)?.into_iter().map(own).collect()
            }
            Op::GroupingSets(GroupingSets { input, keys, sets, calls, masks }) => {
                let (input, mut rows) = (self.run(input, outer)?, Vec::new());
                for set in sets {
                    for mut row in groups::aggregate(&input, keys, set, calls)? {
                        row.extend(masks.iter().map(|mask| Value::Integer(mask.value_in(set).into())));
                        rows.push(own(row));
                    }
                }
                rows
            }
            Op::Window(window) => windows::window(window, self.run(&window.input, outer)?)?,
            Op::Series(op) => {
                let input = self.run(&op.input, outer)?;
                input.iter().map(|row| series(op, row)).collect::<Result<Vec<_>>>()?.concat()
            }
            Op::Unnest(op) => {
                let input = self.run(&op.input, outer)?;
                input.iter().map(|row| unnest(op, row)).collect::<Result<Vec<_>>>()?.concat()
            }
            Op::SetOperation(set) => self.set_operation(set, outer)?.into_iter().map(own).collect(),
            Op::Recursive(recursive) => self.recursive(recursive, outer)?.into_iter().map(own).collect(),
            Op::Union(union) => {
                let branches = union.inputs.iter().map(|branch| self.branch(branch, outer));
                let rows = branches.collect::<Result<Vec<_>>>()?.concat();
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
            op @ (Op::Filter(_) | Op::Limit(_) | Op::Sort(_) | Op::Output(_)) => {
                self.run(op.inputs()[0], outer)?
            }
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

    fn branch(&mut self, branch: &UnionInput<Plan>, outer: &Bindings) -> Result<Vec<Row>> {
        let values = |row: Bindings| branch.columns.iter().map(|column| get(&row, column)).collect();
        Ok(self.run(&branch.input, outer)?.into_iter().map(values).collect())
    }

    fn set_operation(&mut self, set: &SetOperation<Plan>, outer: &Bindings) -> Result<Vec<Row>> {
        let (left, mut right) = (self.branch(&set.left, outer)?, self.branch(&set.right, outer)?);
        let mut left = if set.all { left } else { distinct(left) };
        left.retain(|row| {
            let partner = right.iter().position(|other| compare_rows(row, other).is_eq());
            partner.map(|at| right.remove(at)).is_some() == (set.kind == SetKind::Intersect)
        });
        Ok(left)
    }

    fn recursive(&mut self, recursive: &Recursive<Plan>, outer: &Bindings) -> Result<Vec<Row>> {
        let (mut rows, mut added) = (Vec::new(), self.branch(&recursive.anchor, outer)?);
        loop {
            if !recursive.all {
                added = distinct(added);
                added.retain(|row| rows.iter().all(|seen| compare_rows(row, seen).is_ne()));
            }
            if added.is_empty() {
                return Ok(rows);
            }
            let bound = |row: &Row| extended(&Vec::new(), &recursive.columns, row.clone());
            self.withs.insert(recursive.id, added.iter().map(bound).collect());
            rows.append(&mut added);
            added = self.branch(&recursive.step, outer)?;
        }
    }
}

fn series(series: &Series<Plan>, row: &Bindings) -> Result<Vec<Bindings>> {
    let bounds = [&series.start, &series.stop, &series.step].map(|bound| eval(bound, row));
    let bounds = bounds.into_iter().collect::<Result<Row>>()?;
    let [Value::Integer(start), Value::Integer(stop), Value::Integer(step)] = bounds[..] else {
        return Ok(Vec::new());
    };
    if step == 0 {
        return Err(Error::runtime("no step"));
    }
    let values = (0..).map(|n| start + n * step).take_while(|value| (stop - value) * step.signum() >= 0);
    Ok(values.map(|value| extended(row, [&series.column], vec![Value::Integer(value)])).collect())
}

fn unnest(unnest: &Unnest<Plan>, row: &Bindings) -> Result<Vec<Bindings>> {
    let mut lists = Vec::new();
    for list in &unnest.lists {
        let whole = eval(&list.expr, row)?;
        let items = json::items(whole.as_text().unwrap_or_default());
        lists.push(items.map(|item| json::read(item, list.column.ty())).collect::<Result<Row>>()?);
    }
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    lists.extend(unnest.position.as_ref().map(|_| (1..=longest as i128).map(Value::Integer).collect()));
    let at = |index: usize| {
        lists.iter().map(|list: &Row| list.get(index).cloned().unwrap_or(Value::Null)).collect()
    };
    Ok((0..longest.max(unnest.pads.into()))
        .map(|index: usize| extended(row, unnest.columns(), at(index)))
        .collect())
}

fn mark(test: &Option<Expr>, matches: &[Bindings]) -> Result<Value> {
    let Some(test) = test else { return Ok(Value::Boolean(!matches.is_empty())) };
    let outcomes = matches.iter().map(|pair| eval(test, pair)).collect::<Result<Vec<_>>>()?;
    let best = [Value::Boolean(true), Value::Null].into_iter().find(|outcome| outcomes.contains(outcome));
    Ok(best.unwrap_or(Value::Boolean(false)))
}
