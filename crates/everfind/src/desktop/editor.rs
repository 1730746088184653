//! The command that opens files in the user's editor.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::programs::on_path;

const DEFAULT: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Edits `paths`, which are absolute, and the first at `line`. The editor is that of `VISUAL` or
/// `EDITOR`, split into words as a shell would.
pub fn command(paths: &[PathBuf], line: Option<u64>) -> Result<Command, String> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
    let chosen = chosen.into_iter().find(|it| !it.trim().is_empty()).unwrap_or(DEFAULT.into());
    let is_path = Path::new(&chosen).is_absolute() && Path::new(&chosen).is_file();
    // On Windows a backslash is a separator, and no escape.
    let line_of_shell = if cfg!(windows) { chosen.replace('\\', r"\\") } else { chosen.clone() };
    let words =
        if is_path { vec![chosen] } else { shlex::split(&line_of_shell).unwrap_or_default() };
    let [program, arguments @ ..] = &words[..] else {
        return Err("VISUAL or EDITOR is not a command; check its quotes".into());
    };
    // By itself, `Command` finds no `code.cmd`. It does quote a name safely for one.
    let found = on_path(program).next().filter(|_| cfg!(windows));
    let mut command = Command::new(found.unwrap_or(program.into()));
    command.args(arguments);
    let (Some(line), [first, rest @ ..]) = (line, paths) else {
        command.args(paths);
        return Ok(command);
    };
    let mut with_line = first.clone().into_os_string();
    with_line.push(format!(":{line}"));
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
    match &*name.to_ascii_lowercase() {
        "code" | "code-insiders" | "codium" | "cursor" => command.arg("--goto").arg(with_line),
        "hx" | "helix" | "subl" | "zed" => command.arg(with_line),
        "idea" | "kate" | "mate" => command.args(["--line", &line.to_string()]).arg(first),
        "notepad" | "open" => command.arg(first),
        _ => command.arg(format!("+{line}")).arg(first),
    };
    command.args(rest);
    Ok(command)
}
