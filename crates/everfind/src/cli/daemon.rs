//! `everfind daemon`.

use std::io::{self, Write};

use everfind_daemon::{Client, DaemonEnvironment, Program, StateDir};

use super::Outcome;
use super::args::DaemonCommand;
use crate::home::Home;

pub fn run(command: &DaemonCommand) -> Outcome {
    let home = Home::locate().map_err(super::failed)?;
    let state = StateDir::new(home.state());
    let environment = DaemonEnvironment::capture(|name| std::env::var_os(name));
    let report = match command {
        DaemonCommand::Start => {
            let started = Client::new(state, Program::current_exe(), environment).start();
            format!("The daemon runs as process {}.", started.map_err(super::failed)?.pid)
        }
        DaemonCommand::Stop if everfind_daemon::stop(&state).map_err(super::failed)? => {
            "The daemon has stopped.".to_owned()
        }
        DaemonCommand::Stop => "No daemon was running.".to_owned(),
        DaemonCommand::Run => {
            everfind_fs::system::bound_idle_memory();
            let git = everfind_fs::ignore::git_environment(|name| std::env::var_os(name));
            everfind_daemon::serve(&state, &environment.settings()?, git).map_err(super::failed)?;
            return Ok(super::SUCCESS);
        }
    };
    writeln!(io::stderr(), "{report}")?;
    Ok(super::SUCCESS)
}
