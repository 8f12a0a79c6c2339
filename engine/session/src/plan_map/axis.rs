//! The values that a constant takes along an axis of the map.

use planlab_plan::calendar::{MICROS_PER_DAY, MICROS_PER_SECOND};
use planlab_plan::{Arrange, Error, Result, Type, Value};
use planlab_protocol::{AxisRange, AxisStop, MapAxis, TextEdit};

use super::constants::Found;
use crate::display::Script;

const SECONDS_PER_DAY: f64 = (MICROS_PER_DAY / MICROS_PER_SECOND) as f64;
/// Rounding moves a stop by less than this part of the way to the next, so that straight lines stay straight.
const GRAIN: f64 = 5.0;
/// A value this near to 0 would be lost at the edge of a linear axis.
const SMALL_SHARE: f64 = 0.05;
/// Up to here, doubles hold every whole number.
const LARGEST_END: f64 = 9e15;

/// All that the column holds, and the query's own value.
pub(super) fn suggested(constant: &Found, position: u32) -> AxisRange {
    let (from, to, is_logarithmic) = match Line::of(constant.ty) {
        Some(line) => {
            let (low, high) = line.suggested_ends(constant);
            let own = constant.value.as_f64().filter(|own| *own > 0.0 && low >= 0.0);
            (line.label(low), line.label(high), own.is_some_and(|own| own < high * SMALL_SHARE))
        }
        None => {
            let texts = texts(constant);
            (texts[0].to_owned(), texts[texts.len() - 1].to_owned(), false)
        }
    };
    AxisRange { constant: position, from, to, is_logarithmic }
}

/// With at most `most` stops, which all differ.
pub(super) fn lay_out(constant: &Found, range: &AxisRange, most: usize, script: &Script) -> Result<MapAxis> {
    let stop = |label: String, literal: String| AxisStop { label, edit: edit(script, constant, literal) };
    let (stops, own) = match Line::of(constant.ty) {
        Some(line) => {
            let places =
                line.places(line.parse(&range.from)?, line.parse(&range.to)?, most, range.is_logarithmic);
            let own = line.place(&constant.value).and_then(|own| position_among(&places, own));
            (places.iter().map(|place| stop(line.label(*place), line.literal(*place))).collect(), own)
        }
        None => {
            let texts = texts_between(constant, range, most)?;
            let own = texts.iter().position(|text| Some(*text) == constant.value.as_text());
            let stops = texts.iter().map(|text| stop((*text).to_owned(), Value::text(text).to_literal()));
            (stops.collect(), own.map(|own| own as f64))
        }
    };
    Ok(MapAxis { subject: constant.subject.clone(), is_logarithmic: range.is_logarithmic, stops, own })
}

/// With a space wherever the new words would run into their neighbours.
fn edit(script: &Script, constant: &Found, literal: String) -> TextEdit {
    let (before, after) = (&script.text[..constant.span.start], &script.text[constant.span.end..]);
    let joins_before = before
        .ends_with(|last: char| last.is_alphanumeric() || (literal.starts_with('-') && "<>=".contains(last)));
    let space = |needed: bool| if needed { " " } else { "" };
    let text = format!("{}{literal}{}", space(joins_before), space(after.starts_with(char::is_alphanumeric)));
    TextEdit { range: script.range_of(constant.span), text }
}

/// Those that the statistics know of, and the query's own, in order.
fn texts<'a>(constant: &'a Found) -> Vec<&'a str> {
    let known = constant.column.into_iter().flat_map(|column| {
        let stats = &column.stats;
        let bounds = stats.histogram.iter().flat_map(|bucket| [&bucket.low, &bucket.high]);
        stats.common.iter().map(|common| &common.value).chain(bounds).chain(&stats.min).chain(&stats.max)
    });
    let mut texts: Vec<_> = known.chain([&constant.value]).filter_map(Value::as_text).collect();
    texts.arrange();
    texts.dedup();
    texts
}

