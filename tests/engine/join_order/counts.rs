//! How many pairs each strategy offers, against the closed formulas of Ono and Lohman, and under a budget.

use planlab_optimizer::search::JoinOrder::{self, AsWritten, DpHyp, Greedy, Selinger};
use planlab_optimizer::search::joins::JoinBlock;
use planlab_tests::lab::Lab;

use super::{NO_LIMIT, block_of, enumerate};

/// Copies `t0`, `t1`, … of one table.
fn graph(tables: usize, conditions: impl IntoIterator<Item = String>) -> JoinBlock {
    let from: Vec<String> = (0..tables).map(|table| format!("bonus t{table}")).collect();
    let conditions: Vec<String> = conditions.into_iter().chain(["true".to_owned()]).collect();
    let query = format!("SELECT count(*) FROM {} WHERE {}", from.join(", "), conditions.join(" AND "));
    block_of(&mut Lab::with_samples(), &query)
}

/// A condition that implies no other.
fn edge(a: usize, b: usize) -> String {
    format!("t{a}.amt < t{b}.emp_id")
}

fn chain(n: usize) -> JoinBlock {
    graph(n, (1..n).map(|table| edge(table - 1, table)))
}

fn star(n: usize) -> JoinBlock {
    graph(n, (1..n).map(|table| edge(0, table)))
}

fn pairs(block: &JoinBlock, order: JoinOrder) -> usize {
    let enumeration = enumerate(block, order, NO_LIMIT);
    assert!(!enumeration.fell_back);
    enumeration.pairs.len()
}

fn clique_pairs(n: usize) -> usize {
    (3_usize.pow(n as u32) + 1 - (2 << n)) / 2
}

#[test]
fn dphyp_offers_each_connected_pair_once() {
    for n in 3..=9 {
        assert_eq!(pairs(&chain(n), DpHyp), (n * n * n - n) / 6);
        assert_eq!(pairs(&star(n), DpHyp), (n - 1) << (n - 2));
        let cycle = graph(n, (0..n).map(|table| edge(table, (table + 1) % n)));
        assert_eq!(pairs(&cycle, DpHyp), n * (n - 1) * (n - 1) / 2);
        let clique = graph(n, (0..n).flat_map(|a| (0..a).map(move |b| edge(a, b))));
        assert_eq!(pairs(&clique, DpHyp), clique_pairs(n));
    }
}

#[test]
fn the_other_strategies_offer_less() {
    for n in 3..=9 {
        assert_eq!(pairs(&chain(n), Selinger), (n - 1) * (n - 1));
        assert_eq!(pairs(&star(n), Selinger), (n - 1) << (n - 2));
        assert_eq!([Greedy, AsWritten].map(|order| pairs(&chain(n), order)), [n - 1; 2]);
    }
    assert!(enumerate(&chain(6), Selinger, NO_LIMIT).pairs.iter().all(|pair| pair.right.len() == 1));
}

#[test]
fn a_chain_of_equal_columns_is_a_clique_with_one_key_for_each_join() {
    let block = graph(6, (1..6).map(|table| format!("t{}.amt = t{table}.amt", table - 1)));
    let pairs = enumerate(&block, DpHyp, NO_LIMIT).pairs;
    assert_eq!(pairs.len(), clique_pairs(6));
    assert!(pairs.iter().all(|pair| (pair.keys, pair.conditions) == (1, 0)));
    assert_eq!(block.edges.len() + block.implied_edges().len(), 15);
}

#[test]
fn products_join_whole_components_only() {
    let block = graph(6, [edge(0, 1), edge(1, 2), edge(3, 4)]);
    // The tree as written is on offer too, and two of its joins cut through a component.
    assert_eq!(pairs(&block, DpHyp), 4 + 1 + clique_pairs(3) + 2);
}

#[test]
fn a_hyperedge_joins_only_sets_that_hold_all_its_tables() {
    let sums = "t0.amt + t1.amt + t2.amt = t3.amt + t4.amt + t5.amt".to_owned();
    let block = graph(6, [edge(0, 1), edge(1, 2), edge(3, 4), edge(4, 5), sums]);
    assert_eq!(pairs(&block, DpHyp), 4 + 4 + 1);
}

#[test]
fn over_the_budget_greedy_merges_no_more_than_it_must() {
    let block = star(17);
    for order in [DpHyp, Selinger] {
        let enumeration = enumerate(&block, order, 5000);
        assert!(enumeration.fell_back);
        // Half the budget holds the 2304 pairs of a star of 10, and not the 5120 of one of 11.
        assert_eq!(enumeration.merged.iter().map(|set| set.len()).collect::<Vec<_>>(), [8]);
        assert!((2304..2500).contains(&enumeration.pairs.len()));
        assert!(enumerate(&block, order, 0).pairs.len() <= 2 * 16);
    }
}

#[test]
fn more_tables_than_one_block_holds_are_still_joined() {
    for tables in [64, 100] {
        assert_eq!(chain(tables).leaves.len(), 64);
        let from: Vec<String> = (0..tables).map(|table| format!("dept t{table}")).collect();
        let on: Vec<String> = (1..tables).map(|table| format!("t{}.id = t{table}.id", table - 1)).collect();
        let query = format!("SELECT count(*) FROM {} WHERE {}", from.join(", "), on.join(" AND "));
        assert_eq!(
            Lab::with_samples().rows(&format!("SET rules.remove_self_join = off; {query}")).unwrap(),
            ["3"]
        );
    }
}
