//! Whatever is offered gives the rows of the query as written, and what is refused comes with its reason.

use std::collections::HashMap;

use planlab_optimizer::search::JoinOrder;
use planlab_optimizer::search::joins::{JoinBlock, LeafSet, Pair};
use planlab_plan::{Op, Plan, verify};
use planlab_session::{Result, Traced};
use planlab_tests::lab::Lab;

use super::trees::Trees;
use super::{NO_LIMIT, block_of, enumerate, joins};

type Bag = Vec<Vec<Option<String>>>;

struct Trial<'a> {
    runner: &'a Traced,
    trees: Trees,
    block: JoinBlock,
    written: Plan,
    seed: u64,
}

impl Trial<'_> {
    fn rows(&mut self, plan: &Plan) -> Result<Bag> {
        let query = self.trees.query(plan.clone());
        verify(&query).unwrap();
        let mut rows: Bag = self.runner.rows_of(&query)?.cells_from(0).collect();
        rows.sort();
        Ok(rows)
    }

    /// Each pair must give the rows of the first pair of its set, so that by induction all trees do.
    fn check(&mut self, pairs: &[Pair], expected: &Bag) {
        let leaves = self.block.leaves.iter().enumerate();
        let mut plans: HashMap<LeafSet, Plan> =
            leaves.filter_map(|(index, leaf)| Some((LeafSet::single(index), leaf.plan.clone()?))).collect();
        let mut known = HashMap::from([(self.block.all(), Ok(expected.clone()))]);
        assert_eq!(pairs.last().map(|pair| pair.set()), Some(self.block.all()), "seed {}", self.seed);
        for pair in
            pairs.iter().flat_map(|pair| [Some(*pair), pair.commutes.then(|| pair.flipped())]).flatten()
        {
            let (left, right) = (plans[&pair.left].clone(), plans.get(&pair.right).cloned());
            let plan = self.block.join(&pair, left, right, &mut self.trees.ids);
            let place = format!("seed {}: as written\n{}\nand reordered\n{plan}", self.seed, self.written);
            self.check_counts(&pair, &plan, &place);
            let rows = self.rows(&plan).map_err(|error| error.message);
            assert!(rows.is_ok(), "{rows:?} at {place}");
            assert_eq!(rows, *known.entry(pair.set()).or_insert(rows.clone()), "{place}");
            plans.entry(pair.set()).or_insert(plan);
        }
    }

    /// The search costs a join by these numbers, without building it.
    fn check_counts(&self, pair: &Pair, plan: &Plan, place: &str) {
        assert_eq!(usize::from(pair.keys + pair.conditions), plan.op().conjuncts().len(), "{place}");
        assert_eq!(pair.is_filter, matches!(plan.op(), Op::Filter(_)), "{place}");
        if let Op::Join(join) = plan.op() {
            let keys = join.on.iter().filter_map(|conjunct| join.equated(&conjunct.expr));
            assert_eq!(usize::from(pair.keys), keys.count(), "{place}");
        }
    }

    /// An executor may skip a part whose rows it does not need, and so miss its error.
    fn any_part_fails(&mut self) -> bool {
        joins(&self.written.clone()).any(|join| self.rows(join).is_err())
    }
}

#[test]
fn every_pair_of_a_random_tree_gives_the_rows_as_written() {
    let runner = Lab::empty().trace("SELECT 1").unwrap();
    let seeds = std::env::var("PLANLAB_JOIN_TREES").map_or(600, |count| count.parse().unwrap());
    let mut new_pairs = 0;
    for seed in 0..seeds {
        let mut trees = Trees::new(seed);
        let leaves = trees.random.usize(3..8);
        let tree = trees.tree(leaves);
        let (written, block) =
            tree.nodes().find_map(|node| Some((node.clone(), JoinBlock::of(node)?))).unwrap();
        let mut trial = Trial { runner: &runner, trees, block, written: written.clone(), seed };
        let Some(expected) = trial.rows(&written).ok().filter(|_| !trial.any_part_fails()) else { continue };
        let all = enumerate(&trial.block, JoinOrder::DpHyp, NO_LIMIT).pairs;
        assert_eq!(
            all.iter().filter(|pair| pair.is_written).count(),
            trial.block.leaves.len() - 1,
            "seed {seed}"
        );
        new_pairs += all.iter().filter(|pair| !pair.is_written).count() as u64;
        trial.check(&all, &expected);
        let (order, budget) = (JoinOrder::ALL[seed as usize % 4], [0, 12, NO_LIMIT][seed as usize % 3]);
        trial.check(&enumerate(&trial.block, order, budget).pairs, &expected);
        assert!(trial.block.refusals().iter().all(|refusal| refusal.reason.ends_with('.')));
    }
    assert!(new_pairs > 2 * seeds, "only {new_pairs} pairs were not in the written trees");
}

