//! Path terms: whether they test the whole path or the part below the scope, and where `~/`,
//! `./`, `../` and links lead.

use super::glob::{self, Lexeme, SEPARATORS};
use crate::language::error::excerpt;
use crate::language::{Context, Destination, Dialect, Lookup, Modifiers as M, Term};
use crate::model::joined;
use crate::{Anchor, Field, Filter, Flags, GlobToken};

const SLASH: Lexeme = Lexeme::Char('/');
const DOT: Lexeme = Lexeme::Char('.');

/// How a path's lexemes are matched.
#[derive(Clone, Copy)]
struct Placement {
    start: Anchor,
    end: Anchor,
    /// The last name may be a link to follow, like those before it.
    follows_last: bool,
}

/// Builds the filter of one path term.
pub(super) struct PathBuilder<'a> {
    pub context: &'a Context,
    pub lookup: &'a dyn Lookup,
    pub dialect: Dialect,
    pub negated: bool,
    pub notes: &'a mut Vec<String>,
}

impl PathBuilder<'_> {
    /// Entries whose path matches.
    pub(super) fn path(&mut self, term: &Term, lexemes: &[Lexeme]) -> Result<Filter, String> {
        let (mut start, mut end) = glob::anchors(term, lexemes);
        let is_everfind = self.dialect == Dialect::Everfind;
        let is_glob =
            glob::is_anchored(term, lexemes) && (is_everfind || glob::has_wildcard(lexemes));
        if !is_glob {
            let follows_last = end == Anchor::Free;
            if is_everfind
                && starts_with_dots(lexemes)
                && follows_last
                && !ends_in_separator(lexemes)
            {
                // `./src` names one entry, and not `./src-old`.
                end = Anchor::Component;
            }
            return self.place(term, lexemes, Placement { start, end, follows_last });
        }
        start = if lexemes.first().is_some_and(Lexeme::is_separator) {
            Anchor::Free
        } else {
            Anchor::Component
        };
        let lexemes = if is_everfind { without_any_parent(lexemes) } else { lexemes };
        let placement = |end| Placement { start, end, follows_last: false };
        let mut folders = |lexemes: &[Lexeme]| -> Result<Filter, String> {
            let path = self.place(term, lexemes, placement(Anchor::Edge))?;
            Ok(Filter::All(vec![Filter::Flags(Flags::FOLDER), path]))
        };
        let mut alternatives = Vec::new();
        alternatives
            .extend(globstar_base(lexemes).filter(|_| is_everfind).map(&mut folders).transpose()?);
        match lexemes {
            [folder @ .., last] if last.is_separator() => {
                alternatives.extend(is_everfind.then(|| folders(folder)).transpose()?);
                // As in an ignore file, a folder that is left out takes its contents with it.
                if !is_everfind || self.negated {
                    alternatives.push(self.place(term, lexemes, placement(Anchor::Free))?);
                }
            }
            _ => alternatives.push(self.place(term, lexemes, placement(end))?),
        }
        Ok(joined(alternatives, Filter::Any))
    }

    /// What lies below a folder of this name.
    pub(super) fn inside(&mut self, term: &Term, lexemes: &[Lexeme]) -> Result<Filter, String> {
        let mut lexemes = as_folder(lexemes);
        let mut start = Anchor::Free;
        if !is_absolute(&lexemes) && !starts_at_home(&lexemes) {
            match self.dialect {
                Dialect::Everfind => start = Anchor::Component,
                Dialect::Everything => lexemes.insert(0, SLASH),
            }
        }
        let placement = Placement { start, end: Anchor::Free, follows_last: false };
        self.place(&with_folding_only(term), &lexemes, placement)
    }

    /// What lies in the folder at this path, and with `deep` below it too.
    pub(super) fn below(
        &mut self,
        term: &Term,
        lexemes: &[Lexeme],
        deep: bool,
    ) -> Result<Filter, String> {
        let mut lexemes = as_folder(lexemes);
        let is_rooted = is_absolute(&lexemes)
            || starts_at_home(&lexemes)
            || (self.dialect == Dialect::Everfind && starts_with_dots(&lexemes));
        if !is_rooted || lexemes.contains(&Lexeme::Char('*')) {
            self.notes.push(
                "`parent:` and `ancestor:` need a folder's whole path with no wildcard; \
                 for a folder's name, use `wfn:parentname:src` or `in:src`."
                    .to_owned(),
            );
        }
        if !is_rooted {
            return Ok(Filter::NOTHING);
        }
        lexemes.extend((!deep).then_some(Lexeme::Star));
        let end = if deep { Anchor::Free } else { Anchor::Edge };
        let placement = Placement { start: Anchor::Edge, end, follows_last: false };
        self.place(&with_folding_only(term), &lexemes, placement)
    }

    /// Matches the path as it is written, and wherever its leading folders lead.
    fn place(&mut self, term: &Term, lexemes: &[Lexeme], how: Placement) -> Result<Filter, String> {
        let mut lexemes = lexemes.to_vec();
        let is_from_home = expand_home(&mut lexemes, self.context)?;
        let start = if is_from_home { Anchor::Edge } else { how.start };
        if self.dialect == Dialect::Everything {
            return Ok(matching(Field::Path, term, start, &lexemes, how.end));
        }
        let lexemes = normalized(&lexemes);
        let mut alternatives = Vec::new();
        alternatives.extend(match &lexemes[..] {
            _ if is_absolute(&lexemes) => {
                Some(matching(Field::Path, term, start, &lexemes, how.end))
            }
            [DOT, DOT, SLASH, ..] => None,
            [DOT, SLASH, rest @ ..] => Some(match self.lookup.current_folder() {
                Some(folder) => within(&folder, term, rest, how.end),
                None if rest.is_empty() => Filter::EVERYTHING,
                None => matching(Field::RelativePath, term, Anchor::Edge, rest, how.end),
            }),
            _ => Some(matching(Field::RelativePath, term, start, &lexemes, how.end)),
        });

        let literal: String = lexemes.iter().map_while(Lexeme::literal).collect();
        let folders = &literal[..literal.rfind('/').map_or(0, |at| at + 1)];
        let rest = &lexemes[folders.chars().count()..];
        if rest.split(Lexeme::is_separator).any(|name| name == [DOT, DOT]) && rest.len() > 2 {
            return Err("`..` cannot follow a wildcard; to find entries beside another, \
                        write `sibling:Cargo.toml`"
                .into());
        }
        let destinations = if folders.is_empty() { vec![] } else { self.lookup.follow(folders) };
        for destination in &destinations {
            if let Destination::Folder(folder) = destination {
                alternatives.push(within(folder, term, rest, how.end));
            }
        }
        if !destinations.is_empty() && destinations.iter().all(|it| *it == Destination::Elsewhere) {
            self.notes.push(format!(
                "`{}` is outside the scope; to search there, make it the scope.",
                excerpt(folders)
            ));
        }
        if how.follows_last && !rest.is_empty() && !glob::has_wildcard(rest) {
            for destination in self.lookup.follow(&literal) {
                if let Destination::Folder(folder) = destination {
                    alternatives.push(within(&folder, term, &[], Anchor::Free));
                }
            }
        }
        Ok(joined(alternatives, Filter::Any))
    }
}