fn texts_between<'a>(constant: &'a Found, range: &AxisRange, most: usize) -> Result<Vec<&'a str>> {
    let mut texts = texts(constant);
    texts.retain(|text| (range.from.as_str()..=range.to.as_str()).contains(text));
    if texts.is_empty() {
        return Err(Error::runtime(format!("no known value lies from '{}' to '{}'", range.from, range.to)));
    }
    let every = texts.len().div_ceil(most - 1);
    let kept = |(index, text): (usize, &'a str)| {
        (index % every == 0 || Some(text) == constant.value.as_text()).then_some(text)
    };
    Ok(texts.into_iter().enumerate().filter_map(kept).collect())
}

/// Counted in stops, which ascend or descend.
fn position_among(places: &[f64], place: f64) -> Option<f64> {
    let within = |(index, pair): (usize, &[f64])| {
        let part = (place - pair[0]) / (pair[1] - pair[0]);
        (0.0..=1.0).contains(&part).then_some(index as f64 + part)
    };
    (places[0] == place).then_some(0.0).or_else(|| places.windows(2).enumerate().find_map(within))
}

/// A type whose values lie on a line of numbers: themselves, days or seconds.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Number { decimals: i32 },
    Date,
    Timestamp,
}

impl Line {
    fn of(ty: Type) -> Option<Line> {
        match ty {
            Type::Date => Some(Line::Date),
            Type::Timestamp => Some(Line::Timestamp),
            _ if ty.is_float() => Some(Line::Number { decimals: 9 }),
            _ => ty.is_numeric().then(|| Line::Number { decimals: ty.scale().min(9).into() }),
        }
    }

    fn place(self, value: &Value) -> Option<f64> {
        let seconds = match *value {
            Value::Date(days) => f64::from(days) * SECONDS_PER_DAY,
            Value::Timestamp(micros) => (micros / MICROS_PER_SECOND) as f64,
            _ => return value.as_f64().filter(|number| number.is_finite()),
        };
        Some(if self == Line::Date { seconds / SECONDS_PER_DAY } else { seconds })
    }

    fn parse(self, text: &str) -> Result<f64> {
        let (ty, wanted) = match self {
            Line::Number { .. } => (Type::Double, "a number of at most 15 digits"),
            Line::Date => (Type::Date, "a date such as 2024-01-31"),
            Line::Timestamp => (Type::Timestamp, "a time such as 2024-01-31 12:00:00"),
        };
        let place = Value::parse(text.trim(), ty).ok().and_then(|value| self.place(&value));
        place
            .filter(|place| place.abs() <= LARGEST_END)
            .ok_or_else(|| Error::runtime(format!("'{text}' is not {wanted}")))
    }

    fn moment(self, place: f64) -> Option<Value> {
        match self {
            Line::Number { .. } => None,
            Line::Date => Some(Value::Date(place as i32)),
            Line::Timestamp => Some(Value::Timestamp((place as i64).saturating_mul(MICROS_PER_SECOND))),
        }
    }

    fn label(self, place: f64) -> String {
        // Adding 0 turns -0 into 0.
        self.moment(place).map_or_else(|| (place + 0.0).to_string(), |moment| moment.to_string())
    }

    fn literal(self, place: f64) -> String {
        self.moment(place).map_or_else(|| self.label(place), |moment| moment.to_literal())
    }

    /// The exponent of the power of ten below `size`, or of the type's smallest step.
    fn exponent(self, size: f64) -> i32 {
        let finest = if let Line::Number { decimals } = self { -decimals } else { 0 };
        (size.log10().floor() as i32).max(finest)
    }

    fn suggested_ends(self, constant: &Found) -> (f64, f64) {
        let own = self.place(&constant.value).unwrap_or(0.0);
        let stats = constant.column.map(|column| &column.stats);
        let known = stats
            .and_then(|stats| Some((self.place(stats.min.as_ref()?)?, self.place(stats.max.as_ref()?)?)));
        let around = match self {
            Line::Number { .. } if own == 0.0 => (0.0, 100.0),
            Line::Number { .. } => (4.0 * own.min(0.0), 4.0 * own.max(0.0)),
            Line::Date => (own - 365.0, own + 365.0),
            Line::Timestamp => (own - 365.0 * SECONDS_PER_DAY, own + 365.0 * SECONDS_PER_DAY),
        };
        let (low, high) = known.filter(|(low, high)| low < high).unwrap_or(around);
        let [low, high] = [low.min(own), high.max(own)].map(|end| end.clamp(-LARGEST_END, LARGEST_END));
        let exponent = if self.moment(own).is_some() { 0 } else { self.exponent((high - low) / 10.0) };
        (rounded(low, exponent, f64::floor), rounded(high, exponent, f64::ceil))
    }

