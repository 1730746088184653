//! How this program sets the library up.

use everfind_core::{Builder, Everfind};

/// A builder that reads the user's environment, and runs this program as the daemon.
pub fn builder() -> Builder {
    Everfind::builder().read_environment().this_program()
}
