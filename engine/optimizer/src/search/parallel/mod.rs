//! The second round of a search: the same memo is asked for the same rows again, now with distribution as a trait.
//!
//! Each group keeps to the logical member that won the first round, so join order is not searched twice.

mod enforcers;
mod options;
mod spreading;
mod two_phases;

pub(super) use enforcers::is_enforced_only;
pub use options::Parallelism;
use planlab_plan::{Column, Distribution, FirstPhase, Ids, Method, Op, Scan};

use super::goals::Terms;
use super::{Goal, GoalId, MemberId, Search, Traits};

/// The nanoseconds that a parallel plan must save, to repay handing it to the helpers and hearing their reports.
const HANDING_OUT: f64 = 3_000_000.0;
const SPREAD_FOR_A_FILE: &str = "A plan for one worker has a lower cost, but that leaves out decoding the long Parquet table, which the workers share.";
const FINE_KEY_VALUES: f64 = 1000.0;

/// What the second round knows of a group.
#[derive(Clone, Default)]
pub(super) struct Placing {
    /// Whether a table below it is worth more than one minor fragment.
    pub is_wide: bool,
    /// Whether it must stay in its parent's fragment, since it reads from there or may never end.
    pub is_bound: bool,
    /// Set if it is the first of two phases, which runs only right below an exchange.
    pub first_phase: Option<FirstPhase>,
    /// Of an aggregate with several keys: one that has so many values that its hash alone shares the rows out evenly.
    pub fine_key: Option<Column>,
    /// The logical members that the round implements: the first round's winner, and the same in two phases.
    pub members: Vec<MemberId>,
}

impl Goal {
    /// What tells it from a goal of the same traits, in a few words. None in the first round.
    pub fn parallel_terms(&self) -> Option<&'static str> {
        match self.progress.terms {
            Terms { is_unmoved: true, .. } => Some("before an exchange"),
            Terms { is_parallel, .. } => (is_parallel
                && self.required.distribution == Distribution::Singleton)
                .then_some("with exchanges allowed"),
        }
    }
}

impl Search<'_> {
    /// The goal that has the better plan: `serial` itself, or its parallel twin.
    pub(super) fn parallelize(&mut self, serial: GoalId, ids: &mut Ids) -> GoalId {
        let (parallel, profile) = (&self.options.parallel, self.options.profile);
        if !parallel.is_on(profile) {
            return serial;
        }
        let bound = match self.memo[serial].winner {
            _ if parallel.is_insistent(profile) || self.reads_long_file(serial) => f64::INFINITY,
            winner => winner.map_or(0.0, |winner| winner.cost - HANDING_OUT),
        };
        let root = self.memo[serial].group;
        let is_hopeless = (bound + HANDING_OUT) / f64::from(parallel.workers) > bound;
        if is_hopeless || !self.settle_winners(serial, ids) {
            return serial;
        }
        self.memo.workers = parallel.workers;
        let goal =
            self.memo.goal(root, Traits::default(), 1.0, Terms { is_parallel: true, ..Terms::default() });
        self.solve(goal, bound);
        let winners = self.memo.winners_below(goal).unwrap_or_default();
        let has_exchange = winners.iter().any(|(_, member)| self.memo[*member].is_exchange());
        if !has_exchange {
            return serial;
        }
        let cost = |goal: GoalId| self.memo[goal].winner.map(|winner| winner.cost);
        if cost(goal) > cost(serial) && !self.options.parallel.is_insistent(profile) {
            self.note(root, SPREAD_FOR_A_FILE.to_owned());
        }
        goal
    }

    /// Cost takes a file's columns to be cached. Each worker caches its own row groups, so one alone would decode the others again.
    fn reads_long_file(&self, root: GoalId) -> bool {
        let (parallel, winners) = (&self.options.parallel, self.memo.winners_below(root).unwrap_or_default());
        winners.into_iter().any(|(goal, winner)| {
            let Some((logical, way)) = self.memo.way_of(winner) else { return false };
            let is_shared_out =
                |scan: &Scan| parallel.repays_helpers(&scan.table) && parallel.parts_of(scan) > 1;
            logical.node.as_scan().is_some_and(is_shared_out)
                && way.how.method == Method::Plain
                && self.memo[goal].share == 1.0
        })
    }

    /// Tells whether anything is worth spreading.
    fn settle_winners(&mut self, root: GoalId, ids: &mut Ids) -> bool {
        for (goal, winner) in self.memo.winners_below(root).unwrap_or_default().into_iter().rev() {
            let (group, Some(source)) = (self.memo[goal].group, self.memo[winner].source) else { continue };
            let member =
                self.memo[source].source.filter(|_| self.memo[source].is_commuted()).unwrap_or(source);
            let Some(logical) = self.memo[member].logical() else { continue };
            let (node, profile) = (&logical.node, self.options.profile);
            let is_wide = match node.op() {
                Op::Scan(scan) => self.options.parallel.is_large(profile.table_rows(&scan.table), profile),
                _ => logical.inputs.iter().any(|input| self.memo[*input].placing.is_wide),
            };
            let is_bound = self.memo[group].facts.is_endless
                || !node.props().outer.is_empty()
                || node.reads_outer_with();
            let fine_key = match node.op() {
                Op::Aggregate(aggregate)
                    if is_wide && aggregate.keys.len() > 1 && self.memo[group].rows >= FINE_KEY_VALUES =>
                {
                    let mut integers = aggregate.keys.iter().filter(|key| key.column.ty().is_integer());
                    let fine = integers.find(|key| {
                        self.estimator.distinct_values(&aggregate.input, &key.expr) >= FINE_KEY_VALUES
                    });
                    fine.map(|key| key.column.clone())
                }
                _ => None,
            };
            self.memo[group].placing =
                Placing { is_wide, is_bound, first_phase: None, fine_key, members: vec![member] };
            if is_wide && !is_bound {
                self.add_two_phases(member, ids);
            }
        }
        self.memo[self.memo[root].group].placing.is_wide
    }
}
