//! Prints patterns.
//!
//! A glob becomes Everything's own wildcards and never a regex, which would stop ignoring accents.

use everfind_query::{Anchor, Field, GlobToken, Pattern, PatternKind, Relation, Skipped};

use super::expr::{Bounds, Cost, Expr};
use super::quote;
use super::syntax::Syntax;

/// Each `**/` doubles the alternatives of a path glob. Past this many, rows are tested here.
const MAX_OPTIONAL_FOLDERS: usize = 3;

pub fn print(field: Field, pattern: &Pattern, syntax: &Syntax) -> Bounds {
    let (function, cost) = match (field, syntax) {
        (Field::Extension, _) => return extension(pattern, syntax),
        (Field::Name, _) => ("", Cost::Name),
        (Field::Path, _) => ("path:", Cost::Path),
        (Field::RelativePath, _) => return fragments(Field::Path, pattern, syntax),
        (Field::Content, _) => ("content:", Cost::Contents),
        (Field::Stem, Syntax::V15) => ("stem:", Cost::Name),
        (Field::ParentName, Syntax::V15) => ("parentname:", Cost::Name),
        (Field::Stem, Syntax::V14(_)) => return fragments(Field::Name, pattern, syntax),
        (Field::ParentName, Syntax::V14(_)) => return fragments(Field::Path, pattern, syntax),
    };
    Term { function, cost, field, pattern, syntax }.print()
}

/// Matches entries that have a relative whose name matches.
pub fn print_related(relation: Relation, pattern: &Pattern, syntax: &Syntax) -> Bounds {
    let function = match relation {
        Relation::Child => "child:",
        Relation::Descendant => "descendant:",
        Relation::Sibling => "sibling:",
    };
    Term { function, cost: Cost::Slow, field: Field::Name, pattern, syntax }.print()
}

/// The tokens, written with Everything's wildcards and separators.
pub fn spell(tokens: &[GlobToken], field: Field) -> String {
    let is_path = field.is_path();
    let spelled = tokens.iter().map(|token| match token {
        GlobToken::Text(text) if is_path => text.replace('/', r"\"),
        GlobToken::Text(text) => text.clone(),
        GlobToken::One | GlobToken::Class { .. } => "?".into(),
        GlobToken::Deep if is_path => "**".into(),
        GlobToken::Run | GlobToken::Deep => "*".into(),
        GlobToken::Folders => r"**\".into(),
    });
    spelled.collect()
}

#[derive(Clone, Copy)]
struct Term<'a> {
    function: &'static str,
    cost: Cost,
    field: Field,
    pattern: &'a Pattern,
    syntax: &'a Syntax,
}

