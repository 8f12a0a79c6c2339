//! Lengths of time. Months and days are kept apart from the rest, because their lengths vary.

use std::fmt;

use chrono::Months;

use super::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};

const DAYS_PER_MONTH: i32 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interval {
    pub months: i32,
    pub days: i32,
    pub micros: i64,
}

impl Interval {
    /// The one that a vector holds as this integer.
    #[inline]
    pub fn from_held(held: i128) -> Interval {
        Interval { months: (held >> 96) as i32, days: (held >> 64) as i32, micros: held as i64 }
    }

    /// The length by which intervals compare: a month counts 30 days.
    pub fn nominal_micros(self) -> i128 {
        let days = i128::from(self.months) * i128::from(DAYS_PER_MONTH) + i128::from(self.days);
        days * i128::from(MICROS_PER_DAY) + i128::from(self.micros)
    }

    /// Whole days, and the rest as time.
    pub(crate) fn of_micros(micros: i64) -> Interval {
        Interval { months: 0, days: (micros / MICROS_PER_DAY) as i32, micros: micros % MICROS_PER_DAY }
    }

    /// One of `parts` equal parts, at least one. What is left of a month becomes days, and of a day time.
    pub(crate) fn divided(self, parts: u64) -> Interval {
        let (months, parts) = (i128::from(self.months), i128::from(parts));
        let days = i128::from(self.days) + months % parts * i128::from(DAYS_PER_MONTH);
        let micros = i128::from(self.micros) + days % parts * i128::from(MICROS_PER_DAY);
        Interval {
            months: (months / parts) as i32,
            days: (days / parts) as i32,
            micros: (micros / parts) as i64,
        }
    }

    /// Reads amounts with units, such as `1 year -2.5 days`, and a clock part such as `04:05:06`.
    pub fn parse(text: &str) -> Option<Interval> {
        let mut words = text.split_whitespace().peekable();
        words.peek()?;
        let mut total = Interval::default();
        while let Some(word) = words.next() {
            let part = if word.contains(':') {
                Interval::parse_clock(word)?
            } else {
                let (amount, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
                let unit = if unit.is_empty() { words.next()? } else { unit };
                Interval::unit(unit)?.times(amount.parse().ok()?)?
            };
            total = total.plus(part)?;
        }
        Some(total)
    }

    fn parse_clock(text: &str) -> Option<Interval> {
        let mut fields = text.trim_start_matches(['-', '+']).split(':');
        let mut micros = 0.0;
        for length in [MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND] {
            micros += fields.next().unwrap_or("0").parse::<f64>().ok()? * length as f64;
        }
        let signed = if text.starts_with('-') { -micros } else { micros };
        fields.next().is_none().then_some(Interval { micros: 1, ..Interval::default() })?.times(signed)
    }

    /// One of the named unit, in the singular or the plural.
    pub fn unit(name: &str) -> Option<Interval> {
        let (months, days, micros) = match name.to_lowercase().trim_end_matches('s') {
            "millennium" | "millennia" => (12_000, 0, 0),
            "century" | "centurie" => (1200, 0, 0),
            "decade" => (120, 0, 0),
            "year" => (12, 0, 0),
            "quarter" => (3, 0, 0),
            "month" | "mon" => (1, 0, 0),
            "week" => (0, 7, 0),
            "day" => (0, 1, 0),
            "hour" => (0, 0, MICROS_PER_HOUR),
            "minute" | "min" => (0, 0, MICROS_PER_MINUTE),
            "second" | "sec" => (0, 0, MICROS_PER_SECOND),
            "millisecond" => (0, 0, 1000),
            "microsecond" => (0, 0, 1),
            _ => return None,
        };
        Some(Interval { months, days, micros })
    }

    pub(crate) fn plus(self, other: Interval) -> Option<Interval> {
        Some(Interval {
            months: self.months.checked_add(other.months)?,
            days: self.days.checked_add(other.days)?,
            micros: self.micros.checked_add(other.micros)?,
        })
    }

    pub(crate) fn negated(self) -> Option<Interval> {
        Some(Interval {
            months: self.months.checked_neg()?,
            days: self.days.checked_neg()?,
            micros: self.micros.checked_neg()?,
        })
    }

    /// A fraction of a month becomes days, and a fraction of a day becomes time.
    pub(crate) fn times(self, factor: f64) -> Option<Interval> {
        // Without this, a third of three months would come out a hair under one month.
        let snap = |number: f64| if (number - number.round()).abs() < 1e-9 { number.round() } else { number };
        let months = snap(f64::from(self.months) * factor);
        let days = snap(f64::from(self.days) * factor + months.fract() * f64::from(DAYS_PER_MONTH));
        let micros = (self.micros as f64 * factor + days.fract() * MICROS_PER_DAY as f64).round();
        let fits = months.abs() <= i32::MAX.into() && days.abs() <= i32::MAX.into() && micros.abs() < 9.2e18;
        fits.then_some(Interval { months: months as i32, days: days as i32, micros: micros as i64 })
    }

    /// The timestamp this long after `micros`. A day that the new month lacks becomes its last day.
    pub fn after(self, micros: i64) -> Option<i64> {
        let start = calendar::to_datetime(micros)?;
        let months = Months::new(self.months.unsigned_abs());
        let moved =
            if self.months < 0 { start.checked_sub_months(months) } else { start.checked_add_months(months) };
        let days = i64::from(self.days).checked_mul(MICROS_PER_DAY)?;
        let end = calendar::from_datetime(moved?).checked_add(days)?.checked_add(self.micros)?;
        calendar::to_datetime(end).map(|_| end)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> =
            [(self.months / 12, "year"), (self.months % 12, "month"), (self.days, "day")]
                .into_iter()
                .filter(|(amount, _)| *amount != 0)
                .map(|(amount, unit)| {
                    format!("{amount} {unit}{}", if amount.unsigned_abs() == 1 { "" } else { "s" })
                })
                .collect();
        if self.micros != 0 || parts.is_empty() {
            let sign = if self.micros < 0 { "-" } else { "" };
            parts.push(format!("{sign}{}", calendar::format_clock(self.micros.unsigned_abs())));
        }
        f.write_str(&parts.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_goes_both_ways() {
        let again = |text| Interval::parse(text).map(|interval| interval.to_string());
        assert_eq!(
            again("14 months 1 day -04:05:06.5").as_deref(),
            Some("1 year 2 months 1 day -04:05:06.5")
        );
        assert_eq!(again("1.5 days").as_deref(), Some("1 day 12:00:00"));
        assert_eq!(again("2weeks").as_deref(), Some("14 days"));
        assert_eq!(again("3 fortnights"), None);
        assert_eq!(again(""), None);
    }

    #[test]
    fn a_month_after_the_31st_ends_with_the_month() {
        let start = calendar::parse_timestamp("2024-01-31").unwrap();
        assert_eq!(Interval::unit("month").unwrap().after(start), calendar::parse_timestamp("2024-02-29"));
    }
}
