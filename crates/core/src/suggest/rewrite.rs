//! Loosens a query that is well formed, yet matched nothing.

use everfind_query::RawPath;
use everfind_query::language::{Dialect, Expr, Keyword, Modifiers, Syntax, Term};

use super::terms::{conjuncts, word};

const SEPARATORS: [char; 2] = ['/', '\\'];
const MAX_PATH_ENDS: usize = 16;

/// The query with its words looked for in the path below the scope.
pub fn words_as_path(syntax: &Syntax, scopes: &[RawPath]) -> Option<String> {
    // Everything's `path:` sees the scope's own path too, where such a word matches every entry.
    let is_above = |term: &Term| {
        let word = term.value.to_lowercase();
        syntax.dialect == Dialect::Everything
            && scopes.iter().any(|scope| scope.to_string().to_lowercase().contains(&word))
    };
    let words = conjuncts(syntax).iter().filter_map(word);
    let words = words.filter(|term| term.on.is_empty() && !is_above(term));
    let in_path = |term: &Term| format!("path:{}", &syntax.text[term.span.clone()]);
    replaced(syntax, words, in_path).filter(|_| conjuncts(syntax).len() > 1)
}

/// The query without an `in:app`, `path:app` or `app/` that names the scope or a folder above it.
pub fn without_scope_names(syntax: &Syntax, scopes: &[RawPath]) -> Option<String> {
    let names_scope = |term: &&Term| {
        let name = term.value.trim_end_matches(SEPARATORS);
        let is_path = term.function.is_none() && (term.on == Modifiers::PATH || name != term.value);
        let is_above =
            |scope: &RawPath| scope.to_path().iter().any(|at| at.eq_ignore_ascii_case(name));
        (is_path || term.calls("in")) && scopes.iter().any(is_above)
    };
    let query = replaced(syntax, terms(syntax).filter(names_scope), |_| String::new())?;
    Some(query.trim().to_owned()).filter(|query| !query.is_empty())
}

/// The query with ever fewer leading folders in its first path: as whole names, and as plain text.
pub fn path_ends(syntax: &Syntax) -> Vec<(String, String)> {
    let is_path = |term: &&Term| {
        term.function.is_none()
            && !term.on.contains(Modifiers::REGEX)
            && term.value.contains(SEPARATORS)
    };
    let Some(term) = terms(syntax).find(is_path) else { return Vec::new() };
    let path = term.value.replace('\\', "/");
    let with = |value: String| {
        let term = Term { value, on: term.on - Modifiers::WHOLE, ..term.clone() };
        replaced(syntax, [&term].into_iter(), Term::to_string)
    };
    let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    let ends =
        ends.filter(|end| end.trim_end_matches('/').contains('/') && !end.starts_with(['/', '*']));
    let whole = |end: &str| format!("**/{end}{}", if end.ends_with('/') { "**" } else { "" });
    let mut ends: Vec<_> =
        ends.filter_map(|end| with(whole(end)).zip(with(end.to_owned()))).collect();
    ends.split_off(ends.len().saturating_sub(MAX_PATH_ENDS))
}

/// The query with a star after each `./path`.
pub fn as_prefixes(syntax: &Syntax) -> Option<String> {
    let paths = plain_terms(syntax).filter(|term| {
        term.value.starts_with("./") && !term.value.contains('*') && !term.value.ends_with('/')
    });
    replaced(syntax, paths, |term| format!("{}*", &syntax.text[term.span.clone()]))
}

/// The query with each `*/name/` as what lies inside.
pub fn as_contents(syntax: &Syntax) -> Option<String> {
    let globs = plain_terms(syntax)
        .filter(|term| term.value.contains('*') && term.value.ends_with(SEPARATORS));
    replaced(syntax, globs, |term| format!("{}**", &syntax.text[term.span.clone()]))
}

/// The query with `*.[hcsy]` as `*.{h,c,s,y}`.
pub fn brackets_as_braces(syntax: &Syntax) -> Option<String> {
    let with_braces = |term: &Term| {
        let (head, rest) = syntax.text[term.span.clone()].split_once('[')?;
        let (inside, tail) = rest.split_once(']')?;
        let letters: Vec<_> = inside.chars().map(String::from).collect();
        let is_list = letters.len() > 1 && inside.chars().all(char::is_alphanumeric);
        // `[Group]` is a tag, where a list would have one case.
        let is_tag = inside.contains(char::is_uppercase) && inside.contains(char::is_lowercase);
        (is_list && !is_tag && term.value.contains(['*', '?']))
            .then(|| format!("{head}{{{}}}{tail}", letters.join(",")))
    };
    let globs = plain_terms(syntax).filter(|term| with_braces(term).is_some());
    replaced(syntax, globs, |term| with_braces(term).unwrap_or_default())
}

