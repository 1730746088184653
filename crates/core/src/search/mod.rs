//! The steps of a search, in their order: select the scopes, prepare the query, plan, execute, and
//! say what the reader should know.

mod execute;
mod page;
mod plan;
mod prepared;
mod preview;
mod results;
mod shortlist;
mod usage;

pub use execute::execute;
pub use prepared::PreparedSearch;
pub use preview::{Preview, PreviewLine};
pub use results::{Entry, Results};
pub use shortlist::Shortlist;
pub use usage::DiskUsage;
