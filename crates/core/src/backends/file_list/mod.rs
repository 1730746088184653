//! Everything's file lists (EFU): CSV files that describe another machine or an offline drive.
//!
//! A list is searched by the same engine as the disk, and its answers are always `stale`.

mod cells;
mod columns;
mod dates;
mod read;
mod spelling;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use everfind_index::FixedIndex;
use everfind_query::{
    Backend, Capabilities, Columns, Error, Grouping, RawPath, Row, SearchSummary, Warning,
};
use everfind_query::{CancelToken, Folding, Scope, Search, Sink, fold};

pub use spelling::name_start;
use spelling::{Kind, restore};

/// A list, narrowed to some of its folders.
pub struct FileList {
    index: FixedIndex,
    /// The paths as written, where [`restore`] would spell them otherwise.
    spellings: HashMap<RawPath, RawPath>,
    /// [`Row::high_attributes`], which the index does not hold, where it is not zero.
    high_attributes: HashMap<RawPath, u8>,
    scopes: Vec<Scope>,
    path: RawPath,
}

impl FileList {
    /// Reads the list. `folders` are spelled as it spells them; none means all of it.
    pub fn open(list: &Path, folders: &[PathBuf]) -> crate::error::Result<FileList> {
        let unreadable = |cause: &dyn ToString| crate::error::Error::FileList {
            path: list.into(),
            cause: cause.to_string(),
        };
        let (mut rows, mut spellings) = (Vec::new(), HashMap::new());
        let outcome = read::read(list, |row, written| {
            if restore(&row.path).as_bytes() != written {
                spellings.insert(row.path.clone(), written.into());
            }
            rows.push(row);
        });
        outcome.map_err(|cause| unreadable(&cause))?;
        everfind_fs::ignore::classify_listed_rows(&mut rows, &CancelToken::default())?;

        let mut scopes = Vec::new();
        for folder in folders {
            let missing =
                || crate::error::Error::NotInFileList { list: list.into(), folder: folder.clone() };
            scopes.push(find_folder(&rows, folder).ok_or_else(missing)?);
        }
        if folders.is_empty() {
            scopes.extend(common_folder(&rows));
        }
        let scopes = Scope::outermost(scopes);
        let unusual = rows.iter().rev().filter(|row| row.high_attributes != 0);
        let high_attributes = unusual.map(|row| (row.path.clone(), row.high_attributes)).collect();
        Ok(FileList {
            index: FixedIndex::from_rows(rows),
            spellings,
            high_attributes,
            scopes,
            path: list.into(),
        })
    }

    /// Has `answer` search the list's index, whose paths are this system's, and gives the outcome
    /// as the list spells it.
    pub fn search_by<E>(
        &self,
        search: &Search,
        sink: &mut dyn Sink,
        answer: impl FnOnce(&dyn Backend, &Search, &mut dyn Sink) -> Result<SearchSummary, E>,
    ) -> Result<SearchSummary, E> {
        let search = Search { scopes: self.scopes.clone(), ..search.clone() };
        let mut summary = answer(&self.index, &search, &mut AsListed { list: self, sink })?;
        if search.grouping == Some(Grouping::Folder) {
            summary.groups.iter_mut().for_each(|group| group.key = self.spelling(&group.key));
        }
        summary.add(Warning::FileList(self.path.clone()));
        if search.filter.columns().contains(Columns::IGNORED) {
            summary.add(Warning::FileListHasNoGitRules);
        }
        Ok(summary)
    }

    fn spelling(&self, path: &RawPath) -> RawPath {
        self.spellings.get(path).cloned().unwrap_or_else(|| restore(path))
    }
}

/// The deepest folder that holds every entry, so that depths and tallies start where the list does.
fn common_folder(rows: &[Row]) -> Option<RawPath> {
    let parent = |path: &RawPath| RawPath::from(path.split().0);
    let mut folder = parent(&rows.first()?.path);
    for row in rows {
        while !folder.0.is_empty() && row.path.below(&folder).is_none_or(<[u8]>::is_empty) {
            folder = parent(&folder);
        }
    }
    folder.0.iter().any(|&byte| byte != RawPath::SEPARATOR).then_some(folder)
}

/// The list's own spelling of a folder that it names or has entries in.
fn find_folder(rows: &[Row], typed: &Path) -> Option<RawPath> {
    let text = RawPath::from(typed);
    let text = match Kind::of(text.as_bytes()) {
        Kind::Relative => RawPath::from(std::path::absolute(typed).ok()?.as_path()),
        _ => text,
    };
    let kind = Kind::of(text.as_bytes());
    let key = |path: &[u8]| {
        let mut key = Vec::new();
        fold(path, Folding { case: kind != Kind::Windows, diacritics: true }, &mut key);
        key
    };
    let wanted = kind.localize(text.as_bytes());
    let (length, wanted) = (wanted.as_bytes().len(), key(wanted.as_bytes()));
    rows.iter().find_map(|row| {
        let (head, rest) = row.path.as_bytes().split_at_checked(length)?;
        let is_folder = rest.first().map_or(row.flags.is_folder(), |&it| it == RawPath::SEPARATOR);
        (is_folder && key(head) == wanted).then(|| head.into())
    })
}

impl Backend for FileList {
    fn capabilities(&self) -> Capabilities {
        self.index.capabilities()
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.search_by(search, sink, |index, search, sink| index.search(search, cancel, sink))
    }
}

/// Passes rows on as the list has them.
struct AsListed<'a> {
    list: &'a FileList,
    sink: &'a mut dyn Sink,
}

impl Sink for AsListed<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let high_attributes = self.list.high_attributes.get(&row.path).copied().unwrap_or(0);
        self.sink.row(&Row { path: self.list.spelling(&row.path), high_attributes, ..*row })
    }
}
