//! Finds out what each scope of a request is: a folder, a file or a stream.

use std::path::{Path, PathBuf};

use everfind_query::RawPath;

use super::request::GrepRequest;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::paths::PlaceKind;
use crate::scope::MAX_SCOPES;

/// The name of standard input, as a scope.
pub const STANDARD_INPUT: &str = "-";

/// One place to search.
pub struct GrepScope {
    /// As the caller wrote it; empty for the default scope.
    pub written: PathBuf,
    pub kind: ScopeKind,
}

pub enum ScopeKind {
    /// A folder, or what is left for the search of names to refuse.
    Folder,
    /// A file's resolved path, and its absolute path as written, which may be that of a link.
    File { path: RawPath, named: RawPath },
    /// Standard input, or anything else that is opened as it was written, under no policy.
    Stream,
}

/// The scopes of `request`, in its order.
pub fn scopes(context: Context, request: &GrepRequest) -> Result<Vec<GrepScope>> {
    if request.scopes.is_empty() {
        return Ok(vec![GrepScope { written: PathBuf::new(), kind: ScopeKind::Folder }]);
    } else if request.scopes.len() > MAX_SCOPES && !request.is_ripgrep() {
        return Err(Error::TooManyScopes(MAX_SCOPES));
    }
    let takes_streams = request.is_ripgrep() && context.resolver.policy.private.is_none();
    let scope = |written: &PathBuf| {
        let stream = takes_streams.then(|| stream(written, request.documents)).flatten();
        let kind = stream.or_else(|| file(context, written)).unwrap_or(ScopeKind::Folder);
        GrepScope { written: written.clone(), kind }
    };
    Ok(request.scopes.iter().map(scope).collect())
}

fn stream(written: &Path, wants_text: bool) -> Option<ScopeKind> {
    let is_stream = written == STANDARD_INPUT
        || written.metadata().is_ok_and(|it| !(it.is_dir() || it.is_file() && wants_text));
    is_stream.then_some(ScopeKind::Stream)
}

fn file(Context { resolver, .. }: Context, written: &Path) -> Option<ScopeKind> {
    let admit = |named: PathBuf| Some((resolver.admit(&named).ok()?, named));
    let mut places = resolver.candidates(written).ok()?.into_iter().filter_map(admit);
    let (place, named) = places.find(|(place, _)| place.kind != PlaceKind::Missing)?;
    // Only the link itself is left unresolved, so that a rule about its name or folder applies.
    let folder = resolver.resolve(named.parent()?).ok()?.path;
    let named = folder.join(named.file_name()?).as_path().into();
    (place.kind == PlaceKind::File)
        .then(|| ScopeKind::File { path: place.path.as_path().into(), named })
}
