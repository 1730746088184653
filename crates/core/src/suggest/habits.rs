//! Notes on terms that are valid but seldom meant, such as `content:a|b`. They need no search.

use everfind_query::language::{Context, Expr, Keyword, Modifiers, Options, Syntax, Term, parse};

use super::terms::conjuncts;
use everfind_query::escape::printable;

const MAX_NOTES: usize = 3;

/// The notes for a query, which did or did not match anything.
pub fn notes(syntax: &Syntax, has_matches: bool) -> Vec<String> {
    let mut reader = Reader { syntax, has_matches, notes: Vec::new() };
    reader.visit(&syntax.root);
    reader.notes.extend(tight_or(syntax));
    reader.notes.dedup();
    reader.notes.truncate(MAX_NOTES);
    reader.notes
}

struct Reader<'a> {
    syntax: &'a Syntax,
    has_matches: bool,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn visit(&mut self, expr: &Expr) {
        let parts = match expr {
            Expr::And(parts) | Expr::Or(parts) => parts,
            Expr::Not(inner) => return self.visit(inner),
            Expr::Term(term) => return self.notes.extend(self.value(term)),
        };
        for (at, part) in parts.iter().enumerate() {
            self.notes.extend(match expr {
                Expr::And(_) => self.after_space(&parts[at..]),
                _ => self.after_bar(&parts[at..]),
            });
            self.visit(part);
        }
    }

    /// `content:Merge|Close` and `ext:ts|tsx`: the function ends at the bar.
    fn after_bar(&self, parts: &[Expr]) -> Option<String> {
        let first = term(&parts[0]).filter(|term| !term.value.is_empty())?;
        let words: Vec<_> = parts[1..].iter().map_while(|part| self.bare(part)).collect();
        let (typed, next) = (self.typed(first), words.first()?);
        let is_joined = self.between(first, next) == "|";
        let prefix = prefix(typed);
        let is_about_names = first.function.is_none() && !prefix.contains("path:");
        if prefix.is_empty() || is_about_names || !(is_joined || first.calls("content")) {
            return None;
        }
        let mut values = vec![&typed[prefix.len()..]];
        values.extend(words.iter().map(|word| self.typed(word)));
        let meant = if first.calls("content") {
            format!("{prefix}<{}>", values.join("|"))
        } else {
            format!("{prefix}{}", values.join(&format!("|{prefix}")))
        };
        resolves(&meant).then(|| {
            let (next, prefix, meant) = (shown(self.typed(next)), shown(prefix), shown(&meant));
            format!("`{next}` was looked for in names, since `{prefix}` ends at the bar. For either value, write `{meant}`.")
        })
    }

    /// What follows a space is a term of its own.
    fn after_space(&self, parts: &[Expr]) -> Option<String> {
        let first = match &parts[0] {
            Expr::Not(inner) => term(inner)?,
            other => term(other)?,
        };
        let typed = self.typed(first);
        let next =
            self.bare(parts.get(1)?).filter(|next| self.between(first, next).trim().is_empty())?;
        let next_typed = self.typed(next);
        let looked_for = format!("`{}` was looked for in names.", shown(next_typed));
        if first.value.is_empty() && typed.ends_with(':') {
            let takes_value = first
                .function
                .map_or(!first.on.intersects(Modifiers::FILE | Modifiers::FOLDER), |function| {
                    function.takes_value() && !first.calls("dupe")
                });
            let meant = shown(&format!("{typed}{next_typed}"));
            return takes_value.then(|| {
                format!("{looked_for} A value follows its colon with no space: `{meant}`.")
            });
        }
        if first.calls("size") && first.value.ends_with(|c: char| c.is_ascii_digit()) {
            let meant = format!("size:{}{}", first.value, next.value);
            let is_unit = next.value.chars().all(char::is_alphabetic) && resolves(&meant);
            return is_unit.then(|| format!("{looked_for} For a size, write `{}`.", shown(&meant)));
        }
        let prefix = prefix(typed);
        if !first.calls("content") || prefix.is_empty() || typed.contains('"') {
            return None;
        }
        let is_word =
            |term: &&Term| !term.value.contains(['*', '/']) && !self.typed(term).contains('"');
        let last = parts[1..].iter().map_while(|part| self.bare(part).filter(is_word)).last()?;
        let phrase = self.syntax.text.get(first.span.start + prefix.len()..last.span.end)?;
        let meant = shown(&format!("{prefix}\"{}\"", phrase.trim_matches('\'')));
        Some(format!("{looked_for} For a phrase in the contents, write `{meant}`."))
    }

    fn value(&self, term: &Term) -> Option<String> {
        let (typed, value) = (self.typed(term), term.value.as_str());
        let prefix = prefix(typed);
        if let Some((name, rest)) = value.split_once(':')
            && term.function.is_some()
            && term.relative.is_none()
            && typed[prefix.len()..].starts_with(name)
            && Keyword::named(name).is_some_and(Keyword::is_modifier)
        {
            let meant = shown(&format!("{name}:{}", typed.replacen(&format!(":{name}:"), ":", 1)));
            let name = shown(name);
            return (!rest.is_empty()).then(|| format!("`{name}:` was searched as text. A modifier goes before the function: `{meant}`."));
        }
        if term.calls("content") && !term.on.intersects(Modifiers::REGEX | Modifiers::WILDCARDS) {
            let regex = as_regex(value, self.has_matches)?.replace('"', "&quot:");
            let prefix = if prefix.is_empty() { "content:" } else { prefix };
            let meant = format!("regex:{prefix}\"{regex}\"");
            return resolves(&meant).then(|| {
                format!(
                    "`{}` was searched as literal text. For a pattern, write `{}`.",
                    shown(value),
                    shown(&meant)
                )
            });
        }
        // Where nothing matches, a repair that was tried says more.
        if !self.has_matches || typed.contains('"') {
            return None;
        }
        if term.calls("ext") && value.contains(',') {
            let meant = shown(&typed.replace(',', ";"));
            return Some(format!("Commas do not separate extensions; write `{meant}`."));
        }
        let meant = match value {
            _ if term.function.is_some() || conjuncts(self.syntax).len() < 2 => return None,
            "and" | "or" | "not" => value.to_uppercase(),
            _ => format!(
                "!{}",
                value.strip_prefix('-').filter(|rest| rest.starts_with(char::is_alphabetic))?
            ),
        };
        Some(format!(
            "`{}` was looked for in names. For the operator, write `{}`.",
            shown(value),
            shown(&meant)
        ))
    }

    /// The term, if it is text with nothing before it.
    fn bare<'e>(&self, expr: &'e Expr) -> Option<&'e Term> {
        term(expr).filter(|term| {
            term.function.is_none() && !term.value.is_empty() && prefix(self.typed(term)).is_empty()
        })
    }

    fn typed(&self, term: &Term) -> &str {
        &self.syntax.text[term.span.clone()]
    }

    fn between(&self, first: &Term, next: &Term) -> &str {
        self.syntax.text.get(first.span.end..next.span.start).unwrap_or("<>")
    }
}