/// The field that a regex for paths tests, and the regex for that field.
pub(super) fn regex_field(regex: &str, dialect: Dialect) -> (Field, String) {
    let body = regex.strip_prefix("(?i)").or(regex.strip_prefix("(?-i)")).unwrap_or(regex);
    let from_start = body.strip_prefix('^').map(|it| it.trim_start_matches(['(', '?', ':']));
    let first = from_start.unwrap_or(body);
    let has_drive = matches!(
        first.as_bytes(),
        [b'A'..=b'Z' | b'a'..=b'z' | b'.', b':', b'\\' | b'/' | b'[', ..]
    ) || from_start
        .is_some_and(|it| it.split(['\\', '/']).next().unwrap_or(it).ends_with(':'));
    let has_root = ["/", r"\/", r"\\"].iter().any(|root| first.starts_with(root))
        || from_start.is_some_and(|it| it.starts_with("[/") || it.starts_with(r"[\\"));
    if dialect == Dialect::Everything || has_root || has_drive {
        return (Field::Path, regex.to_owned());
    }
    // `find -regex` sees each path with `./` before it.
    if let Some(rest) = regex.trim_start_matches('^').strip_prefix(".*/") {
        return (Field::RelativePath, format!("(?:^|/){rest}"));
    }
    let below = [r"^\./", r"\./", "^./"].iter().find_map(|dot| regex.strip_prefix(dot));
    (Field::RelativePath, below.map_or(regex.to_owned(), |rest| format!("^{rest}")))
}

