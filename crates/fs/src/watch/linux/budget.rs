//! How many watches everfind may hold, so that editors and build tools still get theirs.

use std::time::{Duration, Instant};

use super::ids::{Mechanism, PerMechanism};

/// How long a refusal by the kernel is taken to prove that unseen programs hold watches.
const REFUSAL_LIFETIME: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Budget {
    /// The user's cap on both mechanisms together.
    cap: Option<usize>,
    /// The kernel's limits, less what other programs were seen to hold.
    free: PerMechanism<usize>,
    /// What everfind held when the kernel last said that none were left, and when.
    refusals: PerMechanism<Option<(usize, Instant)>>,
}

impl Budget {
    pub fn new(cap: Option<usize>, limits: PerMechanism<usize>) -> Budget {
        Budget { cap, free: limits, ..Budget::default() }
    }

    pub fn update(&mut self, limits: PerMechanism<usize>, others: PerMechanism<usize>) {
        for mechanism in Mechanism::ALL {
            let free = limits[mechanism].saturating_sub(others[mechanism]);
            // If the count explains the refusal, or more has become free, the count is the better guide.
            let has_grown = free > self.free[mechanism].saturating_mul(9) / 8;
            self.refusals[mechanism].take_if(|(held, at)| {
                free <= *held || has_grown || at.elapsed() > REFUSAL_LIFETIME
            });
            self.free[mechanism] = free;
        }
    }

    /// Notes that the kernel has none left, while everfind holds `held`.
    pub fn note_refusal(&mut self, mechanism: Mechanism, held: usize) {
        self.refusals[mechanism] = Some((held, Instant::now()));
    }

    /// The part of what other programs leave free that everfind may hold.
    pub fn share(&self, mechanism: Mechanism) -> usize {
        let refused_at = self.refusals[mechanism].map_or(usize::MAX, |(held, _)| held);
        let free = self.free[mechanism].min(refused_at);
        match mechanism {
            Mechanism::Fanotify => free - free.div_ceil(5),
            // The daemon holds one more, on its own folder.
            Mechanism::Inotify => free.saturating_sub(1) / 2,
        }
    }

    pub fn capped(&self, watches: usize) -> usize {
        watches.min(self.cap.unwrap_or(usize::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAPTOP: PerMechanism<usize> = PerMechanism([70_000, 65_536]);

    fn shares(budget: &Budget) -> [usize; 2] {
        Mechanism::ALL.map(|mechanism| budget.share(mechanism))
    }

    #[test]
    fn others_keep_half_of_the_free_watches_and_a_fifth_of_the_free_marks() {
        let mut budget = Budget::new(None, LAPTOP);
        assert_eq!(shares(&budget), [56_000, 32_767]);
        budget.update(LAPTOP, PerMechanism([60_000, 70_000]));
        assert_eq!(shares(&budget), [8_000, 0]);
    }

    #[test]
    fn a_refusal_counts_until_the_program_behind_it_is_seen_to_leave() {
        let mut budget = Budget::new(None, LAPTOP);
        budget.note_refusal(Mechanism::Inotify, 1001);
        budget.update(LAPTOP, PerMechanism([0, 0]));
        assert_eq!(budget.share(Mechanism::Inotify), 500);
        budget.update(LAPTOP, PerMechanism([0, 64_000]));
        budget.update(LAPTOP, PerMechanism([0, 0]));
        assert_eq!(budget.share(Mechanism::Inotify), 32_767);
    }
}
