//! `everfind daemon`.

use std::io::{self, Write};

use everfind_core::host;

use super::args::DaemonCommand;
use super::outcome::{Outcome, SUCCESS, failed};
use crate::setup;

pub fn run(command: &DaemonCommand) -> Outcome {
    let everfind = &setup::builder().build()?;
    let report = match command {
        DaemonCommand::Start => {
            format!(
                "The daemon runs as process {}.",
                host::start_daemon(everfind).map_err(failed)?.pid
            )
        }
        DaemonCommand::Stop if host::stop_daemon(everfind).map_err(failed)? => {
            "The daemon has stopped.".to_owned()
        }
        DaemonCommand::Stop => "No daemon was running.".to_owned(),
        DaemonCommand::Run => return host::run_daemon(everfind).map(|()| SUCCESS).map_err(failed),
    };
    writeln!(io::stderr(), "{report}")?;
    Ok(SUCCESS)
}
