//! What a backend says about a search besides its rows: the total, and how far to trust it.

use serde::{Deserialize, Serialize};

use crate::{Micros, RawPath};

/// The outcome of a search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// How many entries match, on every page together.
    pub total: u64,
    /// How current the answer is.
    pub freshness: Freshness,
    /// How it may differ from what a walk would find.
    pub warnings: Vec<Warning>,
    /// The tallies asked for, in no order.
    pub groups: Vec<Group>,
    /// Where the matches lie, if that was asked for and the page is cut.
    pub facets: Option<Facets>,
}

impl SearchSummary {
    /// Records a caveat, and lowers the freshness to what it allows.
    pub fn add(&mut self, warning: Warning) {
        self.freshness = self.freshness.max(warning.freshness());
        self.warnings.push(warning);
    }
}

/// How current an answer is, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    /// Every change that finished before the call is in the answer.
    #[default]
    Live,
    /// The disk is being followed, but the last moments may be missing.
    Recent,
    /// The scope could not be checked in time.
    Stale,
    /// Part of the scope was not searched; the total is a lower bound.
    Partial,
}

/// One way in which an answer may differ from what a walk would find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Warning {
    /// Some places in the scope were not looked into.
    Gap {
        /// Why not.
        kind: Gap,
        /// How many places.
        count: u64,
        /// The first few.
        examples: Vec<RawPath>,
    },
    /// The first index of this folder is still being built.
    Indexing(RawPath),
    /// This folder could not be checked in time, and is shown as of that instant.
    Unchecked(RawPath, Micros),
    /// This folder's drive is not mounted; its entries are as of that instant.
    Unplugged(RawPath, Micros),
    /// This folder does not exist.
    Absent(RawPath),
    /// This mount does not respond.
    Unresponsive(RawPath),
    /// The deadline passed before every candidate was looked at.
    OutOfTime,
    /// A sentence from the backend, and the best freshness that it leaves.
    Other(String, Freshness),
    /// The way to this indexed folder now leads through a link.
    Linked(RawPath),
    /// The contents of some files were not searched.
    Unread {
        /// Why not.
        reason: Unread,
        /// How many files.
        count: u64,
        /// The first few.
        examples: Vec<RawPath>,
    },
}

impl Warning {
    fn freshness(&self) -> Freshness {
        match self {
            Warning::Gap { .. }
            | Warning::Unread { reason: Unread::Private | Unread::Inaccessible, .. } => {
                Freshness::Live
            }
            Warning::Unchecked(..) | Warning::Unplugged(..) => Freshness::Stale,
            Warning::Indexing(_)
            | Warning::Absent(_)
            | Warning::Linked(_)
            | Warning::Unread { .. }
            | Warning::Unresponsive(_)
            | Warning::OutOfTime => Freshness::Partial,
            Warning::Other(_, freshness) => *freshness,
        }
    }
}

/// Why a place was not looked into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// The user may not list the folder.
    Unreadable,
    /// An `exclude` rule matches it.
    Excluded,
    /// It is a pseudo filesystem, a folder of snapshots or a cloud placeholder.
    Skipped,
}

/// Why a file's contents were not searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Unread {
    /// It is a PDF, an Office file or the like, whose bytes are not its text.
    Document,
    /// Its text is in an encoding other than UTF-8 and UTF-16, and could hold a match.
    Encoding,
    /// The pattern needs more of its text at once than may be held.
    TooLarge,
    /// Its data is in the cloud, and reading would download it.
    Placeholder,
    /// Reading it failed.
    Failed,
    /// A `private` rule covers it.
    Private,
    /// The caller may not read it, or it is no regular file.
    Inaccessible,
}

/// One tally of a [`Grouping`](crate::Grouping).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// The extension or the folder.
    pub key: RawPath,
    /// Matches in the group.
    pub count: u64,
    /// The bytes of those that are files.
    pub bytes: u64,
}

/// Where the matches lie. The counts are of all matches, those on the page included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facets {
    /// Vendored matches.
    pub vendored: u64,
    /// Ignored matches that are not vendored.
    pub ignored: u64,
    /// The folder below the scope that holds over half of the matches, and how many: the outermost
    /// such folder whose matches are all ignored or vendored, else the deepest.
    pub crowded: Option<(RawPath, u64)>,
}
