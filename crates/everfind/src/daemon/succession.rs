//! When a running daemon must make way for a new one, and how it is ended.
//!
//! A daemon is replaced by a newer program, and by a client with more rights. Both are orders, so
//! the replacing ends. Between clients that each have something the other lacks, it is rationed.

use std::fs;
use std::time::Duration;

use everfind_query::CancelToken;
use serde::{Deserialize, Serialize};

use super::connection::{Broken, Connection};
use super::rights::Rights;
use super::{Call, file_of, os, versions_in, wire};
use crate::home::Home;
use crate::program::Build;

/// How long a daemon may take to save and exit, and to exit once it is killed.
const EXITING: Duration = Duration::from_secs(10);
/// The least time between two replacements by clients whose rights are not plainly greater.
const TURN: Duration = Duration::from_secs(600);

/// What a daemon tells each new client about itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub build: Build,
    pub rights: Rights,
}

impl Profile {
    pub fn own() -> Profile {
        Profile { build: Build::own().clone(), rights: Rights::own().clone() }
    }

    /// Whether this process is a newer program than the daemon.
    pub fn is_outdated(&self) -> bool {
        self.build < *Build::own()
    }

    /// Whether this process would start a better daemon.
    pub fn is_surpassed(&self) -> bool {
        self.is_outdated() || (self.build == *Build::own() && Rights::own().exceed(&self.rights))
    }

    /// Whether this process, which has opened a folder that the daemon cannot, may replace it.
    /// Saying yes uses up the turn.
    pub fn take_turn(&self, home: &Home) -> bool {
        let record = home.state().join("daemon.replaced");
        let age = record.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
        self.build <= *Build::own()
            && Rights::own().sandboxes.is_subset(&self.rights.sandboxes)
            && !matches!(age, Ok(Ok(age)) if age < TURN)
            && fs::write(record, "\n").is_ok()
    }
}

/// The daemons that speak other versions of the protocol.
#[derive(Default)]
pub struct Others {
    /// An older one ran, and has been ended.
    pub had_older: bool,
    pub has_newer: bool,
}

/// Ends the daemons of older protocols, which would go on holding watches and writing the store.
pub fn end_older(home: &Home) -> Others {
    let mut others = Others::default();
    for version in versions_in(home).filter(|&version| version != wire::VERSION) {
        let Ok(stream) = os::connect(home, version, wire::BEAT) else { continue };
        if version > wire::VERSION {
            others.has_newer = true;
        } else {
            // One that cannot be ended only wastes memory: this program never asks it anything.
            others.had_older |= end(home, version, stream).is_ok();
        }
    }
    others
}

/// Has the daemon behind a new connection save and exit, and waits for that.
pub fn end(home: &Home, version: u32, stream: os::Stream) -> Result<(), String> {
    let process = os::Process::behind(&stream);
    let is_leaving = if version == wire::VERSION {
        let asked =
            Connection::open(stream, &CancelToken::default()).and_then(|(it, _)| dismiss(it));
        !matches!(asked, Err(Broken::Unusable(_)))
    } else {
        // Every release leaves when told by the system, and when its socket is taken away.
        let socket = file_of(home, version, os::ENDPOINT);
        process.terminate().or_else(|_| fs::remove_file(socket)).is_ok()
    };
    if is_leaving && process.wait(EXITING) {
        return Ok(());
    }
    // An index is saved whole or not at all, and is checked at the next start.
    process.kill().map_err(|error| format!("it does not answer, and {error}"))?;
    let stuck = || "it has not exited; a mount that hangs may be holding it".into();
    process.wait(EXITING).then_some(()).ok_or_else(stuck)
}

/// Returns when the daemon has saved its indexes, and a successor may start.
pub fn dismiss(mut connection: Connection) -> Result<(), Broken> {
    connection.call(&Call::Leave, &CancelToken::default(), &mut Vec::new()).map(drop)
}
