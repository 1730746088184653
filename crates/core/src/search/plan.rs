//! Turns a request into a search: in what order, with which columns, and how long to wait.

use std::time::Duration;

use everfind_query::language::Query;
use everfind_query::{Activity, CheckPolicy, Dupes, Search, Sort, SortKey, WaitLimits};

use crate::context::Context;
use crate::request::Request;

/// How long the request may wait for the index.
pub fn wait_limits(context: Context, request: &Request) -> WaitLimits {
    let limits = context.resolver.policy.limits();
    // A partial answer is worth more than a timeout.
    let usual =
        context.profile.applies_limits.then(|| limits.index_wait.min(limits.timeout * 3 / 4));
    let is_unchecked = request.check_wait == Some(Duration::ZERO);
    let limits = WaitLimits {
        indexing: request.index_wait.or(usual),
        checking: request.check_wait.unwrap_or(limits.check_wait),
        check: if is_unchecked { CheckPolicy::Never } else { CheckPolicy::IfQuick },
    };
    if request.fresh { limits.fresh(request.check_wait) } else { limits }
}

/// Completes `search`, which has its scopes and filter.
pub fn plan(context: Context, request: &Request, query: &Query, search: Search) -> Search {
    let profile = context.profile;
    let sort = query.sort.clone().unwrap_or_else(|| {
        let key = match &request.sort {
            None | Some(SortKey::Relevance) if !search.filter.fuzzy_words().is_empty() => {
                SortKey::Best
            }
            key => key.clone().unwrap_or_else(|| profile.default_sort.clone()),
        };
        let usually_descends = key.descends_by_default() && profile.largest_first;
        Sort { descending: request.descending.unwrap_or(usually_descends), key }
    });
    let shows_sort_value = profile.details_follow_sort && sort.key.descends_by_default();
    let mut wait_limits = search.wait_limits;
    // The index cannot tell whether such a search will find anything, and reading files costs more
    // than a check.
    if search.filter.reads_disk() || query.dupes.contains(Dupes::CONTENT) {
        wait_limits = wait_limits.fresh(request.check_wait.filter(|limit| !limit.is_zero()));
    }
    Search {
        wait_limits,
        outermost: query.outermost,
        dupes: query.dupes,
        max_results: query.max_results,
        details: request.details || request.all_times || shows_sort_value,
        activity: Activity::for_order(&sort.key, &request.picks).into(),
        sort,
        page: request.page,
        grouping: request.grouping,
        // These compare the matches with each other, so all must be there.
        contents: request
            .contents
            .clone()
            .filter(|_| !query.outermost && query.dupes.is_empty() && query.max_results.is_none()),
        facets: request.facets && request.page.offset == 0 && request.page.limit != Some(0),
        ..search
    }
}
