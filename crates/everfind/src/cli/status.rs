//! `everfind status`: what is indexed, what is wrong, and what to do about it.

use std::io::{self, Write};
use std::path::Path;

use everfind_live::RootStatus;
use everfind_query::{CancelToken, Gap, PathRule, RawPath, Warning};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::args::Place;
use super::output::{FAINT, GOOD, STRONG, WARNING};
use super::{Outcome, Session, output};
use crate::backends::{self, Status};
use crate::display::human;
use crate::display::json::describe_backend;
use crate::escape::{clipped, printable, shown};
use crate::home::Home;
use crate::service::{Policy, Service, Whereabouts, notes};

/// Everything that either form shows.
struct Report {
    home: Home,
    status: Status,
    backend: backends::Report,
    excluded: Vec<String>,
    denied: Vec<String>,
    /// What is wrong, each with its remedy.
    problems: Vec<String>,
    asked: Option<Whereabouts>,
}

pub fn run(path: Option<&Path>, as_json: bool) -> Outcome {
    let session = Session::open(&Place::default())?;
    let report = Report::gather(&session.service, path)?;
    if as_json {
        output::json(&report.object())?;
    } else if let Some(asked) = &report.asked {
        writeln!(io::stdout(), "{}: {}", asked.path, asked.explanation)?;
    } else {
        report.print(&mut anstream::stdout().lock())?;
    }
    Ok(super::SUCCESS)
}

impl Report {
    fn gather(service: &Service, path: Option<&Path>) -> Outcome<Report> {
        let asked =
            path.map(|path| service.whereabouts(path, &CancelToken::default())).transpose()?;
        let home = Home::locate().map_err(super::failed)?;
        let status = service.backends().status()?;
        let mut problems = problems(&status, &home);
        problems.extend(service.notes_on_added_links(&status, None));
        let backend = service.backends().report(&CancelToken::default());
        problems
            .extend(backend.trouble.as_ref().map(|trouble| printable(trouble.as_bytes()).into()));
        let written = |rules: &[PathRule]| rules.iter().map(|rule| rule.written.clone()).collect();
        // No deny rule binds the command line unless it asks, so these are the ones for agents.
        let (excluded, denied) = match Service::new(Policy::user(true, &[]))?.settings() {
            Ok(settings) => (written(&settings.excluded), written(&settings.denied)),
            Err(failure) => {
                problems.insert(0, failure.to_string());
                Default::default()
            }
        };
        Ok(Report { home, status, backend, excluded, denied, problems, asked })
    }

    fn object(&self) -> Value {
        let Status { daemon, index, .. } = &self.status;
        let mut object = json!({
            "backend": self.backend.backend,
            "version": env!("CARGO_PKG_VERSION"),
            "notes": self.problems,
            "daemon": daemon.as_ref().map_or(json!({ "pid": null }), |daemon| json!({
                "pid": daemon.pid,
                "version": daemon.version,
                "uptimeSeconds": daemon.uptime_seconds,
                "clients": daemon.clients,
            })),
            "watches": { "used": index.watches_used, "budget": index.watch_budget },
            "roots": index.roots.iter().map(root_object).collect::<Vec<_>>(),
            "configFile": self.home.config_file().to_string_lossy(),
            "exclude": self.excluded,
            "deny": self.denied,
        });
        if self.backend.status.is_some() && self.backend.backend != "index" {
            describe_backend(&self.backend, &mut object["everything"]);
        }
        if let Some(asked) = &self.asked {
            object["path"] = json!(asked);
        }
        object
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let Status { daemon, index, .. } = &self.status;
        let mut fact =
            |label: &str, text: &str| writeln!(out, "{STRONG}{label:10}{STRONG:#}{text}");
        fact(
            "Backend",
            &format!("{}, everfind {}", self.backend.backend, env!("CARGO_PKG_VERSION")),
        )?;
        if let Some(everything) = &self.backend.status {
            fact("Engine", &format!("Everything {} is running", everything.version))?;
        }
        match daemon {
            Some(daemon) => fact("Daemon", &format!("running as process {}", daemon.pid))?,
            None => fact("Daemon", "not running; a query starts it")?,
        }
        if index.watches_used > 0 {
            let [used, budget] = [index.watches_used, index.watch_budget].map(|it| it as u64);
            fact("Watches", &format!("{} of {}", human::number(used), human::number(budget)))?;
        }
        let file = self.home.config_file();
        let absent = if file.exists() { "" } else { " (absent, so the defaults apply)" };
        fact("Settings", &format!("{}{absent}", shown(&file)))?;
        if !self.excluded.is_empty() {
            fact("Excluded", &printable(self.excluded.join(", ").as_bytes()))?;
        }
        writeln!(out)?;
        let zone = TimeZone::system();
        for root in &index.roots {
            writeln!(out, "{STRONG}{}{STRONG:#}", printable(root.path.as_bytes()))?;
            writeln!(out, "  {}", root_line(root, &zone))?;
        }
        if !index.roots.iter().any(|root| root.added) {
            let tip = "Searches cover the current folder; `everfind index add ~` widens that.";
            writeln!(out, "{FAINT}{tip}{FAINT:#}")?;
        }
        writeln!(out)?;
        if self.problems.is_empty() {
            writeln!(out, "{GOOD}All is well.{GOOD:#}")?;
        }
        self.problems.iter().try_for_each(|it| writeln!(out, "{WARNING}!{WARNING:#} {it}"))
    }
}

