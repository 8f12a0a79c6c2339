//! The order of joins. Every order here is legal, so estimates may choose.

use std::collections::HashMap;

use planlab_plan::{ColumnSet, Expr, NodeId, Plan, Risk};

use super::graph::{JoinGraph, as_inner_join, as_semi_or_anti_join, products};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired, on_either_side};
use crate::rules::wording::{brief, rows, tables};
use crate::rules::{columns_read, remedies};

/// A new order must promise this share of the old one's rows or less, since estimates are rough.
pub(super) const WORTHWHILE: f64 = 0.95;

pub(crate) const ORDER_JOINS_GREEDILY: Rule = Rule {
    name: "order_joins_greedily",
    title: "Order joins greedily",
    family: Family::Joins,
    summary: "Rebuilds a block of inner joins, each time joining the two connected inputs with the smallest estimated result.",
    conditions: &[
        "all joins of the block are inner",
        "each condition is checked once its tables are joined",
        "the new order is estimated to make fewer rows, or as many with fewer products",
    ],
    gain: "Smaller results in between, and no product where a join condition exists.",
    example: "SELECT count(*)\nFROM shop_items i, shop_orders o, shop_customers c\nWHERE i.order_id = o.id AND o.customer_id = c.id AND c.city = 'Lisbon'",
    counter_example: "SELECT d.name, b.amt\nFROM emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.amt = 60 / d.quota",
    apply: order_joins_greedily,
};

fn order_joins_greedily(node: &Plan, context: &mut Context) -> Attempt {
    if as_inner_join(node).is_none() || context.around.parent().and_then(as_inner_join).is_some() {
        return NO_MATCH;
    }
    let graph = JoinGraph::of(node);
    if graph.leaves.len() < 3 {
        return NO_MATCH;
    }
    if graph.conditions.iter().chain(&graph.last_conditions).any(|conjunct| conjunct.expr.is_volatile()) {
        context.guard().refuse(
            Stake::Rows,
            "A join condition gives another answer each time, so it must run where it is written.",
            remedies::VOLATILE,
        )?;
    }
    let products_before = products(node);
    if let Some(key) =
        graph.conditions.iter().find(|key| key.expr.risk() == Risk::BadValue && products_before == 0)
    {
        let why = format!(
            "{} can fail, and in another order it could run on rows that are gone by now.",
            brief(&key.expr)
        );
        context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
    }
    let before = joined_rows(node, context);
    let (reordered, first) = Greedy::new(graph, node, context).run();
    let after = joined_rows(&reordered, context);
    // Tables that are thought to have one row make a product look free, which a second row would undo.
    let saves_a_product = after <= before && products(&reordered) < products_before;
    if after >= before * WORTHWHILE && !saves_a_product {
        let why = format!(
            "The joins make an estimated {} in this order, and greedy finds none that is clearly better.",
            rows(before)
        );
        context.guard().refuse(
            Stake::Work,
            why,
            "Write the joins in a worse order, or filter a table that is now joined late.",
        )?;
    }
    let gain = match after < before * WORTHWHILE {
        true => format!("make an estimated {} in all, instead of {}", rows(after), rows(before)),
        false => "need fewer products, and are estimated to make no more rows".to_owned(),
    };
    let reason = format!(
        "Inner joins commute and associate, so any order gives the same rows. Starting with {first}, the joins {gain}."
    );
    fired(reordered, reason)
}

/// The cost of an order: the sum of the rows that the block's joins produce.
fn joined_rows(plan: &Plan, context: &mut Context) -> f64 {
    let Some(join) = as_inner_join(plan) else { return 0.0 };
    (joined_rows(&join.left, context) + joined_rows(&join.right, context) + context.estimator().rows(plan))
        .min(f64::MAX)
}

struct Greedy<'a, 'c> {
    graph: JoinGraph,
    top: &'a Plan,
    /// What is still to be joined.
    parts: Vec<Plan>,
    /// For each part, the columns that it is tied to.
    neighbours: Vec<ColumnSet>,
    /// For two parts, whether their join is a product, and its rows.
    costs: HashMap<(NodeId, NodeId), (bool, f64)>,
    context: &'a mut Context<'c>,
}

impl<'a, 'c> Greedy<'a, 'c> {
    fn new(graph: JoinGraph, top: &'a Plan, context: &'a mut Context<'c>) -> Greedy<'a, 'c> {
        let neighbours = graph.leaves.iter().map(|leaf| graph.neighbours(&leaf.props().column_set)).collect();
        Greedy { parts: graph.leaves.clone(), neighbours, graph, top, costs: HashMap::new(), context }
    }

