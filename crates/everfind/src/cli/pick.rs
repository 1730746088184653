//! `everfind pick`, which is also what runs with no command: opens the picker, and then opens,
//! edits or prints what was picked.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use everfind_core::escape::{clipped, printable};
use everfind_core::{CancelToken, RawPath, Request, host};

use super::args::{Cli, PickArgs, QueryArgs};
use super::listing::escaped_if;
use super::outcome::{ERROR, Outcome, SUCCESS, failed};
use super::output;
use super::progress::Progress;
use super::relative::Relative;
use super::session::Session;
use crate::desktop::launch::{self, Launched};
use crate::desktop::{self, editor};
use crate::tui::picker::{self, End, History, Options};
use crate::tui::tty;

/// What a shell reports after Ctrl-C, so that `everfind && ...` goes no further.
const INTERRUPTED: u8 = 130;

/// With no command and no query, and nothing that looks like a person, prints the help.
pub fn run_by_default(arguments: &PickArgs) -> Outcome {
    let terminals =
        [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
    if arguments.query.is_empty() && !terminals.contains(&true) {
        write!(io::stderr(), "{}", Cli::command().render_help())?;
        return Ok(ExitCode::from(ERROR));
    }
    run(arguments)
}

pub fn run(arguments: &PickArgs) -> Outcome {
    let PickArgs { scope, query, filters, .. } = arguments;
    let session = Session::open(scope)?;
    let query = QueryArgs { query: query.clone(), filters: filters.clone(), ..Default::default() };
    let request = session.request(&query)?;
    let is_file_list = scope.file_list.is_some();
    let prints = arguments.print || arguments.null || arguments.relative || is_file_list;
    let opens = !prints && io::stdout().is_terminal() && desktop::is_present();
    let mut history = match is_file_list {
        true => History::default(),
        false => History::open(host::history_folder(&session.everfind)),
    };
    let only = arguments.select_1.then(|| only_match(&session, &request)).flatten();
    let end = match only {
        Some(path) => End::Picked(vec![path]),
        None if tty::output().is_err() => {
            let query = printable(request.query.as_bytes()).replace('\'', r"'\''");
            return Err(failed(format!(
                "there is no terminal to pick in. `everfind --help` lists the commands; to list the \
                 matches, run: everfind search '{query}'"
            )));
        }
        None => {
            let verb = if opens { "open" } else { "pick" };
            let options = Options { height: arguments.height, verb, is_file_list };
            picker::run(&session.everfind, request, &mut history, &options)?
        }
    };
    drop(session);
    if let Some(cause) = history.error {
        output::note(&format!("This pick will not be remembered: {cause}."));
    }
    match end {
        End::Picked(paths) if opens => open(&paths),
        End::Picked(paths) | End::Print(paths) => print(&paths, arguments),
        End::Edit(paths, line) => edit(&paths, line),
        End::Cancelled => Ok(ExitCode::from(INTERRUPTED)),
        End::Failed(error) => Err(error.into()),
    }
}

/// The match of the query as typed, if it is certain to be the only one. The picker explains errors.
fn only_match(session: &Session, request: &Request) -> Option<RawPath> {
    let search =
        session.everfind.prepare(request.clone().limit(1), &CancelToken::default()).ok()?;
    let mut rows = Vec::new();
    let summary = search.run(&mut Progress::before(&mut rows)).ok()?;
    rows.pop().filter(|_| summary.total == 1 && !summary.is_cut_short()).map(|row| row.path)
}

fn print(paths: &[RawPath], arguments: &PickArgs) -> Outcome {
    let relative = arguments.relative.then(Relative::to_current_folder).transpose()?;
    let mut out = io::stdout().lock();
    for path in paths {
        let path = relative.as_ref().map_or_else(|| path.clone(), |it| it.path(path));
        // Among several lines, a name with a line break would pass for two.
        let is_ambiguous = !arguments.null && paths.len() > 1 && path.0.contains(&b'\n');
        if is_ambiguous {
            output::note(r"A line break in a name is shown as \n; -0 keeps it exact.");
        }
        out.write_all(&escaped_if(path.as_bytes(), out.is_terminal() || is_ambiguous))?;
        out.write_all(if arguments.null { b"\0" } else { b"\n" })?;
    }
    out.flush()?;
    Ok(SUCCESS)
}

fn open(paths: &[RawPath]) -> Outcome {
    let mut status = SUCCESS;
    for path in paths {
        let shown = printable(path.as_bytes());
        match launch::open(&path.to_path()) {
            Ok(Launched::Opened) => writeln!(io::stdout(), "Opened {shown}")?,
            Ok(Launched::Revealed) => {
                writeln!(io::stdout(), "Shown in its folder, since it would run: {shown}")?;
            }
            Err(cause) => {
                let cause = clipped(cause.to_string().as_bytes());
                output::error(&format!(
                    "cannot open {shown}: {cause}; --print only prints the path"
                ));
                status = ExitCode::from(ERROR);
            }
        }
    }
    Ok(status)
}

fn edit(paths: &[RawPath], line: Option<u64>) -> Outcome {
    let paths: Vec<_> = paths.iter().map(RawPath::to_path).collect();
    let mut command = editor::command(&paths, line).map_err(failed)?;
    if !io::stdin().is_terminal() {
        command.stdin(tty::input()?);
    }
    if !io::stdout().is_terminal() {
        command.stdout(tty::output()?);
    }
    let status = command.status().map_err(|cause| {
        let editor = clipped(command.get_program().as_encoded_bytes());
        failed(format!("cannot run the editor `{editor}`: {cause}; set EDITOR to yours"))
    })?;
    Ok(if status.success() { SUCCESS } else { ExitCode::from(ERROR) })
}
