//! The service for one command, over the disk or a file list.

use std::path::PathBuf;
use std::sync::Arc;

use everfind_query::WaitLimits;
use everfind_query::language::{Dialect, Options};

use super::args::{self, Place, Question};
use crate::file_list::FileList;
use crate::service::{Failure, Policy, Request, Service};

/// Dropping it saves whatever was indexed in this process.
pub struct Session {
    pub service: Arc<Service>,
    scopes: Vec<PathBuf>,
}

impl Session {
    pub fn open(place: &Place) -> Result<Session, Failure> {
        let mut service = Service::new(Policy::user(place.hide_denied, &place.roots))?;
        if place.everywhere {
            let home = std::env::home_dir().filter(|home| home.exists());
            service = service.preferring_everything(home.into_iter().chain([".".into()]).collect());
        }
        let (service, scopes) = match &place.file_list {
            // Its folders are not on this disk, so the list finds them itself.
            Some(list) => {
                let list = FileList::open(list, &place.scopes).map_err(Failure::Scope)?;
                (service.over(list), Vec::new())
            }
            None => (service, place.scopes.clone()),
        };
        Ok(Session { service: Arc::new(service), scopes })
    }

    /// The request for every match of the question.
    pub fn request(&self, question: &Question) -> Result<Request, Failure> {
        let Question { case, whole_word, match_path, diacritics, regex, .. } = *question;
        let dialect = match question.dialect {
            args::Dialect::Everfind => Dialect::Everfind,
            args::Dialect::Everything => Dialect::Everything,
        };
        let wait_limits = |wait| -> Result<WaitLimits, Failure> {
            let checking = self.service.settings()?.limits.check_wait;
            Ok(WaitLimits { indexing: Some(wait), checking })
        };
        Ok(Request {
            query: question.query.join(" "),
            options: Options { case, whole_word, match_path, diacritics, regex, dialect },
            scopes: self.scopes.clone(),
            conditions: question.narrowing.conditions()?,
            guard_content: question.guard_content,
            wait_limits: question.wait.map(wait_limits).transpose()?,
            ..Request::default()
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.service.backends().close();
    }
}
