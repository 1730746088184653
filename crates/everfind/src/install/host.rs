//! The agent hosts: where each keeps its settings and skills, and the form of its server entry.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::error::Error;
use crate::programs::on_path;
use crate::variables::{is_set, path_variable};

/// The name of the server in a host's settings, and of the skill's folder.
pub const SERVER_NAME: &str = "everfind";

/// A program that can start an MCP server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    Cursor,
    #[value(aliases = ["code", "vs-code"])]
    Vscode,
    ClaudeDesktop,
}

/// The server that a host is to start.
pub struct Server {
    /// The everfind binary.
    pub program: PathBuf,
    /// The folders that its tools may see.
    pub roots: Vec<PathBuf>,
    /// `EVERFIND_HOME`, if the user has set it. Some hosts start servers without the user's
    /// variables.
    pub home: Option<PathBuf>,
}

/// Where a host keeps the current user's files.
pub struct HostPaths {
    /// The folder that the host creates when it first runs.
    folder: PathBuf,
    /// Where a new entry goes.
    pub settings: PathBuf,
    /// A second file that the host merges with it, which may hold an entry too.
    pub merged: Option<PathBuf>,
    /// The file that is read instead when the host's window is on another machine. It gets an entry
    /// of its own.
    pub remote: Option<PathBuf>,
    /// The host's own folder of skills, so that uninstalling from one host does not affect another.
    pub skills: Option<PathBuf>,
}

/// The keys that we set in a server's entry, each with its value.
type Entry = Vec<(&'static [&'static str], Value)>;

