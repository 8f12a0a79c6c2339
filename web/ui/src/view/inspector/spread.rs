//! Where the ranges of several row groups lie among each other.

/// Each minimum and maximum from 0 to 1. Numbers are to scale, and other values go by their order as text.
pub fn spread(ranges: &[Option<[&str; 2]>]) -> Vec<Option<[f64; 2]>> {
    let ends: Vec<&str> = ranges.iter().flatten().flatten().copied().collect();
    let number = |text: &str| text.parse::<f64>().ok();
    let are_numbers = ends.iter().all(|end| number(end).is_some());
    let place = |text: &str| match number(text) {
        Some(number) if are_numbers => number,
        _ => ends.iter().filter(|other| **other < text).count() as f64,
    };
    let finite = || ends.iter().map(|end| place(end)).filter(|place| place.is_finite());
    let (least, most) = (finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max));
    let scaled = |range: [&str; 2]| {
        let [from, to] = range.map(|end| ((place(end) - least) / (most - least)).clamp(0.0, 1.0));
        // One value throughout, or a bound that is NaN, rules nothing out.
        [if from.is_nan() { 0.0 } else { from }, if to.is_nan() { 1.0 } else { to }]
    };
    ranges.iter().map(|range| range.map(scaled)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_to_scale_and_text_goes_by_order() {
        let numbers = spread(&[Some(["0", "25"]), None, Some(["100", "inf"])]);
        assert_eq!(numbers, [Some([0.0, 0.25]), None, Some([1.0, 1.0])]);
        assert_eq!(spread(&[Some(["a", "a"]), Some(["a", "z"])]), [Some([0.0, 0.0]), Some([0.0, 1.0])]);
        assert_eq!(spread(&[Some(["7", "7"])]), [Some([0.0, 1.0])]);
    }
}
