//! Corrects the habits that other search tools teach, such as `ext:js,ts`, `-word` and `file.js:120`.

use everfind_query::language::{Dialect, Keyword};

/// What other search tools call our functions.
const OTHER_NAMES: [(&[&str], &str); 5] = [
    (&["modified", "mtime", "date", "changed", "updated"], "dm:"),
    (&["created", "ctime"], "dc:"),
    (&["filetype", "lang", "language", "suffix", "format"], "ext:"),
    (&["dir", "directory", "dirname"], "folder:"),
    (&["text", "contents", "contains"], "content:"),
];

/// The corrected query, and a phrase for each kind of mistake.
pub fn fix(query: &str, dialect: Dialect) -> (String, Vec<&'static str>) {
    let (mut fixed, mut mistakes) = (String::new(), Vec::new());
    let mut note = |mistake| mistakes.extend((!mistakes.contains(&mistake)).then_some(mistake));
    let own_rules = if dialect == Dialect::Everfind { &OWN_RULES[..] } else { &EVERYTHING_RULES };
    let query = &*with_comparisons_joined(query);
    let mut in_quotes = false;
    let words = query.split(|c: char| {
        in_quotes ^= c == '"';
        c.is_whitespace() && !in_quotes
    });
    for word in words.filter(|word| !word.is_empty()) {
        let mut word = word.to_owned();
        // `ext:js, ts` is one list.
        if let Some(start) = open_list(&fixed).filter(|_| is_extension(&word)) {
            word.insert_str(0, &fixed.split_off(start));
            fixed.truncate(fixed.trim_end().len());
            note("a space ends a list");
        }
        for rule in own_rules.iter().chain(&RULES) {
            if let Some((better, mistake)) = rule(&word) {
                word = better;
                note(mistake);
            }
        }
        if !fixed.is_empty() && !word.is_empty() && word != "|" && !fixed.ends_with(['|', '!']) {
            fixed.push(' ');
        }
        fixed.push_str(&word);
    }
    if fixed.is_empty() { (query.to_owned(), Vec::new()) } else { (fixed, mistakes) }
}

