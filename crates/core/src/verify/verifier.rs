//! Decides one candidate, from its contents and its times.

use std::io::Seek;
use std::sync::Arc;
use std::time::SystemTime;

use everfind_content::encoding::ReadBuffer;
use everfind_fs::disk::Opener;
use everfind_query::{CancelToken, Columns, Evaluator, Micros, Row, Scratch, Search, Unread};
use parking_lot::Mutex;

use super::content::Content;
use crate::files::{Candidate, FileReader};

pub struct Verifier {
    pub residual: Evaluator<Content>,
    pub cancel: CancelToken,
    /// `None` if the rows are not on the disk.
    reader: Option<Arc<FileReader>>,
    columns: Columns,
    /// One for each thread. They can grow large, so they end with the search.
    tools: Vec<Mutex<(Opener, ReadBuffer, Scratch)>>,
}

/// What became of one candidate.
#[derive(Default)]
pub struct Verdict {
    /// `None` where the disk did not say.
    pub matches: Option<bool>,
    /// Whether its contents could be read, if they were needed.
    pub read: Option<Result<(), Unread>>,
    pub undated: bool,
    pub stopped: bool,
}

impl Verifier {
    pub fn new(
        residual: Evaluator<Content>,
        reader: Option<Arc<FileReader>>,
        search: &Search,
        cancel: &CancelToken,
        threads: usize,
    ) -> Verifier {
        Verifier {
            residual,
            reader,
            cancel: cancel.clone(),
            columns: search.filter.columns() | search.sort.key.columns(),
            tools: (0..threads).map(|_| Mutex::default()).collect(),
        }
    }

    pub fn may_open(&self, row: &Row) -> bool {
        let mut opens = false;
        self.residual.evaluate(row, &self.cancel, |_| {
            opens = true;
            None
        });
        opens && self.reader.as_ref().is_some_and(|reader| !reader.is_private(&row.path))
    }

    pub fn verdict(&self, candidate: &Candidate) -> Verdict {
        let row = &candidate.row;
        let stopped = Verdict { stopped: true, ..Verdict::default() };
        if self.cancel.check().is_err() {
            return stopped;
        }
        let (opener, buffer, scratch) =
            &mut *self.tools[rayon::current_thread_index().unwrap_or(0)].lock();
        let (mut file, mut read) = (None, None);
        let matches = self.residual.evaluate(row, &self.cancel, |content| {
            let (reader, is_first_look) = (self.reader.as_deref()?, file.is_none());
            let file = file.get_or_insert_with(|| reader.open(candidate, opener)).as_mut();
            let found = file.map_err(|unread| *unread).and_then(|file| {
                if !is_first_look {
                    file.rewind().map_err(|_| Unread::Failed)?;
                }
                let (text, omission) = reader.text(file, candidate, buffer)?;
                let found = content.is_in(text, scratch, &self.cancel)?;
                omission.filter(|_| !found).map_or(Ok(found), Err)
            });
            read = Some(read.unwrap_or(Ok(())).and(found.map(drop)));
            found.ok()
        });
        if matches.is_some() {
            // Another term decided, so nothing is missing.
            read = read.map(|_| Ok(()));
        } else if read.is_some() && self.cancel.check().is_err() {
            return stopped;
        }
        Verdict { matches, read, undated: self.lacks_times(row), stopped: false }
    }

    pub fn lacks_times(&self, row: &Row) -> bool {
        (self.columns.contains(Columns::CREATED) && row.created.is_none())
            || (self.columns.contains(Columns::ACCESSED) && row.accessed.is_none())
    }
}

/// Fills in the created and accessed times that the row lacks, where the disk has them.
pub fn add_times(row: &mut Row) {
    let micros = |time: std::io::Result<SystemTime>| -> Option<Micros> {
        Some(jiff::Timestamp::try_from(time.ok()?).ok()?.as_microsecond())
    };
    if let Ok(metadata) = row.path.to_path().symlink_metadata() {
        row.created = row.created.or_else(|| micros(metadata.created()));
        row.accessed = row.accessed.or_else(|| micros(metadata.accessed()));
    }
}
