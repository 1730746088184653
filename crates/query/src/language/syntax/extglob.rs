//! Rewrites a shell's other ways to list alternatives as plain braces: `{1..3}`, `@(a|b)`,
//! `?(a|b)` and zsh's `(a|b)`.

use super::braces::SourceChar;
use crate::language::error::excerpt;
use crate::language::{MAX_ALTERNATIVES, MAX_QUERY_BYTES};

/// The longest pair of brackets that is read as a range or as alternatives separated by bars.
pub(crate) const MAX_BRACKETS_LENGTH: usize = 512;

/// A value whose only lists are `{a,b}`.
pub(crate) struct Rewritten {
    pub letters: Vec<SourceChar>,
    /// It held a form that only a glob has, so it must cover the whole name.
    pub is_glob: bool,
}

/// Rewrites `letters`, or says what to write in place of an extended glob that we lack.
pub(crate) fn rewrite(letters: &[SourceChar]) -> Result<Rewritten, String> {
    let mut out: Vec<SourceChar> = Vec::new();
    let mut is_glob = false;
    let mut open: Vec<usize> = Vec::new();
    for (at, &letter) in letters.iter().enumerate() {
        let opener = match letter {
            ('(' | '{', true) => {
                open.push(out.len());
                None
            }
            (')', true) => open.pop_if(|start| out[*start].0 == '('),
            ('}', true) => open.pop_if(|start| out[*start].0 == '{'),
            _ => None,
        };
        let is_escaped = out.last() == Some(&('\\', true));
        out.push(letter);
        let Some(start) = opener.filter(|start| out.len() - start <= MAX_BRACKETS_LENGTH + 1)
        else {
            continue;
        };
        let inside = &out[start + 1..out.len() - 1];
        let has_bar = inside.contains(&('|', true));
        let mut list: Vec<SourceChar> = match letter.0 {
            _ if is_escaped && out[..start].last() == Some(&('\\', true)) => {
                out[start..].iter_mut().for_each(|letter| letter.1 = false);
                continue;
            }
            '}' if let Some(items) = range(&text(inside)) => {
                items.join(",").chars().map(|character| (character, true)).collect()
            }
            _ if !has_bar => continue,
            _ => {
                inside.iter().map(|&it| if it == ('|', true) { (',', true) } else { it }).collect()
            }
        };
        out.truncate(start);
        if letter.0 == ')' {
            match out.pop_if(|letter| letter.1 && "@?*+!".contains(letter.0)) {
                Some(('?', _)) => list.insert(0, (',', true)),
                Some(('@', _)) | None => {}
                Some((kind, _)) => {
                    let list = format!("{{{}}}", text(&list));
                    return Err(unsupported(kind, &text(&out), &list, &text(&letters[at + 1..])));
                }
            }
        }
        is_glob |= letter.0 == ')' || !has_bar;
        let is_list = list.contains(&(',', true));
        out.extend(is_list.then_some(('{', true)));
        out.extend(list);
        out.extend(is_list.then_some(('}', true)));
        if out.len() > MAX_QUERY_BYTES {
            return Err("the braces expand to too much text; use a wildcard, as in `*.ts*`".into());
        }
    }
    Ok(Rewritten { letters: out, is_glob })
}

/// The error for `head`, then `!(list)`, `*(list)` or `+(list)`, then `tail`.
pub(crate) fn unsupported(kind: char, head: &str, list: &str, tail: &str) -> String {
    let (head, list, tail) = (excerpt(head), excerpt(list), excerpt(tail));
    let start =
        format!("`{kind}( )` is not supported in a glob (if it is part of a name, quote it)");
    match kind {
        '!' => format!("{start}; write `{head}*{tail} !{head}{list}{tail}`"),
        '*' => format!("{start}; use regex: for a repeat, or write `{head}*{list}{tail}`"),
        _ => format!("{start}; use regex: for a repeat, or write `{head}{list}*{tail}`"),
    }
}

/// The items of `1..3`, `01..10`, `a..e` or `0..20..5`: one more than the limit at most.
fn range(text: &str) -> Option<Vec<String>> {
    let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.parse::<i32>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let steps = |first: i64, last: i64| {
        let count = (first.abs_diff(last) / u64::from(step)).min(MAX_ALTERNATIVES as u64) as i64;
        (0..=count).map(move |index| first + index * i64::from(step) * last.cmp(&first) as i64)
    };
    if let (&[a], &[b]) = (first.as_bytes(), last.as_bytes())
        && a.is_ascii_alphabetic()
        && b.is_ascii_alphabetic()
    {
        let letters = steps(a.into(), b.into()).map(|code| char::from(code as u8));
        return Some(letters.filter(char::is_ascii_alphabetic).map(String::from).collect());
    }
    let is_padded = |end: &str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
    let width = if is_padded(first) || is_padded(last) { first.len().max(last.len()) } else { 0 };
    let numbers = steps(first.parse().ok()?, last.parse().ok()?);
    (width <= 32).then(|| numbers.map(|number| format!("{number:0width$}")).collect())
}

fn text(letters: &[SourceChar]) -> String {
    letters.iter().map(|letter| letter.0).collect()
}
