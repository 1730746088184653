//! The facts about the scope on which the meaning of a path or a glob depends.

use crate::Filter;

/// Answers the resolver's questions about the scope, so that this crate needs no I/O. The default
/// answers are those for an empty scope.
pub trait Lookup {
    /// Whether any entry in scope matches. It decides whether `[id]` is a name or a class.
    fn has_match(&self, _filter: &Filter) -> bool {
        false
    }

    /// The absolute folder that `./` stands for. With `None` it stands for each scope.
    fn current_folder(&self) -> Option<String> {
        None
    }

    /// Where a path of folders leads, if it holds a link or `..`. A relative path starts where
    /// `./` does, and unless it is spelled with `./` or `../`, at each scope too.
    fn follow(&self, _folders: &str) -> Vec<Destination> {
        Vec::new()
    }
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To this absolute folder, which lies in a scope or holds one.
    Folder(String),
    /// To no folder that is searched.
    Elsewhere,
}

pub(super) struct EmptyScope;

impl Lookup for EmptyScope {}