/// Whether a term with no `path:` still tests the path.
pub(super) fn looks_like_path(lexemes: &[Lexeme]) -> bool {
    let is_star = |lexeme: &Lexeme| matches!(lexeme, Lexeme::Star | Lexeme::Char('*'));
    is_absolute(lexemes)
        || lexemes.iter().any(Lexeme::is_separator)
        || lexemes.windows(2).any(|pair| pair.iter().all(is_star))
}

/// Whether the path starts with a separator or a drive.
pub(super) fn is_absolute(lexemes: &[Lexeme]) -> bool {
    match lexemes {
        [Lexeme::Char(letter), Lexeme::Char(':'), ..] if letter.is_ascii_alphabetic() => true,
        _ => lexemes.first().is_some_and(Lexeme::is_separator),
    }
}

/// Replaces a leading `~` by the home folder, and tells whether there was one.
pub(super) fn expand_home(lexemes: &mut Vec<Lexeme>, context: &Context) -> Result<bool, String> {
    if !starts_at_home(lexemes) {
        return Ok(false);
    }
    let home = context.home.as_ref().ok_or("the home folder is unknown; give the full path")?;
    lexemes.splice(..1, folder_lexemes(&home.to_string_lossy()));
    Ok(true)
}

/// `*/src/*.rs` as `src/*.rs`. That is how `find` and Everything say "any folder named `src`",
/// and there the star may stand for the scope itself.
fn without_any_parent(lexemes: &[Lexeme]) -> &[Lexeme] {
    let [Lexeme::Star, separator, rest @ ..] = lexemes else { return lexemes };
    let folder = rest.iter().position(Lexeme::is_separator).map(|length| &rest[..length]);
    let is_name = |name: &[Lexeme]| name.iter().any(|it| *it != DOT) && !glob::has_wildcard(name);
    let is_rooted = is_absolute(rest) || starts_at_home(rest);
    let stays_a_glob = glob::has_wildcard(rest);
    if separator.is_separator() && folder.is_some_and(is_name) && !is_rooted && stays_a_glob {
        rest
    } else {
        lexemes
    }
}

/// The `./src` of `./src/**`, which bash lists along with what it holds.
fn globstar_base(lexemes: &[Lexeme]) -> Option<&[Lexeme]> {
    let lexemes = lexemes.strip_suffix(&[SLASH]).unwrap_or(lexemes);
    let globstar = [SLASH, Lexeme::Star, Lexeme::Star];
    let mut base = lexemes.strip_suffix(&globstar)?;
    while let Some(shorter) = base.strip_suffix(&globstar) {
        base = shorter;
    }
    (starts_with_dots(base) && base.last() != Some(&DOT)).then_some(base)
}

fn starts_at_home(lexemes: &[Lexeme]) -> bool {
    matches!(lexemes, [Lexeme::Char('~'), next, ..] if next.is_separator())
}

