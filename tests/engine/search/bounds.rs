//! Pruning and budgets: the search does less, and still has a plan.

use planlab_optimizer::Profile;
use planlab_optimizer::search::{Event, Searched};
use planlab_tests::lab::{Lab, sorted};

use super::{QUERIES, are_close, record, small_lab, traced};

const SHOP: &str = "SELECT c.city, p.name, sum(i.quantity)
    FROM shop_items i, shop_orders o, shop_customers c, shop_products p, shop_orders later
    WHERE i.order_id = o.id AND o.customer_id = c.id AND i.product_id = p.id AND later.customer_id = c.id
      AND c.id < 20
    GROUP BY c.city, p.name ORDER BY c.city, p.name";

fn pruned(searched: &Searched) -> usize {
    searched.events().iter().filter(|event| matches!(event, Event::Pruned { .. })).count()
}

#[test]
fn pruning_never_changes_the_cost_of_the_winner() {
    let mut lab = small_lab();
    lab.0.load_samples();
    let switches = [
        "",
        "SET planner.enable_hashjoin = off;",
        "SET planner.enable_hashagg = off; SET planner.enable_nestedloopjoin = off;",
    ];
    for (profile, switch) in
        Profile::ALL.into_iter().flat_map(|profile| switches.map(|switch| (profile, switch)))
    {
        for query in QUERIES.iter().chain([&SHOP]) {
            let script = format!("SET planner.profile = '{}'; {switch} {query}", profile.name());
            let bounded = traced(&mut lab, &script);
            let full = traced(&mut lab, &format!("SET planner.enable_pruning = off; {script}"));
            let (bounded, full) = (record(&bounded), record(&full));
            assert!(
                are_close(bounded.best().cost, full.best().cost),
                "{script}\n{}{}",
                bounded.plan(),
                full.plan()
            );
            assert_eq!(pruned(full), 0, "{script}");
        }
    }
}

#[test]
fn pruning_saves_work() {
    let mut lab = Lab::with_samples();
    let bounded = traced(&mut lab, SHOP);
    let full = traced(&mut lab, &format!("SET planner.enable_pruning = off; {SHOP}"));
    let [fewer, all] = [&bounded, &full].map(|traced| record(traced).memo().members.len());
    assert!(pruned(record(&bounded)) > 0 && fewer * 3 < all * 2, "{fewer} of {all}");
}

#[test]
fn any_budget_leaves_a_plan_with_the_right_rows() {
    let mut lab = small_lab();
    for query in QUERIES {
        let expected = sorted(lab.rows(query).unwrap());
        for budget in [0, 1, 7, 40] {
            let script = format!("SET planner.search_budget = {budget}; {query}");
            assert_eq!(sorted(lab.rows(&script).unwrap()), expected, "{script}");
            traced(&mut lab, &script);
        }
    }
}

#[test]
fn a_budget_that_cuts_the_search_short_says_so() {
    let mut lab = Lab::with_samples();
    let (cut, whole) =
        (traced(&mut lab, &format!("SET planner.search_budget = 10; {SHOP}")), traced(&mut lab, SHOP));
    let (cut, whole) = (record(&cut), record(&whole));
    assert!(cut.notes()[0].text.contains("budget of 10"));
    assert!(whole.notes().is_empty());
    assert!(cut.memo().members.len() < whole.memo().members.len() && cut.best().cost >= whole.best().cost);
}

#[test]
fn a_chain_of_sixty_tables_is_planned() {
    let joins: String = (1..60).map(|n| format!(" JOIN a t{n} ON t{n}.id = t{}.y", n - 1)).collect();
    let traced = traced(&mut small_lab(), &format!("SELECT t0.id, t59.x FROM a t0{joins} ORDER BY t0.id"));
    assert_eq!(record(&traced).plan().nodes().filter(|node| node.op().any_join().is_some()).count(), 59);
}
