//! Fetches the rows of a page, with what a backend cannot do to them itself.

use std::ops::ControlFlow;
use std::sync::Arc;

use everfind_everything::is_unknown_function;
use everfind_query::language::{Cost, Keyword};
use everfind_query::{
    Backend, Error, Filter, Flags, Freshness, RawPath, Row, SearchSummary, Warning,
};
use everfind_query::{CancelToken, Search, Sink};

use super::plan::narrowed;
use super::private::{PrivateFiles, PrivateRules};
use super::scope::Scopes;
use super::{Policy, Request, Service, Settings, disk, mew};
use crate::place::Kind;

impl Service {
    /// Gives the page's rows to `sink`. Returns the totals, and where the next page starts.
    pub(super) fn page(
        &self,
        request: &Request,
        search: &Search,
        settings: &Settings,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<(SearchSummary, Option<u64>), Error> {
        let mounts = (request.disk_times && self.list.is_none()).then(|| disk::Mounts::new(cancel));
        let sink = &mut WithTimes { sink, mounts };
        if let (Policy::Mew(Ok(allowed), _), Some(limit @ 1..)) = (&self.policy, search.page.limit)
            && !allowed.unscoped
        {
            let run =
                |search: &Search, sink: &mut dyn Sink| self.run(search, settings, cancel, sink);
            return mew::page::without_escapes(search, limit, cancel, sink, run);
        }
        let summary = self.run(search, settings, cancel, sink)?;
        let end = search.page.within(summary.total).end as u64;
        let next_offset = (end < summary.total).then_some(end);
        Ok((summary, next_offset))
    }

    /// Runs a search on the backend, and on the disk if it has terms that no index can answer.
    fn run(
        &self,
        search: &Search,
        settings: &Settings,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        if let Some(list) = &self.list {
            return list.search_by(search, sink, |index, search, sink| {
                disk::search_list(index, search, cancel, sink)
            });
        }
        let scopes = self.scopes(settings, cancel);
        if self.is_for_everything_to_read(search, cancel)? {
            return self.ask_everything(search, &scopes, sink);
        }
        let access = disk::Access {
            budget: self.policy.is_for_tools().then_some(settings.limits.disk_files),
            private: match self.policy.keeps_private() && search.filter.reads_contents() {
                true => Some(Arc::new(self.private_files(search, &scopes)?)),
                false => None,
            },
            follow_link: &|link| follow_link(link, &scopes),
        };
        disk::search(&self.backends, search, &access, cancel, sink)
    }

    /// Everything indexes times, and reads PDF and Office files. But under our own policy contents
    /// are read only here, within the budget and through no link that leaves the roots.
    fn is_for_everything_to_read(
        &self,
        search: &Search,
        cancel: &CancelToken,
    ) -> Result<bool, Error> {
        if matches!(self.policy, Policy::Own(_)) {
            if search.filter.contains(&is_foreign_content) {
                let reason = "under `--root`, contents are searched only with `content:`";
                return Err(Error::Unsupported(reason.into()));
            } else if search.filter.reads_contents() {
                return Ok(false);
            }
        }
        let may_read = search.reads_disk() || may_open_files(search);
        Ok(may_read && self.backends.everything_answers(search, cancel)?)
    }

    /// Has Everything read the files, less the private ones and the links that may lead to them.
    fn ask_everything(
        &self,
        search: &Search,
        scopes: &Scopes,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        if !self.policy.keeps_private() || !may_open_files(search) {
            return self.backends.search(search, scopes.cancel, sink);
        }
        let opens_relatives = |part: &Filter| {
            matches!(part, Filter::Related(_, inner)
                if inner.contains(&|it| is_foreign_content(it) || is_unknown_function(it)))
        };
        if search.filter.contains(&opens_relatives) {
            let reason = "`child:`, `descendant:` and `sibling:` cannot test the contents of files";
            return Err(Error::Unsupported(reason.into()));
        }
        let readable = [!self.private_files(search, scopes)?.filter(), !Filter::Flags(Flags::LINK)];
        let search =
            Search { filter: narrowed(search.filter.clone(), &readable), ..search.clone() };
        let mut summary = self.backends.search(&search, scopes.cancel, sink)?;
        if summary.total == 0 {
            let note = "Links and private files, such as .env, were not searched.";
            summary.add(Warning::Other(note.into(), Freshness::Live));
        }
        Ok(summary)
    }

    /// The files whose contents `search` must not test.
    fn private_files(&self, search: &Search, scopes: &Scopes) -> Result<PrivateFiles, Error> {
        let Settings { config, private, .. } = scopes.settings;
        let compile = || PrivateRules::new(config, &self.home, &scopes.root_paths()).map(Arc::new);
        let rules = private.get_or_init(compile).clone()?;
        let links = Search {
            scopes: search.scopes.clone(),
            denied: search.denied.clone(),
            excluded: search.excluded.clone(),
            filter: Filter::All(vec![Filter::Flags(Flags::LINK), !Filter::Flags(Flags::VENDORED)]),
            wait_limits: search.wait_limits,
            ..Search::default()
        };
        let mut rows = Vec::<Row>::new();
        self.backends.search(&links, scopes.cancel, &mut rows)?;
        Ok(PrivateFiles::new(rules, rows.iter().map(|link| link.path.to_path()).collect()))
    }
}

/// The file that a link leads to and a folder that holds it, if the caller may see that file.
fn follow_link(link: &RawPath, scopes: &Scopes) -> Option<(RawPath, RawPath)> {
    let target = scopes.admit(&link.to_path()).ok().filter(|it| it.kind == Kind::File)?.path;
    // These hold the environment of processes, and files that reading empties.
    if cfg!(unix) && (target.starts_with("/proc") || target.starts_with("/sys")) {
        return None;
    }
    let folder = scopes.root_of(&target).or_else(|| Some(target.parent()?.to_owned()))?;
    Some((folder.as_path().into(), target.as_path().into()))
}

/// Whether Everything may open files to answer. It has functions that we do not know, such as
/// `sha256:`, and gets those unless there are deny rules.
fn may_open_files(search: &Search) -> bool {
    search.filter.reads_contents()
        || search.filter.contains(&is_foreign_content)
        || (search.denied.is_empty() && search.filter.contains(&is_unknown_function))
}

/// Whether this is `ansicontent:` or one of its kin.
fn is_foreign_content(filter: &Filter) -> bool {
    let reads_disk = |word| Keyword::named(word).is_some_and(|keyword| keyword.cost == Cost::Disk);
    matches!(filter, Filter::Foreign(term) if term.split(':').rev().skip(1).any(reads_disk))
}

/// Adds the created and accessed times, which our index does not hold, to the rows that pass.
struct WithTimes<'a> {
    sink: &'a mut dyn Sink,
    /// `None` if the times are not wanted.
    mounts: Option<disk::Mounts<'a>>,
}

impl Sink for WithTimes<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let has_times = row.created.is_some() && row.accessed.is_some();
        if has_times || !self.mounts.as_mut().is_some_and(|mounts| mounts.can_touch(&row.path)) {
            return self.sink.row(row);
        }
        let mut row = row.clone();
        disk::add_times(&mut row);
        self.sink.row(&row)
    }

    fn indexing(&mut self, entries: u64) {
        self.sink.indexing(entries);
    }
}