    /// The new tree, and the tables of its first join.
    fn run(mut self) -> (Plan, String) {
        let mut first = None;
        while let Some((a, b)) = self.cheapest_pair() {
            let (second, its_neighbours) = (self.parts.remove(b), self.neighbours.remove(b));
            self.neighbours[a].insert_all(&its_neighbours);
            let joined = self.join(self.parts[a].clone(), second);
            first.get_or_insert_with(|| tables(&joined));
            self.parts[a] = joined;
        }
        (self.parts.remove(0), first.unwrap_or_default())
    }

    /// A product is made only if nothing else is left, so most pairs are never estimated.
    fn cheapest_pair(&mut self) -> Option<(usize, usize)> {
        let count = self.parts.len();
        let pairs = || (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let are_tied =
            |&(a, b): &(usize, usize)| self.neighbours[a].intersects(&self.parts[b].props().column_set);
        match self.cheapest_of(pairs().filter(are_tied).collect()) {
            Some((false, pair)) => Some(pair),
            _ => self.cheapest_of(pairs().collect()).map(|(_, pair)| pair),
        }
    }

    /// Also says whether that pair makes a product.
    fn cheapest_of(&mut self, pairs: Vec<(usize, usize)>) -> Option<(bool, (usize, usize))> {
        let costed = pairs.into_iter().map(|(a, b)| (self.cost(a, b), (a, b)));
        let ((is_product, _), pair) =
            costed.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        Some((is_product, pair))
    }

    fn cost(&mut self, a: usize, b: usize) -> (bool, f64) {
        let (a, b) = (&self.parts[a], &self.parts[b]);
        *self.costs.entry((a.id(), b.id())).or_insert_with(|| {
            let (left, right) = (&a.props().column_set, &b.props().column_set);
            let mut conditions: Vec<Expr> =
                self.graph.between(left, right, &self.top.props().outer).map(|c| c.expr.clone()).collect();
            conditions.extend(self.graph.implied_equalities(left, right, &conditions));
            let rows = self.context.estimator().pair_count(a, b, &conditions.iter().collect::<Vec<_>>());
            (conditions.is_empty(), rows)
        })
    }

    fn join(&mut self, a: Plan, b: Plan) -> Plan {
        let estimator = self.context.estimator();
        let (left, right) = if estimator.rows(&a) < estimator.rows(&b) { (b, a) } else { (a, b) };
        self.graph.join(left, right, &self.top.props().outer, self.parts.len() == 1, self.context.ids)
    }
}

pub(crate) const PUSH_SEMI_JOIN_DOWN: Rule = Rule {
    name: "push_semi_join_down",
    title: "Push semi join below join",
    family: Family::Joins,
    summary: "Moves a semi or anti join down to the one side of an inner join that it reads, as if it were a filter.",
    conditions: &[
        "its condition reads one side of the inner join only",
        "that side is estimated to have no more rows than the join",
    ],
    gain: "The subquery is asked about fewer rows, and fewer rows enter the inner join.",
    example: "SELECT count(*) FROM shop_orders o JOIN shop_items i ON i.order_id = o.id\nWHERE o.customer_id IN (SELECT customer_id FROM shop_orders WHERE day = DATE '2024-03-01')",
    counter_example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id AND b.amt > d.quota)",
    apply: push_semi_join_down,
};

fn push_semi_join_down(node: &Plan, context: &mut Context) -> Attempt {
    let Some(semi) = as_semi_or_anti_join(node) else { return NO_MATCH };
    let Some(inner) = as_inner_join(&semi.left) else { return NO_MATCH };
    let varies = semi.on.iter().any(|conjunct| conjunct.expr.is_volatile());
    if varies || semi.on.iter().any(|conjunct| conjunct.expr.risk() == Risk::BadValue) {
        context.guard().refuse(
            Stake::of_risk(varies),
            "Its condition can fail or vary, so it must see the very rows that it sees here.",
            remedies::FAILS_OR_VARIES,
        )?;
    }
    let (read, kind) = (columns_read(&semi.on), semi.kind.words());
    on_either_side(context.guard(), |side| {
        let (input, other) = (inner.input(side), inner.input(side.other()));
        if read.intersects(&other.props().column_set) {
            return match read.intersects(&input.props().column_set) {
                true => {
                    let why = format!("The {kind} reads both sides of the inner join below it.");
                    declined(why, "Let the subquery read the columns of only one side of the join.")
                }
                false => NO_MATCH,
            };
        }
        let (above, below) = (context.estimator().rows(&semi.left), context.estimator().rows(input));
        if below * WORTHWHILE > above {
            let why = format!(
                "Below the join, the {kind} would test an estimated {} instead of {}.",
                rows(below),
                rows(above)
            );
            context.guard().refuse(
                Stake::Work,
                why,
                "Use an inner join that keeps or multiplies the rows of that side.",
            )?;
        }
        let reason = format!(
            "The {kind} keeps or drops a row by the columns of {} alone, so it can do that before the inner join.",
            tables(input)
        );
        fired(semi.left.with_input(side as usize, node.with_input(0, input.clone())), reason)
    })
}
