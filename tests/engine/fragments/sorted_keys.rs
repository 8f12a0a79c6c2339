//! Hash exchanges by the column that a Parquet table is stored by.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch};
use planlab_tests::lab::{Lab, sorted};

use super::{SPREAD, lab_with_events, parquet_of};

const GROUP_ROWS: i32 = 5000;
const HASHED: &str = "SET planner.enable_broadcast_join = off; SET planner.enable_multiphase_agg = off;";

/// `lines` has three rows for each `event`, so most row groups begin with the key that the last one ended with. Its
/// keys begin before those of `events` and end before them, and the third row group has NULLs.
fn lab() -> Lab {
    let group = |number: i32| {
        let rows = || number * GROUP_ROWS..(number + 1) * GROUP_ROWS;
        let event = |row: i32| (number != 2 || row % 100 > 0).then_some(row / 3 - 50);
        let columns: [(&str, ArrayRef, bool); 3] = [
            ("event", Arc::new(Int32Array::from_iter(rows().map(event))), true),
            (
                "scattered",
                Arc::new(Int32Array::from_iter_values(rows().map(|row| row * 7919 % 20_000))),
                false,
            ),
            ("amount", Arc::new(Int32Array::from_iter_values(rows().map(|row| row % 11))), false),
        ];
        RecordBatch::try_from_iter_with_nullable(columns).unwrap()
    };
    let mut lab = lab_with_events(3000);
    lab.load("lines.parquet", parquet_of((0..12).map(group)));
    lab
}

/// Those of the hash exchange.
fn bytes_moved(lab: &mut Lab, key: &str) -> u64 {
    let query = format!("SELECT sum(amount) FROM lines GROUP BY {key}");
    let lines = lab.rows(&format!("{SPREAD}{HASHED} EXPLAIN ANALYZE {query}")).unwrap();
    let exchange = lines.iter().find(|line| line.contains("HashToRandomExchange")).unwrap();
    exchange.split_once("bytes between workers: ").unwrap().1.trim_end_matches(']').parse().unwrap()
}

#[test]
fn rows_that_are_stored_by_the_key_stay_on_their_worker() {
    let lab = &mut lab();
    assert!(bytes_moved(lab, "scattered") > 200_000);
    assert!(bytes_moved(lab, "event") < 2000);
}

#[test]
fn equal_keys_meet_at_the_ends_of_row_groups_and_outside_their_ranges() {
    let lab = &mut lab();
    for query in [
        "SELECT n, count(*) FROM (SELECT event, count(*) AS n FROM lines GROUP BY event) GROUP BY n",
        "SELECT count(*), count(id), count(event), sum(id * amount) FROM lines FULL JOIN events ON id = event",
        "SELECT count(*), sum(a.amount * b.amount) FROM lines a JOIN lines b ON a.event = b.scattered",
        "SELECT count(*) FROM lines a JOIN lines b ON a.event IS NOT DISTINCT FROM b.event",
        "SELECT count(*) FROM events WHERE NOT EXISTS (SELECT 1 FROM lines WHERE event = id AND amount > 8)",
        "SELECT count(*) FROM lines JOIN events ON event = id::HUGEINT AND amount * 10 = kind",
        "SELECT count(*), sum(n) FROM (SELECT event, amount % 2, count(*) AS n FROM lines GROUP BY 1, 2)",
        "SELECT count(*) FROM (SELECT event FROM lines EXCEPT ALL SELECT id FROM events)",
        "SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY event ORDER BY amount) AS place FROM lines)",
    ] {
        let mut rows = |workers| {
            sorted(lab.rows(&format!("{SPREAD}{HASHED} SET exec.workers = {workers}; {query}")).unwrap())
        };
        let expected = rows(1);
        [2, 3, 4].into_iter().for_each(|workers| assert_eq!(rows(workers), expected, "{workers}: {query}"));
    }
}

#[test]
fn groups_are_hashed_by_one_key_only_if_it_has_many_values() {
    let lab = &mut lab();
    let mut hashed_by = |keys: &str| {
        let traced =
            lab.trace(&format!("{SPREAD}{HASHED} SELECT sum(amount) FROM lines GROUP BY {keys}")).unwrap();
        let plan = traced.plan(traced.step_count() - 1);
        plan.nodes().filter_map(|node| node.as_exchange()).map(|own| own.routing.keys().len()).max()
    };
    assert_eq!(hashed_by("amount, scattered"), Some(1));
    assert_eq!(hashed_by("amount, scattered % 500"), Some(2));
}
