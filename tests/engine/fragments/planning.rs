use planlab_tests::lab::Lab;

use super::{SPREAD, lab_with_events};

const GROUPED: &str = "SELECT kind, avg(id) FROM events GROUP BY kind";
const JOINED: &str = "SELECT e.note, d.name FROM events e JOIN dept d ON d.id = e.kind";

/// The operators of the last step, from the top.
fn methods(lab: &mut Lab, script: &str) -> Vec<String> {
    let traced = lab.trace(&format!("RESET ALL; {script}")).unwrap();
    let first_word = |line: &str| line.trim().split([' ', ':']).next().unwrap().to_owned();
    traced.plan(traced.step_count() - 1).to_string().lines().map(first_word).collect()
}

fn count(lab: &mut Lab, script: &str, ending: &str) -> usize {
    methods(lab, script).iter().filter(|method| method.ends_with(ending)).count()
}

#[test]
fn a_plan_is_spread_only_if_it_is_large_and_may_be() {
    let lab = &mut lab_with_events(100);
    assert!(count(lab, &format!("{SPREAD}{GROUPED}"), "Exchange") > 0);
    for option in ["exec.workers = 1", "planner.slice_target = 100000", "planner.disable_exchanges = on"] {
        assert_eq!(count(lab, &format!("{SPREAD} SET {option}; {GROUPED}"), "Exchange"), 0, "{option}");
    }
}

#[test]
fn an_aggregate_has_two_phases_unless_that_is_forbidden() {
    let lab = &mut lab_with_events(100);
    assert_eq!(count(lab, &format!("{SPREAD}{GROUPED}"), "Agg"), 2);
    assert_eq!(count(lab, &format!("{SPREAD} SET planner.enable_multiphase_agg = off; {GROUPED}"), "Agg"), 1);
}

#[test]
fn an_aggregate_of_one_row_has_one_phase_in_every_plan() {
    let mut lab = Lab::empty();
    lab.rows("CREATE TABLE r (b INTEGER UNIQUE); INSERT INTO r VALUES (4), (3)").unwrap();
    let rules = "SET rules.filter_into_join = off; SET rules.equality_into_join = on; SET rules.remove_constant_sort_key = off;";
    let query = "SELECT DISTINCT 1 AS one FROM r, (VALUES (3)) v (c) WHERE b = c ORDER BY one";
    let traced = lab.trace(&format!("{SPREAD}{rules}{query}")).unwrap();
    let members = &traced.searched().unwrap().memo().members;
    assert!(members.iter().all(|member| member.rule.name != "split_aggregate"));
}

#[test]
fn drill_puts_no_projection_between_an_index_join_and_its_table() {
    let options = "SET planner.profile = 'drill'; SET planner.enable_hashjoin = off; SET planner.enable_mergejoin = off; SET planner.enable_nestedloopjoin = off;";
    let mut lab = Lab::with_samples();
    for columns in ["a.name", "*"] {
        let script = format!("{options} SELECT {columns} FROM dept a JOIN dept b ON a.id = b.id + 10");
        assert_eq!(count(&mut lab, &script, "IndexLookup"), 1);
        lab.prove(&script);
    }
}

#[test]
fn a_small_side_is_broadcast_unless_an_option_forbids_it() {
    let lab = &mut lab_with_events(100);
    assert_eq!(count(lab, &format!("{SPREAD}{JOINED}"), "BroadcastExchange"), 1);
    for option in ["enable_broadcast_join = off", "broadcast_threshold = 1"] {
        let script = format!("{SPREAD} SET planner.{option}; {JOINED}");
        assert_eq!(count(lab, &script, "BroadcastExchange"), 0, "{option}");
    }
}

#[test]
fn a_sort_with_a_limit_is_split_around_a_merge() {
    let script = format!("{SPREAD} SELECT id FROM events ORDER BY note DESC LIMIT 3");
    let mut found = methods(&mut lab_with_events(100), &script);
    found.retain(|method| method != "Project");
    assert_eq!(found, ["Output", "Limit", "SingleMergeExchange", "TopN", "TableScan"]);
}

#[test]
fn any_number_of_workers_gives_the_rows_of_one() {
    let lab = &mut lab_with_events(100);
    for query in [
        GROUPED,
        JOINED,
        "SELECT count(DISTINCT kind), count(*), max(note) FROM events",
        "SELECT count(*), sum(id) FROM events WHERE note = 'none'",
        "SELECT d.name, e.id FROM dept d LEFT JOIN events e ON e.kind = d.id AND e.id < 3",
        "SELECT a.id, b.id FROM events a FULL JOIN events b ON a.id = b.id + 790",
        "SELECT id FROM emp WHERE id NOT IN (SELECT kind FROM events)",
        "SELECT id, rank() OVER (PARTITION BY kind ORDER BY id) FROM events",
        "SELECT kind, count(*) FROM events GROUP BY ROLLUP (kind)",
        "SELECT id FROM events ORDER BY id DESC LIMIT 4 OFFSET 150",
    ] {
        let mut rows = |workers| {
            let script = format!("{SPREAD} SET exec.workers = {workers}; {query}");
            planlab_tests::lab::sorted(lab.rows(&script).unwrap())
        };
        let expected = rows(1);
        [2, 3, 5].into_iter().for_each(|workers| assert_eq!(rows(workers), expected, "{workers}: {query}"));
    }
}
