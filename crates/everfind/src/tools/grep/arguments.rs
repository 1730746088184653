//! Reads the tool's arguments, under our names and under those of other hosts' tools.

use std::time::Duration;

use everfind_core::Limits;
use everfind_core::grep::{Case, GrepRequest, Include, PageRequest, Report};

use super::schema::{DEFAULT_LIMIT, MAX_CONTEXT};
use crate::tools::budget::{self, Budget};
use crate::tools::decoder::Decoder;

/// For the pattern, and for the globs together.
const MAX_PATTERN_BYTES: usize = 10_000;
const MAX_LINE_BYTES: usize = 500;
/// Once a page of lines is full, an exact total is worth so long a search.
const COUNTING_TIME: Duration = Duration::from_secs(1);

/// What a call asks for.
pub struct Grep {
    pub request: PageRequest,
    /// Only the matching part of a line is shown.
    pub only_matching: bool,
    pub budget: Budget,
    /// Says that an argument was adjusted.
    pub note: Option<String>,
}

/// The call, or a sentence that names the argument at fault.
pub fn decode(given: &Decoder, limits: Limits) -> Result<Grep, String> {
    let is_on = |name| Ok::<_, String>(given.switch(name)?.unwrap_or(false));
    let pattern = regex(given, "pattern")?.ok_or(
        "`pattern` is required: the regex or text to find. To list files, search by name.",
    )?;
    let mut grep = GrepRequest::new(pattern);
    grep.pattern.literal = is_on("literal")?;
    grep.pattern.multiline = is_on("multiline")?;
    if is_on("ignore_case")? || given.switch("case_sensitive")? == Some(false) {
        grep.pattern.case = Case::Insensitive;
    }
    grep.report = report(given)?;
    grep.documents = true;
    grep.max_line_bytes = Some(MAX_LINE_BYTES);
    grep.max_count = given.number("max_matches_per_file", "a whole number")?.filter(|&it| it > 0);
    grep.counting_time = (grep.report == Report::Lines).then_some(COUNTING_TIME);
    let except = choose_files(given, &mut grep)?;

    let only_matching = is_on("-o")?;
    if grep.report == Report::Lines && !only_matching {
        let both = context(given, "context")?;
        grep.before_context = context(given, "before")?.or(both).unwrap_or(0);
        grep.after_context = context(given, "after")?.or(both).unwrap_or(0);
    }
    let max_limit = budget::max_limit(limits);
    let (limit, note) = given.limit(max_limit)?;
    grep.limit = Some(limit.unwrap_or(DEFAULT_LIMIT.min(max_limit)));
    grep.offset = given.offset()?;

    let (mut request, budget) = (PageRequest::from(grep), Budget::new(limits, limit));
    request.except = except;
    request.max_bytes = (!only_matching).then_some(budget.bytes());
    Ok(Grep { request, only_matching, budget, note })
}

/// Sets which files are searched. Returns Gemini CLI's regex for unwanted lines, if there is one.
fn choose_files(given: &Decoder, grep: &mut GrepRequest) -> Result<Option<String>, String> {
    grep.scopes = given.paths("scope")?;
    grep.query = given.text("query")?.unwrap_or_default();
    grep.types = given.texts("type")?.iter().flat_map(|it| split(it)).map(Into::into).collect();
    if given.switch("no_ignore")? == Some(true) {
        grep.include = Include::All;
    }
    let mut globs = given.texts("glob")?;
    for include in given.texts("include")? {
        match include.trim().to_lowercase().as_str() {
            "project" => {}
            "all" => grep.include = Include::All,
            // OpenCode's argument of this name is a glob.
            _ if include.contains(['*', '?', '.', '/', '[', '{']) => globs.push(include),
            _ => return Err(given.invalid("include", "project, all, or a glob such as *.rs")),
        }
    }
    if globs.iter().map(String::len).sum::<usize>() > MAX_PATTERN_BYTES {
        return Err(given.invalid("glob", &format!("at most {MAX_PATTERN_BYTES} bytes long")));
    }
    let globs = globs.iter().flat_map(|globs| split_globs(globs));
    grep.globs = globs.map(|glob| in_ripgrep_syntax(glob).into()).collect();

    let mut except = regex(given, "exclude_pattern")?;
    // Its name is so like `include_pattern` that models send globs too.
    if let Some(globs) = except.take_if(|it| it.starts_with('*') || it.contains("/*")) {
        grep.globs.extend(
            split_globs(&globs)
                .into_iter()
                .map(|glob| format!("!{}", in_ripgrep_syntax(glob)).into()),
        );
    }
    Ok(except)
}

fn regex(given: &Decoder, name: &str) -> Result<Option<String>, String> {
    match given.text(name)? {
        Some(text) if text.len() > MAX_PATTERN_BYTES => {
            Err(given.invalid(name, &format!("at most {MAX_PATTERN_BYTES} bytes long")))
        }
        text => Ok(text),
    }
}

fn report(given: &Decoder) -> Result<Report, String> {
    let mode = given.choice("output_mode", "content, files_with_matches or count", |mode| {
        Some(match mode {
            "content" => Report::Lines,
            "files_with_matches" | "files" => Report::Files,
            "count" => Report::Counts,
            _ => return None,
        })
    })?;
    let names_only = given.switch("names_only")? == Some(true);
    Ok(mode.unwrap_or(if names_only { Report::Files } else { Report::Lines }))
}

fn context(given: &Decoder, name: &str) -> Result<Option<usize>, String> {
    let range = format!("a whole number from 0 to {MAX_CONTEXT}");
    match given.number(name, &range)? {
        Some(lines) if lines > MAX_CONTEXT => Err(given.invalid(name, &range)),
        lines => Ok(lines.map(|lines| lines as usize)),
    }
}

/// The globs in `*.js, *.{ts,tsx} !dist`, as Claude Code reads it. `My Notes/*.md` is only one.
fn split_globs(list: &str) -> Vec<&str> {
    let parts: Vec<_> = split(list).collect();
    let is_glob =
        |part: &&str| part.contains(['*', '?', '.', '!', '{', '[']) || part.ends_with('/');
    if parts.iter().all(is_glob) { parts } else { vec![list.trim()] }
}

/// The parts of a list. Brackets and a backslash keep a space or a comma.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut previous) = (0_usize, ' ');
    let is_separator = move |c: char| {
        let is_escaped = std::mem::replace(&mut previous, c) == '\\';
        match c {
            '{' | '[' if !is_escaped => depth += 1,
            '}' | ']' if !is_escaped => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_escaped && matches!(c, ' ' | ',')
    };
    list.split(is_separator).filter(|part| !part.is_empty())
}

/// `./src/*` or `src/` as a glob that ripgrep takes to mean the files there.
fn in_ripgrep_syntax(glob: &str) -> String {
    let (sign, glob) = glob.strip_prefix('!').map_or(("", glob), |rest| ("!", rest));
    let glob = if glob.starts_with("./") { &glob[1..] } else { glob };
    match glob.strip_suffix('/') {
        Some(folder) if folder.contains('/') => format!("{sign}{glob}**"),
        Some(_) => format!("{sign}**/{glob}**"),
        None => format!("{sign}{glob}"),
    }
}
