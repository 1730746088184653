//! Builds the request for a command line.
//!
//! Only the words of the search are parsed. What a switch says becomes a scope, a condition or a
//! term of the tree, so no path or regex is ever read as query text.

use std::path::Path;

use everfind_core::language::{self, Context, Expr, Keyword, Modifiers, Syntax, Term};
use everfind_core::{
    Dialect, Error as LibraryError, Everfind, Filter, Options, Page, Property, Request,
};

use super::error::{Error, Result};
use super::folders::Folder;
use super::settings::{Settings, Word};

/// Holds the place of `-r` among the words, since it may be one side of a `|`.
const PLACEHOLDER: &str = "regex:r";

/// The request for the matches, in their first order. `notes` gets a sentence for each bad regex.
pub fn request(
    everfind: &Everfind,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Request> {
    let mut request = unsorted(everfind, settings, &settings.search, notes)?;
    (request.sort, request.descending) = (Some(settings.sort.clone()), settings.descending);
    request.page = Page { offset: settings.offset, limit: settings.max_rows };
    // In an order of our own, which matches come first is known only once all are here.
    let count = settings.count.filter(|_| !settings.has_own_order() || settings.prints_sum());
    if let (Some(count), Some(Syntax { root: Expr::And(parts), .. })) = (count, &mut request.syntax)
    {
        parts.insert(0, call("count", count.to_string()));
    }
    Ok(request)
}

/// The request for all that matches `search` and the switches.
pub fn unsorted(
    everfind: &Everfind,
    settings: &Settings,
    search: &[Word],
    notes: &mut Vec<String>,
) -> Result<Request> {
    let (mut request, mut parts) = (Request::default(), Vec::new());
    request.options.dialect = Dialect::Everything;
    request.conditions = settings.conditions.clone();
    request.index_wait = settings.timeout;
    if settings.folders.len() > language::MAX_TERMS {
        return Err(Error::BadValue(format!(
            "Too many folders: the most is {}",
            language::MAX_TERMS
        )));
    }
    for folder in &settings.folders {
        parts.extend(confine(everfind, folder, &mut request)?);
    }
    let mut syntax = parse(search, settings.modifiers, notes)?;
    parts.push(syntax.root);
    syntax.root = Expr::And(parts);
    request.syntax = Some(syntax);
    Ok(request)
}

/// Makes `folder` the scope, or else gives the term that keeps to it.
///
/// A folder above added ones only narrows those, so that `-path C:\` indexes no more than the user
/// chose. One that does not exist may still match in another case, as it would in Everything.
fn confine(everfind: &Everfind, folder: &Folder, request: &mut Request) -> Result<Option<Expr>> {
    let term = |path: &Path| {
        call(
            if folder.is_deep { "ancestor" } else { "parent" },
            path.to_string_lossy().into_owned(),
        )
    };
    let path = match everfind.resolve_folder(&folder.path) {
        _ if folder.path.as_os_str().is_empty() => return Ok(Some(Expr::Or(Vec::new()))),
        Err(LibraryError::NotFound { .. } | LibraryError::NotAFolder(_)) => {
            return Ok(Some(term(&folder.path)));
        }
        other => other?,
    };
    let is_below = |added: &std::path::PathBuf| *added != path && added.starts_with(&path);
    if !request.scopes.is_empty() || everfind.added_folders().iter().any(is_below) {
        return Ok(Some(term(&path)));
    }
    request.scopes.push(path);
    request.conditions.extend((!folder.is_deep).then_some(Filter::Number(Property::Depth, 1..=1)));
    Ok(None)
}

fn call(function: &str, value: String) -> Expr {
    Expr::Term(Term {
        function: Keyword::named(function),
        value,
        verbatim: true,
        ..Term::default()
    })
}

fn parse(search: &[Word], modifiers: Modifiers, notes: &mut Vec<String>) -> Result<Syntax> {
    let (mut text, mut regexes) = (String::new(), Vec::new());
    for word in search {
        text.push_str(if text.is_empty() { "" } else { " " });
        match word {
            Word::Text(word) => text.push_str(word),
            Word::Regex(_) if text.matches('"').count() % 2 == 1 => {
                return Err(Error::BadValue("A quote before -regex is not closed.".into()));
            }
            Word::Regex(regex) => {
                text.push_str(PLACEHOLDER);
                regexes.push((text.len(), regex.as_str()));
            }
        }
    }
    let options = Options { dialect: Dialect::Everything, ..Options::default() };
    let mut syntax = language::parse(&text, &options).map_err(LibraryError::from)?;
    Terms { modifiers, regexes: &regexes, notes }.complete(&mut syntax.root);
    Ok(syntax)
}

/// A regex with `/` for each of Windows' separators, and whether one of those is outside a class.
/// Everything then tests the whole path.
fn with_slashes(regex: &str) -> (String, bool) {
    let (mut changed, mut rest) = (String::new(), regex.chars().peekable());
    let (mut is_in_class, mut needs_path) = (false, false);
    while let Some(next) = rest.next() {
        if next == '\\' && rest.next_if_eq(&'\\').is_some() {
            needs_path |= !is_in_class;
            changed.push('/');
            continue;
        }
        changed.push(next);
        match next {
            '\\' => changed.extend(rest.next()),
            '[' | ']' => is_in_class = next == '[',
            _ => {}
        }
    }
    (changed, needs_path)
}

/// Gives the parsed terms what the switches say of them.
struct Terms<'a> {
    modifiers: Modifiers,
    /// Where each placeholder ends, and its regex.
    regexes: &'a [(usize, &'a str)],
    notes: &'a mut Vec<String>,
}

impl Terms<'_> {
    fn complete(&mut self, expr: &mut Expr) {
        let term = match expr {
            Expr::And(parts) | Expr::Or(parts) => {
                return parts.iter_mut().for_each(|it| self.complete(it));
            }
            Expr::Not(inner) => return self.complete(inner),
            Expr::Term(term) => term,
        };
        if let Some(relative) = &mut term.relative {
            // `-match-path` does not reach the children or parents that a function tests.
            let modifiers = self.modifiers - Modifiers::PATH;
            return Terms { modifiers, regexes: self.regexes, notes: self.notes }
                .complete(relative);
        }
        term.on |= self.modifiers - term.off;
        if let Some((_, regex)) = self.regexes.iter().find(|(end, _)| *end == term.span.end) {
            term.value = (*regex).to_owned();
        }
        if !term.on.contains(Modifiers::REGEX) || term.function.is_some() {
            return;
        }
        let (regex, needs_path) = with_slashes(&term.value);
        match needs_path {
            true => term.on |= Modifiers::PATH - term.off,
            false => term.off |= Modifiers::PATH - term.on,
        }
        if !cfg!(windows) {
            term.value = regex;
        }
        // To Everything, a bad regex is no error: it matches nothing.
        let alone =
            Syntax { root: expr.clone(), text: String::new(), dialect: Dialect::Everything };
        if let Err(error) = alone.resolve(&Context::default()) {
            let cause = everfind_core::escape::printable(error.message.as_bytes());
            self.notes.push(format!("A regex matched nothing, as it is not valid: {cause}."));
            *expr = Expr::Or(Vec::new());
        }
    }
}
