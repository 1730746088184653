//! Runs a search over rows that a backend has returned: filtering, ordering, paging and
//! highlighting. The index does the same on ids, and is tested against this.

mod evaluator;
mod finish;
mod highlight;
mod order;
mod pushdown;
mod ranking;

pub use evaluator::{Evaluator, Resolved};
pub use finish::{finish, finish_sorted};
pub use highlight::Highlighter;
pub use order::Order;
pub use ranking::{Likelihood, Ranker, Ranking};
