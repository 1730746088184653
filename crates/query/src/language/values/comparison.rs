//! The comparisons, ranges and lists that numbers, sizes and dates share.

use std::ops::RangeInclusive;

use crate::model::joined;
use crate::{Filter, Property};

/// What one number, size or date stands for.
pub(crate) struct Operand {
    /// On its own: `1kb` is a bucket.
    pub alone: RangeInclusive<i64>,
    /// After an operator or in a range: `1kb` is a byte count.
    pub compared: RangeInclusive<i64>,
    /// It is an age, such as `3days`, so that a smaller one is a later time.
    pub is_age: bool,
}

impl From<RangeInclusive<i64>> for Operand {
    fn from(range: RangeInclusive<i64>) -> Operand {
        Operand { alone: range.clone(), compared: range, is_age: false }
    }
}

/// The longest comparison. It needs a limit, since each `-` in it is tried as a range.
pub(crate) const MAX_LENGTH: usize = 128;

/// Reads one item such as `>5` or `1..9`, whose operands `read` understands.
pub(crate) fn filter(
    property: Property,
    item: &str,
    read: impl Fn(&str) -> Option<Operand>,
) -> Option<Filter> {
    (item.len() <= MAX_LENGTH).then_some(())?;
    let ranges = comparison(item, &|text| read(text.trim()))?;
    let parts = ranges.into_iter().filter(|range| !range.is_empty());
    Some(joined(parts.map(|range| Filter::Number(property, range)).collect(), Filter::Any))
}

fn comparison(
    text: &str,
    read: &impl Fn(&str) -> Option<Operand>,
) -> Option<Vec<RangeInclusive<i64>>> {
    let rest = text.trim_start_matches(['<', '>', '=', '!']);
    let operator = &text[..text.len() - rest.len()];
    if operator.is_empty() {
        return Some(vec![read(text).map(|operand| operand.alone).or_else(|| range(text, read))?]);
    }
    let Operand { alone, compared, is_age } = read(rest)?;
    let by_itself = operator == "!" || (is_age && !operator.contains(['<', '>']));
    let (first, last) = if by_itself { alone } else { compared }.into_inner();
    let before = i64::MIN..=first.saturating_sub(1);
    let after = last.checked_add(1).map(|next| next..=i64::MAX);
    Some(match (operator, is_age) {
        ("=" | "==", _) => vec![first..=last],
        ("!=" | "!", _) => [before].into_iter().chain(after).collect(),
        ("<", false) | (">", true) => vec![before],
        (">", false) | ("<", true) => after.into_iter().collect(),
        ("<=" | "=<", false) | (">=" | "=>", true) => vec![i64::MIN..=last],
        (">=" | "=>", false) | ("<=" | "=<", true) => vec![first..=i64::MAX],
        _ => return None,
    })
}

/// `a..b` or `a-b`, with the ends in either order, or with one left open.
fn range(text: &str, read: &impl Fn(&str) -> Option<Operand>) -> Option<RangeInclusive<i64>> {
    let end = |text| read(text).map(|operand| operand.compared.into_inner());
    let between = |ends| match ends {
        ("", "") => Some(i64::MIN..=i64::MAX),
        (low, "") => Some(end(low)?.0..=i64::MAX),
        ("", high) => Some(i64::MIN..=end(high)?.1),
        (low, high) => end(low).zip(end(high)).map(|(a, b)| a.0.min(b.0)..=a.1.max(b.1)),
    };
    let mut dashes = text.match_indices('-').filter(|(at, _)| *at > 0);
    match text.split_once("..") {
        Some(ends) => between(ends),
        None => dashes.find_map(|(at, _)| between((&text[..at], &text[at + 1..]))),
    }
}

/// Reads a run of digits.
pub(crate) fn digits(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// Reads a plain count.
pub(crate) fn number(text: &str) -> Option<Operand> {
    digits(text).map(|number| (number..=number).into())
}
