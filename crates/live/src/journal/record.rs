//! What the journal says of one path.

use everfind_query::{Meta, Micros};
use serde::{Deserialize, Serialize};

/// How an entry differs between two moments.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Difference {
    /// `None` if it was not in the index.
    pub before: Option<Meta>,
    /// `None` if it is no longer in the index.
    pub after: Option<Meta>,
    /// When it last changed.
    pub time: Micros,
    /// What its metadata does not tell.
    pub marks: Marks,
}

bitflags::bitflags! {
    /// Facts about a [`Difference`]. The bits are part of the journal's format.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Marks: u8 {
        /// It was found by comparing, so its time is an estimate.
        const APPROXIMATE = 1;
        /// The file was written, even if its metadata is as it was.
        const WRITTEN = 1 << 1;
        /// The entry itself did not change, as when its file gained a link. Only a replay needs it.
        const REPLAY_ONLY = 1 << 2;
        /// A filesystem was mounted or unmounted at this path.
        const MOUNT = 1 << 3;
    }
}

impl Difference {
    /// Extends it by the next difference at the same path.
    pub fn extend(&mut self, next: &Difference) {
        let lasting = (self.marks | next.marks) & (Marks::WRITTEN | Marks::MOUNT);
        match (self.marks.contains(Marks::REPLAY_ONLY), next.marks.contains(Marks::REPLAY_ONLY)) {
            (true, _) => *self = *next,
            (false, true) => self.after = next.after,
            (false, false) => *self = Difference { before: self.before, ..*next },
        }
        self.marks |= lasting;
    }
}
