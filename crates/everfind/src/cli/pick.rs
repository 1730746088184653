//! Bare `everfind`: opens the full-screen view, and prints the path that was picked.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use super::args::{Cli, QueryArgs, ScopeArgs};
use super::listing::escaped_if;
use super::outcome::{ERROR, Outcome, SUCCESS};
use super::session::Session;
use crate::tui::{self, End};

/// What a shell reports after Ctrl-C, so that `everfind && ...` goes no further.
const INTERRUPTED: u8 = 130;

pub fn run(scope: &ScopeArgs) -> Outcome {
    // Standard output may well be a pipe, as in `vim "$(everfind)"`.
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        write!(io::stderr(), "{}", Cli::command().render_help())?;
        return Ok(ExitCode::from(ERROR));
    }
    let session = Session::open(scope)?;
    match tui::run(session.everfind.clone(), session.request(&QueryArgs::default())?)? {
        End::Picked(path) => {
            let mut out = io::stdout().lock();
            out.write_all(&escaped_if(path.as_bytes(), out.is_terminal()))?;
            out.write_all(b"\n")?;
            Ok(SUCCESS)
        }
        End::Cancelled => Ok(ExitCode::from(INTERRUPTED)),
        End::Failed(error) => Err(error.into()),
    }
}