/// In `a b OR c d`, a reader of other languages may expect `OR` to part the whole query.
fn tight_or(syntax: &Syntax) -> Option<String> {
    let Expr::And(parts) = &syntax.root else { return None };
    parts.iter().filter(|part| matches!(part, Expr::Or(_))).find_map(|part| {
        let terms = part.terms();
        let (start, end) = (terms.first()?.0.span.start, terms.last()?.0.span.end);
        let (before, typed) = (&syntax.text[..start], syntax.text.get(start..end)?);
        let is_grouped = before.trim_end_matches([' ', '!', '(', '<']).len()
            < before.trim_end_matches([' ', '!']).len();
        let is_enclosed = !before.trim().is_empty() && !syntax.text[end..].trim().is_empty();
        let is_mixed = terms.first()?.0.function != terms.last()?.0.function;
        (typed.contains(" OR ") && !is_grouped && (is_enclosed || is_mixed)).then(|| {
            format!(
                "`OR` joined only the terms beside it: `{}`. To join more, write `(a b) OR (c d)`.",
                shown(typed)
            )
        })
    })
}

/// The regex that a text in `content:` seems meant as. With matches, only plain signs count.
fn as_regex(text: &str, has_matches: bool) -> Option<String> {
    const SIGNS: [&str; 14] = [
        ".*", ".+", r"\b", r"\s", r"\w", r"\d", r"\(", r"\.", "(?", "a-z]", "A-Z]", "0-9]", "]+",
        r"\|",
    ];
    let bytes = text.as_bytes();
    let has_bar = bytes
        .windows(3)
        .any(|it| it[1] == b'|' && it[0].is_ascii_alphanumeric() && it[2].is_ascii_alphanumeric());
    let is_anchored = text.len() > 1 && (text.starts_with('^') || text.ends_with('$'));
    if has_bar || is_anchored || SIGNS.iter().any(|sign| text.contains(sign)) {
        // grep's alternative is `\|`.
        return Some(text.replace(r"\|", "|"));
    }
    let parts: Vec<_> = text.trim_matches('*').split('*').map(regex::escape).collect();
    let is_glob = text.contains('*') && text.contains(char::is_alphanumeric);
    (is_glob && !has_matches).then(|| parts.join(".*"))
}

/// The modifiers and the function that a term is typed with, up to the last one's colon.
fn prefix(typed: &str) -> &str {
    let mut length = 0;
    while let Some((name, _)) = typed[length..].split_once(':')
        && let Some(keyword) = Keyword::named(name)
    {
        length += name.len() + 1;
        if !keyword.is_modifier() {
            break;
        }
    }
    &typed[..length]
}

fn term(expr: &Expr) -> Option<&Term> {
    if let Expr::Term(term) = expr { Some(term) } else { None }
}

fn resolves(query: &str) -> bool {
    parse(query, &Options::default())
        .is_ok_and(|syntax| syntax.resolve(&Context::new(Some("/".into()))).is_ok())
}

fn shown(text: &str) -> String {
    printable(text.as_bytes()).into_owned()
}