impl Host {
    /// The product name.
    pub fn title(self) -> &'static str {
        match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex",
            Host::Gemini => "Gemini CLI",
            Host::Opencode => "OpenCode",
            Host::Cursor => "Cursor",
            Host::Vscode => "VS Code",
            Host::ClaudeDesktop => "Claude Desktop",
        }
    }

    /// Whether this user has its settings, or has it on `PATH`.
    pub fn is_present(self) -> Result<bool, Error> {
        let command = match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Gemini => "gemini",
            Host::Opencode => "opencode",
            Host::Cursor => "cursor",
            Host::Vscode => "code",
            Host::ClaudeDesktop => "claude-desktop",
        };
        let paths = self.paths()?;
        let is_server = paths.remote.is_some_and(|file| file.parent().is_some_and(Path::is_dir));
        Ok(paths.folder.is_dir()
            || paths.settings.exists()
            || is_server
            || on_path(command).next().is_some())
    }

    /// What the user must do so that a change to its settings lasts.
    pub(super) fn caution(self) -> Option<String> {
        (self == Host::ClaudeDesktop).then(|| {
            "A running Claude Desktop overwrites its settings. If it was running, quit it \
             (closing its window is not enough), and run this command again."
                .to_owned()
        })
    }

    /// The key that holds its servers.
    pub(super) fn table(self) -> &'static str {
        match self {
            Host::Codex => "mcp_servers",
            Host::Opencode => "mcp",
            Host::Vscode => "servers",
            _ => "mcpServers",
        }
    }

    pub(super) fn entry(self, server: &Server) -> Result<Entry, Error> {
        let mut command = vec![self.literal(&server.program)?, "mcp"];
        for root in &server.roots {
            command.extend(["--root", self.literal(root)?]);
        }
        let mut entry: Entry = match self {
            Host::Claude | Host::Cursor | Host::Vscode => vec![(&["type"], json!("stdio"))],
            Host::Opencode => vec![(&["type"], json!("local"))],
            _ => vec![],
        };
        if self == Host::Opencode {
            entry.push((&["command"], json!(command)));
        } else {
            entry.push((&["command"], json!(command[0])));
            entry.push((&["args"], json!(command[1..])));
        }
        if self == Host::Codex {
            // Otherwise the model must search for the tools before it can call one.
            entry.push((&["omit_tools_from"], json!(["deferred"])));
        }
        if let Some(home) = &server.home {
            entry.push((self.home_keys(), json!(self.literal(home)?)));
        }
        Ok(entry)
    }

    /// Where an entry holds `EVERFIND_HOME`.
    pub(super) fn home_keys(self) -> &'static [&'static str] {
        match self {
            Host::Opencode => &["environment", everfind_core::host::HOME_VARIABLE],
            _ => &["env", everfind_core::host::HOME_VARIABLE],
        }
    }

    /// The path as text, unless the host would expand a variable in it. No host can escape one.
    fn literal(self, path: &Path) -> Result<&str, Error> {
        let text = path.to_str().ok_or_else(|| Error::NotUnicode(path.to_owned()))?;
        let starts_a_name = |c: char| c.is_ascii_alphanumeric() || "_{".contains(c);
        let has_variable = match self {
            Host::Claude | Host::Cursor | Host::Vscode => text.contains("${"),
            Host::Gemini => text.split('$').skip(1).any(|rest| rest.starts_with(starts_a_name)),
            Host::Opencode => text.contains("{env:") || text.contains("{file:"),
            Host::Codex | Host::ClaudeDesktop => false,
        };
        if has_variable {
            return Err(Error::VariableInPath { host: self.title(), path: path.to_owned() });
        }
        Ok(text)
    }

    pub(super) fn paths(self) -> Result<HostPaths, Error> {
        let home = env::home_dir().ok_or(Error::NoHome)?;
        let in_folder = |folder: PathBuf, settings: &str| HostPaths {
            settings: folder.join(settings),
            merged: None,
            remote: None,
            skills: Some(folder.join("skills")),
            folder,
        };
        Ok(match self {
            Host::Claude => {
                let custom = path_variable("CLAUDE_CONFIG_DIR");
                let folder = custom.clone().unwrap_or(home.join(".claude"));
                // If this legacy file exists, it is the only one that is read.
                let legacy = Some(folder.join(".config.json")).filter(|file| file.exists());
                let settings = legacy.unwrap_or(custom.unwrap_or(home).join(".claude.json"));
                HostPaths { settings, ..in_folder(folder, "") }
            }
            Host::Codex => {
                in_folder(path_variable("CODEX_HOME").unwrap_or(home.join(".codex")), "config.toml")
            }
            Host::Gemini => in_folder(
                path_variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
                "settings.json",
            ),
            Host::Opencode => {
                let folder = xdg_config(&home).join("opencode");
                let [json, jsonc] = ["opencode.json", "opencode.jsonc"];
                if folder.join(jsonc).exists() {
                    HostPaths { merged: Some(folder.join(json)), ..in_folder(folder, jsonc) }
                } else {
                    in_folder(folder, json)
                }
            }
            Host::Cursor => in_folder(home.join(".cursor"), "mcp.json"),
            Host::Vscode => {
                let folder = app_data(&home).join("Code").join("User");
                let skills = Some(home.join(".copilot").join("skills"));
                let server = home.join(".vscode-server");
                let is_remote = server.is_dir()
                    || ["WSL_DISTRO_NAME", "SSH_CONNECTION"].into_iter().any(is_set);
                let remote = is_remote.then(|| server.join("data").join("User").join("mcp.json"));
                HostPaths { skills, remote, ..in_folder(folder, "mcp.json") }
            }
            Host::ClaudeDesktop => {
                let (name, usual) = ("claude_desktop_config.json", app_data(&home).join("Claude"));
                // Until the package has its own copy it reads the usual file, which a new copy
                // would hide.
                let is_read = |own: &PathBuf| own.join(name).exists() || !usual.join(name).exists();
                let folder = msix_claude_folder().filter(is_read).unwrap_or(usual);
                HostPaths { skills: None, ..in_folder(folder, name) }
            }
        })
    }
}

impl Server {
    /// This binary, by its name on `PATH` if it has one there: a package manager's link survives an
    /// upgrade, and the versioned folder that it points to does not.
    pub fn this_program() -> std::io::Result<PathBuf> {
        let program = env::current_exe()?;
        let resolved = program.canonicalize()?;
        let is_this = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == resolved);
        Ok(on_path(SERVER_NAME).find(is_this).unwrap_or(program))
    }
}

/// Where desktop programs keep their settings.
pub(super) fn app_data(home: &Path) -> PathBuf {
    if cfg!(windows) {
        path_variable("APPDATA").unwrap_or(home.join(r"AppData\Roaming"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        xdg_config(home)
    }
}

/// Installed as an MSIX package, Claude Desktop reads a private copy of `%APPDATA%`.
fn msix_claude_folder() -> Option<PathBuf> {
    let packages = path_variable("LOCALAPPDATA").filter(|_| cfg!(windows))?.join("Packages");
    let mut packages = packages.read_dir().ok()?.flatten();
    let package = packages.find(|it| it.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(package.path().join(r"LocalCache\Roaming\Claude"))
}

pub(super) fn xdg_config(home: &Path) -> PathBuf {
    path_variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config"))
}
