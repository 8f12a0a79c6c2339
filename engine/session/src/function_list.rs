//! The table `sys.functions`.

use planlab_plan::{ColumnDef, ColumnStats, Type, Value, reference};
use planlab_storage::{Table, TableBuilder};

/// One row for each name of each entry of the reference.
pub(crate) fn table() -> Table {
    let column = |name: &str| ColumnDef {
        name: name.into(),
        ty: Type::Text,
        not_null: true,
        stats: ColumnStats::default(),
    };
    let mut table =
        TableBuilder::new(["name", "family", "usage", "description", "example"].map(column).into());
    for entry in reference() {
        for name in entry.names.split(' ') {
            let name = name.to_lowercase();
            table.push_row(
                &[&name, entry.family.title(), entry.usage, entry.summary, entry.example].map(Value::text),
            );
        }
    }
    table.finish()
}
