//! `everfind grep`: ripgrep's flags, output and exit status, over the index.

mod resolve;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::ColorChoice;
use everfind_core::grep::{GrepSummary, Layout, file_types};
use everfind_core::{CancelToken, Error, Gap, Unread, Warning};

use super::args::ScopeArgs;
use super::args::grep::{Color, GrepArgs};
use super::outcome::{ERROR, NOTHING_FOUND, Outcome, SUCCESS, failed};
use super::output::{self, Output};
use super::session::Session;

pub fn run(arguments: &GrepArgs) -> Outcome {
    let GrepArgs { files, output: flags, .. } = arguments;
    let mut output = Output::new(match flags.color {
        Color::Auto => ColorChoice::Auto,
        Color::Always => ColorChoice::Always,
        Color::Never => ColorChoice::Never,
    });
    if files.type_list {
        for (name, globs) in file_types() {
            writeln!(output.writer, "{name}: {}", globs.join(", "))?;
        }
        output.writer.flush()?;
        return Ok(SUCCESS);
    }
    let request = resolve::request(arguments)?;
    let format = resolve::format(arguments, &request.scopes, output.is_terminal, output.has_colour);
    let reads_files = format.layout != Layout::Files;
    let has_no_pattern = request.pattern.alternatives.is_empty() && !request.pattern.invert;
    if reads_files && (has_no_pattern || request.max_count == Some(0)) {
        return Ok(NOTHING_FOUND);
    }

    let (roots, hide_denied) = (files.roots.clone(), files.hide_denied);
    let session = Session::open(&ScopeArgs { roots, hide_denied, ..ScopeArgs::default() })?;
    let expects_files = reads_files && request.scopes.is_empty() && request.query.is_empty();
    let cancel = CancelToken::default();
    let summary = match session.everfind.grep_to(request, &format, &mut output.writer, &cancel) {
        Err(Error::Output { kind, cause }) => return Err(io::Error::new(kind, cause).into()),
        Err(error @ Error::Regex { .. }) => return Err(failed(format!("{error} with -F"))),
        summary => summary?,
    };

    let lacks_files = expects_files && summary.searched == 0;
    if !flags.no_messages {
        report(&summary, files.query.is_some());
        if lacks_files {
            output::error("no file was searched; check -g and -t, or add -u or --hidden");
        }
    }
    let has_error =
        lacks_files || !summary.errors.is_empty() || summary.warnings.iter().any(is_error);
    Ok(match summary.files > 0 {
        true if format.quiet || !has_error => SUCCESS,
        _ if has_error => ExitCode::from(ERROR),
        _ => NOTHING_FOUND,
    })
}

/// Without a query, the notes beyond the warnings are advice that ripgrep's users do not expect.
fn report(summary: &GrepSummary, has_query: bool) {
    summary.errors.iter().for_each(|error| output::error(&error.to_string()));
    if has_query {
        return summary.notes.iter().for_each(|note| output::note(note));
    }
    for warning in &summary.warnings {
        let print = if is_error(warning) { output::error } else { output::note };
        print(&warning.to_string());
    }
}

/// Whether ripgrep would have failed there too, or the search was cut short.
fn is_error(warning: &Warning) -> bool {
    matches!(
        warning,
        Warning::Gap { kind: Gap::Unreadable, .. }
            | Warning::Unread {
                reason: Unread::Inaccessible | Unread::Failed | Unread::TooLarge,
                ..
            }
            | Warning::Absent(_)
            | Warning::Indexing(_)
            | Warning::OutOfTime
            | Warning::ReadError
            | Warning::Unresponsive(_)
    )
}
