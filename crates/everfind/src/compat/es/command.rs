//! Runs one command line, and reports its end as ES does.

use std::env;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use everfind_core::host::{DAEMON_VARIABLE, NOT_ES_STATUS, REAL_ES_VARIABLE};
use everfind_core::{Everfind, Profile};

use super::columns::Column;
use super::error::{Error, Result};
use super::output::Output;
use super::settings::{Action, Settings};
use super::words::Words;
use super::{journal, search, switches};
use crate::setup;

pub const HELP: &str = include_str!("help.txt");
/// The releases whose behaviour this follows. Clients choose their switches and syntax by them.
const ES_VERSION: &str = "1.1.0.37";
const EVERYTHING_VERSION: &str = "1.5.0.1418";
/// The names that Everything 1.5 runs under, unless its user chose another.
const INSTANCES: [&str; 2] = ["", "1.5a"];

/// Runs the command, if this process was started under the name `es`.
pub fn run_if_named() -> Option<ExitCode> {
    let program = env::args_os().next()?;
    let is_named = Path::new(&program).file_stem()?.eq_ignore_ascii_case("es");
    (is_named && env::var_os(DAEMON_VARIABLE).is_none()).then(|| run(1))
}

/// Runs the arguments of this process that follow the first `skipped`.
pub fn run(skipped: usize) -> ExitCode {
    if env::var_os(REAL_ES_VARIABLE).is_some() {
        return ExitCode::from(NOT_ES_STATUS);
    }
    let mut settings = Settings::default();
    let parsed = switches::parse(Words::of_process(skipped), &mut settings);
    let mut errors: Box<dyn Write> = match settings.error_file.as_ref().map(File::create) {
        None => Box::new(io::stderr()),
        Some(Ok(file)) => Box::new(file),
        Some(Err(_)) => return report(&Error::CannotCreate, &settings, &mut io::stderr()),
    };
    match parsed.and_then(|()| execute(&settings, &mut errors)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has had enough, as `head` does.
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => report(&error, &settings, &mut errors),
    }
}

fn execute(settings: &Settings, errors: &mut dyn Write) -> Result<()> {
    let is_known = INSTANCES.iter().any(|it| it.eq_ignore_ascii_case(&settings.instance));
    let is_on_terminal = || settings.export_file.is_none() && io::stdout().is_terminal();
    match &settings.action {
        Action::Help => Output::print(settings, HELP.lines()),
        Action::Version => Output::print(settings, [ES_VERSION]),
        _ if !is_known => Err(Error::NotRunning),
        // In a pipe, ES gives these no effect either.
        _ if let Some(switch) = settings.console_switch.as_ref().filter(|_| is_on_terminal()) => {
            Err(Error::Unsupported(switch.clone(), "has no pager and does not resize the terminal"))
        }
        Action::EverythingVersion => Output::print(settings, [EVERYTHING_VERSION]),
        Action::ListProperties => Output::print(settings, Column::titles()),
        Action::JournalId => Output::print(settings, [&*journal::JOURNAL_ID.to_string()]),
        Action::JournalPosition => with_library(|it| journal::print_position(it, settings, errors)),
        Action::Journal => with_library(|it| journal::run(it, settings, errors)),
        Action::FolderSize(folder) => {
            with_library(|it| search::folder_size(it, folder, settings, errors))
        }
        Action::Search if settings.is_empty() && settings.helps_if_empty && is_on_terminal() => {
            Output::print(settings, HELP.lines())
        }
        Action::Search if settings.is_empty() && settings.hides_if_empty => {
            Output::print(settings, [])
        }
        Action::Search => with_library(|everfind| search::run(everfind, settings, errors)),
    }
}

fn with_library(work: impl FnOnce(&Everfind) -> Result<()>) -> Result<()> {
    let mut profile = Profile::default();
    profile.suggests = false;
    work(&setup::builder().profile(profile).build()?)
}

fn report(error: &Error, settings: &Settings, errors: &mut dyn Write) -> ExitCode {
    // ES ends this one message with a bare line feed.
    let end = if matches!(error, Error::BadValue(_)) { "\n" } else { settings.line_end() };
    let _ = write!(errors, "Error {}: {error}{end}", error.status());
    if matches!(error, Error::MissingValue | Error::UnknownSwitch) {
        let _ = io::stdout()
            .write_all(String::from_iter(HELP.lines().flat_map(|line| [line, end])).as_bytes());
    }
    ExitCode::from(error.status())
}
