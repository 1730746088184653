//! All that differs between systems: the socket or pipe, detaching, signals and rights.

mod exit_reason;
mod rights;
#[cfg(any(windows, test))]
mod token;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::sync::LazyLock;

pub use exit_reason::ExitReason;
pub use rights::Rights;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// The rights that a daemon started by this process would have.
pub fn rights() -> &'static Rights {
    static RIGHTS: LazyLock<Rights> = LazyLock::new(read_rights);
    &RIGHTS
}
