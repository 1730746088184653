//! Finds a query that matches, for one that did not.

use everfind_query::escape::{clipped, printable};
use everfind_query::language::{Syntax, parse};

use super::negation::without_contents;
use super::probe::Probe;
use super::terms::{conjuncts, word};
use super::{mistakes, rewrite, typos};

/// The note for a query that found nothing: the first repair that finds something. With `guesses`,
/// looser forms of a query that shows no mistake are tried too.
pub fn repair(probe: &Probe, query: &str, guesses: bool) -> Option<String> {
    let options = &probe.preparer.options;
    let (fixed, mistakes) = mistakes::fix(query, options.dialect);
    let mut syntax = parse(&fixed, options).ok()?;
    if !mistakes.is_empty() {
        syntax = parse(&without_contents(probe, &syntax), options).ok()?;
        if probe.reads_disk {
            return Some(offer(&mistakes.join("; "), &syntax.text, "may find it."));
        }
    }
    let prove = |reason: &str, query: Option<String>| {
        let query = query?;
        Some(offer(reason, &query, &format!("finds {}", probe.sample(&probe.find(&query)?))))
    };
    let guess = |reason, query: Option<String>| prove(reason, query.filter(|_| guesses));
    let (syntax, scopes) = (&syntax, &probe.scopes());
    prove(&mistakes.join("; "), (!mistakes.is_empty()).then(|| syntax.text.clone()))
        .or_else(|| prove("a space means AND (use | for OR)", rewrite::as_alternatives(syntax)))
        .or_else(|| {
            prove(
                "a relative path starts below the scope",
                rewrite::without_scope_names(syntax, scopes),
            )
        })
        .or_else(|| {
            guess("a word tests the name, not the path", rewrite::words_as_path(syntax, scopes))
        })
        .or_else(|| guess("the name has other punctuation", rewrite::without_punctuation(syntax)))
        .or_else(|| guess("a wildcard must cover the whole name", rewrite::unanchored(syntax)))
        .or_else(|| prove("a path from ./ must end in a whole name", rewrite::as_prefixes(syntax)))
        .or_else(|| prove("a final slash asks for what lies inside", rewrite::as_folders(syntax)))
        .or_else(|| {
            prove("a glob that ends in a slash finds folders", rewrite::as_contents(syntax))
        })
        .or_else(|| prove("brackets around a word are text", rewrite::brackets_as_braces(syntax)))
        .or_else(|| prove("only the end of that path is here", longest_path_end(probe, syntax)))
        .or_else(|| prove("that name is in another folder", rewrite::without_folders(syntax)))
        .or_else(|| {
            if !guesses {
                return None;
            }
            let fuzzy = rewrite::as_fuzzy(syntax);
            let similar = match rewrite::without_folders(syntax) {
                Some(names) => similar_names(probe, &parse(&names, options).ok()?),
                None => similar_names(probe, syntax),
            };
            let Some((name, sample)) = similar else {
                // A name with its extension was spelled with care, and is more likely just absent.
                let mut words = conjuncts(syntax).iter().filter_map(word);
                let is_whole_name = words.any(|term| term.value.contains('.'));
                return prove("no name has that spelling", fuzzy.filter(|_| !is_whole_name));
            };
            let fuzzy = fuzzy.filter(|query| probe.find(query).is_some());
            let offer =
                fuzzy.map(|query| format!("; `{}` allows typos", printable(query.as_bytes())));
            Some(format!(
                "Nothing matches `{name}`{}. Near names, {sample}",
                offer.unwrap_or_default()
            ))
        })
}

/// The query with the longest end of its path that is in scope, as from another machine's log.
fn longest_path_end(probe: &Probe, syntax: &Syntax) -> Option<String> {
    rewrite::path_ends(syntax).into_iter().find_map(|(whole_names, plain)| {
        let total = probe.find(&whole_names)?.total;
        Some(if probe.find(&plain)?.total == total { plain } else { whole_names })
    })
}

fn similar_names(probe: &Probe, syntax: &Syntax) -> Option<(String, String)> {
    conjuncts(syntax).iter().filter_map(word).take(3).find_map(|term| {
        let similar = typos::one_typo_from(&term.value)?;
        let mut others = syntax.text.clone();
        others.replace_range(term.span.clone(), "\"\"");
        let found = probe.find_with(&others, &[similar])?;
        let name = clipped(term.value.as_bytes());
        Some((name, probe.sample(&found)))
    })
}

fn offer(reason: &str, query: &str, outcome: &str) -> String {
    format!("Nothing matches as written: {reason}. `{}` {outcome}", printable(query.as_bytes()))
}
