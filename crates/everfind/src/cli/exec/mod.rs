//! `-x` and `-X`: runs a command on the matches, as fd does.

mod template;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use everfind_core::escape::clipped;
use parking_lot::Mutex;

use super::args::ExecArgs;
use super::outcome::{CommandError, Outcome, failed};
use template::Template;

/// A command that is ready for its paths.
pub struct Exec {
    template: Template,
    is_batch: bool,
    threads: usize,
}

impl ExecArgs {
    /// The command, if one was given.
    pub fn command(&self) -> Outcome<Option<Exec>> {
        let is_batch = !self.exec_batch.is_empty();
        let words = if is_batch { &self.exec_batch } else { &self.exec };
        if words.is_empty() {
            return Ok(None);
        }
        let template = Template::parse(words);
        if is_batch && !template.takes_many() {
            return Err(failed(
                "-X takes a placeholder in only one argument, which is not the program; use -x to \
                 run the command for each match",
            ));
        }
        Ok(Some(Exec { template, is_batch, threads: self.threads.map_or(1, usize::from) }))
    }
}

impl Exec {
    /// Says whether every run succeeded. One that fails does not stop the others.
    pub fn run(&self, paths: &[PathBuf]) -> Outcome<bool> {
        match self.threads.min(paths.len()) {
            0 => Ok(true),
            _ if self.is_batch => self.run_once(paths),
            1 => paths.chunks(1).try_fold(true, |all, path| Ok(self.run_once(path)? && all)),
            threads => self.run_in_parallel(paths, threads),
        }
    }

    /// Paths that are too many for one command line are halved until they fit.
    fn run_once(&self, paths: &[PathBuf]) -> Outcome<bool> {
        let mut command = self.template.command(paths);
        match command.status() {
            Ok(status) => Ok(status.success()),
            Err(error) if is_too_long(&error) && paths.len() > 1 => {
                let (first, second) = paths.split_at(paths.len() / 2);
                Ok(self.run_once(first)? & self.run_once(second)?)
            }
            Err(error) => Err(cannot_run(&command, &error)),
        }
    }

    fn run_in_parallel(&self, paths: &[PathBuf], threads: usize) -> Outcome<bool> {
        let waiting = Mutex::new(paths.chunks(1));
        let work = || {
            let mut all = true;
            for path in std::iter::from_fn(|| waiting.lock().next()) {
                let mut command = self.template.command(path);
                let output = command.output().map_err(|error| cannot_run(&command, &error))?;
                let mut out = io::stdout().lock();
                out.write_all(&output.stdout).and_then(|()| out.flush())?;
                io::stderr().write_all(&output.stderr)?;
                all &= output.status.success();
            }
            Ok(all)
        };
        thread::scope(|scope| {
            // With fewer threads than were asked for, the work still gets done.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..threads).map_while(spawn).collect();
            others.into_iter().fold(work(), |all: Outcome<bool>, other| {
                Ok(all? & other.join().expect("running a command does not panic")?)
            })
        })
    }
}

fn is_too_long(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ArgumentListTooLong
        || (cfg!(windows) && error.kind() == ErrorKind::InvalidFilename)
}

fn cannot_run(command: &Command, error: &io::Error) -> CommandError {
    let program = clipped(command.get_program().as_encoded_bytes());
    let hint = match error.kind() {
        ErrorKind::NotFound if program.contains(' ') => "; give its words as separate arguments",
        _ => "",
    };
    failed(format!("cannot run `{program}`: {error}{hint}"))
}
