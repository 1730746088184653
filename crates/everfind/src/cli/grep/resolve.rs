//! Turns the flags into a request and a format, with ripgrep's defaults.

use std::path::{Path, PathBuf};

use everfind_core::escape::printable;
use everfind_core::grep::{Binary, Case, Format, Glob, GrepRequest, Include, Layout};

use crate::cli::args::grep::{Files, GrepArgs, Sort};
use crate::cli::outcome::{Outcome, failed};

const STANDARD_INPUT: &str = "-";

pub fn request(arguments: &GrepArgs) -> Outcome<GrepRequest> {
    let GrepArgs { matching, files, output, .. } = arguments;
    if files.unrestricted > 3 {
        return Err(failed("-u can be given at most three times"));
    }
    let mut request = GrepRequest::default();
    (request.pattern.alternatives, request.scopes) = patterns_and_paths(arguments)?;
    request.pattern.case = match (matching.ignore_case, matching.smart_case) {
        (true, _) => Case::Insensitive,
        (_, true) => Case::Smart,
        _ => Case::Sensitive,
    };
    request.pattern.literal = matching.fixed_strings;
    request.pattern.word = matching.word_regexp;
    request.pattern.whole_line = matching.line_regexp;
    request.pattern.invert = matching.invert_match;
    request.pattern.multiline = matching.multiline;
    request.max_count = matching.max_count;
    request.before_context = output.before_context.or(output.context).unwrap_or_default();
    request.after_context = output.after_context.or(output.context).unwrap_or_default();

    let any_case = |text: &String| {
        let mut glob = Glob::from(text);
        glob.ignore_case = true;
        glob
    };
    request.globs =
        files.glob.iter().map(Glob::from).chain(files.iglob.iter().map(any_case)).collect();
    request.types = files.types.clone();
    request.excluded_types = files.type_not.clone();
    request.query = files.query.clone().unwrap_or_default();
    request.documents = files.documents;
    request.include = include(files);
    request.binary = match flag(files.binary, files.no_binary).unwrap_or(files.unrestricted > 2) {
        _ if files.text => Binary::Text,
        true => Binary::Search,
        false => Binary::Skip,
    };
    Ok(request)
}

pub fn format(
    arguments: &GrepArgs,
    paths: &[PathBuf],
    is_terminal: bool,
    has_color: bool,
) -> Format {
    let output = &arguments.output;
    let counts = output.count || output.count_matches;
    let is_one_file = matches!(paths, [path] if !path.is_dir());
    let is_only_input = paths == [Path::new(STANDARD_INPUT)];
    let mut format = Format::default();
    format.layout = match () {
        () if output.files => Layout::Files,
        () if output.json => Layout::Json,
        () if output.files_with_matches => Layout::FilesWithMatches,
        () if output.files_without_match => Layout::FilesWithoutMatch,
        () if output.count_matches && !arguments.matching.invert_match => Layout::CountMatches,
        () if output.count && output.only_matching => Layout::CountMatches,
        () if counts => Layout::Count,
        () => Layout::Lines,
    };
    format.quiet = output.quiet;
    format.with_path =
        flag(output.with_filename, output.no_filename).unwrap_or(output.vimgrep || !is_one_file);
    format.heading =
        !output.vimgrep && flag(output.heading, output.no_heading).unwrap_or(is_terminal);
    format.column = flag(output.column, output.no_column).unwrap_or(output.vimgrep);
    format.line_numbers = flag(output.line_number, output.no_line_number).unwrap_or(
        output.json || output.vimgrep || format.column || (is_terminal && !is_only_input),
    );
    format.per_match = output.vimgrep;
    format.only_matching = output.only_matching;
    format.max_columns = output.max_columns.filter(|&columns| columns > 0);
    format.max_columns_preview = output.max_columns_preview;
    format.null = output.null;
    format.color = has_color;
    format.escape = is_terminal;
    format.line_buffered = is_terminal || output.line_buffered;
    format.sorted = output.sort == Some(Sort::Path);
    format
}

/// The value of a flag that has a negation, if either was given.
fn flag(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

fn include(files: &Files) -> Include {
    let all = flag(files.no_ignore, files.ignore).unwrap_or(files.unrestricted > 0);
    Include::Ripgrep {
        hidden: flag(files.hidden, files.no_hidden).unwrap_or(files.unrestricted > 1),
        git_ignored: flag(files.no_ignore_vcs, files.ignore_vcs).unwrap_or(all),
        dot_ignored: flag(files.no_ignore_dot, files.ignore_dot).unwrap_or(all),
    }
}

fn patterns_and_paths(arguments: &GrepArgs) -> Outcome<(Vec<String>, Vec<PathBuf>)> {
    let GrepArgs { operands, matching, files, output } = arguments;
    let (mut patterns, mut operands) = (matching.regexp.clone(), operands.iter());
    let unusable = |error: &dyn ToString| failed(printable(error.to_string().as_bytes()));
    if output.files {
        patterns.clear();
    } else if patterns.is_empty() && matching.file.is_empty() {
        let pattern = operands
            .next()
            .ok_or_else(|| failed("give a pattern: everfind grep PATTERN [PATH]..."))?;
        patterns.push(grep_cli::pattern_from_os(pattern).map_err(|error| unusable(&error))?.into());
    }
    let is_input = |path: &PathBuf| path == Path::new(STANDARD_INPUT);
    for file in &matching.file {
        let read = match is_input(file) {
            true => grep_cli::patterns_from_stdin(),
            false => grep_cli::patterns_from_path(file),
        };
        patterns.extend(read.map_err(|error| unusable(&error))?);
    }

    let mut paths: Vec<_> = operands.map(PathBuf::from).collect();
    let is_input_used = matching.file.iter().any(is_input);
    // These flags speak of files, so a pipe that the shell happened to pass on is not meant.
    let wants_files = output.files
        || files.documents
        || files.query.is_some()
        || files.hide_denied
        || !files.roots.is_empty();
    if paths.iter().any(|path| path.as_os_str().is_empty()) {
        return Err(failed("a path is empty; give . for the current folder"));
    } else if is_input_used && paths.iter().any(is_input) {
        return Err(failed("standard input cannot hold both the patterns and the text"));
    } else if paths.is_empty() && !is_input_used && !wants_files && grep_cli::is_readable_stdin() {
        paths.push(STANDARD_INPUT.into());
    }
    Ok((patterns, paths))
}
