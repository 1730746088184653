//! The commands and their flags. Help, the man pages and the completions all come from here.

mod changes;
mod du;
mod exec;
pub mod grep;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use everfind_core::CancelToken;

pub use self::changes::ChangesFlags;
pub use self::du::DuArgs;
pub use self::exec::ExecArgs;
use self::grep::GrepArgs;
use super::examples;
use super::filters::FilterArgs;
use crate::install::Host;
use crate::render::json::Field;
use crate::tui::Height;

/// Instant file search for AI agents and people, in Everything's query language
///
/// With no command, in a terminal, everfind runs `pick`: it searches as you type.
#[derive(Debug, Parser)]
#[command(name = "everfind", version, args_conflicts_with_subcommands = true)]
#[command(after_help = examples::EVERFIND)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub pick: PickArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the paths that match a query
    #[command(after_help = examples::SEARCH)]
    Search(SearchArgs),
    /// Search as you type, and open, edit or print what you pick
    #[command(after_help = examples::PICK)]
    Pick(PickArgs),
    /// Count the matches, or tally them by extension or folder
    #[command(after_help = examples::COUNT)]
    Count(CountArgs),
    /// Print the lines that match a pattern, as ripgrep does
    Grep(Box<GrepArgs>),
    /// List what was created, modified, deleted or renamed
    #[command(after_help = examples::CHANGES)]
    Changes(ChangesArgs),
    /// Show where the space in a folder went
    #[command(after_help = examples::DU)]
    Du(DuArgs),
    /// Show what is indexed and what is wrong, or why a path is missing
    #[command(after_help = examples::STATUS)]
    Status {
        /// Say whether this path is indexed, and if not, why
        path: Option<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Choose the folders that are searched by default
    #[command(subcommand, after_help = examples::INDEX)]
    Index(IndexCommand),
    /// Control the background process, which a query starts by itself
    #[command(subcommand)]
    Daemon(DaemonCommand),
    /// Serve the search tools to an agent, by MCP on standard input and output
    Mcp(Roots),
    /// Answer one JSON tool request from standard input
    Once(Roots),
    /// Search with the switches and output of es.exe, Everything's command line
    #[command(disable_help_flag = true, after_help = crate::compat::es::HELP)]
    Es {
        /// What es.exe would be given
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<std::ffi::OsString>,
    },
    /// Register everfind with an agent host; with no host, list those found
    #[command(after_help = examples::INSTALL)]
    Install(InstallArgs),
    /// Undo `install`
    // It ignores --root, so that the line that installed can be run again with one word changed.
    #[command(mut_arg("roots", |root| root.hide(true)))]
    Uninstall(InstallArgs),
    /// Stop the daemon, and delete all that everfind has stored; config.toml stays
    Purge {
        /// Show what would be deleted, and delete nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Explain the query language
    Syntax {
        /// One topic, such as size, date or operators; or one function
        topic: Option<String>,
    },
    /// Print key bindings for a shell: Ctrl-T inserts paths, and Alt-C changes the folder
    #[command(after_help = examples::INIT)]
    Init {
        /// The shell
        shell: Shell,
    },
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    Man {
        /// Where they go, such as ~/.local/share/man/man1
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
}

impl Command {
    /// Whether a program reads the output, and so wants a failure as JSON too.
    pub fn wants_json(&self) -> bool {
        match self {
            Command::Search(SearchArgs { json, .. })
            | Command::Count(CountArgs { json, .. })
            | Command::Du(DuArgs { json, .. })
            | Command::Status { json, .. } => *json,
            Command::Changes(arguments) => arguments.flags.json,
            _ => false,
        }
    }
}

// Where to look.
#[derive(Clone, Debug, Default, Args)]
pub struct ScopeArgs {
    /// Look below this folder; may be repeated [default: the folders of `index add`, else this one]
    #[arg(long = "in", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub scopes: Vec<PathBuf>,
    /// Search all that Everything indexes; if it is not running, the home and the current folder
    #[arg(long, conflicts_with_all = ["scopes", "roots", "file_list"])]
    pub everywhere: bool,
    /// See only what `mcp --root DIR` shows an agent; may be repeated
    #[arg(long = "root", value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(conflicts_with = "file_list")]
    pub roots: Vec<PathBuf>,
    /// Apply the rules that bind an agent: hide key stores such as .ssh, and read no private file
    #[arg(long)]
    pub hide_denied: bool,
    /// Search an Everything file list instead of the disk
    #[arg(long, value_name = "FILE.efu", value_hint = ValueHint::FilePath)]
    pub file_list: Option<PathBuf>,
}

// What to look for.
impl ScopeArgs {
    /// Whether no flag says where to look.
    pub fn is_default(&self) -> bool {
        self.scopes.is_empty() && !self.everywhere && self.file_list.is_none()
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Matching")]
pub struct QueryArgs {
    /// What to find; several words are joined by spaces. See `everfind syntax`. Last words that are
    /// paths of folders, such as . or ~/notes, stand for --in
    #[arg(help_heading = None)]
    pub query: Vec<String>,
    /// Letter case must agree
    #[arg(long)]
    pub case: bool,
    /// Match whole words only
    #[arg(long)]
    pub whole_word: bool,
    /// Match against the path below the scope, not the name alone
    #[arg(long)]
    pub match_path: bool,
    /// Accents must agree
    #[arg(long)]
    pub diacritics: bool,
    /// The whole query is one regular expression
    #[arg(long)]
    pub regex: bool,
    /// How to read paths, brackets and words such as OR
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub dialect: Dialect,
    #[command(flatten)]
    pub filters: FilterArgs,
    /// Check every unwatched folder first, however long that takes
    #[arg(long, help_heading = "Limits")]
    pub fresh: bool,
    /// Wait this long for a first index, then answer with what is known [default: until it is done]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub wait: Option<Duration>,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Require a folder for content:, and if that is a home folder or a drive, skip its subfolders
    #[arg(long, help_heading = "Limits")]
    pub guard_content: bool,
    /// Show no progress, and no notes on what you chose yourself, such as `exclude`
    #[arg(long, help_heading = "Output")]
    pub quiet: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Dialect {
    /// Relative paths start at the scope, globs are a shell's, and OR is an operator
    #[default]
    Everfind,
    /// Path terms test the absolute path, and brackets and OR are text
    Everything,
}

impl QueryArgs {
    /// The signal that `--timeout` sets, counted from now.
    pub fn cancel_token(&self) -> CancelToken {
        self.timeout.map_or_else(CancelToken::default, |time| CancelToken::default().within(time))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.ok_or("give a number of seconds, such as 5 or 0.2")
}

#[derive(Debug, Args)]
pub struct SearchArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub query: QueryArgs,
    /// name (the default), path, size, date_modified, relevance, best, extension, date_created,
    /// date_accessed or attributes
    #[arg(long, value_name = "KEY", help_heading = "Order")]
    pub sort: Option<String>,
    /// Smallest, oldest or A first
    #[arg(long, conflicts_with = "desc", help_heading = "Order")]
    pub asc: bool,
    /// Largest, newest or Z first
    #[arg(long, help_heading = "Order")]
    pub desc: bool,
    /// Print at most N matches
    #[arg(long, short = 'n', value_name = "N", help_heading = "Order")]
    pub limit: Option<u64>,
    /// Skip the first N matches
    #[arg(long, value_name = "N", help_heading = "Order")]
    pub offset: Option<u64>,
    /// Show sizes and modified times; with --json, make each item an object
    #[arg(long, short, help_heading = "Output")]
    pub long: bool,
    /// End each path with NUL instead of a line break, for `xargs -0`
    #[arg(long, short = '0', conflicts_with_all = ["json", "long"], help_heading = "Output")]
    pub null: bool,
    /// Print one JSON object: the paths, the total, the freshness and any notes
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// With --json, make each item an object of its path and these, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    #[arg(requires = "json", conflicts_with = "long")]
    pub fields: Vec<Field>,
    /// With --json, escape control and invisible characters in names, for showing to a model
    #[arg(long, requires = "json", help_heading = "Output")]
    pub escape: bool,
    /// Print a table: csv for a spreadsheet, efu for --file-list and Everything
    #[arg(long, conflicts_with_all = ["json", "long", "null"], help_heading = "Output")]
    pub format: Option<Format>,
    /// Give paths from the current folder
    #[arg(long, conflicts_with_all = ["format", "file_list"], help_heading = "Output")]
    pub relative: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,
    #[command(flatten)]
    pub exec: ExecArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Csv,
    Efu,
}

#[derive(Debug, Args)]
pub struct PickArgs {
    /// The query to start with; several words are joined by spaces. See `everfind syntax`
    pub query: Vec<String>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub filters: FilterArgs,
    /// Take so many lines below the prompt, or a share such as 40%, in place of the whole screen
    #[arg(long, value_name = "N")]
    pub height: Option<Height>,
    /// If only one entry matches, pick it without asking
    #[arg(long, short = '1')]
    pub select_1: bool,
    /// Print what is picked, even on a desktop; the next two imply it
    #[arg(long)]
    pub print: bool,
    /// End each path with NUL instead of a line break, for `xargs -0`
    #[arg(long, short = '0')]
    pub null: bool,
    /// Print paths from the current folder
    #[arg(long, conflicts_with = "file_list")]
    pub relative: bool,
}

#[derive(Debug, Args)]
pub struct CountArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub query: QueryArgs,
    /// Tally the files by extension, or the matches by the child of the scope that holds them
    #[arg(long, help_heading = "Output")]
    pub by: Option<By>,
    /// Order the lines by this [default: count for extensions, size for folders]
    #[arg(long, value_name = "KEY", requires = "by", help_heading = "Output")]
    pub sort: Option<GroupOrder>,
    /// Print only the first N lines
    #[arg(long, short = 'n', value_name = "N", requires = "by", help_heading = "Output")]
    pub limit: Option<usize>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum By {
    Extension,
    Folder,
}

#[derive(Debug, Args)]
pub struct ChangesArgs {
    #[command(flatten)]
    pub flags: ChangesFlags,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub query: QueryArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum GroupOrder {
    Count,
    Size,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

#[derive(Debug, Subcommand)]
pub enum IndexCommand {
    /// Index folders and keep them current; returns when the indexes are saved
    Add {
        /// The folders
        #[arg(required = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
        folders: Vec<PathBuf>,
        /// Also build their content index now, instead of after the first search of contents
        #[arg(long)]
        contents: bool,
    },
    /// Forget a folder and delete its index
    Remove(Folder),
    /// Index a folder again from nothing; returns when the index is saved
    Rebuild(Folder),
    /// Print the folders that were added
    List,
}

#[derive(Debug, Args)]
pub struct Folder {
    /// The folder
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
}

#[derive(Debug, Subcommand)]
pub enum DaemonCommand {
    /// Start it, unless it is running, and bring the added folders up to date
    Start,
    /// Stop it, and wait for its exit
    Stop,
    /// Be the daemon, in the foreground
    Run,
    /// Start it at each login, so that the first search is fast
    Enable,
    /// Undo `enable`
    Disable,
}

#[derive(Debug, Default, Args)]
pub struct Roots {
    /// Let the agent see this folder; may be repeated [default: `roots` in config.toml]
    #[arg(long = "root", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub roots: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct InstallArgs {
    /// The agent host
    #[arg(ignore_case = true)]
    pub host: Option<Host>,
    #[command(flatten)]
    pub roots: Roots,
    /// Show the changes, and make none
    #[arg(long)]
    pub dry_run: bool,
}
