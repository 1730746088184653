//! What the user has picked, and the queries that led there.
//!
//! It is one small JSON file that only the user can read, replaced whole. A damaged one is started
//! again, and one of a later version is left alone.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bstr::BString;
use everfind_core::host::create_private_folder;
use everfind_core::{Micros, Pick, RawPath};
use serde::{Deserialize, Serialize, Serializer};

const FILE: &str = "picker.json";
const VERSION: u32 = 1;
/// Every search carries the picks.
const MAX_PICKS: usize = 200;
const MAX_QUERIES: usize = 100;
/// A longer path or query is not kept.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub struct History {
    /// `None` if nothing is to be saved.
    folder: Option<PathBuf>,
    stored: Stored,
    /// Why the last pick could not be saved.
    pub error: Option<io::Error>,
}

/// Both lists start with the latest.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    picks: Vec<StoredPick>,
    queries: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredPick {
    #[serde(serialize_with = "text_or_bytes")]
    path: BString,
    count: u32,
    time: Micros,
}

impl History {
    pub fn open(folder: PathBuf) -> History {
        let stored = read(&folder.join(FILE)).unwrap_or_default();
        History { folder: Some(folder), stored, error: None }
    }

    pub fn picks(&self) -> Vec<Pick> {
        let pick = |it: &StoredPick| Pick {
            path: RawPath(it.path.clone()),
            count: it.count,
            time: it.time,
        };
        self.stored.picks.iter().map(pick).collect()
    }

    /// The latest first.
    pub fn queries(&self) -> &[String] {
        &self.stored.queries
    }

    pub fn record(&mut self, query: &str, paths: &[RawPath]) {
        let Some(folder) = &self.folder else { return };
        // Another picker may have saved since this one opened.
        let Some(Stored { mut picks, mut queries, .. }) = read(&folder.join(FILE)) else { return };
        let time = jiff::Timestamp::now().as_microsecond();
        for RawPath(path) in paths.iter().filter(|path| path.0.len() <= MAX_TEXT_BYTES) {
            let known = picks.iter().position(|it| it.path == *path);
            let count = known.map_or(0, |at| picks.remove(at).count).saturating_add(1);
            picks.insert(0, StoredPick { path: path.clone(), count, time });
        }
        if (1..=MAX_TEXT_BYTES).contains(&query.trim().len()) {
            queries.retain(|known| known != query.trim());
            queries.insert(0, query.trim().to_owned());
        }
        self.stored = Stored { version: VERSION, picks, queries }.bounded();
        self.error = write(folder, &self.stored).err();
    }
}

impl Stored {
    fn bounded(mut self) -> Stored {
        self.picks.retain(|pick| pick.path.len() <= MAX_TEXT_BYTES);
        self.picks.truncate(MAX_PICKS);
        self.queries.retain(|query| !query.contains(char::is_control));
        self.queries.truncate(MAX_QUERIES);
        self
    }
}

/// `None` if a later release wrote it.
fn read(file: &Path) -> Option<Stored> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
    match serde_json::from_slice(&bytes) {
        Ok(Header { version }) if version > VERSION => None,
        _ => Some(serde_json::from_slice::<Stored>(&bytes).unwrap_or_default().bounded()),
    }
}

fn write(folder: &Path, stored: &Stored) -> io::Result<()> {
    create_private_folder(folder)?;
    // A temporary file is private from the start.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut file, &serde_json::to_vec(stored)?)?;
    file.persist(folder.join(FILE)).map(drop).map_err(Into::into)
}

fn text_or_bytes<S: Serializer>(path: &BString, serializer: S) -> Result<S::Ok, S::Error> {
    match str::from_utf8(path) {
        Ok(text) => serializer.serialize_str(text),
        Err(_) => serializer.serialize_bytes(path),
    }
}
