//! Answers "why is this file missing?" for one path.
//!
//! The reasons are tried from the policy inwards, so that what is said of a hidden place is the
//! same whether or not anything is there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_query::{Backend, Field, Filter, Gap, Page, WaitLimits, Warning};
use everfind_query::{CancelToken, RawPath, Rules, Scope, Search};
use serde::Serialize;

use super::scope::{SavedEntry, Scopes, exactly, exclusion, scope};
use super::{Failure, Request, Service, notes};
use crate::escape::{clipped, shown};
use crate::place::{self, Kind};

const INDEX_WAIT: Duration = Duration::from_secs(2);

/// Whether searches can find a path, and if not, why.
#[derive(Clone, Debug, Serialize)]
pub struct Whereabouts {
    /// The path that was asked about, safe to show.
    pub path: String,
    /// The reason in a word.
    pub state: State,
    /// The reason, and what to do about it, safe to show.
    pub explanation: String,
}

/// The reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Outside,
    Denied,
    BehindLink,
    Excluded,
    Unreadable,
    Missing,
    NotIndexed,
    Present,
}

type Verdict = (State, String);

impl Service {
    /// Whether searches can find `typed`, and if not, why.
    pub fn whereabouts(&self, typed: &Path, cancel: &CancelToken) -> Result<Whereabouts, Failure> {
        let settings = self.settings()?;
        let cancel = &cancel.within(settings.limits.timeout);
        let scopes = self.scopes(&settings, cancel);
        let readings = match scopes.readings(typed) {
            Err(Failure::Denied(reason)) => return Ok(told(typed, (State::Outside, reason))),
            other => other?,
        };
        let mut verdicts = Vec::new();
        for path in readings {
            verdicts.push(told(&path, self.judge(&path, &scopes)?));
        }
        let rank = |found: &Whereabouts| match found.state {
            State::Outside => 2,
            State::Missing => 1,
            _ => 0,
        };
        verdicts.into_iter().min_by_key(rank).ok_or_else(|| scopes.outside())
    }

    fn judge(&self, typed: &Path, scopes: &Scopes) -> Result<Verdict, Failure> {
        if let Some(link) = self.link_on_the_way(typed, scopes)? {
            let real =
                scopes.admit(typed).map(|found| format!("; it leads to {}", shown(&found.path)));
            let reason = format!("{} is a link, which searches do not follow", shown(&link));
            let remedy = self.way_behind(&link, scopes).unwrap_or_default();
            return Ok((State::BehindLink, reason + &real.unwrap_or_default() + &remedy));
        }
        let path = entry(typed, scopes)?;
        let root = match scopes.settings.roots {
            Some(_) => match scopes.root_of(&path) {
                None => return Ok((State::Outside, scopes.outside().to_string())),
                root => root,
            },
            None => self.indexed_root_of(&path)?,
        };
        if let Err(refusal) = scopes.refuse_if_denied(&path) {
            return Ok((State::Denied, refusal.to_string()));
        }
        let excluded = Rules::new(&scopes.settings.excluded).unwrap_or_default();
        if let Some(rule) = exclusion(&excluded, &path, root.as_deref()) {
            let rule = clipped(rule.written.as_bytes());
            let reason =
                format!("the exclude rule `{rule}` in config.toml leaves it out of the index");
            return Ok((State::Excluded, reason));
        }
        if let Some(verdict) = fault_on_disk(&path, root.as_deref(), scopes) {
            let saved = (verdict.0 == State::Missing).then(|| self.saved_entry(&path, scopes));
            return Ok(saved.flatten().map_or(verdict, on_unplugged_drive));
        }
        match root {
            Some(root) if root == path => {
                Ok((State::Present, "it is a root; searches look below it".into()))
            }
            Some(root) => {
                let (state, reason) = self.ask_index(&path, &root, scopes)?;
                let remedy = self.way_behind(&path, scopes);
                let link =
                    remedy.map(|it| format!(". It is a link, which searches do not follow{it}"));
                Ok((state, reason + &link.unwrap_or_default()))
            }
            None => {
                let reason = "it is in no indexed folder; a search there, or `everfind index add`, indexes it";
                Ok((State::NotIndexed, reason.to_owned()))
            }
        }
    }

    /// How to search what lies behind `link`, if it leads to a folder that the caller may see.
    fn way_behind(&self, link: &Path, scopes: &Scopes) -> Option<String> {
        let target =
            scopes.admit(link).ok().filter(|to| to.kind == Kind::Folder && to.path != link)?;
        let name = shown(&target.path);
        Some(match self.is_in_default_scope(&target.path, scopes) {
            true => format!(". Searches find what lies behind it under {name}"),
            false => format!(". To search what lies behind it, run `everfind index add` on {name}"),
        })
    }

