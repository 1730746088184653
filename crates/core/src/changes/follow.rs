//! Changes as they come.

use std::sync::Arc;

use everfind_query::{CancelToken, Warning};

use super::answer::Changes;
use super::prepared::changes;
use super::request::ChangesRequest;
use crate::error::Result;
use crate::instance::Instance;

/// One answer after another, from [`Everfind::follow`](crate::Everfind::follow).
///
/// The first comes at once, and each later one when it has items or a reset to tell. Each goes on
/// from the one before, and is made only when it is asked for, so a slow reader holds up nobody and
/// misses nothing. It ends after an error, such as its cancellation.
pub struct Follow {
    instance: Arc<Instance>,
    /// `None` once it has ended.
    request: Option<ChangesRequest>,
    cancel: CancelToken,
    has_begun: bool,
}

impl Follow {
    pub(crate) fn new(
        instance: Arc<Instance>,
        request: ChangesRequest,
        cancel: CancelToken,
    ) -> Follow {
        Follow { instance, request: Some(request), cancel, has_begun: false }
    }
}

impl Iterator for Follow {
    type Item = Result<Changes>;

    fn next(&mut self) -> Option<Result<Changes>> {
        loop {
            let (mut request, waits) =
                (self.request.take()?, std::mem::replace(&mut self.has_begun, true));
            let answer = changes(&self.instance, &request, waits, &self.cancel, &mut Vec::new());
            let Ok(changes) = &answer else { return Some(answer) };
            request.since = changes.cursor.clone().into();
            self.request = Some(request);
            let has_hidden = changes.warnings.iter().any(|it| matches!(it, Warning::Hidden(..)));
            if !waits || changes.reset || has_hidden || !changes.items.is_empty() {
                return Some(answer);
            }
        }
    }
}
