//! The table `sys.prepared_statements`.

use planlab_plan::{ColumnDef, ColumnStats, Type, Value};
use planlab_storage::{Table, TableBuilder};

use crate::Session;

pub(crate) const PREPARED_TABLE: &str = "sys.prepared_statements";

const COLUMNS: [(&str, Type); 5] = [
    ("name", Type::Text),
    ("statement", Type::Text),
    ("parameter_types", Type::Text),
    ("executions", Type::BigInt),
    ("times_planned", Type::BigInt),
];

impl Session {
    pub(crate) fn prepared_table(&self) -> Table {
        let column = |&(name, ty): &(&str, Type)| ColumnDef {
            name: name.into(),
            ty,
            not_null: true,
            stats: ColumnStats::default(),
        };
        let mut table = TableBuilder::new(COLUMNS.iter().map(column).collect());
        for prepared in self.prepared.iter() {
            table.push_row(&[
                Value::text(&prepared.written.name.text),
                Value::text(&prepared.written.text),
                Value::text(prepared.parameters.type_names()),
                Value::Integer(prepared.executions.into()),
                Value::Integer(prepared.times_planned.into()),
            ]);
        }
        table.finish()
    }
}
