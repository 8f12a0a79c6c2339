//! A table of text without NULLs, as those of `sys` are.

use planlab_plan::{ColumnDef, ColumnStats, Type, Value};
use planlab_storage::{Table, TableBuilder};

pub(crate) fn text_table<const N: usize>(names: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Table {
    let column = |name: &str| ColumnDef {
        name: name.into(),
        ty: Type::Text,
        not_null: true,
        stats: ColumnStats::default(),
    };
    let mut table = TableBuilder::new(names.map(column).into());
    rows.for_each(|row| table.push_row(&row.map(Value::text)));
    table.finish()
}
