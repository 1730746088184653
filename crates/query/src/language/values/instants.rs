//! One instant in the past, as people write it after "since".

use jiff::civil::Time;
use jiff::{Span, Timestamp, ZonedDateTime};

use super::comparison::{MAX_LENGTH, digits};
use super::{date_formats, dates};
use crate::Micros;

/// The start of any date or age that `dm:` takes; or `1h30m ago`, `14:30` or `@1798552800`. The
/// error has the two readings of an ambiguous date, if that is the cause.
pub fn instant(text: &str, now: &ZonedDateTime) -> Result<Micros, Option<[String; 2]>> {
    if text.len() > MAX_LENGTH {
        return Err(None);
    } else if let Some(days) = date_formats::ambiguous_days(text) {
        return Err(Some(days));
    }
    let text = text.to_ascii_lowercase();
    let age = text.trim_start_matches('-').trim_end_matches("ago").trim_end();
    let as_date = |text| Some(*dates::read(text, now)?.compared.start());
    let as_span = || Some(now.checked_sub(age.parse::<Span>().ok()?).ok()?.timestamp());
    let as_clock_time = || {
        let time = text.parse::<Time>().ok().filter(|_| text.contains(':'))?;
        now.time_zone().to_timestamp(now.date().to_datetime(time)).ok()
    };
    let as_seconds = || {
        let seconds = text.strip_prefix('@').or((text.len() == 10).then_some(&text))?;
        Timestamp::from_second(digits(seconds)?).ok()
    };
    let other = || as_span().or_else(as_clock_time).or_else(as_seconds);
    as_date(age).or_else(|| Some(other()?.as_microsecond())).ok_or(None)
}