/// The sets of two tables that may be joined first, and the reasons for those that may not.
fn first_joins(script: &str) -> (Vec<String>, Vec<String>) {
    let block = block_of(&mut Lab::with_samples(), script);
    let pairs = enumerate(&block, JoinOrder::DpHyp, NO_LIMIT).pairs;
    let name = |pair: &Pair| {
        let mut names = [block.names(pair.left), block.names(pair.right)];
        names.sort();
        names.concat()
    };
    let mut firsts: Vec<String> = pairs.iter().filter(|pair| pair.set().len() == 2).map(name).collect();
    firsts.sort();
    (firsts, block.refusals().into_iter().map(|refusal| refusal.reason).collect())
}

#[test]
fn a_left_join_waits_for_the_inner_join_that_it_pads() {
    let query = "SELECT * FROM dept d LEFT JOIN (emp e JOIN bonus b ON b.emp_id = e.id) ON e.dept_id = d.id";
    let (firsts, refusals) = first_joins(query);
    assert_eq!(firsts, ["be"]);
    assert_eq!(
        refusals,
        [
            "The left join on e.dept_id = d.id must wait for the inner join on b.emp_id = e.id, which needs b. \
          Done afterwards, that one would also see the rows that are padded with NULLs, and could drop them."
        ]
    );
    assert_eq!(Lab::with_samples().prove(query).rows.len(), 4);
}

#[test]
fn outer_joins_associate_only_if_the_upper_one_rejects_nulls() {
    let firsts = |from: &str| first_joins(&format!("SELECT * FROM {from}")).0;
    for kind in ["LEFT", "FULL"] {
        let lower = format!("dept d {kind} JOIN emp e ON e.dept_id = d.id {kind} JOIN bonus b");
        assert_eq!(firsts(&format!("{lower} ON b.emp_id = e.id")), ["be", "de"]);
        assert_eq!(firsts(&format!("{lower} ON b.emp_id = coalesce(e.id, 1)")), ["de"]);
    }
    assert_eq!(
        firsts("bonus b RIGHT JOIN (emp e RIGHT JOIN dept d ON e.dept_id = d.id) ON b.emp_id = e.id"),
        ["be", "de"]
    );
}

#[test]
fn subqueries_and_left_joins_pass_inner_joins() {
    let from = "SELECT * FROM emp e JOIN dept d ON e.dept_id = d.id";
    for rest in [
        "LEFT JOIN bonus b ON b.emp_id = e.id",
        "WHERE EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id AND b.amt < e.sal)",
        "WHERE NOT EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id)",
        "WHERE e.sal > 50 OR e.id IN (SELECT emp_id FROM bonus b)",
        "LEFT JOIN bonus b ON b.emp_id = e.id WHERE coalesce(b.amt, 0) < 15",
    ] {
        assert_eq!(first_joins(&format!("{from} {rest}")).0, ["be", "de"], "{rest}");
    }
}

#[test]
fn a_condition_that_can_fail_or_vary_keeps_its_rows() {
    let from = "SELECT * FROM emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id";
    assert_eq!(first_joins(&format!("{from} AND b.amt > 60 / (d.quota + e.sal)")).0, ["be", "de"]);
    for condition in ["b.amt = 60 / d.quota", "b.amt > random() * d.quota"] {
        let script = format!("SET rules.order_joins_greedily = off; {from} AND {condition}");
        assert_eq!(block_of(&mut Lab::with_samples(), &script).leaves.len(), 2, "{condition}");
    }
}

#[test]
fn a_needless_product_is_refused_in_words() {
    let block = block_of(
        &mut Lab::with_samples(),
        "SELECT * FROM emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id",
    );
    let leaf = |name: &str| LeafSet::single(block.leaves.iter().position(|leaf| leaf.name == name).unwrap());
    let reason = block.why_not(leaf("d"), leaf("b"));
    assert_eq!(reason.as_deref(), Some("No condition links d with b, so their join would be a product."));
    assert_eq!(block.why_not(leaf("d"), leaf("e")), None);
}
