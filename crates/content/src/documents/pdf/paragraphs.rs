//! Joins wrapped lines into paragraphs, and mends the words that were hyphenated.
//!
//! In doubt, lines are joined: that makes a longer line, where a wrong break would hide a phrase.

use std::collections::HashSet;

use super::lines::{Line, is_unspaced};
use crate::documents::builder::undo_typesetting;

/// The widest step between the lines of a paragraph, in font sizes. It allows double spacing.
const WIDEST_STEP: f64 = 2.9;

/// How many paragraphs from a page's edge its body may be, behind headers, footers and notes.
const MARGIN_PARAGRAPHS: usize = 3;

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{AD}'];

/// The paragraphs of one page.
pub fn join(lines: &[Line], vocabulary: &Vocabulary) -> Vec<String> {
    let usual_step = usual_step(lines);
    let paragraph = |lines: &[Line]| {
        lines.iter().fold(String::new(), |mut text, line| {
            prepare_to_append(&mut text, &line.text, vocabulary);
            text + &line.text
        })
    };
    lines.chunk_by(|line, next| continues(line, next, usual_step)).map(paragraph).collect()
}

/// The index of the paragraph that runs over the foot of `page`, if one does. It is made ready for
/// its end, which is moved to the start of `next`.
///
/// Footers and headers come between the halves, so each is the longest that fits near its edge.
pub fn join_pages(
    page: &mut [String],
    next: &mut [String],
    vocabulary: &Vocabulary,
) -> Option<usize> {
    let head = (page.len().saturating_sub(MARGIN_PARAGRAPHS)..page.len())
        .filter(|&index| page[index].ends_with(|c| is_word_part(c) || c == ','))
        .max_by_key(|&index| page[index].len())?;
    let tail = (0..next.len().min(MARGIN_PARAGRAPHS))
        .filter(|&index| next[index].starts_with(|c: char| c.is_lowercase() || is_unspaced(c)))
        .max_by_key(|&index| next[index].len())?;
    prepare_to_append(&mut page[head], &next[tail], vocabulary);
    next[..=tail].rotate_right(1);
    Some(head)
}

fn step(line: &Line, next: &Line) -> f64 {
    (next.baseline - line.baseline) / line.size.max(next.size)
}

/// The median step between lines, which is that inside a paragraph.
fn usual_step(lines: &[Line]) -> f64 {
    let steps = lines.windows(2).map(|pair| step(&pair[0], &pair[1]));
    let mut steps: Vec<f64> = steps.filter(|step| (0.8..WIDEST_STEP).contains(step)).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 2).copied().unwrap_or(WIDEST_STEP)
}

fn continues(line: &Line, next: &Line, usual_step: f64) -> bool {
    let size_ratio = line.size.max(next.size) / line.size.min(next.size);
    if line.direction.dot(next.direction) < 0.9 || size_ratio > 1.35 {
        return false;
    }
    if next.text.starts_with(['•', '◦', '▪', '●']) {
        return false;
    }
    let step = step(line, next);
    let ends_sentence = line.text.ends_with(['.', '!', '?', ':', ';', '。', '！', '？']);
    if step < 0.0 {
        // The top of the next column.
        return !ends_sentence && next.start > line.end;
    }
    let new_row = line.last_column.is_some_and(|column| next.start < column - line.size);
    if step > WIDEST_STEP || (new_row && next.last_column.is_some()) {
        return false;
    }
    if !ends_sentence && next.text.starts_with(char::is_lowercase) {
        return true;
    }
    let ends_short = ends_sentence && line.end + first_word_width(next) + line.size < next.end;
    !new_row && !ends_short && size_ratio < 1.15 && step < (1.15 * usual_step).max(1.35)
}

fn first_word_width(line: &Line) -> f64 {
    let letters = line.text.chars().take_while(|&c| c != ' ' && !is_unspaced(c)).count();
    (line.end - line.start) * (letters + 1) as f64 / line.text.chars().count() as f64
}

/// Ends `text` with a space, or removes its hyphen, or leaves it, as `next` requires.
fn prepare_to_append(text: &mut String, next: &str, vocabulary: &Vocabulary) {
    if let Some(stem) = text.strip_suffix(HYPHENS).filter(|stem| stem.ends_with(is_word_part)) {
        let head = stem.rsplit(|c| !is_word_part(c)).next().unwrap_or_default();
        let tail = next.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        if vocabulary.is_one_word(head, tail) {
            text.truncate(stem.len());
        }
    } else {
        let after_dash = text.strip_suffix(['—', '–', '/']).is_some_and(|s| !s.ends_with(' '));
        let unspaced = text.ends_with(is_unspaced) && next.starts_with(is_unspaced);
        if !after_dash && !unspaced && !text.is_empty() {
            text.push(' ');
        }
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || HYPHENS.contains(&c)
}

/// The words that a document has unbroken. Only they can tell `exam-ple` from `well-known` at the
/// end of a line, in any language.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of<'a>(lines: impl Iterator<Item = &'a Line>) -> Vocabulary {
        let mut known = HashSet::new();
        let mut starts_broken = false;
        for line in lines {
            let text = fold(&line.text);
            let mut words = text.split(|c| !is_word_part(c));
            if std::mem::replace(&mut starts_broken, line.text.ends_with(HYPHENS)) {
                words.next();
            }
            if starts_broken {
                words.next_back();
            }
            for word in words {
                if !known.contains(word) {
                    known.insert(word.to_owned());
                }
            }
        }
        Vocabulary(known)
    }

    /// Whether the hyphen between `head` and `tail` is there only because the line ended.
    fn is_one_word(&self, head: &str, tail: &str) -> bool {
        let same_case = (head.ends_with(char::is_alphabetic)
            && tail.starts_with(char::is_lowercase))
            || (head.ends_with(char::is_uppercase) && tail.chars().all(char::is_uppercase));
        let (head, tail) = (fold(head), fold(tail));
        let has = |word: &str| self.0.contains(word);
        if has(&format!("{head}{tail}")) {
            return true;
        }
        let is_word = |part: &str| part.chars().count() > 2 && has(part);
        let compound = has(&format!("{head}-{tail}"))
            || head.contains('-')
            || head.chars().count() == 1
            || (is_word(&head) && is_word(&tail));
        same_case && !compound
    }
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|c| undo_typesetting(c, |c| folded.extend(c.to_lowercase())));
    folded
}
