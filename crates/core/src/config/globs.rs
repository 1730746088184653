//! Turns the globs of `deny`, `private` and `exclude` into rules, and refuses those that could be misread.

use std::path::Path;

use everfind_query::PathRule;
use everfind_query::language::Context;

use crate::environment::Environment;
use crate::paths::resolved;

/// The rules of a glob that its owner wrote, unless it could be misread.
pub fn rules(glob: &str, environment: &Environment) -> Result<Vec<PathRule>, String> {
    let starts_with_variable = ["$HOME", "${", "$env:"].iter().any(|it| glob.starts_with(it))
        || glob.strip_prefix('%').is_some_and(|rest| rest.contains('%'));
    if starts_with_variable {
        return Err(format!("`{glob}`: variables are not expanded; write it in full, or from ~/"));
    } else if has_unresolved_steps(glob, environment) {
        return Err(format!(
            "`{glob}` would match nothing; write the path with no `//`, `.` or `..`"
        ));
    } else if has_class(glob) {
        return Err(format!(
            "`{glob}`: brackets are plain text, and case is ignored; write ? or *"
        ));
    } else if looks_like_several(glob) {
        return Err(format!(
            "`{glob}` could be several globs; quote each, or write ? for the mark"
        ));
    }
    with_real_place(glob, environment, &environment.expand(glob.as_ref()))
}

/// The rules of a key store: its name anywhere, and what the user's own is a link to.
pub fn key_store(name: &str, environment: &Environment) -> Result<Vec<PathRule>, String> {
    with_real_place(name, environment, &environment.expand(&Path::new("~").join(name)))
}

/// The rule of a glob; and, as the index spells paths with their links resolved, a second one for
/// where `place` really leads.
fn with_real_place(
    glob: &str,
    environment: &Environment,
    place: &Path,
) -> Result<Vec<PathRule>, String> {
    let context = Context::new(environment.home.clone());
    let real = place.is_absolute().then(|| resolved(place));
    let real = real.filter(|real| real != place && !real.ends_with(glob));
    let real = real.and_then(|real| PathRule::parse(&real.to_string_lossy(), &context).ok());
    let written = PathRule::parse(glob, &context).map_err(|error| error.to_string())?;
    Ok([written].into_iter().chain(real).collect())
}

/// Whether a glob has a step that no path in an index has.
fn has_unresolved_steps(glob: &str, environment: &Environment) -> bool {
    let slashed = glob.replace('\\', "/");
    let mut steps = slashed.trim_start_matches("./").trim_matches('/').split('/');
    let is_resolved = environment.expand(glob.as_ref()).is_absolute();
    slashed.len() > 1
        && steps.any(|step| matches!(step, "" | ".") || (step == ".." && !is_resolved))
}

/// Whether brackets may be a class of letters, as a `.gitignore` has them: `[Ss]ecret`, `id_[rd]sa`.
/// Those that stand apart are part of a name: `[id].tsx`, `Films [2020]`.
fn has_class(glob: &str) -> bool {
    let tokens: Vec<_> = glob.split(']').collect();
    tokens.array_windows().any(|[token, after]| {
        let Some((before, inside)) = token.rsplit_once('[') else { return false };
        before.ends_with(|c: char| c.is_alphanumeric() || "_.*?".contains(c))
            || after.starts_with(|c: char| c.is_alphanumeric() || "_*?".contains(c))
            || inside.starts_with(['!', '^'])
            || ["0-9", "a-z", "A-Z"].iter().any(|range| inside.starts_with(range))
            || matches!(inside.as_bytes(), [a, b] if a != b && a.eq_ignore_ascii_case(b))
    })
}

/// Whether one entry of a list may be meant as several.
pub fn looks_like_several(text: &str) -> bool {
    text.contains([';', '|'])
        || text.contains(if text.contains('{') { ", " } else { "," })
        || text.split(' ').filter(|word| word.starts_with("*.")).count() > 1
}
