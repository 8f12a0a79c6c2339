//! The table `sys.queries`.

use planlab_plan::{ColumnDef, ColumnStats, Type, Value};
use planlab_protocol::QueryState;
use planlab_storage::{Table, TableBuilder};

use super::History;

pub(crate) const QUERIES_TABLE: &str = "sys.queries";

const COLUMNS: [(&str, Type); 16] = [
    ("query_id", Type::Text),
    ("state", Type::Text),
    ("sql", Type::Text),
    ("submitted", Type::Timestamp),
    ("states", Type::Text),
    ("planning_ms", Type::Double),
    ("queued_ms", Type::Double),
    ("running_ms", Type::Double),
    ("total_ms", Type::Double),
    ("rows", Type::BigInt),
    ("workers", Type::BigInt),
    ("error", Type::Text),
    ("as_written", Type::Text),
    ("logical", Type::Text),
    ("physical", Type::Text),
    ("executable", Type::Text),
];

impl History {
    pub fn table(&self) -> Table {
        let column = |&(name, ty): &(&str, Type)| ColumnDef {
            name: name.into(),
            ty,
            not_null: false,
            stats: ColumnStats::default(),
        };
        let mut table = TableBuilder::new(COLUMNS.iter().map(column).collect());
        for record in self.records.borrow().iter() {
            let summary = record.summary();
            let time =
                |ms: Option<f64>| ms.map_or(Value::Null, |ms| Value::Double((ms * 1000.0).round() / 1000.0));
            let time_in = |states: &[QueryState]| {
                time(states.iter().filter_map(|state| summary.ms_in(*state)).reduce(|sum, ms| sum + ms))
            };
            let states: Vec<&str> = summary.states.iter().map(|(state, _)| state.name()).collect();
            let mut row = vec![
                Value::text(&summary.id),
                Value::text(summary.state().name()),
                Value::text(&summary.sql),
                Value::Timestamp((summary.submitted_at() * 1000.0) as i64),
                Value::text(states.join(" > ")),
                time_in(&[QueryState::Planning]),
                time_in(&[QueryState::Enqueued]),
                time_in(&[QueryState::Starting, QueryState::Running]),
                time(summary.state().is_final().then(|| summary.elapsed_ms())),
                summary.rows.map_or(Value::Null, |rows| Value::Integer(rows.into())),
                Value::Integer(summary.workers.into()),
                summary.error.as_ref().map_or(Value::Null, Value::text),
            ];
            row.extend(record.stages().into_iter().flatten().map(Value::text));
            row.resize(COLUMNS.len(), Value::Null);
            table.push_row(&row);
        }
        table.finish()
    }
}
