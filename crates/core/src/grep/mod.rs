//! Finds matching lines, in code and in documents: [`Everfind::grep`](crate::Everfind::grep).
//!
//! The index says which files there are, behind the same barrier as any search, so a file that was
//! written just before is searched. This process then reads them, under its own rights and policy.
//! The pattern, the globs and the file types are ripgrep's.

mod candidates;
mod filter;
mod ignore_files;
mod line_ends;
mod lister;
mod matches;
mod output_file;
mod page;
mod print;
mod reader;
mod repair;
mod request;
mod scan;
mod scope;
mod summary;

pub use everfind_content::documents::Location;
pub use everfind_content::lines::{Binary, Case, Format, Layout, Line, Pattern};

pub use filter::file_types;
pub use matches::{FileMatches, Matches};
pub use page::{GrepPage, PageRequest};
pub(crate) use print::print;
pub use request::{Glob, GrepRequest, Include, Report};
pub use summary::{GrepSummary, LeftOut};
