//! Where the states and the minor fragments of a query lie along its time.

use planlab_protocol::{QueryProfile, QueryState};

/// The time from a query's submission to the last that is known of it.
#[derive(Clone, Copy)]
pub struct Axis {
    start: f64,
    pub length_ms: f64,
}

/// A part of the axis, in shares of its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub from: f64,
    pub length: f64,
}

impl Axis {
    pub fn of(profile: &QueryProfile) -> Axis {
        let start = profile.summary.submitted_at();
        let ends = profile.minors.iter().map(|run| run.ended_at - start);
        Axis { start, length_ms: ends.fold(profile.summary.elapsed_ms(), f64::max) }
    }

    /// The clocks of two workers agree only to a fraction of a millisecond, so it is kept within the axis.
    pub fn stretch(self, from: f64, to: f64) -> Stretch {
        let share = |time: f64| ((time - self.start) / self.length_ms.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        Stretch { from: share(from), length: (share(to) - share(from)).max(0.0) }
    }

    /// Each state that has been left, with its time.
    pub fn states(self, states: &[(QueryState, f64)]) -> Vec<(QueryState, f64, Stretch)> {
        states
            .windows(2)
            .map(|pair| (pair[0].0, pair[1].1 - pair[0].1, self.stretch(pair[0].1, pair[1].1)))
            .collect()
    }
}

impl Stretch {
    pub fn style(self) -> String {
        format!("--from: {:.4}; --length: {:.4}", self.from, self.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_stays_on_the_axis() {
        let axis = Axis { start: 100.0, length_ms: 10.0 };
        assert_eq!(axis.stretch(105.0, 107.5), Stretch { from: 0.5, length: 0.25 });
        assert_eq!(axis.stretch(99.0, 120.0), Stretch { from: 0.0, length: 1.0 });
        assert_eq!(
            Axis { start: 100.0, length_ms: 0.0 }.stretch(100.0, 100.0),
            Stretch { from: 0.0, length: 0.0 }
        );
    }
}
