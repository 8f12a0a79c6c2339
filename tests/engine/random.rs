//! The short run of the property test.

use std::io::Write;

use planlab_tests::generate::Case;
use planlab_tests::property::{DuckDb, News, Run, SKIPPED};

const QUERIES: u64 = 1000;

#[test]
fn every_step_of_a_random_query_gives_the_same_rows() {
    let run = Run { seeds: 0..QUERIES, threads: 2, reports_per_fault: 1, uses_duckdb: true };
    let tally = run.start(&|news| {
        if let News::Found(script) = news {
            println!("{script}");
        }
    });
    assert_eq!(tally.failed(), 0, "{tally}");
    // A generator whose queries give nothing, or cannot run, would prove nothing.
    assert!(tally.with_rows > QUERIES * 2 / 5 && tally.too_large < QUERIES / 10, "{tally}");
    assert!(tally.never_fired().len() < tally.firings.len() / 3, "{tally}");
    assert!(tally.losers > QUERIES * 2, "{tally}");
    for operator in [
        "UnionExchange",
        "HashToRandomExchange",
        "BroadcastExchange",
        "IndexScan",
        "HashJoin",
        "MergeJoin",
        "NestedLoopJoin",
        "IndexJoin",
        "HashAgg",
        "StreamAgg",
    ] {
        assert!(tally.operators.get(operator).is_some_and(|plans| *plans >= 20), "{operator}: {tally}");
    }
    if DuckDb::from_environment().is_some() {
        assert!(tally.duckdb_agreed > QUERIES * 9 / 10, "{tally}");
    } else {
        // The test harness hides what `eprintln!` writes.
        writeln!(std::io::stderr(), "{SKIPPED}").unwrap();
    }
}

#[test]
fn a_seed_always_gives_the_same_case() {
    assert_eq!(Case::new(7).script(), Case::new(7).script());
    assert_ne!(Case::new(7).script(), Case::new(8).script());
}
