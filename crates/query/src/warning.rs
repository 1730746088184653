//! How an answer may differ from the disk, and the one place where that is put into words.
//!
//! Names are untrusted, so each is escaped and shortened on its way into a sentence.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::escape::clipped;
use crate::{Micros, RawPath};

/// How many paths a warning names.
const MAX_EXAMPLES: usize = 3;

/// How current an answer is, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    /// Every change that finished before the call is in the answer.
    #[default]
    Live,
    /// The latest changes may be missing: events come late, or some folders have no watch and were
    /// last checked up to five minutes ago.
    Recent,
    /// The scope could not be checked in time.
    Stale,
    /// Part of the scope was not searched; the total is a lower bound.
    Partial,
}

/// One way in which an answer may differ from what a walk of the disk would find. Its text is a
/// sentence on one line, and is safe to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Warning {
    // Any backend.
    /// Some folders or entries in the scope were not searched.
    Gap {
        /// Why not.
        kind: Gap,
        /// How many.
        count: u64,
        /// The first few.
        examples: Vec<RawPath>,
    },
    /// This folder does not exist.
    Absent(RawPath),
    /// This mount does not respond.
    Unresponsive(RawPath),
    /// The deadline passed before every candidate was tested.
    OutOfTime,

    // The live index.
    /// The first index of this folder is still being built.
    Indexing(RawPath),
    /// This folder could not be checked in time, and is shown as of that instant.
    Unchecked(RawPath, Micros),
    /// This folder's drive is not mounted; its entries are as of that instant.
    Unplugged(RawPath, Micros),
    /// The path of this indexed folder now goes through a link.
    Linked(RawPath),
    /// The git index of this working tree cannot be read.
    GitIndex(RawPath),
    /// A folder was not listed because of an I/O error, which may pass.
    ReadError,

    // The journal.
    /// This folder's journal goes back only to that instant.
    JournalBegins(RawPath, Micros),
    /// Part of this folder's journal cannot be read.
    JournalDamaged(RawPath),
    /// The cursor is not from the index that holds this folder.
    ForeignCursor(RawPath),
    /// What answers has no journal.
    NoJournal,
    /// Some entries left the index but not the disk: how many, and the first few.
    Hidden(u64, Vec<RawPath>),
    /// Some entries that were kept out of the index are in it now: how many, and the first few.
    Revealed(u64, Vec<RawPath>),
    /// A filesystem was mounted or unmounted here.
    Remounted(RawPath),

    // Everything.
    /// Everything does not index this folder.
    NotInEverything(RawPath),
    /// There are more matches than this, so they are in name order and not ranked.
    Unranked(u32),
    /// Everything sorted by another key than the requested one.
    OtherSort,
    /// Everything left out some requested fields.
    MissingFields,
    /// Everything's matches changed between two pages.
    ChangedWhileRead,

    // File lists, contents and policy.
    /// The entries are those of this file list.
    FileList(RawPath),
    /// The query asks what git ignores, of a file list.
    FileListHasNoGitRules,
    /// How many files had their contents read, and how many were passed over.
    FilesRead(u64, u64),
    /// So many candidates have no created or accessed time.
    Undated(u64),
    /// The budget of files to read was used up.
    OverBudget,
    /// Everything read the files, and was told to leave out links and private ones.
    PrivateNotSearched,
    /// The process that indexed this folder could not read it, but this one can.
    NowReadable(RawPath),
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

/// Why a folder or entry was not searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Gap {
    /// The user may not list the folder.
    Unreadable,
    /// An `exclude` rule matches it.
    Excluded,
    /// It is a pseudo filesystem, or is searched only as a scope: snapshots, a cloud drive, or a
    /// folder that macOS hides or protects.
    Skipped,
    /// Some of its entries are in the cloud, and listing them would fetch them.
    PartlyInCloud,
}

/// Why a file's contents were not searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unread {
    /// It is a document in a format that cannot be read, such as doc or rtf.
    Document,
    /// Its encoding is uncertain, and in one of the likely ones it holds a match.
    Encoding,
    /// The pattern needs more of its text at once than may be held in memory.
    TooLarge,
    /// Its data is in the cloud, and reading would download it.
    Placeholder,
    /// Reading it failed.
    Failed,
    /// A `private` rule covers it.
    Private,
    /// The caller may not read it, or it is not a regular file.
    Inaccessible,
    /// It was deleted or moved during the search.
    Missing,
    /// Its drive is not mounted.
    Unplugged,
    /// A regex takes too much backtracking on it.
    Backtracking,
    /// It is a document, and is damaged in whole or in part.
    Damaged,
    /// It is a document that needs a password, or has DRM.
    Encrypted,
    /// It is a document, and some or all of its pages are images.
    Scanned,
    /// It is a document past the limits on size, memory or time.
    Oversized,
    /// It is a document, and the library was given no everfind program to read it with.
    NoProgram,
}

