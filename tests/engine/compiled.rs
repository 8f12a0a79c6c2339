//! Generated code, as SQL and its options reach it. The executor's own tests hold it to the kernels and the reference.

use planlab_protocol::{CodeRun, ExecMode};
use planlab_tests::lab::Lab;

const COMPILED: &str = "SET exec.mode = 'compiled';";
const JOIN: &str = "SELECT d.name, sum(e.sal * 2) FROM emp e JOIN dept d ON e.dept_id = d.id WHERE e.sal > 10 GROUP BY d.name";

fn code(lab: &mut Lab, script: &str) -> CodeRun {
    lab.trace(script).unwrap().code(ExecMode::Compiled).unwrap()
}

#[test]
fn explain_analyze_marks_what_ran_as_code_and_says_when_it_came_from_the_cache() {
    let mut lab = Lab::with_samples();
    let mut explain =
        |mode| lab.rows(&format!("SET exec.mode = '{mode}'; EXPLAIN ANALYZE {JOIN}")).unwrap().join("\n");
    for mode in ["interpreted", "auto"] {
        assert!(!explain(mode).contains("compiled"), "{mode}");
    }
    let (first, second) = (explain("compiled"), explain("compiled"));
    for operator in ["TableScan emp", "TableScan dept", "Join"] {
        assert!(first.lines().any(|line| line.contains(operator) && line.ends_with("[compiled]")), "{first}");
    }
    let probing = "probe HashJoin → HashAgg; 4 of 4 rows in generated code; code cache:";
    assert!(first.contains(&format!("{probing} 0 hits, 1 compiled now")), "{first}");
    assert!(second.contains(&format!("{probing} 1 hit, 0 compiled now")), "{second}");
}

#[test]
fn an_unknown_mode_is_refused_with_the_known_ones() {
    let error = Lab::empty().rows("SET exec.mode = 'jit'").unwrap_err();
    assert_eq!(error.message, "exec.mode is one of interpreted, compiled, auto, not 'jit'");
}

#[test]
fn a_filter_and_a_projection_merge_and_share_their_terms() {
    let run = code(
        &mut Lab::with_samples(),
        "SELECT sal * 2 + 1 AS a, sal * 2 - id AS b FROM emp WHERE sal * 2 <> id",
    );
    let steps = &run.pipelines[0].calc_steps;
    let rules: Vec<_> = steps.iter().map(|step| step.rule.as_str()).collect();
    assert_eq!(rules, ["filter_to_calc", "project_to_calc", "merge_calcs"]);
    let products =
        |lines: &[planlab_protocol::CodeLine]| lines.iter().filter(|line| line.text.contains(" * ")).count();
    assert_eq!(products(&steps[2].program), 1, "{:#?}", steps[2].program);
    assert_eq!(
        products(&run.pipelines[0].routines[0].listing),
        1,
        "{:#?}",
        run.pipelines[0].routines[0].listing
    );
}

#[test]
fn what_the_generator_lacks_is_interpreted_between_two_routines() {
    let run = code(
        &mut Lab::with_samples(),
        "SELECT count(*), max(n + 1) FROM (SELECT CAST(id * 2 || '0' AS INT) + CAST(random() * 0 AS INT) AS n FROM emp WHERE sal > 0)",
    );
    let pipeline = &run.pipelines[0];
    assert_eq!(pipeline.routines.len(), 2, "{pipeline:#?}");
    assert!(pipeline.remarks[0].starts_with("Project is interpreted, because of"), "{:?}", pipeline.remarks);
}

#[test]
fn each_execution_of_a_prepared_query_finds_its_code() {
    let mut lab = Lab::with_samples();
    lab.rows(&format!("{COMPILED} PREPARE above AS SELECT count(*) FROM emp WHERE id > $1 AND name <> $2"))
        .unwrap();
    for (least, is_hit) in [(0, false), (1, true), (2, true)] {
        let arguments = format!("above({least}, 'x{least}')");
        let explained = lab.rows(&format!("EXPLAIN ANALYZE EXECUTE {arguments}")).unwrap().join("\n");
        assert_eq!(explained.contains("0 compiled now"), is_hit, "{explained}");
        let written_out = lab.rows(&format!("SELECT count(*) FROM emp WHERE id > {least}"));
        assert_eq!(lab.rows(&format!("EXECUTE {arguments}")), written_out);
    }
}

#[test]
fn ten_thousand_shapes_leave_a_bounded_cache() {
    let mut lab = Lab::empty();
    lab.rows("CREATE TABLE t (a INT, b INT, c INT, d INT, e INT); INSERT INTO t VALUES (1, 2, 3, 4, 5), (9, 7, 8, 6, 4)").unwrap();
    let mut cache = Default::default();
    for shape in 0..10_000_usize {
        let operator = |place: u32| ["+", "-", "*", "/", "%"][shape / 5_usize.pow(place) % 5];
        let columns = (0..6).map(|place| {
            format!("{} {} e", ["a", "b", "c", "d", "a + b", "c + d"][place as usize], operator(place))
        });
        cache = code(&mut lab, &format!("SELECT {} FROM t", columns.collect::<Vec<_>>().join(", "))).cache;
    }
    assert_eq!(cache.entries, cache.capacity);
    assert!(cache.evictions > 9000, "{cache:?}");
}

#[test]
fn a_long_chain_of_projections_that_each_read_the_last_twice_stays_small() {
    let mut query = "SELECT id AS n FROM emp".to_owned();
    for _ in 0..24 {
        query = format!("SELECT (n + n) / 2 AS n FROM ({query})");
    }
    let mut lab = Lab::with_samples();
    assert_eq!(
        lab.rows(&format!("{COMPILED} {query} ORDER BY n")),
        lab.rows("SELECT id FROM emp ORDER BY id")
    );
    let traced = lab.trace(&query).unwrap();
    assert_eq!(traced.rows_of(traced.plan(0)).unwrap().count(), 4);
}

#[test]
fn budgets_and_limits_hold_in_generated_code() {
    let mut lab = Lab::empty();
    lab.rows(&format!("{COMPILED} CREATE TABLE t AS SELECT n FROM generate_series(1, 3000) g(n); SET exec.row_limit = 100000")).unwrap();
    let pairs = "FROM t a, t b WHERE a.n + b.n > 0";
    assert!(
        lab.rows(&format!("SELECT sum(a.n) {pairs}")).unwrap_err().message.contains("budget of 100,000 rows")
    );
    assert_eq!(lab.rows(&format!("SELECT a.n {pairs} LIMIT 3")).unwrap().len(), 3);
}

#[test]
fn a_join_filter_never_makes_up_a_row_that_fails() {
    let mut lab = Lab::empty();
    lab.rows(
        "CREATE TABLE wanted AS SELECT 1 AS k; CREATE TABLE few AS SELECT n AS k FROM generate_series(1, 3) g(n);
         CREATE TABLE many AS SELECT n AS k FROM generate_series(1, 100000) g(n)",
    )
    .unwrap();
    // As written, only `many` is large enough to be filtered. That would pad two rows of `few`, and divide by zero.
    let padded = "SELECT few.k, 10 / coalesce(many.k, 0) AS share FROM few LEFT JOIN many ON few.k = many.k";
    let traced = lab.trace(&format!("SELECT share FROM ({padded}) p JOIN wanted ON p.k = wanted.k")).unwrap();
    assert_eq!(planlab_tests::lab::lines(&traced.rows_of(traced.plan(0)).unwrap()), ["10"]);
}
