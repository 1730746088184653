//! The arguments of the four tools that both contracts have.

use std::path::PathBuf;

use everfind_core::{Grouping, Page, Request, SortKey};

use super::budget::DEFAULT_LIMIT;
use super::catalog::{SORTS, Tool};
use super::decoder::Decoder;

/// A search or a count.
pub struct Find {
    pub request: Request,
    /// The paths are to be given below their common folder.
    pub relative: bool,
    /// Says that an argument was adjusted.
    pub note: Option<String>,
}

/// What a call asks for.
pub enum Call {
    Find(Box<Find>),
    Status(Option<PathBuf>),
    Help(Option<String>),
}

/// The call, or a sentence that names the argument at fault.
pub fn decode(tool: Tool, given: &Decoder, max_limit: u64) -> Result<Call, String> {
    let mut find = match tool {
        Tool::Help => return given.text("topic").map(Call::Help),
        Tool::Status => return given.path("path").map(Call::Status),
        _ => Find { request: request(given)?, relative: false, note: None },
    };
    if tool == Tool::Search {
        let (limit, note) = given.limit(max_limit)?;
        let limit = limit.unwrap_or(DEFAULT_LIMIT.min(max_limit));
        find.request.page = Page { offset: given.offset()?, limit: Some(limit) };
        find.relative = given.switch("relative")?.unwrap_or(false);
        find.note = note;
    }
    Ok(Call::Find(Box::new(find)))
}

fn request(given: &Decoder) -> Result<Request, String> {
    let query = given.text("query")?;
    if given.is_strict() && query.is_none() {
        return Err("`query` is required.".to_owned());
    }
    let mut request = Request::new(query.unwrap_or_default());
    request.scopes = given.paths("scope")?;
    request.sort = sort(given)?;
    request.descending = given.switch("descending")?;
    request.page = Page::NONE;
    request.details = given.switch("metadata")?.unwrap_or(false);
    request.fresh = given.switch("fresh")?.unwrap_or(false);
    request.grouping = given.choice("by", "extension or folder", |word| match word {
        "extension" => Some(Grouping::Extension),
        "folder" => Some(Grouping::Folder),
        _ => None,
    })?;
    Ok(request)
}

fn sort(given: &Decoder) -> Result<Option<SortKey>, String> {
    given.choice("sort", &format!("one of {}", SORTS.join(", ")), |name| {
        name.parse().ok().filter(|_| !given.is_strict() || SORTS.contains(&name))
    })
}
