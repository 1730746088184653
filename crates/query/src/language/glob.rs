//! Turns a term's text and modifiers into a pattern, and picks the field that it tests.

use super::{Context, Modifiers as M, QueryError, Term, braces};
use crate::{Anchor, Field, Filter, Flags, Matcher, PathRule, Pattern, Piece, Shape};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// Whether `text` starts as `c:` does.
pub(super) fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Matches `text` against the name, or against the path if the term or its text asks for that.
pub(super) fn name_or_path(term: &Term, text: &str, context: &Context) -> Result<Filter, String> {
    let looks_like_path = if term.on.contains(M::REGEX) {
        text.contains(r"\\")
    } else {
        text.contains(SEPARATORS) || starts_with_drive(text) || text.contains("**")
    };
    let is_path = term.on.contains(M::PATH) || (looks_like_path && !term.off.contains(M::PATH));
    field(if is_path { Field::Path } else { Field::Name }, term, text, context)
}

/// Matches `text` against one field, under the term's modifiers.
pub(super) fn field(
    mut field: Field,
    term: &Term,
    text: &str,
    context: &Context,
) -> Result<Filter, String> {
    if term.on.contains(M::REGEX) {
        let pattern = pattern(term, Shape::Regex(text.to_owned()));
        return match Matcher::new(field, &pattern) {
            Ok(_) => Ok(Filter::Text(field, pattern)),
            Err(error) => Err(format!(r"{error}; a regex looks like `regex:^main\.(rs|py)$`")),
        };
    }
    let asked = term.on.contains(M::WILDCARDS);
    let wild = asked
        || (field != Field::Content
            && !term.off.contains(M::WILDCARDS)
            && text.contains(['*', '?']));
    let (home, text) = if field == Field::Path { split_home(text, context)? } else { (None, text) };
    let mut pieces = pieces(home.as_deref().unwrap_or_default(), text, field, wild);

    let anchored = wild && !term.off.contains(M::WHOLE);
    let anchor = |edge: M, word: M, outermost: Option<char>| {
        // Punctuation at the end of plain text is its own boundary, but not in a function's value.
        let needs_boundary =
            term.function.is_some() || outermost.is_some_and(char::is_alphanumeric);
        if anchored || term.on.intersects(edge | M::WHOLE) {
            Anchor::Edge
        } else if term.on.intersects(word | M::WHOLE_WORD) && needs_boundary {
            Anchor::Word
        } else {
            Anchor::Free
        }
    };
    let mut start = anchor(M::START, M::PREFIX, text.chars().next());
    let mut end = anchor(M::END, M::SUFFIX, text.chars().next_back());
    if field == Field::Path && anchored && text.contains(['*', '?']) {
        start = if text.starts_with(SEPARATORS) { Anchor::Free } else { Anchor::Component };
        if text.ends_with(SEPARATORS) {
            end = Anchor::Free;
        }
    }
    if home.is_some() {
        start = Anchor::Edge;
    }
    if field == Field::Path && (start, end) == (Anchor::Component, Anchor::Edge) {
        match &pieces[..] {
            // Everything reads plain text between two stars as a substring.
            [Piece::Run, Piece::Text(text), Piece::Run] if !text.contains('/') => {
                (start, pieces, end) = (Anchor::Free, vec![pieces[1].clone()], Anchor::Free);
            }
            // `**/*.rs` says nothing about folders, and names are far quicker to test.
            [Piece::Folders, rest @ ..] if !rest.is_empty() && rest.iter().all(stays_in_a_name) => {
                (field, start, pieces) = (Field::Name, Anchor::Edge, rest.to_vec());
            }
            _ => {}
        }
    }
    let skip_punctuation = term.on.contains(M::IGNORE_PUNCTUATION);
    Ok(Filter::Text(field, pattern(term, Shape::Glob { start, pieces, end, skip_punctuation })))
}

/// Files that end in the extension `text`, which may be written `.rs` or `*.rs` too.
pub(super) fn extension(term: &Term, text: &str, context: &Context) -> Result<Filter, String> {
    if term.on.contains(M::REGEX) {
        return field(Field::Extension, term, &format!("^(?:{text})$"), context);
    }
    let text = text.strip_prefix("*.").unwrap_or(text).trim_start_matches('.');
    if !text.contains('.') {
        return field(Field::Extension, term, text, context);
    }
    let name = field(Field::Name, term, &format!("*.{text}"), context)?;
    Ok(Filter::All(vec![!Filter::Flags(Flags::FOLDER), name]))
}

/// What lies in the folder at the absolute path `text`, and with `deep` below it too.
/// `None` if the path is relative.
pub(super) fn below(
    term: &Term,
    text: &str,
    deep: bool,
    context: &Context,
) -> Result<Option<Filter>, String> {
    let folder = format!("{}/", text.trim_end_matches(SEPARATORS));
    let (home, folder) = split_home(&folder, context)?;
    if !folder.starts_with(SEPARATORS) && !starts_with_drive(folder) {
        return Ok(None);
    }
    let mut pieces = pieces(home.as_deref().unwrap_or_default(), folder, Field::Path, false);
    pieces.extend((!deep).then_some(Piece::Run));
    Ok(Some(path(term, Anchor::Edge, pieces, if deep { Anchor::Free } else { Anchor::Edge })))
}