    /// Round values, evenly spread. Where ratios have no meaning, as for dates or a range that holds 0, a
    /// logarithmic axis measures the distance from its start.
    fn places(self, from: f64, to: f64, most: usize, is_logarithmic: bool) -> Vec<f64> {
        let length = (to - from).abs();
        let least_distance = 10_f64.powi(self.exponent(length / 1e4));
        let at = |step: usize| match step as f64 / (most - 1) as f64 {
            part if !is_logarithmic => from + (to - from) * part,
            part if self.moment(from).is_none() && from > 0.0 && to > 0.0 => from * (to / from).powf(part),
            part => {
                from + (to - from).signum()
                    * least_distance
                    * ((length / least_distance + 1.0).powf(part) - 1.0)
            }
        };
        let mut places = vec![rounded(from, self.exponent(0.0), f64::round)];
        for step in 1..most {
            let is_end = step + 1 == most;
            let gap = if is_end { 0.0 } else { (at(step) - at(step - 1)).abs() / GRAIN };
            // Ten days, or a thousand seconds, are no rounder than any other number of them.
            let exponent = self.exponent(if self.moment(from).is_some() { 0.0 } else { gap });
            let place = rounded(if is_end { to } else { at(step) }, exponent, f64::round);
            if (place - places[places.len() - 1]) * (to - from) > 0.0 {
                places.push(place);
            }
        }
        places
    }
}

/// To a multiple of a power of ten. Dividing by a whole power gives the double that prints shortest.
fn rounded(number: f64, exponent: i32, round: fn(f64) -> f64) -> f64 {
    let power = 10_f64.powi(exponent.abs());
    if exponent < 0 { round(number * power) / power } else { round(number / power) * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: Line = Line::Number { decimals: 0 };

    fn labels(line: Line, from: &str, to: &str, most: usize, is_logarithmic: bool) -> String {
        let places = line.places(line.parse(from).unwrap(), line.parse(to).unwrap(), most, is_logarithmic);
        places.iter().map(|place| line.label(*place)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn stops_are_round_and_never_repeat() {
        assert_eq!(labels(WHOLE, "0", "1000", 5, false), "0 250 500 750 1000");
        assert_eq!(labels(WHOLE, "3", "-1", 33, false), "3 2 1 0 -1");
        assert_eq!(labels(WHOLE, "7", "7", 33, true), "7");
        assert_eq!(labels(Line::Number { decimals: 2 }, "0.1", "0.5", 5, false), "0.1 0.2 0.3 0.4 0.5");
        assert_eq!(
            labels(Line::Date, "2024-02-27", "2024-03-02", 3, false),
            "2024-02-27 2024-02-29 2024-03-02"
        );
    }

    #[test]
    fn a_logarithmic_axis_may_start_at_0() {
        assert_eq!(labels(WHOLE, "1", "10000", 5, true), "1 10 100 1000 10000");
        assert_eq!(labels(WHOLE, "0", "9999", 5, true), "0 9 100 1000 9999");
    }

    #[test]
    fn an_end_that_is_no_value_is_refused() {
        for text in ["", "ten", "NaN", "1e300"] {
            assert!(WHOLE.parse(text).unwrap_err().message.contains("is not a number"), "{text}");
        }
    }

    #[test]
    fn the_own_value_lies_between_stops_or_nowhere() {
        let positions = [30.0, 15.0, 31.0].map(|own| position_among(&[30.0, 20.0, 10.0], own));
        assert_eq!(positions, [Some(0.0), Some(1.5), None]);
    }
}
