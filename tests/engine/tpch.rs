//! All 22 TPC-H queries on generated Parquet files.

use planlab_plan::{JoinKind, Op};
use planlab_protocol::ExecMode;
use planlab_tests::lab::{Lab, sorted};
use planlab_tests::tpch::{queries, write_tables};

const SCALE: f64 = 0.005;

fn lab(name: &str) -> Lab {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    write_tables(SCALE, &folder);
    let mut lab = Lab::empty();
    for file in std::fs::read_dir(&folder).unwrap() {
        let file = file.unwrap();
        lab.load(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    lab
}

#[test]
fn every_step_gives_the_same_rows() {
    let mut lab = lab("tpch-steps");
    for (sql, number) in queries(SCALE).iter().zip(1..) {
        let proof = lab.prove(&format!("SET exec.step_row_limit = 3000000; {sql}"));
        assert!(proof.over_budget + 2 < proof.fired.len(), "hardly a step of Q{number} ran");
    }
}

#[test]
fn no_subquery_and_no_product_is_left() {
    let mut lab = lab("tpch-plans");
    for sql in queries(SCALE) {
        let traced = lab.trace(&sql).unwrap();
        let plan = traced.plan(traced.step_count() - 1);
        let is_naive = |op: &Op<_>| match op {
            Op::Join(join) => join.kind == JoinKind::Inner && join.on.is_empty(),
            op => matches!(op, Op::DependentJoin(_)),
        };
        assert!(!plan.nodes().any(|node| is_naive(node.op())), "{plan}");
        assert_eq!(lab.trace(&sql).unwrap().summary(0), traced.summary(0), "planning is not deterministic");
    }
}

#[test]
fn every_profile_gives_the_same_rows() {
    let mut lab = lab("tpch-profiles");
    for (sql, number) in queries(SCALE).iter().zip(1..) {
        let mut rows =
            |profile| lab.rows(&format!("SET planner.profile = {profile}; {sql}")).map(sorted).unwrap();
        let expected = rows("default");
        for profile in ["textbook", "calcite", "drill"] {
            assert_eq!(rows(profile), expected, "Q{number} under {profile}");
        }
    }
}

#[test]
fn generated_code_takes_most_scanned_rows_and_gives_the_same_answers() {
    let (mut lab, mut scanned, mut compiled) = (lab("tpch-compiled"), 0, 0);
    for (sql, number) in queries(SCALE).iter().zip(1..) {
        // Nothing is decoded yet, as in a first run.
        planlab_storage::limit_cache(0);
        for pipeline in lab.trace(sql).unwrap().code(ExecMode::Compiled).unwrap().pipelines {
            if pipeline.title.starts_with("TableScan") {
                (scanned, compiled) = (scanned + pipeline.source_rows, compiled + pipeline.compiled_rows);
            }
        }
        let expected = lab.rows(&format!("SET exec.mode = interpreted; SET exec.join_filters = off; {sql}"));
        for filters in ["off", "always"] {
            let script = format!("SET exec.mode = compiled; SET exec.join_filters = {filters}; {sql}");
            assert_eq!(lab.rows(&script), expected, "Q{number}, filters {filters}");
        }
    }
    assert!(scanned > 500_000 && compiled * 100 >= scanned * 80, "{compiled} of {scanned}");
}
