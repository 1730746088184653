//! What changed since a cursor, a time or an age: what was created, modified, deleted or renamed.
//!
//! The answer is the net change, one item for each path. Applied in order to an earlier listing, the
//! items give the present one: a renamed folder takes all below it along.
//!
//! ```
//! use everfind_core::Everfind;
//! use everfind_core::changes::{ChangeKind, ChangesRequest, Since};
//!
//! # let (data, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (data, project) = (data.path(), project.path());
//! # let everfind = Everfind::builder().data_dir(data).build()?;
//! std::fs::write(project.join("draft.md"), "# Plan")?;
//! let start = everfind.changes(ChangesRequest::since(Since::Now).scope(project))?;
//!
//! std::fs::remove_file(project.join("draft.md"))?;
//! let changes = everfind.changes(ChangesRequest::since(start.cursor).scope(project))?;
//! assert_eq!((changes.items[0].kind, changes.reset), (ChangeKind::Deleted, false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod change;
mod cursor;
mod denied;
mod filter;
mod follow;
mod hidden;
mod items;
mod prepared;
mod request;

pub use answer::Changes;
pub use change::{Change, ChangeKind};
pub use cursor::Cursor;
pub use follow::Follow;
pub(crate) use prepared::changes;
pub use request::{ChangesRequest, Since};
