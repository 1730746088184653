//! `everfind status`: what is indexed, what is wrong, and what to do about it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use everfind_core::escape::{printable, shown};
use everfind_core::{
    BackendStatus, CancelToken, Everfind, Micros, PathDiagnosis, Policy, RootStatus, Status,
};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::args::ScopeArgs;
use super::outcome::{Outcome, SUCCESS};
use super::output::{self, FAINT, GOOD, STRONG, WARNING};
use super::session::Session;
use crate::render::human;
use crate::render::json::describe_backend;
use crate::setup;

/// Everything that either form shows.
struct Report {
    status: Status,
    backend: BackendStatus,
    config_file: PathBuf,
    /// The rules that bind an agent, unless `config.toml` is broken.
    policy: Option<Arc<Policy>>,
    asked: Option<PathDiagnosis>,
}

pub fn run(path: Option<&Path>, as_json: bool) -> Outcome {
    let session = Session::open(&ScopeArgs::default())?;
    let report = Report::gather(&session.everfind, path)?;
    if as_json {
        output::json(&report.object())?;
    } else if let Some(asked) = &report.asked {
        writeln!(io::stdout(), "{}: {}", asked.path, asked.explanation)?;
    } else {
        report.print(&mut anstream::stdout().lock())?;
    }
    Ok(SUCCESS)
}

impl Report {
    fn gather(everfind: &Everfind, path: Option<&Path>) -> Outcome<Report> {
        let cancel = &CancelToken::default();
        let asked = path.map(|path| everfind.diagnose(path, cancel)).transpose()?;
        let (mut status, backend) = (everfind.status()?, everfind.backend_status(cancel));
        status.notes.extend(backend.note.clone());
        let policy = setup::builder().restrict(true).build()?.policy().ok();
        Ok(Report { status, backend, config_file: everfind.config_file(), policy, asked })
    }

    fn rules(&self, of: fn(&Policy) -> Vec<&str>) -> Vec<&str> {
        self.policy.as_deref().map(of).unwrap_or_default()
    }