/// The query with `_`, `-` and `.` not counting, so that `user_profile` finds `UserProfile`.
pub fn without_punctuation(syntax: &Syntax) -> Option<String> {
    let bare = |term: &Term| term.value.replace(|c: char| !c.is_alphanumeric(), "");
    let is_long = |term: &&Term| term.on.is_empty() && bare(term).chars().count() > 4;
    let words = conjuncts(syntax).iter().filter_map(word).filter(is_long);
    replaced(syntax, words, |term| format!("ignorepunc:{}", bare(term)))
}

/// The query with `fuzzy:` before each plain word and relative path, as in `fuzzy:taxes/recipt`.
pub fn as_fuzzy(syntax: &Syntax) -> Option<String> {
    let is_plain = |term: &&Term| {
        term.function.is_none()
            && (Modifiers::FILE | Modifiers::FOLDER).contains(term.on)
            && term.value.contains(char::is_alphanumeric)
            && !term.value.contains(['*', '?', ':', ';', '"'])
            && !term.value.starts_with(['/', '\\', '~'])
            && !term.value.starts_with("./")
    };
    let fuzzy =
        |term: &Term| Term { function: Keyword::named("fuzzy"), ..term.clone() }.to_string();
    replaced(syntax, terms(syntax).filter(is_plain), fuzzy)
}

/// The query with each path cut down to its last name.
pub fn without_folders(syntax: &Syntax) -> Option<String> {
    let name = |term: &Term| term.value.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let paths = plain_terms(syntax);
    let paths = paths.filter(|term| {
        let name = name(term);
        name != term.value && name.contains(char::is_alphanumeric) && !name.contains([' ', ':'])
    });
    replaced(syntax, paths, name)
}

/// The query with each `name/` as the folder itself.
pub fn as_folders(syntax: &Syntax) -> Option<String> {
    let name = |term: &Term| {
        let name = term.value.strip_suffix(['/', '\\'])?;
        (!name.is_empty() && !name.contains(['/', '\\', ' ', ':', '"'])).then(|| name.to_owned())
    };
    let folders = plain_terms(syntax).filter(|term| name(term).is_some());
    replaced(syntax, folders, |term| format!("folder:wfn:{}", name(term).unwrap_or_default()))
}

/// The query with a star before each wildcard pattern, and after one that names no extension.
pub fn unanchored(syntax: &Syntax) -> Option<String> {
    let looser = |term: &Term| {
        let start = if term.value.starts_with('*') { "" } else { "*" };
        let end = if term.value.ends_with('*') || term.value.contains('.') { "" } else { "*" };
        format!("{start}{}{end}", term.value)
    };
    let patterns = plain_terms(syntax).filter(|term| {
        term.value.contains(['*', '?'])
            && !term.value.contains(['/', '\\', ' '])
            && looser(term) != term.value
    });
    replaced(syntax, patterns, looser)
}

/// `a.js b.js`, `*.ts, *.tsx` or `ext:ts ext:tsx` as alternatives, since no name is both.
pub fn as_alternatives(syntax: &Syntax) -> Option<String> {
    let typed = |part: &Expr| part.to_string().trim_end_matches([',', ';']).to_owned();
    let kinds: [fn(&Term) -> bool; 3] = [
        |term| term.calls("ext"),
        |term| term.function.is_none() && term.value.trim_start_matches("**/").starts_with("*."),
        |term| {
            term.function.is_none() && term.value.contains('.') && !term.value.contains(['*', '/'])
        },
    ];
    kinds.into_iter().find_map(|is_of_kind| {
        let is_alike = |part: &&Expr| matches!(part, Expr::Term(term) if is_of_kind(term));
        let (alike, others): (Vec<_>, Vec<_>) = conjuncts(syntax).iter().partition(is_alike);
        let either = alike.iter().map(|part| typed(part)).collect::<Vec<_>>().join("|");
        let all: Vec<_> = [either].into_iter().chain(others.into_iter().map(typed)).collect();
        (alike.len() > 1).then(|| all.join(" "))
    })
}

fn plain_terms(syntax: &Syntax) -> impl Iterator<Item = &Term> {
    terms(syntax).filter(|term| term.function.is_none() && term.on.is_empty())
}

fn terms(syntax: &Syntax) -> impl Iterator<Item = &Term> {
    conjuncts(syntax).iter().filter_map(|part| match part {
        Expr::Term(term) => Some(term),
        _ => None,
    })
}

/// The query's text with each of `terms` replaced, if there are any.
fn replaced<'a>(
    syntax: &Syntax,
    terms: impl Iterator<Item = &'a Term>,
    by: impl Fn(&Term) -> String,
) -> Option<String> {
    let (mut text, mut done) = (String::new(), 0);
    for term in terms {
        text.push_str(syntax.text.get(done..term.span.start)?);
        text.push_str(&by(term));
        done = term.span.end;
    }
    (done > 0).then(|| text + &syntax.text[done..])
}
