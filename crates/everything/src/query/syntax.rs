//! The versions of Everything's query syntax.

use jiff::tz::TimeZone;

use crate::Version;

/// The syntax that the running Everything accepts.
#[derive(Clone, Debug)]
pub enum Syntax {
    /// 1.4, which reads dates only as local time in this zone.
    V14(TimeZone),
    /// 1.5 and later.
    V15,
}

impl Syntax {
    /// The syntax of this version.
    pub fn of(version: Version) -> Syntax {
        if version < Version([1, 5, 0, 0]) { Syntax::V14(TimeZone::system()) } else { Syntax::V15 }
    }

    pub(super) fn is_v15(&self) -> bool {
        matches!(self, Syntax::V15)
    }
}