type Fix = Option<(String, &'static str)>;

type Rule = fn(&str) -> Fix;

const OWN_RULES: [Rule; 1] = [lower_case_operator];
const EVERYTHING_RULES: [Rule; 2] = [operator, dot_slash];
const RULES: [Rule; 12] = [
    minus,
    line_number,
    brackets,
    apostrophes,
    comma_list,
    glob_list,
    lone_braces,
    comparison,
    unknown_function,
    bare_regex,
    needless_escapes,
    regex_with_slash,
];

fn operator(word: &str) -> Fix {
    let meant = match word {
        "AND" | "and" | "&&" | "&" => "",
        "OR" | "or" => "|",
        "NOT" | "not" => "!",
        _ => return None,
    };
    Some((meant.to_owned(), "AND, OR and NOT are plain words here (use a space, | and !)"))
}

fn lower_case_operator(word: &str) -> Fix {
    let meant = match word {
        "&" => "AND".to_owned(),
        "and" | "or" | "not" => word.to_uppercase(),
        _ => return None,
    };
    Some((meant, "the operators are AND, OR and NOT, in capitals"))
}

/// `size > 1mb` as the one word `size>1mb`.
fn with_comparisons_joined(query: &str) -> String {
    let mut joined = query.to_owned();
    for operator in [">=", "<=", ">", "<", "="] {
        for function in ["size", "dm", "len", "depth"] {
            joined = joined
                .replace(&format!("{function} {operator} "), &format!("{function}{operator}"));
        }
    }
    joined
}

/// `size>1mb` and `ext=rs`.
fn comparison(word: &str) -> Fix {
    let (name, value) = word.split_at(word.find(['<', '>', '='])?);
    let value = value.strip_prefix('=').unwrap_or(value);
    (Keyword::named(name)?.takes_value() && value.contains(char::is_alphanumeric))
        .then(|| (format!("{name}:{value}"), "a function needs a colon"))
}

/// `*.js,*.ts` and `*.js;*.ts`.
fn glob_list(word: &str) -> Fix {
    let list = word.replace(",*", "|*").replace(";*", "|*");
    (list != word && word.starts_with('*') && !word.contains('{'))
        .then_some((list, "only | separates globs"))
}

/// `*.{ts}`.
fn lone_braces(word: &str) -> Fix {
    let is_glob = word.contains('*')
        && word.contains('{')
        && !word.contains([',', '|', ':'])
        && !word.contains("..");
    is_glob.then(|| (word.replace(['{', '}'], ""), "braces without a comma are text"))
}

/// `*\.rs`, as a shell would take it.
fn needless_escapes(word: &str) -> Fix {
    let mut escaped = word.split('\\').skip(1).peekable();
    escaped.peek()?;
    (escaped.all(|rest| rest.starts_with(['.', '-', '_', '+', '#', '@'])) && !word.contains(':'))
        .then(|| (word.replace('\\', ""), "a backslash separates folders"))
}

/// `regex:src/.*`, which no name can match.
fn regex_with_slash(word: &str) -> Fix {
    let regex = word.strip_prefix("regex:").filter(|regex| !regex.contains(':'))?;
    regex.contains('/').then(|| (format!("path:{word}"), "without path: a regex tests the name"))
}

fn minus(word: &str) -> Fix {
    let rest = word.strip_prefix('-').filter(|rest| !rest.is_empty() && !rest.starts_with('-'))?;
    Some((format!("!{rest}"), "- does not negate (use !)"))
}

fn brackets(word: &str) -> Fix {
    let opened = word.strip_prefix('(').map_or(word.to_owned(), |rest| format!("<{rest}"));
    let closes = opened.matches(')').count() > opened.matches('(').count();
    let group = opened
        .strip_suffix(')')
        .filter(|_| closes)
        .map_or(opened.clone(), |rest| format!("{rest}>"));
    // `(auth)/page.tsx` is a path.
    let is_balanced =
        word.matches('(').count() == word.matches(')').count() && !word.ends_with(')');
    (group != word && !is_balanced)
        .then_some((group, "these parentheses are text (group with < >)"))
}

fn apostrophes(word: &str) -> Fix {
    const QUOTES: [char; 2] = ['\'', '`'];
    let opened = word.strip_prefix(QUOTES).map_or(word.to_owned(), |rest| format!("\"{rest}"));
    let quoted = opened.strip_suffix(QUOTES).map_or(opened.clone(), |rest| format!("{rest}\""));
    (quoted != word).then_some((quoted, "only double quotes quote"))
}

fn dot_slash(word: &str) -> Fix {
    let rest = word.strip_prefix('.')?.strip_prefix(['/', '\\']).filter(|rest| !rest.is_empty())?;
    Some((rest.to_owned(), "./ does not stand for the scope"))
}

fn comma_list(word: &str) -> Fix {
    extensions(word)?
        .contains(',')
        .then(|| (word.replace(',', ";"), "commas do not separate extensions (use ;)"))
}

/// The list in `ext:a;b`.
fn extensions(word: &str) -> Option<&str> {
    let (function, list) = word.trim_start_matches(['!', '<']).split_once(':')?;
    (Keyword::named(function) == Keyword::named("ext") && !list.contains('{')).then_some(list)
}

/// Where the last word starts, if it is a list of extensions that breaks off.
fn open_list(query: &str) -> Option<usize> {
    let last = query.rsplit(' ').next()?;
    extensions(last)?.ends_with(';').then(|| query.len() - last.len())
}

fn is_extension(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || ".*,;".contains(c))
}

/// `a.js:120`, `a.js:120:7`, `a.js#L120`, `a.cs(120,7)` and `a.py::test_b`.
fn line_number(word: &str) -> Fix {
    let is_place = |rest: &str| {
        let numbers = rest.trim_start_matches([':', '#', '(', 'L']);
        rest.starts_with("::")
            || (numbers.starts_with(|c: char| c.is_ascii_digit())
                && numbers.chars().all(|c| c.is_ascii_digit() || ":,-)L".contains(c)))
    };
    let is_file = |name: &str| {
        !name.is_empty()
            && Keyword::named(
                name.rsplit(':').next().unwrap_or(name).trim_start_matches(['!', '<']),
            )
            .is_none()
    };
    let mut cuts = word.match_indices([':', '#', '(']).map(|(at, _)| word.split_at(at));
    let (name, _) = cuts.find(|(name, rest)| is_place(rest) && is_file(name))?;
    Some((name.to_owned(), "a line number is no part of a name"))
}

fn unknown_function(word: &str) -> Fix {
    let (name, value) = word.split_once(':')?;
    let is_word =
        name.len() > 1 && name.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
    if !is_word || value.is_empty() || Keyword::named(name).is_some() {
        return None;
    }
    let name = name.to_lowercase();
    let ours = OTHER_NAMES.iter().find(|(others, _)| others.contains(&name.as_str()));
    Some((format!("{}{value}", ours.map_or("", |(_, ours)| ours)), "there is no such function"))
}

fn bare_regex(word: &str) -> Fix {
    let is_regex = word.starts_with('^')
        || word.ends_with('$')
        || word.contains(r"\.")
        || word.starts_with(".*");
    (is_regex && !word.contains(':') && !word.starts_with(['!', '<', '*']))
        .then(|| (format!("regex:{word}"), "a regular expression needs regex:"))
}
