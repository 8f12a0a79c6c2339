//! Statistics that helpers collect for the session.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, Float32Array, Int64Array, RecordBatch,
    StringArray, TimestampMicrosecondArray,
};
use planlab_session::{Arrival, ByteSource, Helper, Later, Workers};
use planlab_tests::lab::Lab;

use super::{SPREAD, parquet_of};

const QUERY: &str = "SELECT DISTINCT * FROM mixed";

/// One helper that does all that it is told at once, and so is always ahead of the session.
struct Prompt {
    helper: RefCell<Helper>,
    /// What it reads in place of the file that it is given.
    file: Option<Arc<dyn ByteSource>>,
    letters: RefCell<VecDeque<Vec<u8>>>,
}

impl Workers for Prompt {
    fn automatic_count(&self) -> u32 {
        2
    }
    fn blocks(&self) -> bool {
        true
    }
    fn start(&self, _: usize) {}
    fn stop(&self, _: usize) {}
    fn share(&self, _: usize, key: u32, files: Vec<Arc<dyn ByteSource>>) {
        self.helper.borrow_mut().attach(key, self.file.clone().map_or(files, |file| vec![file]));
    }
    fn send(&self, _: usize, letter: Vec<u8>) {
        let mut helper = self.helper.borrow_mut();
        helper.receive(letter);
        while helper.work(&mut |_, letter| self.letters.borrow_mut().push_back(letter)) {}
    }
    fn receive(&self) -> Option<Arrival> {
        self.letters.borrow_mut().pop_front().map(Arrival::Letter)
    }
    fn wait(&self) {}
}

fn mixed(groups: i64, group_rows: i64, first: i64) -> Vec<u8> {
    parquet_of((0..groups).map(|group| {
        let ids = || first + group * group_rows..first + (group + 1) * group_rows;
        let skewed = || ids().map(|id| (id % 9 > 0).then_some(if id % 3 == 0 { 7 } else { id * 31 % 5003 }));
        let floats = ids().map(|id| [f32::NAN, -0.0, id as f32 / 3.0][id as usize % 3]);
        let decimals = Decimal128Array::from_iter_values(ids().map(|id| i128::from(id) << 70));
        let columns: [(&str, ArrayRef, bool); 9] = [
            ("id", Arc::new(Int64Array::from_iter_values(ids())), false),
            ("skewed", Arc::new(Int64Array::from_iter(skewed())), true),
            ("ratio", Arc::new(Float32Array::from_iter_values(floats)), false),
            ("wide", Arc::new(decimals.with_precision_and_scale(38, 2).unwrap()), false),
            ("word", Arc::new(StringArray::from_iter(skewed().map(|n| Some(format!("é{}", n?))))), true),
            ("bytes", Arc::new(BinaryArray::from_iter_values(ids().map(|id| [id as u8, 0xFF]))), false),
            ("flag", Arc::new(BooleanArray::from_iter(skewed().map(|n| Some(n? == 7)))), true),
            ("never", Arc::new(Date32Array::from_iter(ids().map(|_| None))), true),
            (
                "moment",
                Arc::new(TimestampMicrosecondArray::from_iter_values(ids().map(|id| id << 20))),
                false,
            ),
        ];
        RecordBatch::try_from_iter_with_nullable(columns).unwrap()
    }))
}

/// All that the planner knows of each column.
fn statistics(file: &[u8], setup: &str, helpers_file: Option<Vec<u8>>) -> Vec<String> {
    let host = Prompt {
        helper: Helper::new(1, || 0.0, Later::linked).into(),
        file: helpers_file.map(|bytes| Arc::new(bytes) as _),
        letters: RefCell::default(),
    };
    let mut lab = Lab(Lab::empty().0.with_workers(host));
    lab.load("mixed.parquet", file);
    let traced = lab.trace(&format!("{setup} {QUERY}")).unwrap();
    let table = &traced.plan(0).scans().next().unwrap().table;
    table.columns.iter().map(|column| format!("{:?}", column.stats)).collect()
}

#[test]
fn a_helper_finds_just_what_the_session_would() {
    // The first is read whole, and the second in windows.
    for file in [mixed(4, 3000, 0), mixed(60, 200, 0)] {
        assert_eq!(statistics(&file, SPREAD, None), statistics(&file, "SET exec.workers = 1;", None));
    }
}

#[test]
fn the_session_takes_what_a_helper_has_found() {
    let (file, other) = (mixed(4, 500, 0), mixed(4, 500, 1000));
    let shared = statistics(&file, SPREAD, Some(other.clone()));
    assert_eq!(shared[0], statistics(&file, "", None)[0]);
    assert_eq!(shared[1..], statistics(&other, "", None)[1..]);
}

#[test]
fn what_a_helper_cannot_read_is_left_to_the_session() {
    let file = mixed(4, 500, 0);
    assert_eq!(statistics(&file, SPREAD, Some(b"no Parquet".to_vec())), statistics(&file, "", None));
}
