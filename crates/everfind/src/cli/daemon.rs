//! `everfind daemon`.

use std::io::{self, Write};
use std::time::Duration;

use everfind_core::{Everfind, Request, host};

use super::args::DaemonCommand;
use super::outcome::{Outcome, SUCCESS, failed};
use super::output::{self, printable_path};
use crate::install::login;
use crate::setup;

pub fn run(command: &DaemonCommand) -> Outcome {
    let everfind = &setup::builder().build()?;
    match command {
        DaemonCommand::Start => {
            let daemon = host::start_daemon(everfind).map_err(failed)?;
            warm_up(everfind);
            writeln!(io::stderr(), "The daemon runs as process {}.", daemon.pid)?;
        }
        DaemonCommand::Stop => match host::stop_daemon(everfind).map_err(failed)? {
            true => writeln!(io::stderr(), "The daemon has stopped.")?,
            false => writeln!(io::stderr(), "No daemon was running.")?,
        },
        DaemonCommand::Run => host::run_daemon(everfind).map_err(failed)?,
        DaemonCommand::Enable => {
            let entry = printable_path(&login::enable()?);
            writeln!(io::stdout(), "Wrote {entry}")?;
            if login::lacks_manager() {
                output::note(
                    "systemd is not running here, so nothing will read that file. \
                     Put `everfind daemon start` in ~/.profile instead.",
                );
            } else {
                writeln!(io::stdout(), "The daemon will start at each login.")?;
            }
        }
        DaemonCommand::Disable => match login::disable()? {
            Some(entry) => writeln!(io::stdout(), "Deleted {}", printable_path(&entry))?,
            None => writeln!(io::stdout(), "The daemon was not enabled; nothing changed.")?,
        },
    }
    Ok(SUCCESS)
}

/// Has the daemon load each added folder. It goes on to check them after these searches have ended.
fn warm_up(everfind: &Everfind) {
    for folder in everfind.added_folders() {
        let mut request = Request::default().scope(folder);
        (request.index_wait, request.check_wait) = (Some(Duration::ZERO), Some(Duration::ZERO));
        request.fresh = true;
        // The user's next search reports a folder that is gone, or a broken setting.
        let _ = everfind.count(request);
    }
}
