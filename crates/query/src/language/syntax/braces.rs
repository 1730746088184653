//! Expands `{a,b}` as a shell does: only with a comma, and only outside quotes.

use crate::language::{MAX_ALTERNATIVES, MAX_NESTING, MAX_QUERY_BYTES};

/// A character of a value, and whether it stood outside quotes and escapes.
pub(crate) type SourceChar = (char, bool);

/// The texts that `letters` stand for, or why they are too many.
pub(crate) fn expand(letters: &[SourceChar]) -> Result<Vec<String>, String> {
    // Pairing the braces first keeps unbalanced ones from being scanned again and again.
    let mut ends = vec![Vec::new(); letters.len()];
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    for (at, letter) in letters.iter().enumerate() {
        match (letter, open.last_mut()) {
            (('{', true), _) => open.push((at, Vec::new())),
            ((',', true), Some((_, commas))) => commas.push(at),
            (('}', true), _) => {
                if let Some((start, commas)) = open.pop().filter(|(_, commas)| !commas.is_empty()) {
                    ends[start] = [commas, vec![at]].concat();
                }
            }
            _ => {}
        }
    }
    sequence(letters, &ends, 0..letters.len(), 0).ok_or_else(|| {
        format!(
            "the braces expand to too much text (the limits are {MAX_ALTERNATIVES} alternatives, \
             {MAX_QUERY_BYTES} bytes and {MAX_NESTING} levels); use a wildcard, as in `*.ts*`"
        )
    })
}

/// `ends[i]` holds where each alternative of the list that opens at `i` ends.
fn sequence(
    letters: &[SourceChar],
    ends: &[Vec<usize>],
    mut range: std::ops::Range<usize>,
    depth: usize,
) -> Option<Vec<String>> {
    let mut texts = vec![String::new()];
    while let Some(at) = range.next() {
        let mut tails = Vec::new();
        for &end in &ends[at] {
            (depth < MAX_NESTING && tails.len() < MAX_ALTERNATIVES).then_some(())?;
            tails.extend(sequence(letters, ends, range.start..end, depth + 1)?);
            range.start = end + 1;
        }
        if tails.is_empty() {
            texts.iter_mut().for_each(|text| text.push(letters[at].0));
        } else if texts.len() * tails.len() <= MAX_ALTERNATIVES {
            let joined = |head| tails.iter().map(move |tail| format!("{head}{tail}"));
            texts = texts.into_iter().flat_map(joined).collect();
        } else {
            return None;
        }
        (texts.iter().map(String::len).sum::<usize>() <= MAX_QUERY_BYTES).then_some(())?;
    }
    Some(texts)
}