    /// The first visible link that `typed` passes through inside a root.
    fn link_on_the_way(&self, typed: &Path, scopes: &Scopes) -> Result<Option<PathBuf>, Failure> {
        const MAX_STEPS: usize = 256;
        let above: Vec<_> = typed.ancestors().skip(1).collect();
        for folder in above.into_iter().rev().take(MAX_STEPS) {
            let at = entry(folder, scopes)?;
            if scopes.refuse_if_denied(&at).is_err()
                || at.parent().is_none_or(|p| scopes.admit(p).is_err())
            {
                continue;
            }
            let target = scopes.resolve(&at)?.path;
            if target != at
                && (scopes.settings.roots.is_some() || self.indexed_root_of(&at)?.is_some())
            {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    fn indexed_root_of(&self, path: &Path) -> Result<Option<PathBuf>, Failure> {
        if self.backends.everything_runs() {
            return Ok(path.ancestors().nth(1).map(Path::to_owned));
        }
        let roots = self.backends.status()?.index.roots.into_iter().map(|root| root.path.to_path());
        Ok(roots
            .filter(|root| place::lies_in(path, root))
            .max_by_key(|root| root.as_os_str().len()))
    }

    fn is_in_default_scope(&self, path: &Path, scopes: &Scopes) -> bool {
        let excluded = Rules::new(&scopes.settings.excluded).unwrap_or_default();
        let reaches = |scope: &Scope| {
            let scope = scope.path.to_path();
            place::lies_in(path, &scope) && exclusion(&excluded, path, Some(&scope)).is_none()
        };
        let chosen = self.choose_scopes(&Request::default(), scopes);
        chosen.is_ok_and(|it| it.scopes.is_empty() || it.scopes.iter().any(reaches))
    }

    fn ask_index(&self, path: &Path, root: &Path, scopes: &Scopes) -> Result<Verdict, Failure> {
        let (raw, settings) = (RawPath::from(path), scopes.settings);
        let search = Search {
            scopes: vec![scope(root.into())],
            denied: settings.denied.clone(),
            excluded: settings.excluded.clone(),
            filter: Filter::All(vec![
                exactly(Field::Name, raw.name()),
                exactly(Field::Path, raw.as_bytes()),
            ]),
            page: Page::NONE,
            wait_limits: WaitLimits {
                indexing: Some(INDEX_WAIT.min(settings.limits.index_wait)),
                checking: settings.limits.check_wait,
            },
            ..Search::default()
        };
        let mut summary = self.backends.search(&search, scopes.cancel, &mut Vec::new())?;
        if summary.total > 0 {
            let reason = if self.is_in_default_scope(path, scopes) {
                "it is indexed, and searches find it"
            } else {
                "it is indexed, but outside the default scope; name a folder above it, as `--in` \
                 does, or `everfind index add` one"
            };
            return Ok((State::Present, reason.to_owned()));
        }
        summary.warnings.retain(|warning| {
            !matches!(warning, Warning::Gap { kind: Gap::Excluded | Gap::Unreadable, .. })
        });
        let reasons = notes::warnings(&summary.warnings).join(" ");
        Ok((
            State::NotIndexed,
            format!("it exists, but is not in the index yet. {reasons}").trim().to_owned(),
        ))
    }
}

fn on_unplugged_drive(entry: SavedEntry) -> Verdict {
    let (state, outcome) = match entry {
        SavedEntry::Missing => (State::Missing, "its saved index does not have it"),
        _ => (State::Present, "searches find it in the saved index"),
    };
    (state, format!("its drive is not mounted, and {outcome}"))
}

/// `typed` with the folders above it resolved. A link is an entry of its own.
fn entry(typed: &Path, scopes: &Scopes) -> Result<PathBuf, Failure> {
    let whole = scopes.resolve(typed)?.path;
    let (Some(parent), Some(name)) = (typed.parent(), typed.file_name()) else { return Ok(whole) };
    let entry = scopes.resolve(parent)?.path.join(name);
    let is_root_by_another_name =
        scopes.root_of(&entry).is_none() && scopes.root_of(&whole).is_some();
    let is_same = whole.as_os_str().eq_ignore_ascii_case(&entry);
    Ok(if is_root_by_another_name || is_same { whole } else { entry })
}

/// What the disk has against `path`, without touching a remote mount from this process.
fn fault_on_disk(path: &Path, root: Option<&Path>, scopes: &Scopes) -> Option<Verdict> {
    let is_local =
        |path: &Path| !matches!(place::locate(path, &scopes.settings.deny).kind, Kind::Remote(_));
    let above: Vec<_> = path
        .ancestors()
        .skip(1)
        .take_while(|at| root.is_none_or(|root| at.starts_with(root)))
        .collect();
    let is_locked = |folder: &&Path| {
        is_local(folder)
            && folder
                .read_dir()
                .is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied)
    };
    if let Some(locked) = above.into_iter().rev().find(is_locked) {
        return Some((State::Unreadable, format!("this user may not list {}", shown(locked))));
    }
    let found = scopes.resolve(path).ok()?;
    match found.kind {
        _ if found.path != path => None,
        Kind::Missing => Some((State::Missing, "nothing is there on the disk".to_owned())),
        Kind::Unreachable(cause) if !path.is_symlink() => {
            Some((State::Unreadable, format!("it cannot be reached: {cause}")))
        }
        _ => None,
    }
}

fn told(path: &Path, (state, explanation): Verdict) -> Whereabouts {
    Whereabouts { path: shown(path), state, explanation }
}
