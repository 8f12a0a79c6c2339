//! Exact decimals, held as a count of units and a scale.

pub const MAX_PRECISION: u8 = 38;

/// Ten to the power of `exponent`, which is at most 38.
pub fn power_of_ten(exponent: u8) -> i128 {
    10_i128.pow(exponent.into())
}

/// The same number at another scale, with halves rounded away from zero. None on overflow.
pub fn rescale(units: i128, from: u8, to: u8) -> Option<i128> {
    if to >= from {
        return units.checked_mul(power_of_ten(to - from));
    }
    let divisor = power_of_ten(from - to);
    let round_away = (units % divisor).abs() >= divisor / 2;
    Some(units / divisor + if round_away { units.signum() } else { 0 })
}

/// The whole number nearest to the exact product, with halves rounded away from zero. The DOUBLE 2.675 is a
/// little less than that, although multiplying it by 100 gives 267.5.
pub fn round_scaled(number: f64, factor: f64) -> f64 {
    let product = number * factor;
    let is_false_half = product.fract().abs() == 0.5 && number.mul_add(factor, -product) * product < 0.0;
    if is_false_half { product.trunc() } else { product.round() }
}

pub fn to_f64(units: i128, scale: u8) -> f64 {
    units as f64 / power_of_ten(scale) as f64
}

/// The number of digits in `units`, at least 1.
pub fn digits(units: i128) -> u8 {
    units.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1)
}

pub fn format(units: i128, scale: u8) -> String {
    let scale = usize::from(scale);
    let digits = format!("{:0width$}", units.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let sign = if units < 0 { "-" } else { "" };
    let point = if scale == 0 { "" } else { "." };
    format!("{sign}{whole}{point}{fraction}")
}

/// Reads text such as `-12.345` or `1e3` as units at `scale`, rounding halves away from zero.
pub fn parse(text: &str, scale: u8) -> Option<i128> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let Ok(kept) = usize::try_from(whole.len() as i64 + i64::from(exponent) + i64::from(scale)) else {
        return Some(0);
    };
    let mut units: i128 = 0;
    for _ in 0..kept {
        units = units.checked_mul(10)?.checked_add((digits.next().unwrap_or(b'0') - b'0').into())?;
    }
    let units = units.checked_add(digits.next().is_some_and(|digit| digit >= b'5').into())?;
    Some(if mantissa.starts_with('-') { -units } else { units })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!(rescale(125, 2, 1), Some(13));
        assert_eq!(rescale(-125, 2, 1), Some(-13));
        assert_eq!(rescale(124, 2, 1), Some(12));
        assert_eq!(rescale(i128::MAX, 0, 1), None);
    }

    #[test]
    fn text_goes_both_ways() {
        assert_eq!(parse("-0.055", 2), Some(-6));
        assert_eq!(parse("1.5e2", 1), Some(1500));
        assert_eq!(parse(".5", 0), Some(1));
        assert_eq!(parse("1e-9", 2), Some(0));
        assert_eq!(parse("1.2.3", 2), None);
        assert_eq!(parse("-", 2), None);
        assert_eq!(format(-6, 2), "-0.06");
        assert_eq!(format(120, 0), "120");
    }
}
