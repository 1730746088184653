//! Turns a request into a search: in what order, and how long to wait, by who asks.

use everfind_query::language::Query;
use everfind_query::{Filter, Scope, Search, Sort, SortKey, WaitLimits};

use super::{Policy, Request, Service, Settings};

impl Service {
    pub(super) fn plan(
        &self,
        request: &Request,
        query: Query,
        scopes: Vec<Scope>,
        settings: &Settings,
    ) -> Search {
        let is_own = matches!(self.policy, Policy::Own(_));
        let sort = query.sort.unwrap_or_else(|| {
            let usual = if is_own { SortKey::Relevance } else { SortKey::Name };
            let key = request.sort.clone().unwrap_or(usual);
            let usually_descends = key.descends_by_default() && !self.is_mew();
            Sort { descending: request.descending.unwrap_or(usually_descends), key }
        });
        let limits = settings.limits;
        // A partial answer is worth more than a timeout.
        let indexing =
            self.policy.is_for_tools().then(|| limits.index_wait.min(limits.timeout * 3 / 4));
        Search {
            scopes,
            denied: settings.denied.clone(),
            excluded: settings.excluded.clone(),
            filter: query.filter,
            outermost: query.outermost,
            dupes: query.dupes,
            details: request.details || request.disk_times || (is_own && shows_value(&sort.key)),
            sort,
            max_results: query.max_results,
            page: request.page,
            grouping: request.grouping,
            facets: is_own
                && request.advice
                && request.page.offset == 0
                && request.page.limit != Some(0),
            git: everfind_fs::ignore::git_environment(|name| std::env::var_os(name)).into(),
            wait_limits: request
                .wait_limits
                .unwrap_or(WaitLimits { indexing, checking: limits.check_wait }),
        }
    }
}

/// `filter`, and each of the conditions too.
pub fn narrowed(filter: Filter, conditions: &[Filter]) -> Filter {
    match filter {
        _ if conditions.is_empty() => filter,
        Filter::All(parts) => Filter::All([&parts, conditions].concat()),
        only => Filter::All([&[only], conditions].concat()),
    }
}

/// Whether a listing in this order is of little use without the value that it is ordered by.
pub fn shows_value(key: &SortKey) -> bool {
    key.descends_by_default()
}