    fn object(&self) -> Value {
        let status @ Status { daemon, .. } = &self.status;
        let mut object = json!({
            "backend": self.backend.name,
            "version": env!("CARGO_PKG_VERSION"),
            "notes": status.notes,
            "daemon": daemon.as_ref().map_or(json!({ "pid": null }), |daemon| json!({
                "pid": daemon.pid,
                "version": daemon.version,
                "uptimeSeconds": daemon.uptime_seconds,
                "clients": daemon.clients,
            })),
            "watches": {
                "used": status.watches_used,
                "budget": status.watch_budget,
                "fanotify": status.fanotify_marks,
                "inotify": status.watches_used - status.fanotify_marks,
            },
            "roots": status.roots.iter().map(root_object).collect::<Vec<_>>(),
            "configFile": self.config_file.to_string_lossy(),
            "exclude": self.rules(Policy::exclude_rules),
            "deny": self.rules(Policy::deny_rules),
            "private": self.rules(Policy::private_rules),
        });
        if self.backend.everything.is_some() && self.backend.name != "index" {
            describe_backend(&self.backend, &mut object["everything"]);
        }
        if let Some(asked) = &self.asked {
            object["path"] = json!(asked);
        }
        object
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let status @ Status { daemon, .. } = &self.status;
        let mut fact =
            |label: &str, text: &str| writeln!(out, "{STRONG}{label:10}{STRONG:#}{text}");
        fact("Backend", &format!("{}, everfind {}", self.backend.name, env!("CARGO_PKG_VERSION")))?;
        if let Some(everything) = &self.backend.everything {
            fact("Engine", &format!("Everything {} is running", everything.version))?;
        }
        match daemon {
            Some(daemon) => fact("Daemon", &format!("running as process {}", daemon.pid))?,
            None => fact("Daemon", "not running; a query starts it")?,
        }
        if status.watches_used > 0 {
            fact("Watches", &watches_line(status))?;
        }
        let file = &self.config_file;
        let absent = if file.exists() { "" } else { " (absent, so the defaults apply)" };
        fact("Settings", &format!("{}{absent}", shown(file)))?;
        let excluded = self.rules(Policy::exclude_rules);
        if !excluded.is_empty() {
            fact("Excluded", &printable(excluded.join(", ").as_bytes()))?;
        }
        writeln!(out)?;
        let zone = TimeZone::system();
        for root in &status.roots {
            writeln!(out, "{STRONG}{}{STRONG:#}", printable(root.path.as_bytes()))?;
            writeln!(out, "  {}", root_line(root, &zone))?;
            let more = [contents_line(root), unwatched_line(root)];
            more.iter().flatten().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        if !status.roots.iter().any(|root| root.added) {
            let tip = "Searches cover the current folder; `everfind index add ~` widens that.";
            writeln!(out, "{FAINT}{tip}{FAINT:#}")?;
        }
        writeln!(out)?;
        if status.notes.is_empty() {
            writeln!(out, "{GOOD}All is well.{GOOD:#}")?;
        }
        status.notes.iter().try_for_each(|it| writeln!(out, "{WARNING}!{WARNING:#} {it}"))
    }
}

fn root_object(root: &RootStatus) -> Value {
    let spell = |time: Option<Micros>| timestamp(time).map(|time| time.to_string());
    json!({
        "path": root.path.to_string(),
        "added": root.added,
        "loaded": root.loaded,
        "indexing": root.indexing,
        "entries": root.entries,
        "folders": root.folders,
        "indexBytes": root.index_bytes,
        "contentIndexBytes": root.content_index_bytes,
        "contentFilesLeft": root.content_files_left,
        "changes": root.changes,
        "watcher": root.watcher,
        "unwatchedFolders": root.unwatched_folders,
        "namesCheckedAt": spell(root.names_checked_at),
        "metadataCheckedAt": spell(root.metadata_checked_at),
        "savedAt": spell(root.saved_at),
    })
}

fn root_line(root: &RootStatus, zone: &TimeZone) -> String {
    let state = match root {
        RootStatus { indexing: true, .. } => "being indexed".to_owned(),
        RootStatus { loaded: true, .. } if root.unwatched_folders >= root.folders => {
            "not watched".to_owned()
        }
        RootStatus { loaded: true, unwatched_folders: 1.., .. } => {
            let watched = human::number(root.folders - root.unwatched_folders);
            let (all, watcher) = (human::number(root.folders), root.watcher.replace('+', " and "));
            format!("{watched} of {all} folders watched with {watcher}")
        }
        RootStatus { loaded: true, .. } => {
            format!("watched with {}", root.watcher.replace('+', " and "))
        }
        _ => format!("saved {}, and checked on its next use", human::minute(root.saved_at, zone)),
    };
    let entries = human::counted(root.entries, "entry", "entries");
    let kind = if root.added { "added" } else { "cached" };
    match root.index_bytes {
        0 => format!("{kind}, {entries}, {state}"),
        bytes => format!("{kind}, {entries}, index of {}, {state}", human::size(bytes)),
    }
}

fn contents_line(root: &RootStatus) -> Option<String> {
    let size = human::size(root.content_index_bytes);
    match root.content_files_left {
        0 => (root.content_index_bytes > 0).then(|| format!("content index of {size}")),
        left => {
            let left = human::counted(left, "file", "files");
            Some(format!("content index of {size} so far, with {left} left to read"))
        }
    }
}

fn watches_line(status: &Status) -> String {
    let [used, marks, budget] =
        [status.watches_used, status.fanotify_marks, status.watch_budget].map(|it| it as u64);
    format!(
        "{} of {}: {} and {}",
        human::number(used),
        human::number(budget),
        human::counted(marks, "fanotify mark", "fanotify marks"),
        human::counted(used - marks, "inotify watch", "inotify watches")
    )
}

/// How old the unwatched part of a root is, if it has one that was checked.
fn unwatched_line(root: &RootStatus) -> Option<String> {
    let age = |time| {
        let age = Timestamp::now().duration_since(timestamp(time)?);
        Some(format!("{} ago", indicatif::HumanDuration(age.unsigned_abs())))
    };
    let names = age(root.names_checked_at)?;
    let metadata = age(root.metadata_checked_at).unwrap_or_else(|| "not yet".to_owned());
    Some(format!(
        "in the unwatched folders, names were checked {names}, sizes and dates {metadata}"
    ))
}

fn timestamp(time: Option<Micros>) -> Option<Timestamp> {
    Timestamp::from_microsecond(time?).ok()
}
