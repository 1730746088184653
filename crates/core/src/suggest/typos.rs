//! Describes the names that are one typo away from a word.

use everfind_query::{Anchor, Field, Filter, Pattern, PatternKind};

/// In a shorter word one edit gives another word more often than a typo, and all the more so if
/// it replaces a letter.
const MIN_LETTERS: usize = 5;
const MIN_LETTERS_TO_REPLACE_ONE: usize = 6;
const MAX_LETTERS: usize = 64;

const ANY_BUT_A_DIGIT: &str = "[^0-9]";

/// Matches names that hold `word`, as whole words, with one letter added, dropped, replaced or
/// swapped with the next. `v2` is no typo for `v1`, nor `main.c` for `main.h`.
pub fn one_typo_from(word: &str) -> Option<Filter> {
    let letters: Vec<char> = word.chars().collect();
    if !(MIN_LETTERS..=MAX_LETTERS).contains(&letters.len()) {
        return None;
    }
    let variants = Some(variants(&letters)).filter(|variants| !variants.is_empty())?.join("|");
    let kind = PatternKind::Regex(format!("(?:^|[^a-z0-9])(?:{variants})(?:$|[^a-z0-9])"));
    let similar = Filter::Text(Field::Name, Pattern { kind, case: false, diacritics: false });

    // One typo leaves one half intact, and an index finds plain text without a scan.
    let middle = letters.len() / 2;
    let halves = [&letters[..middle], &letters[middle + 1..]].map(|half| {
        Filter::Text(
            Field::Name,
            Pattern::literal(Anchor::Free, &String::from_iter(half), Anchor::Free),
        )
    });
    Some(Filter::All(vec![Filter::Any(halves.into()), similar]))
}

/// A regex for each typo.
fn variants(letters: &[char]) -> Vec<String> {
    let dot = letters.iter().rposition(|&c| c == '.').filter(|&dot| dot > 0);
    let stem = dot.unwrap_or(letters.len());
    let text = |part: &[char]| regex::escape(&String::from_iter(part));
    let with_gap = |head, tail| format!("{}{ANY_BUT_A_DIGIT}{}", text(head), text(tail));

    let mut variants = Vec::new();
    for (at, &letter) in letters.iter().enumerate().filter(|(_, c)| c.is_alphabetic()) {
        let (head, tail) = (&letters[..at], &letters[at + 1..]);
        // An extension counts for more than its letters, since there are few of them.
        let length = if at < stem { stem } else { letters.len() - stem };
        if length < MIN_LETTERS - 1 {
            continue;
        }
        if let [next, rest @ ..] = tail
            && next.is_alphabetic()
        {
            variants.push(text(&[head, &[*next, letter], rest].concat()));
        }
        variants.push(with_gap(head, &letters[at..]));
        if at + 1 == stem {
            variants.push(with_gap(&letters[..=at], tail));
        }
        if length >= MIN_LETTERS {
            variants.push(text(&[head, tail].concat()));
        }
        if at < stem && stem >= MIN_LETTERS_TO_REPLACE_ONE {
            variants.push(with_gap(head, tail));
        }
    }
    variants
}
