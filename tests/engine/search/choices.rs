//! Which methods win, and why.

use planlab_optimizer::Estimator;
use planlab_optimizer::search::Outcome;
use planlab_plan::Method;
use planlab_tests::lab::Lab;

use super::{members, operators, record, small_lab, traced};

fn chosen(lab: &mut Lab, script: &str) -> String {
    operators(record(&traced(lab, script)).plan())
}

#[test]
fn an_index_wins_for_a_narrow_range_and_loses_for_a_wide_one() {
    let mut lab = Lab::with_samples();
    assert_eq!(chosen(&mut lab, "SELECT * FROM shop_orders WHERE id < 20"), "Output IndexScan");
    let wide = traced(&mut lab, "SELECT * FROM shop_orders WHERE id < 20000");
    let wide = record(&wide);
    assert_eq!(operators(wide.plan()), "Output TableScan");
    let index = members(wide).find(|member| wide.memo()[*member].rule.name == "index_scan").unwrap();
    assert!(wide.alternative(index, &mut Estimator::default()).unwrap().cost > wide.best().cost);
}

#[test]
fn a_dearer_merge_join_wins_by_saving_the_sort() {
    let mut lab = Lab::with_samples();
    let join = "SELECT o.id, o.day, i.quantity FROM shop_orders o JOIN shop_items i ON i.order_id = o.id";
    let off = "SET planner.enable_pruning = off;";
    assert_eq!(chosen(&mut lab, &format!("{off} {join}")), "Output HashJoin TableScan TableScan");
    let ordered = traced(&mut lab, &format!("{off} {join} ORDER BY o.id"));
    let ordered = record(&ordered);
    let cost = |rule: &str| {
        let made =
            members(ordered).map(|member| &ordered.memo()[member]).filter(|member| member.rule.name == rule);
        let costs = made.filter_map(|member| match member.physical()?.outcome {
            Outcome::Costed { cost } => Some(cost),
            _ => None,
        });
        costs.fold(f64::MAX, f64::min)
    };
    assert!(cost("merge_join") > cost("hash_join"));
    assert_eq!(operators(ordered.plan()), "Output MergeJoin IndexScan IndexScan");
}

#[test]
fn a_merge_join_does_not_win_by_merging_on_a_key_of_few_values() {
    let mut lab = Lab::empty();
    lab.rows(
        "CREATE TABLE a AS SELECT n, n / 4000 AS g FROM generate_series(1, 10000) s(n);
         CREATE TABLE b AS SELECT * FROM a; CREATE INDEX ON a (g); CREATE INDEX ON b (g)",
    )
    .unwrap();
    for profile in ["default", "calcite", "drill"] {
        for query in [
            "SELECT count(*) FROM a JOIN b ON a.n = b.n AND a.g = b.g",
            "SELECT count(*) FROM a WHERE n NOT IN (SELECT nullif(b.n, 5) FROM b WHERE a.g = b.g)",
        ] {
            let traced = traced(&mut lab, &format!("SET planner.profile = '{profile}'; {query}"));
            let plan = record(&traced).plan();
            let merges_by_one =
                |method: &Method| matches!(method, Method::MergeJoin { keys } if keys.len() == 1);
            assert!(!plan.nodes().any(|node| merges_by_one(node.method())), "{profile}\n{plan}");
        }
    }
}

#[test]
fn a_few_rows_are_looked_up_in_an_index() {
    let query =
        "SELECT i.price FROM shop_orders o JOIN shop_items i ON i.order_id = o.id WHERE o.customer_id = 7";
    let mut lab = Lab::with_samples();
    assert!(chosen(&mut lab, query).contains("IndexJoin"));
    assert!(chosen(&mut lab, &format!("SET planner.enable_indexjoin = off; {query}")).contains("HashJoin"));
}

