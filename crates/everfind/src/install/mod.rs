//! Registers everfind with agent hosts or for a start at login, and removes it again.
//!
//! The settings files belong to their users. So every change is planned before any is made, only
//! our own keys are touched, and a file that does not parse is left alone.

mod change;
mod entry;
mod error;
mod format;
mod host;
pub mod login;
mod plan;
mod skill;

pub use change::Change;
use entry::SettingsFile;
pub use error::Error;
pub use host::{Host, Server};
pub use plan::Plan;

/// The plan that makes `host` start `server`.
pub fn install(host: Host, server: &Server) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let files = SettingsFile::all_of(host)?;
    // An existing entry is updated in the file that has it.
    let is_new = !files.iter().any(SettingsFile::has_entry);
    for (position, settings) in files.into_iter().enumerate() {
        plan.warnings.extend(settings.blocked_warning());
        if settings.has_entry() || (is_new && position == 0) {
            plan.add(settings.with_entry(server)?)?;
        }
    }
    if let Some(remote) = SettingsFile::remote_of(host)? {
        plan.add(remote.with_entry(server)?)?;
    }
    skill::install(host, &mut plan)?;
    plan.warnings.extend(host.caution().filter(|_| !plan.changes.is_empty()));
    Ok(plan)
}

/// The plan that undoes [`install`].
pub fn uninstall(host: Host) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let files = SettingsFile::all_of(host)?.into_iter().chain(SettingsFile::remote_of(host)?);
    for settings in files.filter(SettingsFile::has_entry) {
        plan.add(settings.without_entry())?;
    }
    skill::uninstall(host, &mut plan)?;
    plan.warnings.extend(host.caution().filter(|_| !plan.changes.is_empty()));
    Ok(plan)
}

/// Whether the host's settings have an entry for everfind.
pub fn is_registered(host: Host) -> Result<bool, Error> {
    Ok(SettingsFile::all_of(host)?.iter().any(SettingsFile::has_entry)
        && SettingsFile::remote_of(host)?.is_none_or(|remote| remote.has_entry()))
}