/// What lies below a folder named `text`.
pub(super) fn inside(term: &Term, text: &str, context: &Context) -> Result<Filter, String> {
    let folder = format!("{}/", text.trim_end_matches(SEPARATORS));
    let (home, folder) = split_home(&folder, context)?;
    let rooted = folder.starts_with(SEPARATORS) || starts_with_drive(folder);
    let head = home.as_deref().unwrap_or(if rooted { "" } else { "/" });
    let pieces = pieces(head, folder, Field::Path, !term.off.contains(M::WILDCARDS));
    Ok(path(term, Anchor::Free, pieces, Anchor::Free))
}

fn path(term: &Term, start: Anchor, pieces: Vec<Piece>, end: Anchor) -> Filter {
    let shape = Shape::Glob { start, pieces, end, skip_punctuation: false };
    Filter::Text(Field::Path, pattern(term, shape))
}

fn pattern(term: &Term, shape: Shape) -> Pattern {
    Pattern { shape, case: term.on.contains(M::CASE), diacritics: term.on.contains(M::DIACRITICS) }
}

/// Takes a leading `~` off a path, and gives the folder that it stands for.
fn split_home<'a>(text: &'a str, context: &Context) -> Result<(Option<String>, &'a str), String> {
    let Some(rest) = text.strip_prefix('~').filter(|rest| rest.starts_with(SEPARATORS)) else {
        return Ok((None, text));
    };
    let home = context.home.as_ref().ok_or("the home folder is unknown; give the full path")?;
    Ok((Some(home.to_string_lossy().trim_end_matches(SEPARATORS).replace('\\', "/")), rest))
}

/// The literal `head`, then `text`, whose wildcards count if it is `wild`.
fn pieces(head: &str, text: &str, field: Field, wild: bool) -> Vec<Piece> {
    let is_path = field == Field::Path;
    let text = if is_path { text.replace('\\', "/") } else { text.to_owned() };
    let (mut pieces, mut literal, mut rest) = (Vec::new(), head.to_owned(), text.as_str());
    while let Some(at) = rest.find(['*', '?']).filter(|_| wild) {
        literal.push_str(&rest[..at]);
        let starts_component = match literal.as_str() {
            "" => matches!(pieces.last(), None | Some(Piece::Folders)),
            text => text.ends_with('/'),
        };
        let stars = rest[at..].bytes().take_while(|&byte| byte == b'*').count();
        rest = &rest[at + stars.max(1)..];
        let piece = match stars {
            0 => Piece::One,
            2.. if is_path && starts_component && rest.len() > 1 && rest.starts_with('/') => {
                rest = &rest[1..];
                Piece::Folders
            }
            2.. if is_path => Piece::Deep,
            _ => Piece::Run,
        };
        pieces.extend((!literal.is_empty()).then(|| Piece::Text(std::mem::take(&mut literal))));
        pieces.push(piece);
    }
    literal.push_str(rest);
    pieces.extend((!literal.is_empty() || pieces.is_empty()).then_some(Piece::Text(literal)));
    pieces
}

fn stays_in_a_name(piece: &Piece) -> bool {
    match piece {
        Piece::Text(text) => !text.contains('/'),
        Piece::One | Piece::Run | Piece::Class { .. } => true,
        Piece::Deep | Piece::Folders => false,
    }
}

impl PathRule {
    /// Reads a `deny` or `exclude` glob. Without a separator it matches whole names; otherwise
    /// the end of a path, or all of it if the glob is absolute or starts with `~/`. Case and
    /// accents are ignored, so that no spelling gets past a rule.
    pub fn parse(glob: &str, context: &Context) -> Result<PathRule, QueryError> {
        let error = |problem: String| QueryError::new(glob, 0..glob.len(), problem);
        let letters: Vec<_> = glob.chars().map(|letter| (letter, true)).collect();
        if braces::expand(&letters).map_err(error)?.len() > 1 {
            return Err(error("a rule takes no braces; write one for each alternative".into()));
        }
        // A rule covers what lies below its matches, so these ends add nothing.
        let text = glob.replace('\\', "/");
        let text = text.trim_end_matches('/').trim_end_matches("/**");
        let text = text.trim_start_matches("./").trim_start_matches("**/");
        if text.trim().is_empty() {
            return Err(error("this names no file or folder; write a glob like `*.pem`".into()));
        }
        let with_separator = format!("{text}/");
        let (home, rest) = split_home(&with_separator, context).map_err(error)?;
        let text = &rest[..rest.len() - 1];
        let (field, start) = match () {
            () if home.is_some() || text.starts_with('/') || starts_with_drive(text) => {
                (Field::Path, Anchor::Edge)
            }
            () if text.contains('/') => (Field::Path, Anchor::Component),
            () => (Field::Name, Anchor::Edge),
        };
        let pieces = pieces(home.as_deref().unwrap_or_default(), text, field, true);
        let shape = Shape::Glob { start, pieces, end: Anchor::Edge, skip_punctuation: false };
        Ok(PathRule { written: glob.to_owned(), field, pattern: pattern(&Term::default(), shape) })
    }
}
