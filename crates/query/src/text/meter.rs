//! Counts the work of matching, so that the clock is read seldom but often enough.

use crate::{CancelToken, Error};

/// Steps between two looks at the stop signal: a few milliseconds at most. A step is one byte of
/// text against one place in a pattern.
pub(super) const STEPS_A_CHECK: usize = 1 << 18;

#[derive(Debug, Default)]
pub(super) struct Meter {
    steps: usize,
}

impl Meter {
    /// Counts work that is about to be done. Once this has failed, it fails at every call.
    #[inline]
    pub fn spend(&mut self, steps: usize, cancel: Option<&CancelToken>) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps >= STEPS_A_CHECK {
            cancel.map_or(Ok(()), CancelToken::check)?;
            self.steps = 0;
        }
        Ok(())
    }
}
