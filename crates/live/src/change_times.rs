//! Gives an index the times that `rc:` tests.

use std::cell::Cell;
use std::sync::Arc;

use everfind_fs::system;
use everfind_query::{Filter, Micros, Property, RawPath, Warning};

use crate::journal::{Net, Since};
use crate::root::Root;
use crate::router::Part;

/// If `filter` has such a term, adds them to the search's copy of the index.
pub fn add_change_times(filter: &Filter, root: Option<&Root>, part: &mut Part) {
    let Some((since, root)) = earliest(filter).zip(root) else { return };
    let Part { scope, synced, journal_gap } = part;
    let folder = RawPath::from(scope.below(root.path()).unwrap_or_default());
    let log =
        root.journal().lock().as_mut().map(|it| (it.start(), it.take_position(), it.reader(since)));
    let (start, (net, is_intact)) = match log {
        Some((start, until, reader)) => (
            start,
            Net::read(&reader, &folder, Since::Time(since), until, Micros::MAX).unwrap_or_default(),
        ),
        None => (system::now(), (Net::default(), true)),
    };
    *journal_gap = match is_intact {
        true => (start > since).then(|| Warning::JournalBegins(scope.clone(), start)),
        false => Some(Warning::JournalDamaged(scope.clone())),
    };
    let index = Arc::make_mut(&mut synced.index);
    let times = net.0.iter().filter_map(|(path, it)| Some((index.find(path.as_bytes())?, it.time)));
    index.change_times = Some(times.collect());
}

/// The earliest time that the filter's `rc:` terms ask about.
fn earliest(filter: &Filter) -> Option<Micros> {
    let earliest = Cell::new(None::<Micros>);
    filter.contains(&|term| {
        if let Filter::Number(Property::RecentChange, range) = term {
            earliest.set(earliest.get().into_iter().chain([*range.start().max(&0)]).min());
        }
        false
    });
    earliest.get()
}
