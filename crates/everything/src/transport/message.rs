//! The requests and replies that every transport carries.

use std::time::Duration;

use everfind_query::{CancelToken, Error, EverythingError, RawPath, Sort, SortKey};

/// The most bytes that one reply may have. A page of the longest usual paths is a tenth of it.
pub const MAX_REPLY_BYTES: usize = 256 << 20;
/// The longest path, in UTF-16 units.
pub const MAX_PATH_UNITS: usize = 32_768;

/// An open transport to Everything.
pub trait Client {
    /// Fails unless a valid reply comes within `timeout`.
    fn query(
        &self,
        request: &Request,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Reply, Error>;
}

/// The bits with which a request names fields, in the order in which a reply holds them.
pub mod field {
    pub const NAME: u32 = 0x1;
    pub const PARENT: u32 = 0x2;
    pub const PATH: u32 = 0x4;
    pub const EXTENSION: u32 = 0x8;
    pub const SIZE: u32 = 0x10;
    pub const CREATED: u32 = 0x20;
    pub const MODIFIED: u32 = 0x40;
    pub const ACCESSED: u32 = 0x80;
    pub const ATTRIBUTES: u32 = 0x100;
}

/// es.exe's names for the sorts. Everything numbers them from 1, ascending and descending in turn.
pub const SORTS: [&str; 13] = [
    "name",
    "path",
    "size",
    "extension",
    "type",
    "date-created",
    "date-modified",
    "attributes",
    "filelist-filename",
    "run-count",
    "date-recently-changed",
    "date-accessed",
    "date-run",
];

/// Everything's number for a sort, if it has that sort.
pub fn sort_number(sort: &Sort) -> Option<u32> {
    let name = match &sort.key {
        SortKey::Name => "name",
        SortKey::Path => "path",
        SortKey::Size => "size",
        SortKey::Modified => "date-modified",
        SortKey::Created => "date-created",
        SortKey::Accessed => "date-accessed",
        SortKey::Extension => "extension",
        SortKey::Attributes => "attributes",
        SortKey::Relevance | SortKey::Best => return None,
        SortKey::Foreign(name) => name,
    };
    let position = SORTS.iter().position(|known| *known == name)? as u32;
    Some(2 * position + 1 + u32::from(sort.descending))
}

/// One query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub text: String,
    pub offset: u32,
    pub max_results: u32,
    pub fields: u32,
    pub sort: u32,
}

impl Request {
    /// Everything's native order, which needs no sort.
    pub const BY_NAME: u32 = 1;

    /// Asks for the total alone.
    pub fn count(text: String) -> Request {
        Request { text, offset: 0, max_results: 0, fields: 0, sort: Request::BY_NAME }
    }
}

/// One reply. Everything may serve other fields and another sort than it was asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub total: u32,
    pub offset: u32,
    pub fields: u32,
    pub sort: u32,
    pub items: Vec<Item>,
}

/// One file or folder. Times are FILETIMEs; what is unknown is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    pub is_folder: bool,
    pub is_root: bool,
    pub name: RawPath,
    pub parent: RawPath,
    pub path: RawPath,
    pub extension: RawPath,
    pub size: Option<u64>,
    pub created: Option<u64>,
    pub modified: Option<u64>,
    pub accessed: Option<u64>,
    pub attributes: Option<u32>,
}

pub fn malformed(what: &str) -> Error {
    EverythingError::MalformedReply(what.to_owned()).into()
}
