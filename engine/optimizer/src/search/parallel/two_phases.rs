//! Aggregates and limits in two phases: each minor fragment does what it can before its rows are moved.

use planlab_plan::{FirstPhase, Ids, Limit, NodeId, Op, Origin, Plan};
use smallvec::smallvec;

use super::Placing;
use crate::rule::{Context, Surroundings};
use crate::rules::aggregates::in_two_stages;
use crate::search::explore::{stacked, without_averages};
use crate::search::groups::Facts;
use crate::search::rules::{SPLIT_AGGREGATE, SPLIT_LIMIT};
use crate::search::{Event, Logical, MemberId, Search};

impl Search<'_> {
    /// Gives the member's group another, over a new group for the first phase.
    pub(super) fn add_two_phases(&mut self, source: MemberId, ids: &mut Ids) -> Option<()> {
        let (home, logical) = (self.memo[source].group, self.memo[source].logical()?);
        let (node, mut below, parallel) =
            (logical.node.clone(), *logical.inputs.first()?, &self.options.parallel);
        // Drill asks for two slices, where a cost that counts time can tell for itself. But one row is in every order,
        // which nothing would show of two phases.
        let (rows, can_weigh) = (self.memo[below].rows, self.options.profile.cost_model().counts_time());
        if rows <= 1.0 || !(can_weigh || parallel.fills_two_slices(rows)) {
            return None;
        }
        let (rule, phase, each_gives) = match node.op() {
            Op::Aggregate(_) if parallel.multiphase_aggregation => {
                (&SPLIT_AGGREGATE, FirstPhase::Aggregate, self.memo[home].rows)
            }
            Op::Limit(limit) => (&SPLIT_LIMIT, FirstPhase::Limit, limit.offset as f64 + limit.fetch? as f64),
            _ => return None,
        };
        let first_rows = self.memo[below].rows.min(each_gives * f64::from(parallel.workers));
        ids.set_origin(Origin::Rule(rule.name));
        let (top, first) = match node.op() {
            Op::Limit(limit) => split_limit(&node, limit, ids),
            _ => self.split_aggregate(&node, ids)?,
        };
        self.events.push(Event::RuleFired { rule, group: home });
        for part in top.path_to(first)?.into_iter().rev() {
            let first_phase = (part.id() == first).then_some(phase);
            let mut group = home;
            if !part.is(&top) {
                group = self
                    .add_group(part.clone(), Facts::above(part.op(), [&self.memo[below].facts].into_iter()));
                self.memo[group].rows = if first_phase.is_some() { first_rows } else { self.memo[home].rows };
                self.memo[group].placing = Placing { is_wide: true, first_phase, ..Placing::default() };
            }
            let member =
                self.add_logical(group, rule, Some(source), Logical::new(part.clone(), smallvec![below]));
            self.memo[group].placing.members.push(member);
            below = group;
        }
        Some(())
    }

    /// The same rows and columns, and which operator is the first phase. None if a call cannot be split.
    fn split_aggregate(&mut self, node: &Plan, ids: &mut Ids) -> Option<(Plan, NodeId)> {
        let (around, needed) = (Surroundings::new(None, node), &node.props().column_set);
        let mut context = Context { ids, needed, around: &around, estimator: self.estimator };
        let (quotients, node) = without_averages(node, &mut context);
        let (plan, first) = in_two_stages(&node, &mut context.needing(&node.props().column_set)).ok()?;
        Some((
            quotients.iter().rev().fold(plan, |input, quotient| stacked(quotient, input, &mut context)),
            first,
        ))
    }
}

/// No sender can know which of its rows will be skipped, so each keeps as many as are skipped and kept in all.
fn split_limit(node: &Plan, limit: &Limit<Plan>, ids: &mut Ids) -> (Plan, NodeId) {
    let fetch = limit.fetch.map(|fetch| fetch.saturating_add(limit.offset));
    let first = ids.node(Limit { offset: 0, fetch, ..limit.clone() }, node.span());
    (node.with_input(0, first.clone()), first.id())
}
