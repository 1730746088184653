//! Dates as Everything, a spreadsheet or `stat` writes them. Without an offset, the time is local.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;

/// How to read a date that ends in its year, such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    /// The order of a date that can be read in only one.
    pub fn proved_by(cell: &str) -> Option<DateOrder> {
        let date = YearLast::of(cell)?;
        match (date.first, date.second) {
            (13.., _) => Some(DateOrder::DayFirst),
            (_, 13..) => Some(DateOrder::MonthFirst),
            // No country that writes dots puts the month first.
            _ => date.has_dots.then_some(DateOrder::DayFirst),
        }
    }
}

pub fn ends_in_year(cell: &str) -> bool {
    YearLast::of(cell).is_some()
}

pub fn parse(cell: &str, order: Option<DateOrder>) -> Option<Timestamp> {
    let Some(YearLast { first, second, year, time, .. }) = YearLast::of(cell) else {
        return year_first(cell).or_else(|| with_month_name(cell));
    };
    let (month, day) = match order.or_else(|| DateOrder::proved_by(cell)) {
        Some(DateOrder::DayFirst) => (second, first),
        None if first != second => return None,
        _ => (first, second),
    };
    year_first(format!("{year}-{month}-{day} {time}").trim_end())
}

fn year_first(cell: &str) -> Option<Timestamp> {
    const FORMS: [&str; 6] =
        ["%F %T%.f %z", "%F %T%.f", "%F %R", "%F", "%F %I:%M:%S %p", "%F %I:%M %p"];
    let local = |time: DateTime| TimeZone::system().to_timestamp(time).ok();
    let spelled = || {
        let mark = cell.get(4..5).filter(|mark| "-/.".contains(mark))?;
        // Windows puts a narrow space before AM and PM.
        let cell = cell.replacen(mark, "-", 2).replace(['\u{a0}', '\u{202f}'], " ");
        let time = FORMS.iter().find_map(|form| strtime::parse(form, &cell).ok())?;
        time.to_timestamp().ok().or_else(|| local(time.to_datetime().ok()?))
    };
    cell.parse().ok().or_else(|| local(cell.parse().ok()?)).or_else(spelled)
}

fn with_month_name(cell: &str) -> Option<Timestamp> {
    ["%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y"].iter().find_map(|form| {
        let (date, length) = strtime::BrokenDownTime::parse_prefix(form, cell).ok()?;
        // A year of two digits could be in either century.
        let date = date.to_date().ok().filter(|date| date.year() >= 1000)?;
        year_first(format!("{date}{}", &cell[length..]).trim_end())
    })
}

/// The parts of `01/02/2024 8:00`.
struct YearLast<'a> {
    first: u8,
    second: u8,
    year: &'a str,
    time: &'a str,
    has_dots: bool,
}

impl YearLast<'_> {
    fn of(cell: &str) -> Option<YearLast<'_>> {
        let (date, time) = cell.split_once(' ').unwrap_or((cell, ""));
        let mut parts = date.trim_end_matches(',').splitn(3, ['/', '.', '-']);
        let (first, second) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let year = parts.next().filter(|year| year.len() == 4)?;
        Some(YearLast { first, second, year, time, has_dots: date.contains('.') })
    }
}