#[test]
fn a_limit_makes_a_streaming_plan_cheap() {
    let mut lab = Lab::with_samples();
    let plan = |lab: &mut Lab, end: &str| chosen(lab, &format!("SELECT * FROM shop_orders ORDER BY {end}"));
    assert_eq!(plan(&mut lab, "id DESC LIMIT 3"), "Output Limit IndexScan");
    assert_eq!(plan(&mut lab, "day LIMIT 3"), "Output TopN TableScan");
    let without = "SET planner.enable_topn = off; SELECT * FROM shop_orders ORDER BY day LIMIT 3";
    assert_eq!(chosen(&mut lab, without), "Output Limit Sort TableScan");
}

#[test]
fn one_sort_serves_equal_columns_and_prefixes() {
    let off = "SET planner.enable_hashjoin = off; SET planner.enable_hashagg = off; SET planner.enable_indexscan = off;
        SET planner.enable_indexjoin = off; SET planner.enable_nestedloopjoin = off;
        SET planner.enable_early_aggregation = off;";
    let mut lab = small_lab();
    let equal = "SELECT c.x, count(*) FROM a JOIN c ON a.y = c.x GROUP BY c.x ORDER BY c.x";
    assert_eq!(
        chosen(&mut lab, &format!("{off} {equal}")),
        "Output StreamAgg MergeJoin Sort TableScan Sort TableScan"
    );
    let prefix = "SELECT x, b_id, count(*) FROM c GROUP BY x, b_id ORDER BY b_id DESC";
    assert_eq!(chosen(&mut lab, &format!("{off} {prefix}")), "Output StreamAgg Sort TableScan");
    assert_eq!(chosen(&mut lab, "SELECT count(*) FROM c ORDER BY 1"), "Output StreamAgg TableScan");
}

#[test]
fn ties_go_to_hash_joins_and_no_needless_sort() {
    let query = "SET planner.profile = 'textbook';
        SELECT a.x, count(*) FROM a, b, c WHERE b.a_id = a.id AND c.b_id = b.id GROUP BY a.x ORDER BY 1";
    let plan = chosen(&mut small_lab(), query);
    assert_eq!((plan.matches("HashJoin").count(), plan.matches("Sort").count()), (2, 1), "{plan}");
}

#[test]
fn a_method_that_is_off_runs_only_what_nothing_else_can() {
    let mut lab = small_lab();
    let off = "SET planner.enable_nestedloopjoin = off; SET planner.enable_hashjoin = off;";
    let equal = traced(&mut lab, &format!("{off} SELECT * FROM a JOIN c ON a.x = c.x"));
    assert!(operators(record(&equal).plan()).contains("MergeJoin") && record(&equal).notes().is_empty());
    let less = traced(&mut lab, &format!("{off} SELECT * FROM a JOIN c ON a.x < c.x"));
    assert!(operators(record(&less).plan()).contains("NestedLoopJoin"));
    assert!(record(&less).notes()[0].text.starts_with("Nested loop join is off"));
}

#[test]
fn rows_without_end_stream_into_their_limit() {
    let endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)";
    let mut lab = small_lab();
    for profile in ["default", "textbook", "calcite", "drill"] {
        let query = format!(
            "SET exec.row_limit = 1000000; SET planner.profile = '{profile}';
            {endless} SELECT n FROM r JOIN c ON c.x = r.n % 4 LIMIT 50"
        );
        assert_eq!(lab.rows(&query).map(|rows| rows.len()), Ok(50), "{profile}");
    }
}

#[test]
fn the_right_side_of_a_subquery_is_costed_for_each_run() {
    let query = "SET planner.program = 'push_filter_into_scan';
        SELECT (SELECT max(y) FROM b WHERE b.a_id = a.id) FROM a";
    let traced = traced(&mut small_lab(), query);
    let searched = record(&traced);
    let inputs = members(searched)
        .filter_map(|member| searched.memo()[member].physical())
        .flat_map(|member| &member.inputs);
    assert_eq!(inputs.filter(|input| input.runs == 12.0).count(), 1);
}
