//! Why two sets that look joinable are not joined, in words.

use planlab_plan::{JoinKind, Op, Plan};

use super::conflicts::{Algebra, Written};
use super::pairs::Obstacle;
use super::{Conflict, Edge, JoinBlock, LeafSet};
use crate::rules::wording::listed;

pub struct Refusal {
    pub left: LeafSet,
    pub right: LeafSet,
    pub reason: String,
}

impl JoinBlock {
    /// For each edge that needs more leaves than it names: why those that it names cannot be joined first.
    pub fn refusals(&self) -> Vec<Refusal> {
        let mut refusals: Vec<Refusal> = Vec::new();
        for edge in self.edges.iter().filter(|edge| edge.reads != edge.needs()) {
            let (left, right) = (edge.reads & edge.left, edge.reads & edge.right);
            let is_known = refusals.iter().any(|known| (known.left, known.right) == (left, right));
            if !is_known && !left.is_empty() && !right.is_empty() {
                refusals.extend(self.why_not(left, right).map(|reason| Refusal { left, right, reason }));
            }
        }
        refusals
    }

    /// Why no strategy but `as_written` and `selinger` would join these disjoint sets, if none would.
    pub fn why_not(&self, a: LeafSet, b: LeafSet) -> Option<String> {
        if self.linked(a, b).is_some() {
            return None;
        }
        if let Some(edge) =
            self.edges.iter().find(|edge| edge.reads.spans(a, b) && !edge.needs().is_subset(a | b))
        {
            return Some(match edge.conflicts.iter().find(|conflict| conflict.forbids(a | b)) {
                Some(conflict) => self.conflict_words(edge, conflict, a | b),
                None => self.waiting_words(edge, a | b),
            });
        }
        Some(match self.legal(a, b) {
            Ok(_) => format!(
                "No condition links {} with {}, so their join would be a product.",
                self.names(a),
                self.names(b)
            ),
            Err(Obstacle::Conflict(edge, conflict)) => self.conflict_words(edge, conflict, a | b),
            Err(Obstacle::Split(edge)) => format!(
                "The {} needs {} on one side, and {} on the other.",
                self.title(edge),
                self.names(edge.left),
                self.names(edge.right)
            ),
            Err(Obstacle::Crowded(edge, other)) => format!(
                "The {} and the {} would both be due here, and one join cannot do both.",
                self.title(edge),
                self.title(other)
            ),
            Err(Obstacle::Inside(edge, set)) => format!(
                "The {} {} {}, so it must be done before that is joined to anything outside it.",
                self.title(edge),
                if self.written[edge.source].algebra == Algebra::Probe {
                    "looks for matches in"
                } else {
                    "pads"
                },
                self.names(set)
            ),
        })
    }

    fn title(&self, edge: &Edge) -> String {
        match edge.is_whole() {
            true => title(&self.written[edge.source].plan),
            false => format!("join on {}", listed(edge.conditions.iter().map(|conjunct| &conjunct.expr))),
        }
    }

    fn conflict_words(&self, edge: &Edge, conflict: &Conflict, set: LeafSet) -> String {
        let (upper, lower) = (&self.written[edge.source], &self.written[conflict.with]);
        format!(
            "The {} must wait for the {}, which needs {}. {}",
            self.title(edge),
            title(&lower.plan),
            self.names(conflict.then - set),
            consequence(upper, lower)
        )
    }

    fn waiting_words(&self, edge: &Edge, set: LeafSet) -> String {
        let cause = match edge.reads.spans(edge.left, edge.right) {
            true => "It can fail, and would see rows that are gone by then.",
            false => "It names nothing of one of its sides, so it keeps all of that side.",
        };
        format!("The {} must wait for {}. {cause}", self.title(edge), self.names(edge.needs() - set))
    }
}

fn title(plan: &Plan) -> String {
    let conditions = listed(plan.op().exprs());
    match plan.op() {
        Op::Join(join) if join.kind == JoinKind::Inner && join.on.is_empty() => "product".to_owned(),
        Op::Join(join) if plan.op().exprs().is_empty() => join.kind.words().to_owned(),
        Op::Join(join) => format!("{} on {conditions}", join.kind.words()),
        _ => format!("filter {conditions}"),
    }
}

/// What would go wrong if `upper` came first.
fn consequence(upper: &Written, lower: &Written) -> &'static str {
    let is_inside = upper.closed_sides().iter().any(|side| lower.set().is_subset(*side));
    match (upper.algebra, lower.algebra) {
        (Algebra::Probe, _) if is_inside => "Both together decide whether a row has a match.",
        (_, Algebra::Inner | Algebra::Probe) if is_inside => {
            "Done afterwards, that one would also see the rows that are padded with NULLs, and could drop them."
        }
        (_, Algebra::Probe) => "That one makes the columns that it reads.",
        (Algebra::Inner | Algebra::Probe, _) => {
            "Done first, it would not see the rows that the other pads with NULLs, so none of them would be tested."
        }
        _ => "In the other order, other rows could be padded with NULLs, or padded rows could find a match.",
    }
}
