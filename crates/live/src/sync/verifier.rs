//! Goes round a root's unwatched folders in the background while the root is in use, so that a
//! search that does not wait for a check is still recent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::{mounts, system};
use everfind_query::{Micros, RawPath};
use parking_lot::MutexGuard;

use super::shared::{Shared, State};
use crate::coverage::check::Check;
use crate::coverage::level::{CheckLevel, Cost};
use crate::coverage::unwatched::{Unwatched, UnwatchedFolder};
use crate::scan::job::ScanFlags;
use crate::schedule::scheduler::WorkClass;

const TICK: Duration = Duration::from_secs(1);
/// The ticks in one round at each level: a new name shows within 30 seconds, and a new size within
/// five minutes.
const ROUNDS: [(CheckLevel, Cost); 2] = [(CheckLevel::Rules, 24), (CheckLevel::Metadata, 270)];
/// A folder that a query has verified this lately is passed over.
const JUST_VERIFIED: Micros = 3_000_000;
/// The verifiers of all roots together work for one part in this many, which keeps them under 2% of
/// a core. Where that is too little, the rounds take longer.
const DUTY_CYCLE: u32 = 55;

/// Starts the root's verifier, unless it runs or has nothing to do.
pub fn ensure_running(shared: &Arc<Shared>, state: &mut State) {
    if !state.coverage.is_verifying && is_needed(shared, state) {
        state.coverage.is_verifying = shared.spawn("verifier", |shared| run(shared)).is_ok();
    }
}

fn is_needed(shared: &Shared, State { coverage, .. }: &State) -> bool {
    !coverage.unwatched.is_empty()
        && coverage.is_complete
        && coverage.is_in_use()
        && !shared.is_closed()
}

fn run(shared: &Shared) {
    system::lower_priority();
    let mut rounds = ROUNDS.map(|(level, ticks)| Round::new(level, ticks));
    let (mut state, mut next_tick) = (shared.state.lock(), Instant::now() + TICK);
    while is_needed(shared, &state) {
        if !shared.has_closed.wait_until(&mut state, next_tick).timed_out() {
            continue;
        }
        let (began, cpu_before) = (Instant::now(), system::thread_cpu_time());
        if !shared.is_unplugged(&state, &mounts::current()) {
            rounds.iter_mut().for_each(|round| advance(shared, &mut state, round));
        }
        let spent = system::thread_cpu_time().zip(cpu_before).map(|(after, before)| after - before);
        let mut rests_until = shared.context.verifiers_rest_until.lock();
        *rests_until = began.max(*rests_until) + spent.unwrap_or(began.elapsed()) * DUTY_CYCLE;
        next_tick = (began + TICK).max(*rests_until);
    }
    state.coverage.is_verifying = false;
}

/// Checks one tick's folders, and has those that changed scanned and promoted.
fn advance(shared: &Shared, state: &mut MutexGuard<State>, round: &mut Round) {
    let folders = round.next_folders(&state.coverage.unwatched);
    let changed = MutexGuard::unlocked(state, || {
        let check = Check {
            index: &shared.index.current(),
            level: round.level,
            state_folders: &shared.context.state_folders,
            is_urgent: false,
            is_over: &|| shared.is_closed(),
        };
        check.changed_folders(&folders, system::now() - JUST_VERIFIED)
    });
    for folder in changed {
        state.scheduler.push(WorkClass::Changes, folder.as_bytes(), ScanFlags::PROMOTE);
        shared.has_work.notify_one();
    }
}

/// Spreads the folders evenly over the ticks of a round.
struct Round {
    level: CheckLevel,
    ticks: Cost,
    last: RawPath,
}

impl Round {
    fn new(level: CheckLevel, ticks: Cost) -> Round {
        Round { level, ticks, last: RawPath::default() }
    }

    fn next_folders(&mut self, unwatched: &Unwatched) -> Vec<Arc<UnwatchedFolder>> {
        let (share, mut taken) = (unwatched.cost(self.level).div_ceil(self.ticks), 0);
        let is_due = |folder: &&Arc<UnwatchedFolder>| {
            let has_room = taken < share;
            taken += folder.cost(self.level);
            has_room
        };
        let folders: Vec<_> = unwatched.after(&self.last).take_while(is_due).cloned().collect();
        folders.last().into_iter().for_each(|folder| self.last.clone_from(&folder.path));
        folders
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::scan::diff::Listed;

    #[test]
    fn every_round_reaches_every_folder() {
        let mut unwatched = Unwatched::default();
        for number in 0..5000 {
            let listed =
                Listed { entries: number % 97, has_rules: number % 5 == 0, ..Listed::default() };
            unwatched.insert(&number.to_string().as_bytes().into(), listed, 0);
        }
        for (level, ticks) in ROUNDS {
            let mut round = Round::new(level, ticks);
            for _ in 0..2 {
                let folders = (0..ticks).flat_map(|_| round.next_folders(&unwatched));
                let paths: Vec<_> = folders.map(|folder| folder.path.clone()).collect();
                assert!(paths.len() < 5500, "{level:?}: {}", paths.len());
                assert_eq!(BTreeSet::from_iter(paths).len(), 5000, "{level:?}");
            }
        }
    }
}
