//! How far estimates were from the rows that a run counted.

use planlab_protocol::{BAD_FACTOR, NodeRows, PlanNode};

use crate::format::estimate;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    /// The q-error: the larger count over the smaller, each taken as at least one row.
    pub factor: f64,
    pub is_over: bool,
}

impl Miss {
    /// None where the count says nothing, because the operator was not left to finish. An estimate is for one run.
    pub fn of(estimated: f64, real: NodeRows) -> Option<Miss> {
        Some(Miss { factor: real.q_error(estimated)?, is_over: estimated > real.per_run()? })
    }

    pub fn is_bad(&self) -> bool {
        self.factor >= BAD_FACTOR
    }

    /// "↑12×".
    pub fn sign(self) -> String {
        format!("{}{}×", if self.is_over { '↑' } else { '↓' }, self.short_factor())
    }

    /// "12× too high".
    pub fn words(self) -> String {
        match self.short_factor().as_str() {
            "1" => "right".to_owned(),
            factor => format!("{factor}× too {}", if self.is_over { "high" } else { "low" }),
        }
    }

    fn short_factor(self) -> String {
        if self.factor < 9.95 {
            ((self.factor * 10.0).round() / 10.0).to_string()
        } else {
            estimate(self.factor)
        }
    }
}

pub fn rows_of(counts: &[NodeRows], node: u32) -> Option<NodeRows> {
    counts.iter().find(|rows| rows.node == node).copied()
}

/// The bad estimates, worst first. An operator that only hands on its input's miss is left out.
pub fn worst<'a>(plan: &'a PlanNode, counts: &[NodeRows]) -> Vec<(&'a PlanNode, NodeRows, Miss)> {
    let miss_of = |node: &PlanNode| Miss::of(node.estimated_rows, rows_of(counts, node.id)?);
    let mut worst: Vec<(&PlanNode, NodeRows, Miss)> = Vec::new();
    for (node, _) in plan.walk() {
        if let (Some(real), Some(miss)) = (rows_of(counts, node.id), miss_of(node).filter(Miss::is_bad))
            && !node.children.iter().any(|child| miss_of(child) == Some(miss))
        {
            worst.insert(worst.partition_point(|(.., other)| other.factor > miss.factor), (node, real, miss));
        }
    }
    worst
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::pushdown;

    fn real(node: u32, rows: u64, runs: u64) -> NodeRows {
        NodeRows { node, rows, runs, ..NodeRows::default() }
    }

    #[test]
    fn a_miss_is_a_factor_either_way() {
        let words = |estimated, rows| Miss::of(estimated, real(0, rows, 1)).unwrap().words();
        let all = [words(10.0, 100), words(250.0, 100), words(0.2, 0), words(3000.0, 0)];
        assert_eq!(all, ["10× too low", "2.5× too high", "right", "3k× too high"]);
    }

    #[test]
    fn only_whole_runs_are_judged_and_one_at_a_time() {
        assert_eq!(Miss::of(5.0, real(0, 500, 100)).map(|miss| miss.factor), Some(1.0));
        assert_eq!(Miss::of(500.0, NodeRows { is_partial: true, ..real(0, 5, 1) }), None);
        assert_eq!(Miss::of(500.0, real(0, 0, 0)), None);
    }

    #[test]
    fn a_miss_is_listed_where_it_arose() {
        let (plan, _) = pushdown();
        let counts = [real(1, 50, 1), real(2, 50, 1), real(3, 2, 1), real(4, 90, 1)];
        assert_eq!(worst(&plan, &counts).iter().map(|(node, ..)| node.id).collect::<Vec<_>>(), [4, 2]);
    }
}
