//! Gathers a page's glyphs into words and lines. Distances are fractions of the font's size.

use hayro_interpret::kurbo::Vec2;
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::glyphs::Glyph;

/// The least gap between words: wider than kerning, narrower than a squeezed space.
const WORD_GAP: f64 = 0.14;

/// The least gap between the columns of a table.
const COLUMN_GAP: f64 = 2.0;

/// How far a superscript or a subscript may be from the baseline.
const SCRIPT_SHIFT: f64 = 0.6;

/// Glyphs that were drawn one after another on one baseline.
pub struct Line {
    pub text: String,
    pub direction: Vec2,
    pub start: f64,
    pub end: f64,
    /// Where its last column starts, if it has several.
    pub last_column: Option<f64>,
    pub baseline: f64,
    pub size: f64,
}

pub fn find(glyphs: &[Glyph]) -> Vec<Line> {
    glyphs.chunk_by(share_a_line).filter_map(line).collect()
}

fn share_a_line(a: &Glyph, b: &Glyph) -> bool {
    a.direction.dot(b.direction) > 0.9
        && (a.baseline - b.baseline).abs() < SCRIPT_SHIFT * a.size.max(b.size)
}

fn line(glyphs: &[Glyph]) -> Option<Line> {
    let last = glyphs.last();
    let others = glyphs.windows(2).filter(|pair| !is_kerning(&pair[0], &pair[1]));
    let mut glyphs: Vec<&Glyph> = others.map(|pair| &pair[0]).chain(last).collect();
    let right_to_left = glyphs.iter().any(|glyph| glyph.text.contains(is_right_to_left));
    if right_to_left {
        glyphs.sort_by(|a, b| a.start.total_cmp(&b.start));
    }

    let mut text = String::new();
    let mut last_column = None;
    let mut end = glyphs[0].start;
    let mut accent = None;
    let spacing = letter_spacing(&glyphs);
    for (index, glyph) in glyphs.iter().enumerate() {
        let before = glyphs[index.saturating_sub(1)];
        let gap = (glyph.start - end) / glyph.size.max(before.size);
        let unspaced = text.ends_with(is_unspaced) && glyph.text.starts_with(is_unspaced);
        if gap > if unspaced { 0.9 } else { WORD_GAP + spacing } || gap < -1.5 {
            text.push(' ');
        }
        if gap > COLUMN_GAP {
            last_column = Some(glyph.start);
        }
        end = if gap < -1.5 { glyph.end } else { glyph.end.max(end) };

        if let Some(mark) = glyphs.get(index + 1).and_then(|next| accent_on(glyph, next)) {
            accent = Some(mark);
        } else if let Some(mark) = accent.take() {
            text.push_str(if glyph.text == "ı" { "i" } else { &glyph.text });
            text.push(mark);
        } else if right_to_left && glyph.text.contains(is_right_to_left) {
            // A ligature's letters are in reading order already, and will be reversed below.
            text.extend(glyph.text.chars().rev());
        } else {
            text.push_str(&glyph.text);
        }
    }
    let text = if right_to_left { reading_order(text.trim()) } else { text.trim().to_owned() };

    // The middle size and baseline are not those of a bullet or a footnote's mark.
    glyphs.retain(|glyph| !glyph.text.trim().is_empty());
    let start = glyphs.iter().map(|glyph| glyph.start).reduce(f64::min)?;
    let end = glyphs.iter().map(|glyph| glyph.end).reduce(f64::max)?;
    let middle = glyphs.len() / 2;
    let Glyph { direction, baseline, size, .. } =
        **glyphs.select_nth_unstable_by(middle, |a, b| a.size.total_cmp(&b.size)).1;
    Some(Line { text, direction, start, end, last_column, baseline, size })
}

/// Ghostscript kerns inside a word with a space whose width it then takes back.
fn is_kerning(space: &Glyph, next: &Glyph) -> bool {
    space.text == " "
        && space.end - space.start > WORD_GAP * space.size
        && (-WORD_GAP..WORD_GAP / 2.0).contains(&((next.start - space.start) / space.size))
}

/// The gap after every letter of a heading that is spaced out.
fn letter_spacing(glyphs: &[&Glyph]) -> f64 {
    let gaps = glyphs.windows(2).map(|pair| (pair[1].start - pair[0].end) / pair[0].size);
    let least = gaps.fold(f64::INFINITY, f64::min);
    let letters = glyphs.iter().filter(|glyph| glyph.text.contains(char::is_alphabetic)).count();
    if letters >= 4 && (0.0..0.5).contains(&least) { least } else { 0.0 }
}

/// TeX draws an accent as a glyph of its own, and then the letter under it.
fn accent_on(accent: &Glyph, letter: &Glyph) -> Option<char> {
    let mark = match accent.text.as_str() {
        "`" => '\u{300}',
        "´" => '\u{301}',
        "ˆ" => '\u{302}',
        "˜" => '\u{303}',
        "¯" => '\u{304}',
        "˘" => '\u{306}',
        "˙" => '\u{307}',
        "¨" => '\u{308}',
        "˚" => '\u{30A}',
        "˝" => '\u{30B}',
        "ˇ" => '\u{30C}',
        "¸" => '\u{327}',
        _ => return None,
    };
    (letter.start..letter.end).contains(&accent.start.midpoint(accent.end)).then_some(mark)
}

/// Reordering for display is its own inverse, nested embeddings aside.
fn reading_order(shown: &str) -> String {
    let count = |class: fn(char) -> bool| shown.chars().filter(|&c| class(c)).count();
    let mostly_rtl = count(is_right_to_left) >= count(|c| bidi_class(c) == BidiClass::L);
    let level = if mostly_rtl { Level::rtl() } else { Level::ltr() };
    ParagraphBidiInfo::new(shown, Some(level)).reorder_line(0..shown.len()).into_owned()
}

fn is_right_to_left(c: char) -> bool {
    c >= '\u{590}' && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// Whether `c` is of a script that puts no space between words: Chinese, Japanese or Thai.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{EFF}' | '\u{2E80}'..='\u{312F}' | '\u{3190}'..='\u{9FFF}')
        || matches!(c, '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FF9F}' | '\u{20000}'..='\u{3FFFF}')
}
