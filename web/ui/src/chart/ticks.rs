//! Round numbers along an axis.

use crate::format::count;

#[derive(Debug)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Covers the values with about `steps` steps, from one tick to another. `whole` keeps ticks off fractions.
    pub fn of_numbers(mut least: f64, mut most: f64, steps: f64, whole: bool) -> Scale {
        let size = least.abs().max(most.abs());
        if most - least <= size * 1e-13 || size < 1e-300 {
            let margin = if size < 1e-300 || (whole && size < 1e13) { 1.0 } else { size / 10.0 };
            (least, most) = ((least - margin).max(f64::MIN), (most + margin).min(f64::MAX));
        }
        let steps = steps.max(2.0);
        let step = round_step((most / steps - least / steps).max(if whole { 1.0 } else { 0.0 })).min(1e308);
        let (first, last) = ((least / step).floor(), (most / step).ceil());
        let (low, high) = ((first * step).max(f64::MIN), (last * step).min(f64::MAX));
        let places = (0..=(last - first) as u32).map(|index| (first + f64::from(index)) * step);
        let tick = |place: f64| (place, spelled(place, step, low.abs().max(high.abs())));
        Scale { low, high, ticks: places.filter(|place| place.is_finite()).map(tick).collect() }
    }

    /// From 0 at `low` to 1 at `high`. Halves cannot overflow.
    pub fn fraction(&self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is not below `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough * (1.0 - 1e-9)).unwrap_or(10.0) * power
}

/// With the digits that tell it from the next tick. All ticks of an axis, up to `size`, have one form.
fn spelled(value: f64, step: f64, size: f64) -> String {
    let exponent = |number: f64| (number.log10() + 1e-9).floor() as i32;
    let digits_below = |unit: i32| (unit - exponent(step)).max(0) as usize;
    let unit = exponent(size) / 3 * 3;
    match size {
        _ if value == 0.0 => "0".to_owned(),
        _ if !(1e-4..1e15).contains(&size) => format!("{value:.*e}", digits_below(exponent(value.abs()))),
        1e6.. if digits_below(unit) <= 2 => {
            let suffix = ["M", "B", "T"][(unit as usize / 3 - 2).min(2)];
            format!("{:.*}{suffix}", digits_below(unit), value / 10_f64.powi(unit.min(12)))
        }
        // Years go without a comma.
        1e4.. if step >= 1.0 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, count(value.abs().round() as u64))
        }
        _ => format!("{value:.*}", digits_below(0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(least: f64, most: f64, whole: bool) -> String {
        let texts: Vec<_> =
            Scale::of_numbers(least, most, 4.0, whole).ticks.into_iter().map(|tick| tick.1).collect();
        texts.join(" ")
    }

    #[test]
    fn ticks_are_round_and_short() {
        assert_eq!(ticks(-3.0, 12.0, true), "-5 0 5 10 15");
        assert_eq!(ticks(0.11, 0.39, false), "0.1 0.2 0.3 0.4");
        assert_eq!(ticks(2020.0, 2022.0, true), "2020 2021 2022");
        assert_eq!(ticks(0.0, 35_000.0, true), "0 10,000 20,000 30,000 40,000");
        assert_eq!(ticks(0.0, 1.4e6, true), "0 0.5M 1.0M 1.5M");
        assert_eq!(ticks(0.0, 3e-9, false), "0 1e-9 2e-9 3e-9");
        assert_eq!(ticks(7.0, 7.0, true), "6 7 8");
    }

    #[test]
    fn any_finite_values_have_a_place() {
        let values = [f64::MIN, -1e18, -1.0, 0.0, 5e-324, 1e-300, 0.3, 1e18, 1e18 + 256.0, f64::MAX];
        for (index, least) in values.into_iter().enumerate() {
            for most in &values[index..] {
                let scale = Scale::of_numbers(least, *most, 5.0, false);
                let is_inside = |value| (-1e-6..=1.0 + 1e-6).contains(&scale.fraction(value));
                assert!(is_inside(least) && is_inside(*most) && scale.ticks.len() < 12, "{scale:?}");
            }
        }
    }
}