fn root_object(root: &RootStatus) -> Value {
    let saved_at = root.saved_at.and_then(|time| jiff::Timestamp::from_microsecond(time).ok());
    json!({
        "path": root.path.to_string(),
        "added": root.added,
        "loaded": root.loaded,
        "indexing": root.indexing,
        "entries": root.entries,
        "folders": root.folders,
        "indexBytes": root.index_bytes,
        "changes": root.changes,
        "watcher": root.watcher,
        "unwatchedFolders": root.unwatched_folders,
        "savedAt": saved_at.map(|time| time.to_string()),
    })
}

fn root_line(root: &RootStatus, zone: &TimeZone) -> String {
    let state = match root {
        RootStatus { indexing: true, .. } => "being indexed".to_owned(),
        RootStatus { loaded: true, .. } => format!("followed by {}", root.watcher),
        _ => format!("saved {}, and checked on its next use", human::minute(root.saved_at, zone)),
    };
    let entries = human::counted(root.entries, "entry", "entries");
    let kind = if root.added { "added" } else { "cached" };
    match root.index_bytes {
        0 => format!("{kind}, {entries}, {state}"),
        bytes => format!("{kind}, {entries}, index of {}, {state}", human::size(bytes)),
    }
}

fn problems(status: &Status, home: &Home) -> Vec<String> {
    let mut problems = Vec::new();
    if let Some(trouble) = &status.trouble {
        problems.push(format!(
            "The daemon cannot be used, so each query checks the disk itself, which is slower: {}. \
             Its log is {}.",
            printable(trouble.trim_end_matches('.').as_bytes()),
            shown(&home.log_file())
        ));
    }
    if let Some(daemon) =
        status.daemon.as_ref().filter(|it| it.version != env!("CARGO_PKG_VERSION"))
    {
        let version = printable(daemon.version.as_bytes());
        problems
            .push(format!("The daemon is release {version}; `everfind daemon stop` renews it."));
    }
    let index = &status.index;
    for root in &index.roots {
        let name = clipped(root.path.as_bytes());
        let problem = root.save_error.as_ref().map(ToString::to_string);
        problems.extend(problem.map(|problem| format!("{name}: {problem}")));
        let mut warnings = root.warnings.clone();
        warnings.retain_mut(|warning| keep_if_not_added(warning, status));
        problems.extend(notes::warnings(&warnings));
        if root.warnings.contains(&Warning::Absent(root.path.clone())) {
            problems
                .push(format!("If {name} is gone for good, run `everfind index remove` on it."));
        } else if root.watcher.contains("inotify") {
            problems.extend(unwatched(root, index.watches_used as u64));
        }
    }
    problems
}

/// Drops from a gap the folders that were added by themselves, and so are searched after all. Says
/// whether anything is left to report.
fn keep_if_not_added(warning: &mut Warning, status: &Status) -> bool {
    let Warning::Gap { kind: Gap::Excluded, count, examples } = warning else { return true };
    let roots = &status.index.roots;
    let is_added = |path: &mut RawPath| roots.iter().any(|root| root.added && root.path == *path);
    *count = count.saturating_sub(examples.extract_if(.., is_added).count() as u64);
    *count > 0
}

/// A sentence for each reason why inotify leaves folders of this root out.
fn unwatched(root: &RootStatus, watches_used: u64) -> impl Iterator<Item = String> {
    let over_budget = root.unwatched_folders.saturating_sub(root.too_deep_folders);
    // everfind takes at most half of the limit.
    let limit = (4 * (watches_used + over_budget)).next_power_of_two().max(1 << 19);
    let raise = format!(
        "Raise the limit, as with `sudo sysctl fs.inotify.max_user_watches={limit}`, and any \
         EVERFIND_MAX_WATCHES; then run `everfind daemon stop`."
    );
    let shorten = "Their paths are too long to watch; move them up, or `exclude` them.".to_owned();
    let reasons = [(over_budget, raise), (root.too_deep_folders, shorten)];
    reasons.into_iter().filter(|(count, _)| *count > 0).map(|(count, remedy)| {
        let folders = human::counted(count, "folder", "folders");
        let name = clipped(root.path.as_bytes());
        format!("{folders} in {name} not watched, so answers there are slower or stale. {remedy}")
    })
}
