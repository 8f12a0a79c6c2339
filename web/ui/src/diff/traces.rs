//! Two traces, lined up by the rules that fired.

use planlab_protocol::Trace;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The step of each trace that stands in one row. A firing that only one of them has stands alone.
pub fn lined_up(traces: [&Trace; 2]) -> Vec<[Option<u32>; 2]> {
    let [one, other] = traces
        .map(|trace| trace.steps.iter().map(|step| step.rule.as_deref().unwrap_or("")).collect::<Vec<_>>());
    let mut rows = Vec::new();
    for part in capture_diff_slices(Algorithm::Myers, &one, &other) {
        let [first, second] =
            [part.old_range(), part.new_range()].map(|steps| steps.map(|step| Some(step as u32)));
        match part {
            DiffOp::Equal { .. } => rows.extend(first.zip(second).map(<[_; 2]>::from)),
            _ => rows.extend(first.map(|step| [step, None]).chain(second.map(|step| [None, step]))),
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use planlab_protocol::StepSummary;

    use super::*;

    fn trace(rules: &str) -> Trace {
        let step = |rule: char| StepSummary {
            phase: String::new(),
            rule: Some(rule.into()),
            reason: String::new(),
            place: String::new(),
        };
        Trace {
            id: 0,
            steps: rules.chars().map(step).collect(),
            last_rewrite: 0,
            stops: Vec::new(),
            planning_ms: 0.0,
        }
    }

    #[test]
    fn a_firing_that_one_trace_lacks_stands_alone() {
        let rows = [[Some(0), Some(0)], [Some(1), None], [Some(2), Some(1)], [None, Some(2)]];
        assert_eq!(lined_up([&trace("abc"), &trace("acd")]), rows);
    }
}
