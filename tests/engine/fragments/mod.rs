//! Plans with exchanges, the workers that run them, and the life of a query.

mod executable;
mod lifecycle;
mod planning;
mod sorted_keys;
mod statistics;
mod workers;

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use planlab_tests::lab::Lab;

const SPREAD: &str = "SET exec.workers = 2; SET planner.slice_target = 1;";
const GROUPS: i64 = 8;

fn parquet_of(groups: impl Iterator<Item = RecordBatch>) -> Vec<u8> {
    let groups: Vec<RecordBatch> = groups.collect();
    let mut writer = ArrowWriter::try_new(Vec::new(), groups[0].schema(), None).unwrap();
    for group in &groups {
        writer.write(group).and_then(|()| writer.flush()).unwrap();
    }
    writer.into_inner().unwrap()
}

/// The samples, and `events`: a Parquet table of eight row groups.
fn lab_with_events(group_rows: i64) -> Lab {
    let group = |number: i64| {
        let ids = || number * group_rows..(number + 1) * group_rows;
        let columns: [(&str, ArrayRef); 3] = [
            ("id", Arc::new(Int64Array::from_iter_values(ids()))),
            ("kind", Arc::new(Int64Array::from_iter(ids().map(|id| (id % 7 > 0).then_some(id % 7 * 10))))),
            ("note", Arc::new(StringArray::from_iter_values(ids().map(|id| format!("{id:0100}"))))),
        ];
        RecordBatch::try_from_iter(columns).unwrap()
    };
    let mut lab = Lab::with_samples();
    lab.load("events.parquet", parquet_of((0..GROUPS).map(group)));
    lab
}
