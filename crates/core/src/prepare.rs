//! Turns the text of a query into what it asks for in one scope.
//!
//! The language does no I/O. Here its questions are answered: whether some name holds these
//! brackets, where `./` is, and where a link leads. No answer depends on what the caller may not see.

use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use everfind_query::language::{self, Destination, Dialect, Lookup, Options, Query, Syntax};
use everfind_query::{Error, Filter, Page, Scope, Search, WaitLimits};

use crate::context::Context;
use crate::paths::{self, PlaceKind};

/// Reads queries for one request.
#[derive(Clone, Copy)]
pub struct Preparer<'a> {
    pub context: Context<'a>,
    /// The folders that are searched. Empty means all that the backend has.
    pub scopes: &'a [Scope],
    pub options: Options,
    /// How long all the searches for one query may wait for the index.
    pub wait_limits: WaitLimits,
}

/// A query that is ready to run.
pub struct PreparedQuery {
    pub syntax: Syntax,
    pub query: Query,
    /// What is left for the search itself.
    pub wait_limits: WaitLimits,
}

impl Preparer<'_> {
    pub fn prepare(&self, text: &str) -> crate::error::Result<PreparedQuery> {
        let lookup = self.lookup();
        let text = match self.options {
            Options { dialect: Dialect::Everfind, regex: false, .. } => {
                language::quote_escaped_spaces(text, &lookup)
            }
            _ => text.into(),
        };
        self.resolve_in(language::parse(&text, &self.options)?, lookup)
    }

    /// The same for a query that is parsed already.
    pub fn resolve(&self, syntax: Syntax) -> crate::error::Result<PreparedQuery> {
        self.resolve_in(syntax, self.lookup())
    }

    fn resolve_in(
        &self,
        syntax: Syntax,
        lookup: ScopeLookup,
    ) -> crate::error::Result<PreparedQuery> {
        let context = self.context.resolver.environment.language(&syntax.text);
        let query = syntax.resolve_in(&context, &lookup);
        match lookup.error.take() {
            Some(error) => Err(error.into()),
            None => Ok(PreparedQuery {
                syntax,
                query: query?,
                wait_limits: lookup.wait_limits.into_inner(),
            }),
        }
    }

    fn lookup(&self) -> ScopeLookup<'_> {
        ScopeLookup {
            preparer: self,
            wait_limits: RefCell::new(self.wait_limits),
            error: RefCell::new(None),
            current_folder: LazyCell::new(Box::new(|| self.current_folder())),
            followed: RefCell::default(),
        }
    }

    /// A search of the request's visible set that returns only a total.
    pub fn count_of(&self, filter: Filter) -> Search {
        let search = self.context.search(self.scopes, filter);
        Search { page: Page::NONE, wait_limits: self.wait_limits, ..search }
    }

    /// The working folder, if it is in scope.
    fn current_folder(&self) -> Option<PathBuf> {
        let here = paths::current_folder().filter(|_| self.is_on_disk())?;
        let is_visible = self.context.resolver.check_not_denied(&here).is_ok();
        (is_visible && self.any_scope(|scope| paths::lies_in(&here, scope))).then_some(here)
    }

    /// Where an absolute path leads, unless that is where it says.
    fn destination(&self, path: &Path) -> Option<Destination> {
        let resolver = self.context.resolver;
        let overlaps = |at: &Path| self.any_scope(|scope| paths::overlap(at, scope));
        let found = paths::locate(path, &resolver.policy.deny);
        // Only a mount that is searched anyway is worth waiting for.
        let is_unknown = matches!(&found.kind, PlaceKind::Remote(mount) if overlaps(mount) && !self.scopes.is_empty());
        let found = if is_unknown { resolver.resolve(path).ok()? } else { found };
        if found.path == path {
            return None;
        }
        let is_folder = matches!(found.kind, PlaceKind::Folder | PlaceKind::Remote(_));
        if is_folder && overlaps(&found.path) && resolver.is_visible(&found.path) {
            return Some(Destination::Folder(found.path.to_string_lossy().into_owned()));
        }
        // Outside the scope, even that a name is a link is not the caller's to learn.
        let starts_inside = self.any_scope(|scope| paths::lies_in(path, scope));
        starts_inside.then_some(Destination::Elsewhere)
    }

    /// This disk says nothing about the paths of a file list.
    fn is_on_disk(&self) -> bool {
        self.context.backend().capabilities().on_disk
    }

    fn any_scope(&self, test: impl Fn(&Path) -> bool) -> bool {
        self.scopes.is_empty() || self.scopes.iter().any(|scope| test(&scope.path.to_path()))
    }
}

type Deferred<'a, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'a>>;

struct ScopeLookup<'a> {
    preparer: &'a Preparer<'a>,
    wait_limits: RefCell<WaitLimits>,
    /// The first error, after which no answer counts.
    error: RefCell<Option<Error>>,
    current_folder: Deferred<'a, Option<PathBuf>>,
    followed: RefCell<HashMap<String, Vec<Destination>>>,
}

impl ScopeLookup<'_> {
    fn attempt<T: Default>(&self, work: impl FnOnce() -> Result<T, Error>) -> T {
        if self.error.borrow().is_some() {
            return T::default();
        }
        self.preparer.context.cancel().check().and_then(|()| work()).unwrap_or_else(|error| {
            self.error.replace(Some(error));
            T::default()
        })
    }

    /// The folders that a path starts from.
    fn starts(&self, path: &str) -> Vec<PathBuf> {
        if Path::new(path).is_absolute() {
            return vec![PathBuf::new()];
        } else if path.starts_with('/') {
            return Vec::new();
        }
        let here = self.current_folder.clone();
        let mut starts: Vec<_> = here.iter().cloned().collect();
        if here.is_none() || !(path.starts_with("./") || path.starts_with("../")) {
            let scopes = self.preparer.scopes.iter().map(|scope| scope.path.to_path());
            starts.extend(scopes.filter(|scope| Some(scope) != here.as_ref()));
        }
        starts
    }
}

impl Lookup for ScopeLookup<'_> {
    fn has_match(&self, filter: &Filter) -> bool {
        self.attempt(|| {
            let (started, mut wait_limits) = (Instant::now(), self.wait_limits.borrow_mut());
            let search =
                Search { wait_limits: *wait_limits, ..self.preparer.count_of(filter.clone()) };
            let summary = self.preparer.context.backend().search(
                &search,
                self.preparer.context.cancel(),
                &mut Vec::new(),
            )?;
            wait_limits.indexing =
                wait_limits.indexing.map(|left| left.saturating_sub(started.elapsed()));
            Ok(summary.total > 0)
        })
    }

    fn current_folder(&self) -> Option<String> {
        self.current_folder.as_ref().map(|folder| folder.to_string_lossy().into_owned())
    }

    fn follow(&self, folders: &str) -> Vec<Destination> {
        if !self.preparer.is_on_disk() || paths::is_device(folders.as_ref()) {
            return Vec::new();
        }
        let follow = || {
            let paths = self.starts(folders).into_iter().map(|start| start.join(folders));
            Ok(paths.filter_map(|path| self.preparer.destination(&path)).collect())
        };
        let mut followed = self.followed.borrow_mut();
        followed.entry(folders.to_owned()).or_insert_with(|| self.attempt(follow)).clone()
    }
}

/// `filter`, and each of the conditions too.
pub fn narrowed(filter: Filter, conditions: &[Filter]) -> Filter {
    match filter {
        _ if conditions.is_empty() => filter,
        Filter::All(parts) => Filter::All([&parts, conditions].concat()),
        only => Filter::All([&[only], conditions].concat()),
    }
}