impl Warning {
    /// The best freshness that an answer with this warning can have.
    pub fn freshness(&self) -> Freshness {
        match self {
            Warning::FileList(_) | Warning::FileListHasNoGitRules => Freshness::Stale,
            Warning::OverBudget => Freshness::Partial,
            Warning::JournalBegins(..)
            | Warning::JournalDamaged(_)
            | Warning::ForeignCursor(_)
            | Warning::NoJournal
            | Warning::Hidden(..)
            | Warning::Revealed(..)
            | Warning::Remounted(_) => Freshness::Live,
            Warning::FilesRead(..)
            | Warning::Undated(_)
            | Warning::PrivateNotSearched
            | Warning::NowReadable(_) => Freshness::Live,
            Warning::Gap { .. }
            | Warning::Unread {
                reason: Unread::Private | Unread::Inaccessible | Unread::Missing,
                ..
            } => Freshness::Live,
            Warning::NotInEverything(_) => Freshness::Partial,
            Warning::Unranked(_)
            | Warning::OtherSort
            | Warning::MissingFields
            | Warning::ChangedWhileRead => Freshness::Recent,
            Warning::Unchecked(..) | Warning::Unplugged(..) => Freshness::Stale,
            Warning::Indexing(_)
            | Warning::Absent(_)
            | Warning::Linked(_)
            | Warning::GitIndex(_)
            | Warning::ReadError
            | Warning::Unread { .. }
            | Warning::Unresponsive(_)
            | Warning::OutOfTime => Freshness::Partial,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Any backend.
            Warning::Gap { kind, count, examples } => {
                let (what, names) = (kind.phrase(*count), sample(examples, *count));
                write!(f, "{count} {what}, so matches there are missing: {names}")?;
                f.write_str(kind.remedy(cfg!(target_os = "macos")))
            }
            Warning::Absent(path) => {
                write!(f, "{} does not exist, so it was not searched.", name(path))
            }
            Warning::Unresponsive(path) => write!(
                f,
                "The mount at {} does not respond, so matches there are missing.",
                name(path)
            ),
            Warning::OutOfTime => {
                f.write_str("The search ran out of time, so the total is a lower bound; narrow it.")
            }

            // The live index.
            Warning::Indexing(path) => write!(
                f,
                "{} is still being indexed, so matches may be missing; ask again shortly, or \
                 narrow the scope.",
                name(path)
            ),
            Warning::Unchecked(path, time) => write!(
                f,
                "{} could not be checked for changes in time; it is shown as of {}.",
                name(path),
                timestamp(*time)
            ),
            Warning::Unplugged(path, time) => write!(
                f,
                "The drive of {} is not mounted; it is shown as of {}.",
                name(path),
                timestamp(*time)
            ),
            Warning::GitIndex(path) => write!(
                f,
                "The git index of {} is damaged or too large, so tracked files that match an \
                 ignore rule count as ignored. Run `git status` there for the cause.",
                name(path)
            ),
            Warning::ReadError => f.write_str(
                "A folder could not be read because of an error, not its permissions; ask again.",
            ),
            Warning::Linked(path) => write!(
                f,
                "{} is now reached through a link; run `everfind index remove` on it, and then \
                 `index add`.",
                name(path)
            ),

            // The journal.
            Warning::JournalBegins(path, time) => {
                write!(f, "The journal of {} goes back only to {}.", name(path), timestamp(*time))
            }
            Warning::JournalDamaged(path) => {
                write!(f, "Part of the journal of {} is damaged or gone.", name(path))
            }
            Warning::ForeignCursor(path) => write!(
                f,
                "The cursor is not from the present index of {}, so only its time was used.",
                name(path)
            ),
            Warning::NoJournal => f.write_str(
                "Only everfind's own index keeps a journal; Everything and file lists have none.",
            ),
            Warning::Hidden(count, examples) => write!(
                f,
                "Became unreadable or excluded, and so not listed as deleted: {}",
                sample(examples, *count)
            ),
            Warning::Revealed(count, examples) => write!(
                f,
                "Unreadable or excluded at first, so the earlier changes there are unknown: {}",
                sample(examples, *count)
            ),
            Warning::Remounted(path) => write!(
                f,
                "A filesystem was mounted or unmounted at {}; what came and went with it is not \
                 listed.",
                name(path)
            ),

            // Everything.
            Warning::NotInEverything(path) => write!(
                f,
                "Everything does not index {}; add it in Everything's options, \
                 or set EVERYTHING_MCP_BACKEND=index.",
                name(path)
            ),
            Warning::Unranked(limit) => write!(
                f,
                "More than {limit} matches from Everything cannot be ranked by relevance, \
                 so they are in name order."
            ),
            Warning::OtherSort => {
                f.write_str("Everything could not sort as asked, and used another order.")
            }
            Warning::MissingFields => {
                f.write_str("Everything did not return some sizes, dates or attributes.")
            }
            Warning::ChangedWhileRead => f.write_str(
                "The matches changed while they were being read; some may be missing or repeated.",
            ),

            // File lists, contents and policy.
            Warning::FileList(path) => {
                write!(
                    f,
                    "This is the file list {}, not the disk, which may have changed.",
                    name(path)
                )
            }
            Warning::FileListHasNoGitRules => {
                f.write_str("A file list has no ignore rules, so only `.git` counts as ignored.")
            }
            Warning::FilesRead(read, passed_over) => {
                let files = if *read == 1 { "file" } else { "files" };
                write!(f, "Read the contents of {read} {files} and passed over {passed_over}.")
            }
            Warning::Undated(count) => write!(
                f,
                "There is no created or accessed time for {count} of the candidates; `dm:` always \
                 works."
            ),
            Warning::OverBudget => f.write_str(
                "The budget of files to read was used up, so matches may be missing; narrow the \
                 search with `ext:`, `project:` or a deeper scope.",
            ),
            Warning::PrivateNotSearched => {
                f.write_str("Links and private files, such as .env, were not searched.")
            }
            Warning::NowReadable(path) => write!(
                f,
                "{} was closed to the process that indexed it, but is open to you; your next search \
                 there looks into it.",
                name(path)
            ),
            Warning::Unread { reason, count, examples } => {
                let files = if *count == 1 { "file was" } else { "files were" };
                let is_part = matches!(reason, Unread::Scanned | Unread::Damaged);
                let searched = if is_part { "searched in full" } else { "searched" };
                let (why, names) = (reason.phrase(), sample(examples, *count));
                write!(f, "{count} {files} not {searched} ({why}): {names}")
            }
        }
    }
}

