//! Reflections: their statements, what they match, how they stay right, and how they are kept.

mod advice;
mod layout;
mod matching;
mod shapes;
mod statements;
mod storage;
mod upkeep;

use std::io::Write;

use planlab_protocol::{MatchStage, ReflectionVerdict};
use planlab_tests::lab::{Lab, lines, sorted};
use planlab_tests::reflect::{KINDS, Tally, examine};

/// Each row of t has one match in u by k, and some number in w by b.
const TABLES: &str = "
    CREATE TABLE u (k BIGINT PRIMARY KEY, name TEXT, size BIGINT);
    INSERT INTO u SELECT i, 'u' || i % 3, i * 10 FROM generate_series(0, 7) s(i);
    CREATE TABLE w (b BIGINT, tag TEXT);
    INSERT INTO w VALUES (1, 'one'), (1, 'uno'), (2, 'two'), (9, 'nine'), (NULL, 'none');
    CREATE TABLE t (a BIGINT, b BIGINT, c TEXT, x BIGINT, s BIGINT NOT NULL, n BIGINT, k BIGINT NOT NULL REFERENCES u, ts TIMESTAMP);
    INSERT INTO t SELECT i % 4, i % 5, 'c' || i % 7, i % 6, i * 37 % 20000, nullif(i % 9, 0) * 300, i % 8,
        TIMESTAMP '2024-01-01' + i * INTERVAL '71 minutes 7 seconds' FROM generate_series(1, 2000) s(i)";

fn lab(script: &str) -> Lab {
    let mut lab = Lab::empty();
    run(&mut lab, &format!("{TABLES}; {script}"));
    lab
}

fn run(lab: &mut Lab, script: &str) -> Vec<String> {
    lab.rows(script).unwrap_or_else(|error| panic!("{error}\n{script}"))
}

/// What became of each reflection. Panics unless each plan that reads one gives the rows of the query as written.
fn verdicts(lab: &mut Lab, query: &str) -> Vec<ReflectionVerdict> {
    let traced = lab.trace(query).unwrap_or_else(|error| panic!("{error}\n{query}"));
    let (verdicts, expected) =
        (traced.reflection_verdicts(), sorted(lines(&traced.rows_as_written().unwrap())));
    for (position, verdict) in verdicts.iter().enumerate() {
        let plans = traced.with_and_without(position);
        assert_eq!(plans.is_some(), verdict.stage >= MatchStage::Matched, "{query}");
        for (plan, reads_it) in plans.into_iter().flatten().zip([false, true]) {
            planlab_plan::verify(&plan).unwrap_or_else(|error| panic!("{error}\n{plan}"));
            assert_eq!(plan.to_string().contains(&format!("Scan {}:", verdict.name)), reads_it, "{plan}");
            assert_eq!(sorted(lines(&traced.rows_of(&plan).unwrap())), expected, "{query}\n{plan}");
        }
    }
    assert_eq!(sorted(run(lab, &traced.sql(traced.step_count() - 1))), expected, "{query}");
    verdicts
}

/// With a raw reflection of all columns of the view.
fn reflecting(view: &str) -> Lab {
    let mut lab = lab(&format!("CREATE VIEW v AS {view}"));
    let columns = run(&mut lab, "DESCRIBE v");
    let names: Vec<&str> = columns.iter().filter_map(|column| column.split('|').next()).collect();
    run(&mut lab, &format!("ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY ({})", names.join(", ")));
    lab
}

/// The only reflection matches, and its compensation has these words.
#[track_caller]
fn serves(lab: &mut Lab, query: &str, words: &str) {
    let verdict = verdicts(lab, query).remove(0);
    assert!(verdict.stage >= MatchStage::Matched, "{query}\n{verdict:?}");
    assert!(
        verdict.compensation.join(" ").contains(words) && verdict.compensation.is_empty() == words.is_empty(),
        "{query}\n{verdict:?}"
    );
}

#[track_caller]
fn misses(lab: &mut Lab, query: &str, code: &str, words: &str) {
    let verdict = verdicts(lab, query).remove(0);
    assert!(verdict.code.as_deref() == Some(code) && verdict.reason.contains(words), "{query}\n{verdict:?}");
}

fn stage(lab: &mut Lab, query: &str) -> MatchStage {
    verdicts(lab, query)[0].stage
}

#[test]
fn random_reflections_change_no_result() {
    let mut tally = Tally::default();
    for seed in 0..60 {
        examine(seed, &mut tally).unwrap_or_else(|fault| panic!("{fault}"));
    }
    // The test harness hides what `eprintln!` writes.
    writeln!(std::io::stderr(), "{tally}").unwrap();
    assert!(
        tally.used * 3 >= tally.queries && tally.with_rows * 2 > tally.queries && tally.incremental >= 50,
        "{tally}"
    );
    assert!(KINDS.iter().all(|kind| tally.kinds.contains_key(*kind)), "{tally}");
}
