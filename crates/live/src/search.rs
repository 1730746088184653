//! Syncs a search's scopes, and evaluates it until its rows are known to be current.

use std::time::Instant;

use everfind_fs::ignore::GIT;
use everfind_index::{Selection, Subtree, evaluate_with, supports};
use everfind_query::{
    CancelToken, CheckPolicy, Columns, Error, Filter, Flags, Property, Rules, Scope, Search,
    SearchSummary, Sink, Warning,
};

use crate::change_times::add_change_times;
use crate::content_search::{self, Narrower};
use crate::coverage::level::CheckLevel;
use crate::registry::Registry;
use crate::router::{Part, Router};
use crate::rows::{HeldRows, RowCheck};
use crate::store::files::added_roots;
use crate::sync::barrier::{Classification, SyncRequest};

/// How often an answer's rows are corrected one by one. If yet more differ, much has changed, and
/// the whole scope is checked.
const MAX_CORRECTIONS: usize = 3;

pub fn run(
    registry: &Registry,
    search: &Search,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    supports(search)?;
    let mut request = sync_request(search, cancel);
    let context = &*registry.context;
    if content_search::has_index(context, search) {
        request.level = CheckLevel::Metadata;
    }
    let added =
        search.scopes.is_empty().then(|| Scope::outermost(added_roots(registry.store().folder())));
    let scopes = added.as_ref().unwrap_or(&search.scopes);
    let (mut router, mut row_check) = (Router::new(registry, search), RowCheck::default());
    let mut corrections = 0..MAX_CORRECTIONS;
    loop {
        let mut parts = router.sync_scopes(scopes, search, &request, sink)?;
        for part in &mut parts {
            add_change_times(&search.filter, router.root_of(part), part);
        }
        let narrower = Narrower { context, router: &router, parts: &parts, level: request.level };
        let answer = |sink: &mut dyn Sink| answer_narrowed(search, &narrower, cancel, sink);
        let costs = parts.iter().filter_map(|part| part.synced.check_cost);
        let Some(check_cost) = costs.reduce(u64::saturating_add) else {
            return answer(sink);
        };
        let mut held = HeldRows::cheaper_than(check_cost);
        let mut summary = answer(&mut held)?;
        let policy = request.wait_limits.check;
        // "There is none" is the one answer whose rows cannot be looked at.
        if summary.total == 0 && summary.checked_at.is_some() && policy == CheckPolicy::IfQuick {
            request.wait_limits = request.wait_limits.fresh(None);
            continue;
        }
        if let Some(rows) = held.into_rows() {
            let mut is_corrected = false;
            for part in parts.iter().filter(|it| it.synced.check_cost.is_some()) {
                if let Some(root) = router.root_of(part) {
                    is_corrected |=
                        row_check.corrects(&rows, (root, part.scope), &part.synced, &request)?;
                }
            }
            if !is_corrected {
                let _ = rows.iter().try_for_each(|row| sink.row(row));
                row_check.qualify(&mut summary, parts[0].scope, &request);
                return Ok(summary);
            } else if corrections.next().is_some() {
                continue;
            }
        }
        if policy == CheckPolicy::Never
            || (policy == CheckPolicy::Always && request.level == request.full_level())
        {
            return answer(sink);
        }
        if policy == CheckPolicy::IfQuick {
            request.wait_limits = request.wait_limits.fresh(None);
        }
        request.level = request.full_level();
    }
}

/// What a search that begins now needs to be up to date.
pub fn sync_request<'a>(search: &'a Search, cancel: &'a CancelToken) -> SyncRequest<'a> {
    let filters = search.filter.columns().intersects(Columns::PROJECT);
    let classification = Classification { filters, git: &search.git, outer_scope: None };
    SyncRequest {
        began: Instant::now(),
        level: check_level(search),
        details: search.details,
        classification: search.columns().intersects(Columns::PROJECT).then_some(classification),
        tests_emptiness: search.filter.contains(&can_match_empty_folder),
        excluded: &search.excluded,
        wait_limits: search.wait_limits,
        cancel,
    }
}

/// Evaluates the search, less the files that content indexes rule out.
fn answer_narrowed(
    search: &Search,
    narrower: &Narrower,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let mut narrowed = SearchSummary::default();
    let narrow = &mut |selection: Selection| narrower.narrow(search, selection, &mut narrowed);
    let summary = answer(search, narrower.parts, narrow, cancel, sink)?;
    let SearchSummary { ruled_out, wants_content_index, .. } = narrowed;
    Ok(SearchSummary { ruled_out, wants_content_index, ..summary })
}

/// Evaluates the search on the parts as they are.
pub fn answer(
    search: &Search,
    parts: &[Part],
    narrow: &mut dyn FnMut(Selection),
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let sources = parts.iter().filter_map(|Part { scope, synced, .. }| {
        Some(Subtree { index: &synced.index, folder: synced.folder?, scope })
    });
    let mut summary = evaluate_with(search, &sources.collect::<Vec<_>>(), narrow, cancel, sink)?;
    for Part { synced, journal_gap, .. } in parts {
        let is_ignored = |id| synced.index.flags(id).contains(Flags::IGNORED);
        if let Some(facets) =
            summary.facets.as_mut().filter(|_| synced.folder.is_some_and(is_ignored))
        {
            // `project:` would not drop these, as they are ignored only with the scope.
            facets.ignored = 0;
        }
        for top in &synced.damaged {
            if Rules::new(&search.denied)?.covering(&top.join(GIT).join(b"index")).is_none() {
                summary.add(Warning::GitIndex(top.clone()));
            }
        }
        summary.freshness = summary.freshness.max(synced.freshness);
        synced.checked_at.into_iter().for_each(|time| summary.add_checked_at(time));
        synced.warning.iter().chain(journal_gap).for_each(|warning| summary.add(warning.clone()));
    }
    Ok(summary)
}

/// What must be verified of every entry. What is only shown is verified for the rows alone.
fn check_level(search: &Search) -> CheckLevel {
    if search.deciding_columns().intersects(Columns::METADATA) {
        CheckLevel::Metadata
    } else if search.filter.columns().contains(Columns::IGNORED) {
        CheckLevel::Rules
    } else {
        CheckLevel::Names
    }
}

fn can_match_empty_folder(term: &Filter) -> bool {
    match term {
        Filter::Number(Property::Size, range) => range.contains(&0),
        Filter::Number(property, _) => property.counts_children(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_that_can_change_under_an_unchanged_stamp_need_every_file_checked() {
        let level =
            |flags| check_level(&Search { filter: Filter::Flags(flags), ..Search::default() });
        for flags in [Flags::LINK, Flags::FOLDER, Flags::VENDORED, Flags::LINK | Flags::FOLDER] {
            assert_eq!(level(flags), CheckLevel::Names, "{flags:?}");
        }
        assert_eq!(level(Flags::OUTSIDE_PROJECT), CheckLevel::Rules);
        assert_eq!(level(Flags::READ_ONLY), CheckLevel::Metadata);
    }
}
