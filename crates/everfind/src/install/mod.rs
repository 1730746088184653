//! Registers everfind's MCP server and skill with agent hosts, and takes them out again.
//!
//! The settings files belong to their users. So every change is planned before any is made, only
//! our own keys are touched, and a file that does not parse is left alone.

mod catalog;
mod change;
mod document;
mod json;
mod settings;
mod skill;
mod toml;

use std::io;
use std::path::PathBuf;

pub use catalog::{Host, Server};
pub use change::Change;
use settings::Settings;

/// The name of the server in a host's settings, and of the skill's folder.
const NAME: &str = "everfind";

/// Why a host's files were left as they were.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no home folder to look for agent hosts in; set HOME")]
    NoHome,
    #[error("{} is not valid Unicode, so a host's settings cannot name it", .0.display())]
    NotUnicode(PathBuf),
    #[error(
        "{host} would take a part of {} for a variable; rename it, or if it is a root, \
         list it under `roots` in config.toml and give no --root",
        .path.display()
    )]
    Variable { host: &'static str, path: PathBuf },
    #[error("{} was left alone: {cause}. Mend it and run this again", .path.display())]
    Malformed { path: PathBuf, cause: String },
    #[error("cannot change {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// What a command will do.
#[derive(Default)]
pub struct Plan {
    /// Empty if all is as it should be.
    pub changes: Vec<Change>,
    /// What it leaves to the user.
    pub warnings: Vec<String>,
}

impl Plan {
    fn add(&mut self, change: Change) -> Result<(), Error> {
        if change.before != change.after {
            change.check()?;
            self.changes.push(change);
        }
        Ok(())
    }
}

/// The plan that makes `host` start `server`.
pub fn install(host: Host, server: &Server) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let files = Settings::all_of(host)?;
    // An entry stays where it is.
    let is_new = !files.iter().any(Settings::has_entry);
    for (place, settings) in files.into_iter().enumerate() {
        plan.warnings.extend(settings.bar());
        if settings.has_entry() || (is_new && place == 0) {
            plan.add(settings.with_entry(server)?)?;
        }
    }
    skill::install(host, &mut plan)?;
    Ok(plan)
}

/// The plan that undoes [`install`].
pub fn uninstall(host: Host) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    for settings in Settings::all_of(host)?.into_iter().filter(Settings::has_entry) {
        plan.add(settings.without_entry())?;
    }
    skill::uninstall(host, &mut plan)?;
    Ok(plan)
}

/// Whether the host's settings name everfind.
pub fn is_registered(host: Host) -> Result<bool, Error> {
    Ok(Settings::all_of(host)?.iter().any(Settings::has_entry))
}
