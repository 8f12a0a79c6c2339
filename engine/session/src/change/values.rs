//! Values on their way into a table: computed without a plan, given by default, and converted.

use std::sync::Arc;

use planlab_plan::{
    Catalog, Column, ColumnDef, Error, Expr, Op, OutputColumn, Plan, Result, TableDef, Type, Value,
};
use planlab_protocol::ColumnDefault;
use planlab_sql::statement::TARGET;
use planlab_sql::{Query, bind, parse_query};
use planlab_storage::{Vector, VectorBuilder};

use crate::quote::quoted;
use crate::tables::{Entry, output_columns};

/// The select list of a query that reads no table. None if that takes a plan to compute.
pub(crate) fn select_list(query: &Query, now: f64) -> Result<Option<Vec<Expr>>> {
    let (plan, _) = bind(query, &Catalog::default().at(now))?;
    let [_, Op::Project(project), Op::Values(_)] = operators(&plan)[..] else { return Ok(None) };
    let expr = |named: &OutputColumn| {
        project.items.iter().find(|item| item.column == named.column).map(|item| item.expr.clone())
    };
    Ok(output_columns(&plan).iter().map(expr).collect())
}

fn operators(plan: &Plan) -> Vec<&Op<Plan>> {
    plan.nodes().map(Plan::op).collect()
}

/// For errors in text that a table keeps, whose places are not those of the script.
fn unplaced(error: Error) -> Error {
    Error { span: None, suggestion: None, ..error }
}

/// The type that prints as `name`.
pub(crate) fn type_named(name: &str) -> Result<Type> {
    Type::named(name).ok_or_else(|| Error::data(format!("there is no type {name}")))
}

pub(super) fn stored_value(sql: &str, now: f64) -> Result<Expr> {
    let list = parse_query(&format!("SELECT ({sql})"))
        .and_then(|query| select_list(&query, now))
        .map_err(unplaced)?;
    list.and_then(|mut list| list.pop())
        .ok_or_else(|| Error::binding("a DEFAULT cannot hold a subquery, an aggregate or a window function"))
}

/// The condition of a CHECK, ready to be computed.
pub(super) struct Condition {
    expr: Expr,
    read: Vec<Column>,
    /// The positions in the table of the columns that it reads.
    pub columns: Vec<usize>,
}

impl Condition {
    pub fn bind(sql: &str, alias: &str, table: &TableDef, now: f64) -> Result<Condition> {
        let catalog: Catalog =
            [Arc::new(TableDef { name: TARGET.to_owned(), ..table.clone() })].into_iter().collect();
        let sql = format!("SELECT 1 FROM \"{TARGET}\" AS {} WHERE ({sql})", quoted(alias));
        let query = parse_query(&sql).map_err(unplaced)?;
        let subquery = || Error::binding("a CHECK cannot hold a subquery");
        if query.table_names().len() > 1 {
            return Err(subquery());
        }
        let (plan, _) = bind(&query, &catalog.at(now)).map_err(unplaced)?;
        let [_, _, Op::Filter(filter), Op::Scan(scan)] = operators(&plan)[..] else { return Err(subquery()) };
        let expr = Expr::and(filter.conjuncts.iter().map(|conjunct| conjunct.expr.clone()).collect());
        let read = scan.columns.iter().filter(|read| expr.columns().contains(&read.column));
        let (read, columns) = read.map(|read| (read.column.clone(), read.index)).unzip();
        Ok(Condition { expr, read, columns })
    }

    /// Takes a value for each of its columns. NULL does not fail a CHECK.
    pub fn fails_on(&self, row: &[Value]) -> Result<bool> {
        let value = |column: &Column| {
            self.read.iter().position(|read| read == column).map_or(Value::Null, |index| row[index].clone())
        };
        Ok(self.expr.eval(&value).map_err(unplaced)?.as_bool() == Some(false))
    }
}

/// Gives the default of each column of a table.
pub(super) struct Defaults<'a> {
    columns: &'a [ColumnDef],
    exprs: Vec<Option<Expr>>,
    now: f64,
    /// With the counters as they are by now, to be put back in the table.
    pub declared: Vec<Option<ColumnDefault>>,
}

impl Defaults<'_> {
    pub fn of(table: &Entry, now: f64) -> Defaults<'_> {
        let columns = table.def.columns.as_slice();
        Defaults { columns, exprs: vec![None; columns.len()], now, declared: table.defaults.clone() }
    }

    pub fn value(&mut self, column: usize) -> Result<Value> {
        let value = match (&mut self.declared[column], &mut self.exprs[column]) {
            (None, _) => Ok(Value::Null),
            (Some(ColumnDefault::Serial(last)), _) => {
                *last += 1;
                Ok(Value::Integer((*last).into()))
            }
            (_, Some(expr)) => expr.eval(&|_| Value::Null),
            (Some(ColumnDefault::Expression(sql)), unbound) => {
                unbound.insert(stored_value(sql, self.now)?).eval(&|_| Value::Null)
            }
        };
        let ty = self.exprs[column].as_ref().map_or(Type::BigInt, Expr::ty);
        converted_value(&value.map_err(unplaced)?, ty, &self.columns[column])
    }

    pub fn vector(&mut self, column: usize, rows: usize) -> Result<Vector> {
        let mut builder = VectorBuilder::new(self.columns[column].ty);
        for _ in 0..rows {
            builder.push(&self.value(column)?);
        }
        Ok(builder.finish())
    }
}

/// A column takes whatever a CAST could convert.
pub(super) fn check_assignable(ty: Type, column: &ColumnDef) -> Result<()> {
    if ty.can_cast_to(column.ty) {
        return Ok(());
    }
    Err(Error::binding(format!(
        "the column {} is {}, and cannot take a value that is {ty}",
        column.name, column.ty
    )))
}

pub(super) fn converted_value(value: &Value, ty: Type, column: &ColumnDef) -> Result<Value> {
    let name_column = |error: Error| Error {
        message: format!("{}, in the column {}", error.message, column.name),
        ..error
    };
    value.cast_from(ty, column.ty).map_err(name_column)
}

pub(super) fn converted(vector: &Vector, ty: Type, column: &ColumnDef) -> Result<Vector> {
    if ty == column.ty {
        return Ok(vector.clone());
    }
    let mut builder = VectorBuilder::new(column.ty);
    for row in 0..vector.len() {
        builder.push(&converted_value(&vector.value(row, ty), ty, column)?);
    }
    Ok(builder.finish())
}
