//! Decides which entries are `ignored:` and `vendored:`. All that knows git is here.
//!
//! An entry is ignored if `git ls-files --cached --others --exclude-standard` would leave it out.
//! Git's files are only read, and no program is run.
//!
//! An [`IgnoreStack`] classifies the entries of one folder, and is passed down as a tree is walked.
//! It depends on two kinds of input. Those that lie in the folder itself have the names that
//! [`is_ignore_input`] accepts, and the walker must notice when they change. The rest belong to a
//! repository: its index, configuration and exclude files. [`Repositories`] holds those, and says
//! on request what has changed.

mod config;
mod environment;
mod inputs;
mod names;
mod patterns;
mod repositories;
mod repository;
mod rows;
mod stack;
mod tracked;

pub use self::environment::{GIT_VARIABLES, git_environment};
pub use self::names::GIT;
pub use self::repositories::{Change, Extent, Repositories};
pub use self::rows::{classify_listed_rows, classify_rows};
pub use self::stack::{IgnoreStack, is_ignore_input};
