//! Sets the library up for one command, and turns its flags into a request.

use std::path::PathBuf;

use everfind_core::{DefaultScope, Dialect, Everfind, Options, Profile, Request};

use super::args::{self, QueryArgs, ScopeArgs};
use super::outcome::{Outcome, failed};
use crate::setup;

/// Dropping it saves whatever was indexed in this process, even while another thread searches.
pub struct Session {
    pub everfind: Everfind,
    scopes: Vec<PathBuf>,
}

impl Session {
    pub fn open(scope: &ScopeArgs) -> Outcome<Session> {
        let (mut builder, mut scopes) =
            (setup::builder().restrict(scope.hide_denied), scope.scopes.clone());
        if !scope.roots.is_empty() {
            builder = builder.roots(&scope.roots);
        }
        if scope.everywhere {
            let (mut profile, home) =
                (Profile::default(), std::env::home_dir().filter(|it| it.exists()));
            profile.default_scope =
                DefaultScope::Everywhere(home.into_iter().chain([".".into()]).collect());
            builder = builder.profile(profile);
        }
        if let Some(list) = &scope.file_list {
            // Its folders are not on this disk, so the list finds them itself.
            builder = builder.file_list(list, std::mem::take(&mut scopes));
        }
        Ok(Session { everfind: builder.build()?, scopes })
    }

    /// The request for every match of the query.
    pub fn request(&self, query: &QueryArgs) -> Outcome<Request> {
        let QueryArgs { case, whole_word, match_path, diacritics, regex, .. } = *query;
        let dialect = match query.dialect {
            args::Dialect::Everfind => Dialect::Everfind,
            args::Dialect::Everything => Dialect::Everything,
        };
        let mut request = Request::new(query.query.join(" "));
        request.options = Options { case, whole_word, match_path, diacritics, regex, dialect };
        request.scopes = self.scopes.clone();
        request.conditions = query.filters.conditions().map_err(failed)?;
        request.guard_content = query.guard_content;
        request.index_wait = query.wait;
        request.fresh = query.fresh;
        Ok(request)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.everfind.close();
    }
}
