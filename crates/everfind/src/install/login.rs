//! The file that has the system run `everfind daemon start` at login.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use everfind_core::host::{HOME_VARIABLE, SETTING_VARIABLES};

use super::change::Change;
use super::error::Error;
use super::host::{Server, app_data, xdg_config};
use crate::variables::variable;

/// Distinguishes everfind's file from one of that name which the user wrote.
const MARKER: &str = "Written by: everfind daemon enable";

/// What starts programs at login.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Systemd,
    Launchd,
    StartupFolder,
}

const MANAGER: Manager = match (cfg!(windows), cfg!(target_os = "macos")) {
    (true, _) => Manager::StartupFolder,
    (_, true) => Manager::Launchd,
    _ => Manager::Systemd,
};

type Variables = Vec<(&'static str, String)>;

/// Writes the login entry, with everfind's variables as they are set now. Returns its path.
pub fn enable() -> Result<PathBuf, Error> {
    let mut entry = read_own()?;
    let failed = |cause| Error::Io { path: entry.path.clone(), cause };
    let program = text(&Server::this_program().map_err(failed)?)?;
    let mut variables = Variables::new();
    for name in [HOME_VARIABLE].into_iter().chain(SETTING_VARIABLES) {
        let Some(value) = variable(name) else { continue };
        let value = match name {
            HOME_VARIABLE => std::path::absolute(value).map_err(failed)?,
            _ => value.into(),
        };
        variables.push((name, text(&value)?));
    }
    entry.after = Some(match MANAGER {
        Manager::Systemd if program.contains(['\'', '\\']) => {
            return Err(Error::UnquotablePath(program.into()));
        }
        Manager::Systemd => systemd_unit(&program, &variables),
        Manager::Launchd => launchd_agent(&program, &variables),
        Manager::StartupFolder => startup_script(&program, &variables),
    });
    entry.check()?;
    entry.apply()?;
    #[cfg(unix)]
    if let Some(link) = unlink(&entry.path)? {
        let made = link.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| std::os::unix::fs::symlink(&entry.path, &link))
            .map_err(|cause| Error::Io { path: link, cause })?;
    }
    Ok(entry.path)
}

/// Deletes the login entry. Returns its path, if there was one.
pub fn disable() -> Result<Option<PathBuf>, Error> {
    let entry = Change { after: None, ..read_own()? };
    unlink(&entry.path)?;
    entry.before.is_some().then(|| entry.apply().map(|()| entry.path.clone())).transpose()
}

/// Whether this system lacks the program that would read the entry.
pub fn lacks_manager() -> bool {
    MANAGER == Manager::Systemd && !Path::new("/run/systemd/system").exists()
}

fn read_own() -> Result<Change, Error> {
    let home = env::home_dir().ok_or(Error::NoHome)?;
    let entry = Change::read(match MANAGER {
        Manager::Systemd => xdg_config(&home).join("systemd/user/everfind.service"),
        Manager::Launchd => home.join("Library/LaunchAgents/everfind.plist"),
        Manager::StartupFolder => {
            app_data(&home).join(r"Microsoft\Windows\Start Menu\Programs\Startup\everfind.cmd")
        }
    })?;
    match &entry.before {
        Some(text) if !text.contains(MARKER) => {
            Err(entry.refuse("everfind did not write it, and it must be moved away first".into()))
        }
        _ => Ok(entry),
    }
}

/// Removes the link that enables a systemd unit, as `systemctl` would. Returns where it belongs.
fn unlink(unit: &Path) -> Result<Option<PathBuf>, Error> {
    if MANAGER != Manager::Systemd {
        return Ok(None);
    }
    let link = unit.with_file_name("default.target.wants/everfind.service");
    match fs::remove_file(&link) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::Io { path: link, cause })
        }
        _ => Ok(Some(link)),
    }
}

fn text(path: &Path) -> Result<String, Error> {
    let text = path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || c == '"'));
    text.map(str::to_owned).ok_or_else(|| Error::UnquotablePath(path.to_owned()))
}

/// The daemon outlives `daemon start`, and `RemainAfterExit` keeps systemd from ending it.
fn systemd_unit(program: &str, variables: &Variables) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('%', "%%"));
    let set =
        |(name, value): &(_, _)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
    let (program, variables) = (quoted(program), String::from_iter(variables.iter().map(set)));
    format!(
        "# {MARKER}
[Unit]
Description=everfind's file index

[Service]
Type=oneshot
RemainAfterExit=yes
{variables}ExecStart={program} daemon start
ExecStop={program} daemon stop

[Install]
WantedBy=default.target
"
    )
}

/// Unless a job is `Interactive`, launchd throttles it, and searches wait for the daemon.
fn launchd_agent(program: &str, variables: &Variables) -> String {
    let string = |text: &str| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("<string>{text}</string>")
    };
    let set = |(name, value): &(_, String)| format!("<key>{name}</key>{}", string(value));
    let (program, variables) = (string(program), String::from_iter(variables.iter().map(set)));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {MARKER} -->
<plist version="1.0"><dict>
  <key>Label</key><string>everfind</string>
  <key>ProgramArguments</key><array>{program}<string>daemon</string><string>start</string></array>
  <key>EnvironmentVariables</key><dict>{variables}</dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict></plist>
"#
    )
}

/// `chcp` has cmd.exe read the lines after it as UTF-8.
fn startup_script(program: &str, variables: &Variables) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('%', "%%"));
    let set = |(name, value): &(_, _)| format!("@set {}\r\n", quoted(&format!("{name}={value}")));
    let (program, variables) = (quoted(program), String::from_iter(variables.iter().map(set)));
    format!("@rem {MARKER}\r\n@chcp 65001 >nul\r\n{variables}@{program} daemon start\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_keeps_a_path_as_text() {
        let variables = vec![(HOME_VARIABLE, r"/a\b 50% <&>".to_owned())];
        let unit = systemd_unit("/x y/%h", &variables);
        assert!(unit.contains(r#"Environment="EVERFIND_HOME=/a\\b 50%% <&>""#), "{unit}");
        assert!(unit.contains(r#"ExecStart="/x y/%%h" daemon start"#), "{unit}");
        let agent = launchd_agent("/R&D/everfind", &variables);
        assert!(agent.contains(r"<string>/a\b 50% &lt;&amp;&gt;</string>"), "{agent}");
        assert!(agent.contains("<array><string>/R&amp;D/everfind</string>"), "{agent}");
        let script = startup_script(r"C:\%OS%\everfind.exe", &variables);
        assert!(script.contains(r#"@set "EVERFIND_HOME=/a\b 50%% <&>""#), "{script}");
        assert!(script.contains(r#"@"C:\%%OS%%\everfind.exe" daemon start"#), "{script}");
    }
}