impl Term<'_> {
    fn print(self) -> Bounds {
        let (start, tokens, end, skipped) = match &self.pattern.kind {
            PatternKind::Regex(regex) => return self.regex(regex),
            PatternKind::Glob { start, tokens, end, skipped } => (*start, tokens, *end, *skipped),
        };
        match skipped {
            Skipped::NOTHING => {}
            Skipped::PUNCTUATION => return self.without_punctuation(start, tokens, end),
            _ => return Bounds::UNKNOWN,
        }
        if texts(tokens).any(|text| text.contains(|letter| !self.can_hold(letter))) {
            return Bounds::exact(Expr::NOTHING);
        }
        if tokens.iter().filter(|token| **token == GlobToken::Folders).count()
            > MAX_OPTIONAL_FOLDERS
        {
            return fragments(self.field, self.pattern, self.syntax);
        }
        let each = alternatives(start, tokens, self.field).into_iter().map(|(start, tokens)| {
            let (start, tokens, end) = trimmed(start, &tokens, end, self.field);
            if tokens.iter().all(|token| matches!(token, GlobToken::Text(_))) {
                self.literal(start, &spell(tokens, self.field), end)
            } else {
                self.wildcards(start, tokens, end)
            }
        });
        // A class is sent as `?`.
        let has_class = tokens.iter().any(|token| matches!(token, GlobToken::Class { .. }));
        if has_class { Bounds::any(each).into_inexact() } else { Bounds::any(each) }
    }

    /// What Windows forbids in names would be a wildcard or a separator to Everything.
    fn can_hold(self, letter: char) -> bool {
        match self.field {
            Field::Content => letter != '\0',
            Field::Path => !"*?\"<>|\0".contains(letter),
            _ => !"*?\"<>|\0\\/:".contains(letter),
        }
    }

    fn term(self, modifiers: &str, value: &str) -> Expr {
        let case = if self.pattern.case { "case:" } else { "" };
        let diacritics = if self.pattern.diacritics { "diacritics:" } else { "" };
        Expr::term(format!("{case}{diacritics}{modifiers}{}{value}", self.function), self.cost)
    }

    fn regex(self, regex: &str) -> Bounds {
        // Everything would take this for a regex on the path.
        if regex.contains(r"\\") && !matches!(self.field, Field::Path | Field::Content) {
            return Bounds::UNKNOWN;
        }
        let slow = Term { cost: self.cost.max(Cost::Slow), ..self };
        let has_lines = self.field == Field::Content && regex.contains(['^', '$']);
        let flags = if has_lines { "(*ANYCRLF)(?m)" } else { "" };
        Bounds::exact(slow.term("regex:", &quote::regex(&format!("{flags}{regex}"))))
    }

    fn without_punctuation(self, start: Anchor, tokens: &[GlobToken], end: Anchor) -> Bounds {
        match tokens {
            [GlobToken::Text(text)]
                if self.syntax.is_v15()
                    && self.field != Field::Path
                    && (start, end) == (Anchor::Free, Anchor::Free)
                    && text.chars().all(char::is_alphanumeric) =>
            {
                Bounds::exact(self.term("ignorepunc:", &quote::text(text)))
            }
            _ => Bounds::UNKNOWN,
        }
    }

    fn literal(self, start: Anchor, text: &str, end: Anchor) -> Bounds {
        use Anchor::{Edge, Free, Word};
        if text.is_empty() {
            let is_any_name = (start, end) == (Free, Free) && self.function.is_empty();
            return if is_any_name { Bounds::exact(Expr::EVERYTHING) } else { Bounds::UNKNOWN };
        }
        let value = quote::text(text);
        let modifiers = match (start, end, self.syntax.is_v15()) {
            (Free, Free, _) => "",
            (Edge, Free, _) if self.field == Field::Path && starts_at_a_root(text) => "",
            (Edge, Edge, _) => "wfn:",
            // 1.4 joins words at `_`, which is accepted for contents, as we cannot test those here.
            (Word, Word, is_v15) if is_v15 || self.field == Field::Content => "ww:",
            (Edge, Free, true) => "startwith:",
            (Free, Edge, true) => "endwith:",
            (Word, Free, true) => "prefix:",
            (Free, Word, true) => "suffix:",
            (Edge | Free, Edge | Free, false) if self.field != Field::Content => {
                return self.wildcards(start, &[GlobToken::Text(text.to_owned())], end);
            }
            _ => return Bounds::inexact(self.term("", &value)),
        };
        Bounds::exact(self.term(modifiers, &value))
    }

    fn wildcards(self, start: Anchor, tokens: &[GlobToken], end: Anchor) -> Bounds {
        let open = |anchor| (anchor != Anchor::Edge).then_some(GlobToken::Deep);
        let whole: Vec<_> =
            open(start).into_iter().chain(tokens.to_vec()).chain(open(end)).collect();
        let spelled = spell(&whole, self.field);
        let (modifiers, is_exact) = match self.field {
            // `wildcards:` has classes and escapes of its own, and no way to match a star in 1.4.
            Field::Content
                if texts(tokens).any(|text| text.contains(['*', '?', '#', '[', '\\'])) =>
            {
                return Bounds::UNKNOWN;
            }
            Field::Content => ("wildcards:", true),
            Field::Path if self.syntax.is_v15() => {
                let is_rooted = spelled.starts_with("**") || starts_at_a_root(&spelled);
                ("wfn:", is_rooted && !spelled.ends_with('\\'))
            }
            Field::Path => ("wfn:", may_cross_separators(&whole)),
            _ => ("wfn:", true),
        };
        let term = self.term(modifiers, &quote::text(&spelled));
        let has_word_edge =
            [start, end].iter().any(|a| matches!(a, Anchor::Word | Anchor::Component));
        if is_exact && !has_word_edge { Bounds::exact(term) } else { Bounds::inexact(term) }
    }
}

