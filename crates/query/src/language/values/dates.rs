//! Dates: each names a whole period in the caller's time zone, or an age.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};

use super::comparison::{Operand, digits};
use super::date_formats::{self, MONTHS, WEEKDAYS, position};

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
}

pub(crate) fn read(text: &str, now: &ZonedDateTime) -> Option<Operand> {
    let text = text.to_ascii_lowercase();
    let word = text.replace(['-', '_', ' '], "");
    calendar(&text, now)
        .or_else(|| calendar(&date_formats::to_iso(&text, now.time_zone())?, now))
        .or_else(|| constant(&word, now))
        .or_else(|| relative(&word, now))
}

/// Whether `word` is the time, the zone or the like of the date before it.
pub(crate) fn continues(date: &str, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let last = date.rsplit("..").next().unwrap_or(date);
    if last.contains(':') {
        return date_formats::is_offset(&word) || ["am", "pm", "utc", "gmt"].contains(&&*word);
    }
    let is_time = word.split_once(':').is_some_and(|(hour, _)| digits(hour).is_some());
    is_time && last.ends_with(|c: char| c.is_ascii_digit())
}

/// `2024`, `2024-07-15T14:30`, `20240715` or `7/15/2024`.
fn calendar(text: &str, now: &ZonedDateTime) -> Option<Operand> {
    let (date, time) = text.split_once(['t', ' ']).unwrap_or((text, ""));
    let mut parts: Vec<&str> = date.split(['-', '/', '.']).collect();
    match parts[..] {
        [run] if matches!(run.len(), 6 | 8) && run.is_ascii() => {
            parts = std::iter::once(&run[..4]).chain(pairs(&run[4..])).collect();
        }
        // The day comes first if dots separate the numbers, or if it is over 12.
        [day, _, year]
            if day.len() <= 2 && year.len() == 4 && (date.contains('.') || digits(day)? > 12) =>
        {
            parts.reverse();
        }
        // Only with slashes is the month known to come first.
        [.., year] if year.len() == 4 && date.contains('/') => parts.rotate_right(1),
        _ => {}
    }
    if parts[0].len() != 4 || parts.len() > 3 || (!time.is_empty() && parts.len() < 3) {
        return None;
    }
    let (time, zone) = split_zone(time).unwrap_or_else(|| (time, now.time_zone().clone()));
    let (time, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    digits(fraction)?;
    if time.contains(':') {
        parts.extend(time.split(':'));
    } else if time.is_ascii() {
        parts.extend(pairs(time));
    } else {
        return None;
    }
    let units = [Unit::Year, Unit::Month, Unit::Day, Unit::Hour, Unit::Minute, Unit::Second];
    let unit = *units.get(parts.len() - 1)?;
    let field = |index: usize, default: i8| match parts.get(index) {
        Some(part) => i8::try_from(digits(part)?).ok(),
        None => Some(default),
    };
    let year = i16::try_from(digits(parts[0])?).ok()?;
    let start = DateTime::new(
        year,
        field(1, 1)?,
        field(2, 1)?,
        field(3, 0)?,
        field(4, 0)?,
        field(5, 0)?,
        0,
    );
    let mut operand = period(start.ok()?, unit, 0..1, &zone)?;
    // `stat` prints fractions of a second, and a file may be newer by less than a second.
    if unit == Unit::Second && fraction.len() >= 3 {
        let micros = &fraction[..fraction.len().min(6)];
        let width = 10_i64.pow(6 - micros.len() as u32);
        let first = operand.alone.start() + digits(micros)? * width;
        operand.compared = first..=first + width - 1;
    }
    Some(operand)
}

/// A time that ends in `z`, `+09:00` or `-05:00`. The last needs seconds, or it may be a range.
fn split_zone(text: &str) -> Option<(&str, TimeZone)> {
    if let Some(time) = text.strip_suffix('z') {
        return Some((time, TimeZone::UTC));
    }
    let (time, offset) = text.split_at(text.find(['+', '-'])?);
    let is_whole = date_formats::is_offset(offset)
        && (offset.starts_with('+')
            || time.matches(':').count() == 2
            || (time.contains(':') && offset.len() == "-0500".len() && !offset.contains(':')));
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(offset);
    Some((time, zone.ok().filter(|_| is_whole)?))
}

fn pairs(ascii: &str) -> impl Iterator<Item = &str> {
    (0..ascii.len()).step_by(2).map(|at| &ascii[at..ascii.len().min(at + 2)])
}

/// `today`, `july`, `friday` or `ytd`.
fn constant(word: &str, now: &ZonedDateTime) -> Option<Operand> {
    let day = |offset: i64| period(now.datetime(), Unit::Day, offset..offset + 1, now.time_zone());
    if let Some(month) = position(MONTHS, word) {
        return period(
            Date::new(now.year(), month as i8 + 1, 1).ok()?.into(),
            Unit::Month,
            0..1,
            now.time_zone(),
        );
    }
    if let Some(weekday) = position(WEEKDAYS, word) {
        return day(
            -(i64::from(now.weekday().to_sunday_zero_offset()) - weekday as i64).rem_euclid(7)
        );
    }
    match word {
        "today" => day(0),
        "yesterday" => day(-1),
        "tomorrow" => day(1),
        "mtd" => period(now.datetime(), Unit::Day, 1 - i64::from(now.day())..0, now.time_zone()),
        "ytd" => {
            period(now.datetime(), Unit::Day, 1 - i64::from(now.day_of_year())..0, now.time_zone())
        }
        _ => None,
    }
}

/// `thisweek`, `prev3days`, `last2months` or `7d`.
fn relative(word: &str, now: &ZonedDateTime) -> Option<Operand> {
    let directions = ["this", "current", "previous", "prev", "next", "last", "past", ""];
    let direction = directions.into_iter().find(|direction| word.starts_with(direction))?;
    let rest = &word[direction.len()..];
    let (number, unit) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let count = if number.is_empty() && !direction.is_empty() { 1 } else { digits(number)? };
    let unit = match unit {
        "y" | "year" | "years" => Unit::Year,
        "mo" | "month" | "months" => Unit::Month,
        "w" | "week" | "weeks" => Unit::Week,
        "d" | "day" | "days" => Unit::Day,
        "h" | "hrs" | "hour" | "hours" => Unit::Hour,
        "m" | "min" | "mins" | "minute" | "minutes" => Unit::Minute,
        "s" | "sec" | "secs" | "second" | "seconds" => Unit::Second,
        _ => return None,
    };
    // A fixed offset, since local time repeats when daylight saving ends.
    let zone = &match unit {
        Unit::Hour | Unit::Minute | Unit::Second => now.offset().to_time_zone(),
        _ => now.time_zone().clone(),
    };
    match direction {
        "this" | "current" if number.is_empty() => period(now.datetime(), unit, 0..1, zone),
        "this" | "current" => None,
        "previous" | "prev" => period(now.datetime(), unit, -count..0, zone)
            .map(|operand| Operand { is_age: true, ..operand }),
        "next" => period(now.datetime(), unit, 1..count.checked_add(1)?, zone),
        _ => {
            // Rolling days are 24 hours long, even across a change of daylight saving.
            let span = match unit {
                Unit::Week => Unit::Hour.times(count.checked_mul(7 * 24)?),
                Unit::Day => Unit::Hour.times(count.checked_mul(24)?),
                _ => unit.times(count),
            };
            let since = now.checked_sub(span?).ok()?.timestamp().as_microsecond();
            Some(Operand { alone: since..=i64::MAX, compared: since..=since, is_age: true })
        }
    }
}

/// Whole units, numbered so that the one that holds `moment` is 0.
fn period(
    moment: DateTime,
    unit: Unit,
    units: std::ops::Range<i64>,
    zone: &TimeZone,
) -> Option<Operand> {
    let (date, hour, minute) = (moment.date(), moment.hour(), moment.minute());
    let start = match unit {
        Unit::Year => date.first_of_year().into(),
        Unit::Month => date.first_of_month().into(),
        Unit::Week => {
            let days = Unit::Day.times(date.weekday().to_sunday_zero_offset().into())?;
            date.checked_sub(days).ok()?.into()
        }
        Unit::Day => date.into(),
        Unit::Hour => date.at(hour, 0, 0, 0),
        Unit::Minute => date.at(hour, minute, 0, 0),
        Unit::Second => date.at(hour, minute, moment.second(), 0),
    };
    let edge = |count: i64| {
        let span = unit.times(count)?;
        let instant = match unit {
            // Elapsed time, or the last minute of daylight saving would last over an hour.
            Unit::Minute | Unit::Second => zone.to_timestamp(start).ok()?.checked_add(span),
            _ => zone.to_timestamp(DateTime::checked_add(start, span).ok()?),
        };
        Some(instant.ok()?.as_microsecond())
    };
    // The end of the year 9999 cannot be represented.
    Some((edge(units.start)?..=edge(units.end).map_or(i64::MAX, |end| end - 1)).into())
}

impl Unit {
    fn times(self, count: i64) -> Option<Span> {
        let span = Span::new();
        let span = match self {
            Unit::Year => span.try_years(count),
            Unit::Month => span.try_months(count),
            Unit::Week => span.try_weeks(count),
            Unit::Day => span.try_days(count),
            Unit::Hour => span.try_hours(count),
            Unit::Minute => span.try_minutes(count),
            Unit::Second => span.try_seconds(count),
        };
        span.ok()
    }
}
