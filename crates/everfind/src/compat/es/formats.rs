//! Spells sizes and dates.

use std::cell::LazyCell;
use std::io::{self, Write};

use everfind_core::{Micros, to_filetime};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::system;

/// What the switches say of numbers and dates.
#[derive(Default)]
pub struct Formats {
    pub size: Size,
    /// `None` leaves it to the layout.
    pub date: Option<Date>,
    pub is_ungrouped: bool,
    pub pads_with_zeros: bool,
    /// The digits in each group, from the right, as Windows writes that: 3, or 32 for India.
    pub grouping: Option<u64>,
    pub thousands: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub enum Size {
    /// Three digits and a unit.
    Short,
    #[default]
    Bytes,
    /// Rounded up to this unit of `UNITS`.
    In(usize),
}

const UNITS: [&str; 6] = [" B", "KB", "MB", "GB", "TB", "PB"];

impl Size {
    pub fn numbered(number: u64) -> Size {
        match number {
            0 => Size::Short,
            2..=4 => Size::In(number as usize - 1),
            _ => Size::Bytes,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Date {
    /// The user's own on Windows, and ISO 8601 elsewhere.
    Locale,
    FileTime,
    Iso {
        is_utc: bool,
        has_fraction: bool,
    },
}

impl Date {
    pub fn numbered(number: u64) -> Option<Date> {
        match number {
            0 => None,
            2 => Some(Date::FileTime),
            1 | 3 | 5 | 6 => {
                Some(Date::Iso { is_utc: matches!(number, 3 | 6), has_fraction: number > 4 })
            }
            _ => Some(Date::Locale),
        }
    }
}

/// Asks the system for the time zone and the locale only if they are needed.
pub struct Formatter<'a> {
    formats: &'a Formats,
    zone: LazyCell<TimeZone>,
    locale: LazyCell<(u64, String)>,
}

impl Formatter<'_> {
    pub fn new(formats: &Formats) -> Formatter<'_> {
        Formatter {
            formats,
            zone: LazyCell::new(TimeZone::system),
            locale: LazyCell::new(system::digit_grouping),
        }
    }

    /// A number with its digits in groups.
    pub fn number(&self, number: u64, out: &mut Vec<u8>) {
        let grouping = match self.formats.is_ungrouped {
            true => 0,
            false => self.formats.grouping.unwrap_or_else(|| self.locale.0),
        };
        let (first, later) =
            if grouping < 10 { (grouping, grouping) } else { (grouping / 10, grouping % 10) };
        for place in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
            out.push(b'0' + (number / 10_u64.pow(place) % 10) as u8);
            let past_first = u64::from(place).checked_sub(first).filter(|_| first > 0);
            if past_first.is_some_and(|digits| digits.is_multiple_of(later)) {
                out.extend(self.formats.thousands.as_ref().unwrap_or(&self.locale.1).as_bytes());
            }
        }
    }

    pub fn size(&self, bytes: u64, format: Size, out: &mut Vec<u8>) -> io::Result<()> {
        let unit = match format {
            Size::Bytes => {
                self.number(bytes, out);
                return Ok(());
            }
            Size::In(unit) => {
                self.number(bytes.div_ceil(1 << (10 * unit)), out);
                unit
            }
            Size::Short => {
                let unit =
                    (0..UNITS.len() - 1).take_while(|unit| bytes >> (10 * unit) >= 1000).count();
                // Digits are cut off, not rounded.
                let hundredths = ((u128::from(bytes) * 100) >> (10 * unit)) as u64;
                match (hundredths / 100, hundredths % 100) {
                    (whole @ 0..10, rest) if unit > 0 => write!(out, "{whole}.{rest:02}")?,
                    (whole @ 10..100, rest) if unit > 0 => write!(out, "{whole}.{}", rest / 10)?,
                    (whole @ ..1000, _) => write!(out, "{whole}")?,
                    (whole, _) => self.number(whole, out),
                }
                unit
            }
        };
        write!(out, " {}", UNITS[unit])
    }

    /// Writes nothing for a time that the format cannot hold.
    pub fn time(&self, time: Micros, format: Date, out: &mut Vec<u8>) -> io::Result<()> {
        let Ok(instant) = Timestamp::from_microsecond(time) else { return Ok(()) };
        let (is_utc, has_fraction) = match format {
            Date::FileTime => {
                return to_filetime(time).map_or(Ok(()), |ticks| write!(out, "{ticks}"));
            }
            Date::Locale if system::write_date(self.zone.to_datetime(instant), out) => {
                return Ok(());
            }
            Date::Locale => (false, false),
            Date::Iso { is_utc, has_fraction } => (is_utc, has_fraction),
        };
        let date = if is_utc {
            TimeZone::UTC.to_datetime(instant)
        } else {
            self.zone.to_datetime(instant)
        };
        write!(out, "{}", date.strftime("%Y-%m-%dT%H:%M:%S"))?;
        if has_fraction {
            write!(out, ".{:06}0", time.rem_euclid(1_000_000))?;
        }
        out.write_all(if is_utc { b"Z" } else { b"" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(bytes: u64, format: u64, grouping: u64) -> String {
        let formats =
            Formats { grouping: Some(grouping), thousands: Some("'".into()), ..Formats::default() };
        let mut out = Vec::new();
        Formatter::new(&formats).size(bytes, Size::numbered(format), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn digits_are_grouped_as_the_locale_says() {
        let spelled = [0, 3, 32, 4].map(|grouping| size(123_456_789, 1, grouping));
        assert_eq!(spelled, ["123456789", "123'456'789", "12'34'56'789", "1'2345'6789"]);
    }

    #[test]
    fn the_largest_size_has_every_format() {
        let spelled = [0, 2, 4].map(|format| size(u64::MAX, format, 3));
        assert_eq!(spelled, ["16'383 PB", "18'014'398'509'481'984 KB", "17'179'869'184 GB"]);
    }
}
