//! The heights of the bars that show the work of each step.

/// Beyond this ratio, the smaller bars of a linear scale could not be told apart.
const WIDEST_LINEAR: f64 = 50.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorkScale {
    pub top: f64,
    pub is_logarithmic: bool,
}

impl WorkScale {
    pub fn of(values: impl Iterator<Item = f64>) -> WorkScale {
        let (least, top) =
            values.fold((f64::MAX, 0.0_f64), |(least, top), value| (least.min(value), top.max(value)));
        WorkScale { top, is_logarithmic: top > least.max(1.0) * WIDEST_LINEAR }
    }

    /// An SVG path in a frame that is 100 high, and 1 wide for each value.
    pub fn bars(self, values: impl Iterator<Item = Option<f64>>, width: f64) -> String {
        let measure = |value: f64| if self.is_logarithmic { value.ln_1p() } else { value };
        let bar = |(step, value): (usize, Option<f64>)| {
            let height = (100.0 * measure(value?) / measure(self.top.max(1.0))).max(1.0);
            Some(format!("M{:.2} 100v-{height:.1}h{width}V100z", step as f64 + (1.0 - width) / 2.0))
        };
        values.enumerate().filter_map(bar).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_range_is_logarithmic_and_a_step_that_did_not_run_has_no_bar() {
        let bars = |values: [Option<f64>; 3]| {
            WorkScale::of(values.into_iter().flatten()).bars(values.into_iter(), 1.0)
        };
        assert_eq!(bars([Some(20.0), None, Some(5.0)]), "M0.00 100v-100.0h1V100zM2.00 100v-25.0h1V100z");
        assert_eq!(bars([Some(9999.0), None, Some(9.0)]), "M0.00 100v-100.0h1V100zM2.00 100v-25.0h1V100z");
    }
}
