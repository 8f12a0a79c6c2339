//! Tests of parsing, binding and printing, on a small catalog without rows.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test -p planlab-sql` rewrites the snapshots.

mod binding;
mod errors;
mod limits;
mod parsing;
mod printing;
mod rewritten;
mod spans;
mod views;

use std::sync::Arc;

use planlab_plan::{
    Catalog, ColumnDef, ColumnStats, Ids, Op, Plan, Result, Span, TableDef, TableId, Type, verify,
};
use planlab_sql::{Dialect, Statement, bind, parse_script, print};

const PRICE: Type = Type::Decimal { precision: 9, scale: 2 };

/// A table's name and columns.
type Declared = (&'static str, &'static [(&'static str, Type)]);

fn catalog() -> Catalog {
    use Type::{BigInt, Date, Double, Integer, SmallInt, Text};
    let tables: [Declared; 5] = [
        ("emp", &[("id", Integer), ("name", Text), ("dept_id", Integer), ("sal", PRICE), ("hired", Date)]),
        ("dept", &[("id", Integer), ("name", Text), ("quota", BigInt)]),
        ("bonus", &[("emp_id", Integer), ("amt", Double)]),
        ("odd table", &[("order", SmallInt), ("Unit Price", PRICE), ("top", Integer), ("interval", Integer)]),
        ("sys.options", &[("name", Text), ("value", Text)]),
    ];
    let column = |(name, ty): &(&str, Type)| ColumnDef {
        name: (*name).to_owned(),
        ty: *ty,
        not_null: false,
        stats: ColumnStats::default(),
    };
    let table = |(id, (name, columns)): (u32, Declared)| {
        let columns = columns.iter().map(column).collect();
        Arc::new(TableDef::new(TableId(id), name, columns, 10))
    };
    (0..).zip(tables).map(table).collect()
}

/// Step 0 of the script's first statement, verified.
fn try_bind(sql: &str) -> Result<(Plan, Ids)> {
    try_bind_in(&catalog(), sql)
}

fn try_bind_in(catalog: &Catalog, sql: &str) -> Result<(Plan, Ids)> {
    let Statement::Query(query) = parse_script(sql).remove(0)? else { panic!("not a query: {sql}") };
    let (plan, ids) = bind(&query, catalog)?;
    verify(&plan)?;
    Ok((plan, ids))
}

fn plan(sql: &str) -> Plan {
    try_bind(sql).unwrap_or_else(|error| panic!("{error}\nin {sql}")).0
}

fn marked(sql: &str, span: Option<Span>) -> &str {
    span.map_or("<nowhere>", |span| &sql[span.start..span.end])
}

/// Each query followed by what `outcome` makes of it, for a snapshot.
fn report(queries: &[&str], outcome: impl Fn(&str) -> String) -> String {
    queries.iter().map(|sql| format!("> {sql}\n{}\n\n", outcome(sql))).collect()
}

/// The plan as SQL, which has been checked to bind again with the same names and types.
fn printed(original: &Plan) -> String {
    let heading = |plan: &Plan| -> Vec<(String, Type)> {
        let Op::Output(output) = plan.op() else { panic!("the root is no Output") };
        output.columns.iter().map(|named| (named.name.clone(), named.column.ty())).collect()
    };
    let sql = print(original, Dialect::Portable);
    assert_eq!(heading(&plan(&sql)), heading(original), "{sql}");
    sql
}