fn extension(pattern: &Pattern, syntax: &Syntax) -> Bounds {
    if let PatternKind::Glob {
        start: Anchor::Edge,
        tokens,
        end: Anchor::Edge,
        skipped: Skipped::NOTHING,
    } = &pattern.kind
        && let [GlobToken::Text(text)] = tokens.as_slice()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    {
        let case = if pattern.case { "case:" } else { "" };
        return Bounds::exact(Expr::term(format!("{case}ext:{text}"), Cost::Column));
    }
    let file = Bounds::exact(!Expr::term("folder:", Cost::Column));
    Bounds::all([file, fragments(Field::Name, pattern, syntax)])
}

/// The last resort: each run of text is somewhere in `field`.
fn fragments(field: Field, pattern: &Pattern, syntax: &Syntax) -> Bounds {
    let PatternKind::Glob { tokens, skipped: Skipped::NOTHING, .. } = &pattern.kind else {
        return Bounds::UNKNOWN;
    };
    let each = texts(tokens).map(|text| Pattern::literal(Anchor::Free, text, Anchor::Free));
    Bounds::all(each.map(|fragment| print(field, &fragment, syntax))).into_inexact()
}

fn texts(tokens: &[GlobToken]) -> impl Iterator<Item = &str> {
    tokens
        .iter()
        .filter_map(|token| if let GlobToken::Text(text) = token { Some(&**text) } else { None })
}

/// A drive or a UNC prefix can only be at the start of a path.
fn starts_at_a_root(text: &str) -> bool {
    matches!(text.as_bytes(), [b'\\', b'\\', ..] | [_, b':', ..])
}

/// Rewrites the two things that Everything lacks: a `**/` that may match no folder becomes two
/// alternatives, and a start at a component becomes a leading separator.
fn alternatives(
    start: Anchor,
    tokens: &[GlobToken],
    field: Field,
) -> Vec<(Anchor, Vec<GlobToken>)> {
    let separator = || GlobToken::Text("/".into());
    let mut all = match (start, tokens.first()) {
        (Anchor::Component, _) if field != Field::Path => vec![(Anchor::Edge, Vec::new())],
        (Anchor::Component, Some(GlobToken::Run | GlobToken::Deep)) => {
            vec![(Anchor::Free, Vec::new())]
        }
        (Anchor::Component, Some(GlobToken::Text(text)))
            if starts_at_a_root(&text.replace('/', r"\")) =>
        {
            vec![(Anchor::Edge, Vec::new())]
        }
        (Anchor::Component, _) => vec![(Anchor::Free, vec![separator()])],
        _ => vec![(start, Vec::new())],
    };
    for token in tokens {
        if *token == GlobToken::Folders {
            let mut with_folders = all.clone();
            with_folders
                .iter_mut()
                .for_each(|(_, glob)| glob.extend([GlobToken::Deep, separator()]));
            all.extend(with_folders);
        } else {
            all.iter_mut().for_each(|(_, glob)| glob.push(token.clone()));
        }
    }
    all
}

/// The glob with the stars at its ends turned into anchors.
fn trimmed(
    mut start: Anchor,
    mut tokens: &[GlobToken],
    mut end: Anchor,
    field: Field,
) -> (Anchor, &[GlobToken], Anchor) {
    let frees = |token: &GlobToken, anchor| match token {
        GlobToken::Run => field != Field::Path || anchor == Anchor::Free,
        token => *token == GlobToken::Deep,
    };
    while let Some((_, rest)) = tokens.split_first().filter(|(first, _)| frees(first, start)) {
        (start, tokens) = (Anchor::Free, rest);
    }
    while let Some((_, rest)) = tokens.split_last().filter(|(last, _)| frees(last, end)) {
        (tokens, end) = (rest, Anchor::Free);
    }
    (start, tokens, end)
}

/// Whether it makes no difference that the wildcards of 1.4 also match separators.
fn may_cross_separators(tokens: &[GlobToken]) -> bool {
    let tokens = match tokens {
        [head @ .., GlobToken::Run, GlobToken::Text(text), GlobToken::Deep] if text == "/" => head,
        tokens => tokens,
    };
    !tokens.iter().any(|token| matches!(token, GlobToken::One | GlobToken::Run))
}
