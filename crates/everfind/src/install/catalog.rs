//! The agent hosts: where each keeps its settings and skills, and how it wants a server described.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Error;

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
    /// `EVERFIND_HOME`, where the user has set it: some hosts pass no variables on.
    pub home: Option<PathBuf>,
}

/// One user's files of a host.
pub struct Places {
    /// The folder that the host makes when it first runs.
    folder: PathBuf,
    /// Where a new entry goes.
    pub settings: PathBuf,
    /// A second file that the host merges with it, which may hold an entry too.
    pub merged: Option<PathBuf>,
    /// The host's own folder of skills, so that leaving one host takes nothing from another.
    pub skills: Option<PathBuf>,
}

/// The keys that we set in a server's entry, each with its value.
type Entry = Vec<(&'static [&'static str], Value)>;

impl Host {
    /// The name that its makers use.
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

    /// Whether this user has run it, or could.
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
        let places = self.places()?;
        Ok(places.folder.is_dir() || places.settings.exists() || on_path(command).next().is_some())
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
            Host::Opencode => &["environment", crate::home::VARIABLE],
            _ => &["env", crate::home::VARIABLE],
        }
    }

    /// A path as text that the host will take as it stands. None has a way to escape a variable.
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
            return Err(Error::Variable { host: self.title(), path: path.to_owned() });
        }
        Ok(text)
    }

    pub(super) fn places(self) -> Result<Places, Error> {
        let home = env::home_dir().ok_or(Error::NoHome)?;
        let within = |folder: PathBuf, settings: &str| Places {
            settings: folder.join(settings),
            merged: None,
            skills: Some(folder.join("skills")),
            folder,
        };
        Ok(match self {
            Host::Claude => {
                let moved = variable("CLAUDE_CONFIG_DIR");
                let folder = moved.clone().unwrap_or(home.join(".claude"));
                // Where this older file exists, it is the only one that is read.
                let older = Some(folder.join(".config.json")).filter(|file| file.exists());
                let settings = older.unwrap_or(moved.unwrap_or(home).join(".claude.json"));
                Places { settings, ..within(folder, "") }
            }
            Host::Codex => {
                within(variable("CODEX_HOME").unwrap_or(home.join(".codex")), "config.toml")
            }
            Host::Gemini => {
                within(variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"), "settings.json")
            }
            Host::Opencode => {
                let folder = xdg_config(&home).join("opencode");
                let [json, jsonc] = ["opencode.json", "opencode.jsonc"];
                if folder.join(jsonc).exists() {
                    Places { merged: Some(folder.join(json)), ..within(folder, jsonc) }
                } else {
                    within(folder, json)
                }
            }
            Host::Cursor => within(home.join(".cursor"), "mcp.json"),
            Host::Vscode => {
                let folder = applications(&home).join("Code").join("User");
                let skills = Some(home.join(".copilot").join("skills"));
                Places { skills, ..within(folder, "mcp.json") }
            }
            Host::ClaudeDesktop => {
                let (name, usual) =
                    ("claude_desktop_config.json", applications(&home).join("Claude"));
                // While it has no copy it reads the usual file, which a new copy would hide.
                let is_read = |own: &PathBuf| own.join(name).exists() || !usual.join(name).exists();
                let folder = store_claude().filter(is_read).unwrap_or(usual);
                Places { skills: None, ..within(folder, name) }
            }
        })
    }
}

impl Server {
    /// This binary, by its name on `PATH` if it has one there: a package manager's link outlives
    /// the versioned folder that it leads to.
    pub fn this_program() -> std::io::Result<PathBuf> {
        let program = env::current_exe()?;
        let resolved = program.canonicalize()?;
        let is_this = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == resolved);
        Ok(on_path(super::NAME).find(is_this).unwrap_or(program))
    }
}

fn on_path(command: &str) -> impl Iterator<Item = PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let bare = folders.into_iter().map(move |folder| folder.join(command));
    bare.flat_map(|path| endings.iter().map(move |ending| path.with_extension(ending)))
        .filter(|path| path.is_absolute() && path.is_file())
}

/// Where desktop programs keep their settings.
fn applications(home: &Path) -> PathBuf {
    if cfg!(windows) {
        variable("APPDATA").unwrap_or(home.join(r"AppData\Roaming"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        xdg_config(home)
    }
}

/// Installed as an MSIX package, Claude Desktop reads a private copy of `%APPDATA%`.
fn store_claude() -> Option<PathBuf> {
    let packages = variable("LOCALAPPDATA").filter(|_| cfg!(windows))?.join("Packages");
    let mut packages = packages.read_dir().ok()?.flatten();
    let package = packages.find(|it| it.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(package.path().join(r"LocalCache\Roaming\Claude"))
}

fn xdg_config(home: &Path) -> PathBuf {
    variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config"))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
