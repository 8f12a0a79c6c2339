//! DESCRIBE and SHOW TABLES. Their columns are DuckDB's.

use planlab_plan::{Arrange, OutputColumn, Result, Value};
use planlab_protocol::{ColumnDefault, Constraint, ConstraintKind};
use planlab_sql::{Fragment, Word};

use crate::tables::{Entry, output_columns};
use crate::{Rows, Session};

const DESCRIPTION: [&str; 6] = ["column_name", "column_type", "null", "key", "default", "extra"];

impl Session {
    pub(crate) fn describe(&self, name: Option<&Word>, query: &Fragment) -> Result<Rows> {
        if let Some(table) = name.and_then(|name| self.tables.find(name).ok()) {
            let rows = (0..table.def.columns.len()).map(|column| describe_column(&table, column));
            return Ok(Rows::listed(&DESCRIPTION, rows.collect()));
        }
        let (plan, _) = self.bind(query.query()).map_err(|error| query.place(error))?;
        let row = |named: &OutputColumn| {
            let known = [&named.name, &named.column.ty().to_string(), "YES"].map(Value::text);
            known.into_iter().chain([Value::Null, Value::Null, Value::Null]).collect()
        };
        Ok(Rows::listed(&DESCRIPTION, output_columns(&plan).iter().map(row).collect()))
    }

    pub(crate) fn show_tables(&self) -> Rows {
        let views = self.tables.views().iter().map(|view| view.name.as_str());
        let mut names: Vec<&str> =
            self.tables.entries().iter().map(|table| table.name()).chain(views).collect();
        names.arrange();
        Rows::listed(&["name"], names.into_iter().map(|name| vec![Value::text(name)]).collect())
    }
}

fn describe_column(table: &Entry, position: usize) -> Vec<Value> {
    let column = &table.def.columns[position];
    let own: Vec<&Constraint> =
        table.constraints.iter().filter(|other| other.columns.contains(&column.name)).collect();
    let key = match own.iter().any(|key| key.kind == ConstraintKind::PrimaryKey) {
        true => Some("PRI"),
        false => own.iter().any(|key| key.is_key()).then_some("UNI"),
    };
    let default = table.defaults[position].as_ref().map(|default| match default {
        ColumnDefault::Expression(sql) => sql.as_str(),
        ColumnDefault::Serial(_) => "serial",
    });
    let others = own.iter().filter(|other| other.is_index() || !other.is_key()).map(ToString::to_string);
    let extra = others.collect::<Vec<_>>().join("; ");
    let (ty, nullable) = (column.ty.to_string(), if column.not_null { "NO" } else { "YES" });
    let extra = Some(extra.as_str()).filter(|extra| !extra.is_empty());
    let cells = [Some(column.name.as_str()), Some(&ty), Some(nullable), key, default, extra];
    cells.map(|cell| cell.map_or(Value::Null, Value::text)).into()
}
