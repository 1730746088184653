//! Rewrites dates as other programs print them, such as `stat`, `date` and git, to ISO 8601.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::comparison::digits;

pub(crate) const MONTHS: &str =
    "january february march april may june july august september october november december";
pub(crate) const WEEKDAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";

/// The position among `names` of the one that `word` abbreviates.
pub(crate) fn position(names: &str, word: &str) -> Option<usize> {
    names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
}

/// Rewrites lower-case text like `2024-07-15 14:30:15.5 +0200`, `mon jul 15 14:30:15 utc 2024` or
/// `@1721053815`.
pub(crate) fn to_iso(text: &str, zone: &TimeZone) -> Option<String> {
    if let Some(seconds) = text.strip_prefix('@') {
        return Some(Timestamp::from_second(digits(seconds)?).ok()?.to_string().to_lowercase());
    }
    let [mut date, mut year, mut month, mut day, mut time, mut offset, mut half, mut zone_name] =
        [const { None::<String> }; 8];
    for word in text.split_whitespace().map(|word| word.trim_end_matches(',')) {
        let is_numeric = word.starts_with(|c: char| c.is_ascii_digit());
        let (field, value) = match word {
            _ if position(WEEKDAYS, word).is_some() => continue,
            _ if position(MONTHS, word).is_some() => (&mut month, word),
            "am" | "pm" => (&mut half, word),
            "z" | "utc" | "gmt" => (&mut offset, "z"),
            _ if is_offset(word) => (&mut offset, word),
            _ if !is_numeric => (&mut zone_name, word),
            _ if word.contains(':') && !word.contains('t') => (&mut time, word),
            _ if digits(word).is_some() && word.len() == 4 => (&mut year, word),
            _ if digits(word).is_some() && word.len() <= 2 => (&mut day, word),
            _ => (&mut date, word),
        };
        // Go prints `+0000 UTC`, which says the same twice.
        if field.get_or_insert_with(|| value.to_owned()) != value && value != "z" {
            return None;
        }
    }
    let month = month.and_then(|name| Some(position(MONTHS, &name)? + 1));
    let date = match (date, year, month, day) {
        (Some(date), None, None, None) => date,
        (None, Some(year), Some(month), Some(day)) => format!("{year}-{month:0>2}-{day:0>2}"),
        (None, Some(year), Some(month), None) => format!("{year}-{month:0>2}"),
        _ => return None,
    };
    let time = match (time, half) {
        (Some(time), Some(half)) => {
            let (hour, rest) = time.split_once(':')?;
            let hour = digits(hour).filter(|hour| (1..=12).contains(hour))? % 12;
            format!("t{:02}:{rest}", if half == "pm" { hour + 12 } else { hour })
        }
        (Some(time), None) => format!("t{time}"),
        (None, Some(_)) => return None,
        (None, None) => String::new(),
    };
    let moment = date + &time;
    let offset = match (offset, zone_name) {
        (Some(offset), _) => offset,
        (None, Some(name)) => offset_named(&name, moment.parse().ok()?, zone)?,
        (None, None) => String::new(),
    };
    // As four digits, a negative offset cannot be taken for the end of a range.
    let offset = offset.replace(':', "");
    Some(moment + &offset + if offset.len() == 3 { "00" } else { "" })
}

/// `+0200`, `-05:00` or `+03`.
pub(crate) fn is_offset(word: &str) -> bool {
    let number = word.strip_prefix(['+', '-']).map(|number| number.replacen(':', "", 1));
    number.is_some_and(|number| matches!(number.len(), 2 | 4) && digits(&number).is_some())
}

/// An abbreviation such as `cst` is shared by several zones, so only the caller's own are known.
fn offset_named(name: &str, moment: DateTime, zone: &TimeZone) -> Option<String> {
    let instants = zone.to_ambiguous_timestamp(moment);
    [instants.earlier(), instants.later()].into_iter().flatten().find_map(|instant| {
        let info = zone.to_offset_info(instant);
        info.abbreviation().eq_ignore_ascii_case(name).then(|| info.offset().to_string())
    })
}

/// The two days that a date like `01/03/2023` in `text` may name, the month-first one first.
pub(crate) fn ambiguous_days(text: &str) -> Option<[String; 2]> {
    text.split(|c: char| !c.is_ascii_digit() && c != '/').find_map(|date| {
        let [a, b, year] = date.split('/').collect::<Vec<_>>()[..] else { return None };
        let month = |part| digits(part).filter(|number| (1..=12).contains(number));
        let (a, b) = month(a).zip(month(b)).filter(|(a, b)| a != b && year.len() == 4)?;
        Some([format!("{year}-{a:02}-{b:02}"), format!("{year}-{b:02}-{a:02}")])
    })
}
