//! What a plan counts on of a table. It runs only where all of that still holds.

use std::sync::Arc;

use serde_json::Value as Json;

use super::FindTable;
use super::fields::{Fields, Read, array, each, items, numbers, object, position};
use crate::{ColumnDef, ColumnStats, Index, TableDef, TableId};

const DECLARATIONS: [&str; 4] = ["columns", "keys", "indexes", "foreign_keys"];

pub(super) fn write(table: &TableDef, is_for_worker: bool) -> Json {
    let column = |column: &ColumnDef| {
        let (name, ty) = (column.name.as_str(), column.ty.to_string());
        object(vec![("name", name.into()), ("type", ty.into()), ("not_null", column.not_null.into())])
    };
    object(vec![
        ("name", table.name.as_str().into()),
        ("reflection", table.reflection.is_some().into()),
        ("id", is_for_worker.then_some(table.id.0).into()),
        ("rows", is_for_worker.then_some(table.rows).into()),
        ("columns", array(&table.columns, column)),
        ("keys", array(&table.keys, |key| numbers(key))),
        ("indexes", array(&table.indexes, |index| numbers(&index.columns))),
        ("foreign_keys", array(&table.foreign_keys, |key| numbers(&key.columns))),
    ])
}

/// Without `find_table`, it is made of what is written.
pub(super) fn read(written: &Json, find_table: Option<FindTable>) -> Read<Arc<TableDef>> {
    let name = written.text("name")?;
    let Some(find_table) = find_table else { return as_written(written, name).map(Arc::new) };
    let is_reflection = written.flag("reflection")?;
    let what = if is_reflection { "fresh reflection" } else { "table" };
    let table = find_table(name, is_reflection).ok_or_else(|| format!("there is no {what} {name}"))?;
    let today = write(&table, false);
    match DECLARATIONS.into_iter().find(|part| today[part] != written[part]) {
        Some(part) => Err(format!("{name} has other {} than the plan was made for", part.replace('_', " "))),
        None => Ok(table),
    }
}

fn as_written(written: &Json, name: &str) -> Read<TableDef> {
    let column = |column: &Json| {
        let (name, not_null) = (column.text("name")?.to_owned(), column.flag("not_null")?);
        Ok(ColumnDef { name, ty: column.ty()?, not_null, stats: ColumnStats::default() })
    };
    let positions = |part| each(written.list(part)?, |list| each(items(list)?, position));
    let index = |columns| Index { name: String::new(), columns, unique: false };
    Ok(TableDef {
        keys: positions("keys")?,
        indexes: positions("indexes")?.into_iter().map(index).collect(),
        ..TableDef::new(
            TableId(written.number("id")?.try_into().map_err(|_| "a table's id is too large")?),
            name,
            each(written.list("columns")?, column)?,
            written.number("rows")?,
        )
    })
}
