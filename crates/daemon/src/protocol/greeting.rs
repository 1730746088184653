//! What a daemon tells each new client about itself, and whether a new daemon would be better.

use serde::{Deserialize, Serialize};

use crate::program::Build;
use crate::sys::{self, Rights};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    pub build: Build,
    pub rights: Rights,
}

impl Greeting {
    /// Whether `build`, started by this process, would be newer or have more rights. Both are
    /// strict orders, so two clients cannot keep replacing each other's daemon.
    pub fn is_worse_than(&self, build: &Build) -> bool {
        self.build < *build || (self.build == *build && sys::rights().exceed(&self.rights))
    }
}
