//! The search finds the cheapest order: that of a brute force, and those of the lessons.

use fastrand::Rng;
use planlab_optimizer::search::Event;
use planlab_tests::lab::Lab;

use super::graphs::{Graph, SHAPES, Shape};

fn cost(lab: &mut Lab, order: &str, query: &str) -> f64 {
    let traced = lab.trace(&format!("SET planner.join_order = '{order}'; {query}")).unwrap();
    traced.searched().unwrap().best().cost
}

#[track_caller]
fn assert_close(found: f64, expected: f64, place: &str) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected} for {place}");
}

fn textbook(mut lab: Lab, schema: &str) -> Lab {
    lab.rows(&format!("SET planner.profile = 'textbook'; {schema}")).unwrap();
    lab
}

#[test]
fn the_textbook_cost_is_that_of_a_brute_force() {
    let mut greedy_losses = 0;
    for seed in 0..72 {
        let (shape, count) = (SHAPES[seed % 6], 3 + seed / 6 % 6);
        let graph = Graph::random(shape, count, &mut Rng::with_seed(seed as u64));
        let (schema, query) = (graph.schema(&mut || false), graph.query());
        let (mut lab, place) = (textbook(Lab::empty(), &schema), format!("{schema}\n{query}"));
        let least = graph.least_output(graph.all(), false);
        assert_close(cost(&mut lab, "dphyp", &query), least, &place);
        if shape != Shape::Hyper {
            assert_close(cost(&mut lab, "selinger", &query), graph.least_output(graph.all(), true), &place);
        }
        let greedy = cost(&mut lab, "greedy", &query) / least;
        assert!(greedy > 0.999_999, "{place}");
        greedy_losses += usize::from(greedy > 1.000_001);
    }
    assert!(greedy_losses >= 10, "the graphs are too easy: greedy lost on {greedy_losses}");
}

#[test]
fn the_default_cost_is_the_least_of_all_trees_planned_as_written() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed as u64);
        let graph = Graph::random(SHAPES[seed % 6], 4 + seed / 6 % 2, &mut random);
        let (schema, query) = (graph.schema(&mut || random.u8(..3) == 0), graph.query());
        let mut lab = Lab::empty();
        lab.rows(&schema).unwrap();
        let trees = graph.trees(graph.all());
        let costs = trees.iter().map(|tree| cost(&mut lab, "as_written", &format!("SELECT * FROM {tree}")));
        let least = costs.fold(f64::INFINITY, f64::min);
        assert_close(cost(&mut lab, "dphyp", &query), least, &format!("{schema}\n{query}"));
    }
}

#[test]
fn pruning_whole_joins_of_a_large_memo_keeps_the_winners_cost() {
    let settings = ["", "SET planner.enable_hashjoin = off;", "SET planner.profile = 'drill';"];
    let mut pruned = 0;
    for seed in 0..36 {
        let mut random = Rng::with_seed(seed as u64);
        let shape = [Shape::Star, Shape::Cycle, Shape::Sparse][seed % 3];
        let graph = Graph::random(shape, 8, &mut random);
        let schema = graph.schema(&mut || random.bool());
        let query = graph.query() + ["", " ORDER BY t0.c0", " ORDER BY t1.c0 LIMIT 5", ""][seed % 4];
        let mut lab = Lab::empty();
        lab.rows(&format!("{schema} {} SET planner.search_budget = 2000000", settings[seed / 12])).unwrap();
        let bounded = lab.trace(&query).unwrap();
        let bounded = bounded.searched().unwrap();
        pruned += bounded.events().iter().filter(|event| matches!(event, Event::JoinPruned { .. })).count();
        let full = cost(&mut lab, "dphyp", &format!("SET planner.enable_pruning = off; {query}"));
        assert_close(bounded.best().cost, full, &format!("{schema}\n{query}"));
    }
    assert!(pruned > 1000, "only {pruned} joins were pruned whole");
}

#[test]
fn a_search_that_falls_back_lies_between_the_exact_one_and_greedy() {
    let mut gains = 0;
    for seed in 0..24 {
        let graph = Graph::random(SHAPES[seed % 6], 8, &mut Rng::with_seed(seed as u64));
        let (mut lab, query) = (textbook(Lab::empty(), &graph.schema(&mut || false)), graph.query());
        let [exact, greedy] = ["dphyp", "greedy"].map(|order| cost(&mut lab, order, &query));
        let between = cost(&mut lab, "dphyp", &format!("SET planner.join_budget = 60; {query}"));
        assert!(
            exact <= between * 1.000_001 && between <= greedy * 1.000_001,
            "{exact}, {between}, {greedy}: {query}"
        );
        gains += usize::from(between < greedy * 0.999_999);
    }
    assert!(gains > 0, "the exact search of the rest never beat greedy");
}

#[test]
fn the_smallest_join_first_is_not_the_best() {
    let mut lab = textbook(Lab::with_samples(), "");
    let query =
        "SELECT * FROM lesson.a, lesson.b, lesson.c, lesson.d WHERE a.x = b.x AND b.y = c.y AND c.z = d.z";
    assert_close(cost(&mut lab, "greedy", query), 130.0, "greedy");
    assert_close(cost(&mut lab, "dphyp", query), 65.0, "dphyp");
    assert_close(cost(&mut lab, "as_written", query), 115.0, "as_written");
}

#[test]
fn a_left_deep_tree_is_not_enough() {
    let mut lab = textbook(Lab::with_samples(), "");
    let query =
        "SELECT * FROM lesson.p, lesson.q, lesson.r, lesson.s WHERE p.x = q.x AND q.y = r.y AND r.z = s.z";
    assert_close(cost(&mut lab, "dphyp", query), 30.0, "dphyp");
    assert_close(cost(&mut lab, "selinger", query), 1020.0, "selinger");
}
