//! Dates, times and timestamps, held as counts since 1970.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_MINUTE: i64 = 60 * MICROS_PER_SECOND;
pub const MICROS_PER_HOUR: i64 = 60 * MICROS_PER_MINUTE;
pub const MICROS_PER_DAY: i64 = 24 * MICROS_PER_HOUR;
/// Days from 1970, either way, that are well within the calendar. Fast paths leave the others to the reference.
pub const SAFE_DAYS: i64 = 90_000_000;

/// The days from the start of the common era to 1970-01-01.
const EPOCH: i32 = 719_163;

pub fn to_date(days: i32) -> Option<NaiveDate> {
    NaiveDate::from_num_days_from_ce_opt(days.checked_add(EPOCH)?)
}

pub fn from_date(date: NaiveDate) -> i32 {
    date.num_days_from_ce() - EPOCH
}

pub(crate) fn to_datetime(micros: i64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros(micros).map(|moment| moment.naive_utc())
}

pub(crate) fn from_datetime(moment: NaiveDateTime) -> i64 {
    moment.and_utc().timestamp_micros()
}

/// Reads `2024-01-31`.
pub fn parse_date(text: &str) -> Option<i32> {
    // A short year would turn 01-02-03 into a date in year 1.
    let year_digits = text.trim_start_matches(['-', '+']).bytes().take_while(u8::is_ascii_digit).count();
    if year_digits < 4 {
        return None;
    }
    // chrono wants a sign before a longer year.
    let is_long = year_digits > 4 && !text.starts_with(['-', '+']);
    if is_long { format!("+{text}").parse() } else { text.parse::<NaiveDate>() }.ok().map(from_date)
}

/// Reads `12:30`, `12:30:05` or `12:30:05.25`.
pub fn parse_time(text: &str) -> Option<i64> {
    let time = text.parse::<NaiveTime>().ok()?;
    let micros = i64::from(time.num_seconds_from_midnight()) * MICROS_PER_SECOND;
    Some(micros + i64::from(time.nanosecond() / 1000))
}

/// Reads a date, which a space or `T` and a time may follow. A time with an offset is moved to UTC.
pub fn parse_timestamp(text: &str) -> Option<i64> {
    parse_with_offset(text).map(|(local, offset)| local - offset)
}

/// A timestamp as it is written, and how far that is ahead of UTC.
pub fn parse_with_offset(text: &str) -> Option<(i64, i64)> {
    let (date, rest) = text.split_once([' ', 'T']).unwrap_or((text, "00:00"));
    let (time, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let midnight = i64::from(parse_date(date)?) * MICROS_PER_DAY;
    Some((midnight + parse_time(time.trim())?, parse_offset(zone)?))
}

fn parse_offset(zone: &str) -> Option<i64> {
    if zone.is_empty() || zone == "Z" {
        return Some(0);
    }
    let digits = zone[1..].replace(':', "");
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
    let micros =
        i64::from(hours.parse::<u8>().ok()?) * MICROS_PER_HOUR + i64::from(minutes) * MICROS_PER_MINUTE;
    Some(if zone.starts_with('-') { -micros } else { micros })
}

pub(crate) fn format_date(days: i32) -> String {
    // A file may hold a date beyond chrono's range. The calendar repeats every 400 years.
    const DAYS_IN_CYCLE: i32 = 146_097;
    match (to_date(days), to_date(days.rem_euclid(DAYS_IN_CYCLE))) {
        (Some(date), _) => date.to_string().replace('+', ""),
        (None, Some(like)) if days.unsigned_abs() < i32::MAX.unsigned_abs() => {
            let year = like.year() + 400 * days.div_euclid(DAYS_IN_CYCLE);
            format!("{year}-{:02}-{:02}", like.month(), like.day())
        }
        _ => infinity(days < 0),
    }
}

/// What the ends of the range stand for, in files as in PostgreSQL.
fn infinity(is_negative: bool) -> String {
    if is_negative { "-infinity" } else { "infinity" }.to_owned()
}

/// Hours, minutes and seconds, with a fraction only if there is one.
pub(crate) fn format_clock(micros: u64) -> String {
    let (seconds, fraction) = (micros / 1_000_000, micros % 1_000_000);
    let clock = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match fraction {
        0 => clock,
        _ => format!("{clock}.{fraction:06}").trim_end_matches('0').to_owned(),
    }
}

pub(crate) fn format_timestamp(micros: i64) -> String {
    if micros.unsigned_abs() >= i64::MAX.unsigned_abs() {
        return infinity(micros < 0);
    }
    let date = format_date(micros.div_euclid(MICROS_PER_DAY) as i32);
    format!("{date} {}", format_clock(micros.rem_euclid(MICROS_PER_DAY).unsigned_abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_real_and_unambiguous() {
        assert_eq!(parse_date("1970-01-02"), Some(1));
        assert_eq!(parse_date("2023-02-29"), None);
        assert_eq!(parse_date("01-02-03"), None);
        assert_eq!(parse_date("12345-01-02").map(format_date).as_deref(), Some("12345-01-02"));
    }

    #[test]
    fn only_the_ends_of_the_range_are_infinite() {
        assert_eq!(format_timestamp(9_089_380_393_200_000_000), "290000-12-30 23:00:00");
        assert_eq!([i64::MAX, -i64::MAX].map(format_timestamp), ["infinity", "-infinity"]);
        assert_eq!([i32::MAX, -i32::MAX].map(format_date), ["infinity", "-infinity"]);
    }

    #[test]
    fn timestamps_go_both_ways() {
        let again = |text| parse_timestamp(text).map(format_timestamp);
        assert_eq!(again("1969-12-31T23:59:59.25").as_deref(), Some("1969-12-31 23:59:59.25"));
        assert_eq!(again("2024-01-31").as_deref(), Some("2024-01-31 00:00:00"));
        assert_eq!(again("2024-01-31 12:00:00+05:30").as_deref(), Some("2024-01-31 06:30:00"));
        assert_eq!(again("2024-01-31 25:00"), None);
    }
}