fn starts_with_dots(lexemes: &[Lexeme]) -> bool {
    matches!(lexemes, [DOT, DOT, next, ..] | [DOT, next, ..] if next.is_separator())
}

fn ends_in_separator(lexemes: &[Lexeme]) -> bool {
    lexemes.last().is_some_and(Lexeme::is_separator)
}

/// The path with one separator at its end.
fn as_folder(lexemes: &[Lexeme]) -> Vec<Lexeme> {
    let length = lexemes.iter().rposition(|lexeme| !lexeme.is_separator()).map_or(0, |at| at + 1);
    [&lexemes[..length], &[SLASH]].concat()
}

/// The path with `/` for each separator, and without the empty components of `a//b` and `a/./b`.
fn normalized(lexemes: &[Lexeme]) -> Vec<Lexeme> {
    let mut normal = Vec::new();
    for lexeme in lexemes {
        match &normal[..] {
            _ if !lexeme.is_separator() => normal.push(lexeme.clone()),
            [_, .., SLASH] => {}
            [.., SLASH, DOT] => _ = normal.pop(),
            _ => normal.push(SLASH),
        }
    }
    normal
}

/// A folder's real path. A wildcard stands for bytes that are not UTF-8.
fn folder_lexemes(folder: &str) -> Vec<Lexeme> {
    let lexeme =
        |it| if it == char::REPLACEMENT_CHARACTER { Lexeme::Star } else { Lexeme::Char(it) };
    let mut lexemes: Vec<_> = folder.trim_end_matches(SEPARATORS).chars().map(lexeme).collect();
    lexemes.dedup_by(|a, b| *a == Lexeme::Star && *b == Lexeme::Star);
    lexemes
}

/// Matches `rest` from this very folder, and not from one whose name differs in case or accents.
fn within(folder: &str, term: &Term, rest: &[Lexeme], end: Anchor) -> Filter {
    let head = [folder_lexemes(folder), vec![SLASH]].concat();
    let exact = Term { on: M::CASE | M::DIACRITICS, ..Term::default() };
    let in_folder = matching(Field::Path, &exact, Anchor::Edge, &head, Anchor::Free);
    if rest.is_empty() {
        return in_folder;
    }
    let whole = matching(Field::Path, term, Anchor::Edge, &[&head, rest].concat(), end);
    Filter::All(vec![whole, in_folder])
}

fn matching(field: Field, term: &Term, start: Anchor, lexemes: &[Lexeme], end: Anchor) -> Filter {
    let tokens = glob::tokens(lexemes, true);
    let stays_in_a_name = |token: &GlobToken| match token {
        GlobToken::Text(text) => !text.contains('/'),
        token => !matches!(token, GlobToken::Deep | GlobToken::Folders),
    };
    let is_unanchored = start == Anchor::Component;
    match &tokens[..] {
        // Everything reads plain text between two stars as a substring.
        [GlobToken::Run, text @ GlobToken::Text(_), GlobToken::Run]
            if is_unanchored
                && end == Anchor::Edge
                && stays_in_a_name(text)
                && !term.value.ends_with(SEPARATORS) =>
        {
            glob::filter(field, term, Anchor::Free, vec![text.clone()], Anchor::Free)
        }
        // `**/*.rs` says nothing about folders, and names are far quicker to test.
        [GlobToken::Folders, rest @ ..]
            if (is_unanchored || field == Field::RelativePath)
                && end == Anchor::Edge
                && !rest.is_empty()
                && rest.iter().all(stays_in_a_name) =>
        {
            glob::filter(Field::Name, term, Anchor::Edge, rest.to_vec(), Anchor::Edge)
        }
        _ => glob::filter(field, term, start, tokens, end),
    }
}

/// The term with only the modifiers that say how letters compare.
fn with_folding_only(term: &Term) -> Term {
    Term { on: term.on & (M::CASE | M::DIACRITICS), ..Term::default() }
}
