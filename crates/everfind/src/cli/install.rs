//! `everfind install` and `uninstall`: shows each change to a host's files, and makes it.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::args::InstallArgs;
use super::outcome::{Outcome, SUCCESS, failed};
use super::output;
use super::output::{BAD, FAINT, GOOD, STRONG, WARNING, printable_path};
use crate::install::{self, Change, Host, Plan, Server};
use crate::setup;
use crate::variables::variable;
use everfind_core::Everfind;
use everfind_core::escape::{self, printable};
use everfind_core::host::HOME_VARIABLE;

pub fn install(arguments: &InstallArgs) -> Outcome {
    let Some(host) = arguments.host else { return list() };
    // The server would refuse every search in a root that a deny rule covers.
    let everfind = setup::builder().restrict(true).build()?;
    let resolve = |root: &PathBuf| everfind.resolve_folder(root);
    let home = variable(HOME_VARIABLE);
    let server = Server {
        program: Server::this_program().map_err(failed)?,
        roots: arguments.roots.roots.iter().map(resolve).collect::<Result<_, _>>()?,
        home: home.map(std::path::absolute).transpose().map_err(failed)?,
    };
    let plan = install::install(host, &server)?;
    let title = host.title();
    let done = format!("{title} has everfind's tools from its next start.");
    let same = format!("{title} already has everfind; nothing changed.");
    carry_out(&plan, arguments.dry_run, &done, &same)?;
    if server.roots.is_empty() {
        output::note(
            "No --root was given, so the tools see only the `roots` in config.toml, \
             and refuse every search while there are none.",
        );
    }
    writeln!(anstream::stdout(), "{}", describe_access(&server.roots, &everfind)?)?;
    Ok(SUCCESS)
}

/// What the agent will be able to see and read.
fn describe_access(roots: &[PathBuf], everfind: &Everfind) -> Outcome<String> {
    let folders = match roots {
        [] => "the `roots` of config.toml".to_owned(),
        _ => escape::list(roots.iter().map(|root| printable_path(root)), 5),
    };
    let exceptions = match everfind.policy()?.has_default_rules() {
        true => {
            "Key stores such as .ssh are hidden, and it cannot read private files: .env, keys, \
             and the dot-files of your home folder."
        }
        false => {
            "Only the `deny` and `private` rules in force limit that, and config.toml lifts some \
             of their defaults; `everfind status --json` lists them."
        }
    };
    Ok(format!("The agent can see names and search file contents in {folders}.\n{exceptions}"))
}

pub fn uninstall(arguments: &InstallArgs) -> Outcome {
    let Some(host) = arguments.host else { return list() };
    let title = host.title();
    let done = format!("{title} no longer has everfind.");
    let same = format!("{title} does not have everfind; nothing changed.");
    carry_out(&install::uninstall(host)?, arguments.dry_run, &done, &same)?;
    Ok(SUCCESS)
}

fn carry_out(plan: &Plan, is_dry_run: bool, done: &str, same: &str) -> Outcome<()> {
    // The report waits for the end, so that a closed pipe cannot stop the work half done.
    let mut report = String::new();
    let outcome = plan.changes.iter().try_for_each(|change| {
        if !is_dry_run {
            change.apply()?;
        }
        report += &describe(change);
        Ok::<(), install::Error>(())
    });
    let written = write!(anstream::stdout(), "{report}");
    outcome?;
    written?;
    let summary = match plan.changes[..] {
        [] => same,
        _ if is_dry_run => "This was a dry run; nothing changed.",
        _ => done,
    };
    writeln!(anstream::stdout(), "{summary}")?;
    plan.warnings.iter().for_each(|warning| output::note(&printable(warning.as_bytes())));
    Ok(())
}

fn describe(change: &Change) -> String {
    let verb = match (&change.before, &change.after) {
        (None, _) => "create",
        (_, None) => "delete",
        _ => "update",
    };
    let mut text = format!("{STRONG}{verb} {}{STRONG:#}\n", printable_path(&change.path));
    for line in &change.lines {
        let style = if line.starts_with('+') { GOOD } else { BAD };
        text += &format!("  {style}{}{style:#}\n", printable(line.as_bytes()));
    }
    text
}

fn list() -> Outcome {
    let mut out = anstream::stdout().lock();
    let mut absent = Vec::new();
    for &host in Host::value_variants() {
        let name = host.to_possible_value().unwrap_or_default().get_name().to_owned();
        if !host.is_present()? {
            absent.push(name);
            continue;
        }
        let state = match install::is_registered(host) {
            Ok(true) => format!("{GOOD}has everfind{GOOD:#}"),
            Ok(false) => format!("add it with: everfind install {name} --root DIR"),
            Err(error) => format!("{WARNING}{}{WARNING:#}", failed(error)),
        };
        writeln!(out, "{STRONG}{name:15}{STRONG:#}{:16}{state}", host.title())?;
    }
    if absent.len() == Host::value_variants().len() {
        writeln!(out, "No agent host was found for this user.")?;
    }
    if !absent.is_empty() {
        let absent = absent.join(", ");
        writeln!(anstream::stderr(), "{FAINT}Not found, but can be named: {absent}{FAINT:#}")?;
    }
    Ok(SUCCESS)
}
