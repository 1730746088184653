//! Counts the work of matching, so that cancellation is checked without reading the clock each
//! time.

use crate::{CancelToken, Error};

/// Steps between two checks for cancellation: a few milliseconds at most. A step is one byte of
/// text against one place in a pattern.
pub(super) const STEPS_PER_CHECK: usize = 1 << 18;

#[derive(Debug, Default)]
pub(super) struct StepCounter {
    steps: usize,
}

impl StepCounter {
    /// Counts work that is about to be done. Once this has failed, it fails at every call.
    #[inline]
    pub fn charge(&mut self, steps: usize, cancel: Option<&CancelToken>) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps >= STEPS_PER_CHECK {
            cancel.map_or(Ok(()), CancelToken::check)?;
            self.steps = 0;
        }
        Ok(())
    }
}