impl Gap {
    fn phrase(self, count: u64) -> &'static str {
        match (self, count) {
            (Gap::Unreadable, 1) => "folder could not be read",
            (Gap::Unreadable, _) => "folders could not be read",
            (Gap::Excluded, 1) => "entry is excluded by config.toml",
            (Gap::Excluded, _) => "entries are excluded by config.toml",
            (Gap::Skipped, 1) => "folder was skipped (system data, snapshots or a cloud drive)",
            (Gap::Skipped, _) => "folders were skipped (system data, snapshots or cloud drives)",
            (Gap::PartlyInCloud, 1) => "folder has entries that are only in the cloud",
            (Gap::PartlyInCloud, _) => "folders have entries that are only in the cloud",
        }
    }

    fn remedy(self, is_macos: bool) -> &'static str {
        match self {
            Gap::Unreadable if is_macos => {
                ". If macOS refused, allow your terminal or agent host in System Settings, under \
                 Privacy & Security."
            }
            Gap::Skipped => ". To search a drive or folder among them, name it as the scope.",
            _ => "",
        }
    }
}

impl Unread {
    /// The reason in words, to follow a file's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Unread::Document => "its format cannot be read; save it as PDF, docx, xlsx or pptx",
            Unread::Encoding => "its encoding is uncertain, and it may match; save it as UTF-8",
            Unread::TooLarge => "too large for this pattern; plain text has no such limit",
            Unread::Placeholder => "stored in the cloud, and not downloaded",
            Unread::Failed => "reading failed",
            Unread::Private => "private by everfind's settings",
            Unread::Inaccessible => "unreadable, or not a regular file",
            Unread::Missing => "deleted or moved during the search",
            Unread::Unplugged => "its drive is not mounted",
            Unread::Backtracking => "the regex backtracks too much; simplify it",
            Unread::Damaged => "damaged, or not the kind of document that its name says",
            Unread::Encrypted => "encrypted; save a copy without the password",
            Unread::Scanned => "some or all pages are images, as in a scan; run OCR on it",
            Unread::Oversized => "the document is too large, or takes too long to read",
            Unread::NoProgram => "reading documents needs the everfind program",
        }
    }
}

fn name(path: &RawPath) -> String {
    clipped(path.as_bytes())
}

/// The first few of `count` paths.
fn sample(examples: &[RawPath], count: u64) -> String {
    let mut names: Vec<_> = examples.iter().take(MAX_EXAMPLES).map(name).collect();
    names.extend((count > names.len() as u64).then(|| "...".to_owned()));
    names.join(", ")
}

fn timestamp(time: Micros) -> String {
    let time = jiff::Timestamp::from_microsecond(time).unwrap_or_default();
    format!("{time:.0}")
}
