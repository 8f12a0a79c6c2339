//! How unevenly the minor fragments of one major fragment were loaded.

use planlab_protocol::{FragmentState, MinorRun};

/// The largest load over the mean: 1 if all are alike, and the width if one has it all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skew(f64);

impl Skew {
    /// None unless all have finished, since those that were stopped have only a part of their load.
    pub fn among(minors: &[&MinorRun], load: fn(&MinorRun) -> f64) -> Option<Skew> {
        let finished = |run: &&MinorRun| (run.state == FragmentState::Finished).then(|| load(run));
        Skew::of(&minors.iter().map(finished).collect::<Option<Vec<_>>>()?)
    }

    /// From here on, the busiest minor fragment keeps the others waiting for a good part of its time.
    const NOTABLE: f64 = 1.3;

    /// None unless there are several loads, and any of them is more than nothing.
    pub fn of(loads: &[f64]) -> Option<Skew> {
        let total: f64 = loads.iter().sum();
        let largest = loads.iter().copied().fold(0.0, f64::max);
        (loads.len() > 1 && total > 0.0).then(|| Skew(largest * loads.len() as f64 / total))
    }

    pub fn is_notable(self) -> bool {
        self.0 >= Skew::NOTABLE
    }

    pub fn words(self) -> String {
        format!("{:.2}×", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_runs_from_one_to_the_width() {
        assert_eq!(Skew::of(&[5.0, 5.0]), Some(Skew(1.0)));
        assert_eq!(Skew::of(&[0.0, 0.0, 9.0]), Some(Skew(3.0)));
        assert_eq!(
            Skew::of(&[3.0, 1.0]).map(|skew| (skew.words(), skew.is_notable())),
            Some(("1.50×".into(), true))
        );
    }

    #[test]
    fn one_fragment_or_no_work_has_none() {
        assert_eq!((Skew::of(&[7.0]), Skew::of(&[0.0, 0.0])), (None, None));
    }
}
