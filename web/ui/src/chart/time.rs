//! Round dates and times along an axis of milliseconds.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike};
use planlab_protocol::ChartAxis;

use super::ticks::{Scale, round_step};

const SECOND: f64 = 1000.0;
const MINUTE: f64 = 60.0 * SECOND;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
const MONTH: f64 = 30.44 * DAY;

/// Runs from the first moment to the last, with at most about `steps` steps.
pub fn time_scale(least: f64, most: f64, steps: f64, axis: ChartAxis) -> Scale {
    let finest = if axis == ChartAxis::Dates { DAY } else { 1.0 };
    let margin = if most - least < finest { finest.max(SECOND) } else { 0.0 };
    let (low, high) = (least - margin, most + margin);
    let rough = ((high - low) / steps.max(2.0)).max(finest);
    let ticks = match even_step(rough) {
        Some(step) => even_ticks(low, high, step, axis),
        None => month_ticks(low, high, rough / MONTH).unwrap_or_default(),
    };
    Scale { low, high, ticks }
}

/// None for a step of months, whose lengths differ.
fn even_step(rough: f64) -> Option<f64> {
    let sixtieths: &[f64] = &[1.0, 2.0, 5.0, 10.0, 15.0, 30.0];
    let units = [
        (SECOND, sixtieths),
        (MINUTE, sixtieths),
        (HOUR, &[1.0, 2.0, 3.0, 6.0, 12.0]),
        (DAY, &[1.0, 2.0, 7.0, 14.0]),
    ];
    let mut steps = units.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit));
    if rough < SECOND { Some(round_step(rough)) } else { steps.find(|step| *step >= rough) }
}

fn even_ticks(low: f64, high: f64, step: f64, axis: ChartAxis) -> Vec<(f64, String)> {
    let first = (low / step).ceil() as i64;
    let tick = |index: i64| {
        let place = index as f64 * step;
        let moment = DateTime::from_timestamp_millis(place as i64)?.naive_utc();
        let date = format!("{}-{:02}-{:02}", moment.year(), moment.month(), moment.day());
        let mut clock = format!("{:02}:{:02}", moment.hour(), moment.minute());
        if step < MINUTE {
            clock += &format!(":{:02}", moment.second());
        }
        if step < SECOND {
            clock += &format!(".{:03}", moment.nanosecond() / 1_000_000);
        }
        let text = match axis {
            ChartAxis::Times => clock,
            _ if step >= DAY || place % DAY == 0.0 => date,
            _ if index == first => format!("{date} {clock}"),
            _ => clock,
        };
        Some((place, text))
    };
    (first..=(high / step).floor() as i64).filter_map(tick).collect()
}

fn month_ticks(low: f64, high: f64, rough_months: f64) -> Option<Vec<(f64, String)>> {
    let in_a_year = [1.0, 2.0, 3.0, 6.0, 12.0].into_iter().find(|months| *months >= rough_months);
    let step = in_a_year.unwrap_or_else(|| 12.0 * round_step(rough_months / 12.0)) as i32;
    let month_of = |place: f64| {
        DateTime::from_timestamp_millis(place as i64)
            .map(|moment| moment.year() * 12 + moment.month0() as i32)
    };
    let tick = |months: i32| {
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12) as u32 + 1);
        let start = NaiveDate::from_ymd_opt(year, month, 1)?.and_time(NaiveTime::MIN).and_utc();
        let text = if step < 12 { format!("{year}-{month:02}") } else { year.to_string() };
        Some((start.timestamp_millis() as f64, text)).filter(|(place, _)| *place >= low)
    };
    let (first, last) = (month_of(low)?.div_euclid(step), month_of(high)?.div_euclid(step));
    Some((first..=last).filter_map(|index| tick(index * step)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEW_YEAR_2024: f64 = 19_723.0 * DAY;

    fn ticks(from: f64, to: f64, axis: ChartAxis) -> String {
        let scale = time_scale(NEW_YEAR_2024 + from, NEW_YEAR_2024 + to, 4.0, axis);
        scale.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn ticks_fall_on_the_calendar_and_the_clock() {
        assert_eq!(ticks(DAY, 340.0 * DAY, ChartAxis::Dates), "2024-04, 2024-07, 2024-10");
        assert_eq!(ticks(-25_000.0 * DAY, 0.0, ChartAxis::Dates), "1960, 1980, 2000, 2020");
        assert_eq!(ticks(0.0, 0.0, ChartAxis::Dates), "2023-12-31, 2024-01-01, 2024-01-02");
        assert_eq!(
            ticks(-7.0 * HOUR, 7.0 * HOUR, ChartAxis::Timestamps),
            "2023-12-31 18:00, 2024-01-01, 06:00"
        );
        assert_eq!(ticks(0.0, MINUTE / 2.0, ChartAxis::Times), "00:00:00, 00:00:10, 00:00:20, 00:00:30");
    }
}
