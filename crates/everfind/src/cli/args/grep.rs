//! ripgrep's flags, as they are typed. Of two that contradict each other, the later counts.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args, ValueEnum, ValueHint};

const EXAMPLES: &str = "\
Examples:
  everfind grep -n 'fn \\w+' src              numbered lines, below src
  everfind grep -lw -t py TODO               Python files with the word TODO
  everfind grep -i error --query dm:today    in the files that changed today
  everfind grep --documents 'net profit'     in PDF and Office files too

The exit status is 0 if a line matched, 1 if none did, and 2 after an error.";

const MODES: [&str; 5] =
    ["count", "count_matches", "files_with_matches", "files_without_match", "json"];

#[derive(Debug, Args)]
#[command(args_override_self = true, after_help = EXAMPLES)]
#[command(override_usage = "everfind grep [OPTIONS] PATTERN [PATH]...")]
pub struct GrepArgs {
    /// A regex, unless -e, -f or --files is given; then the files and folders to search
    /// [default: standard input if it is piped, else this folder]
    #[arg(value_name = "PATTERN|PATH", value_hint = ValueHint::AnyPath)]
    pub operands: Vec<OsString>,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Matching")]
pub struct Matching {
    /// A pattern, which may start with a dash; may be repeated
    #[arg(short = 'e', long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub regexp: Vec<String>,
    /// Read patterns from this file, one a line; - is standard input
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub file: Vec<PathBuf>,
    /// Ignore letter case
    #[arg(short, long, overrides_with_all = ["case_sensitive", "smart_case"])]
    pub ignore_case: bool,
    /// Letter case must agree (the default)
    #[arg(short = 's', long, overrides_with = "smart_case")]
    case_sensitive: bool,
    /// Ignore case unless the pattern has a capital letter
    #[arg(short = 'S', long)]
    pub smart_case: bool,
    /// Patterns are plain text
    #[arg(short = 'F', long, overrides_with = "no_fixed_strings")]
    pub fixed_strings: bool,
    #[arg(long, hide = true)]
    no_fixed_strings: bool,
    /// Match whole words only
    #[arg(short, long, overrides_with = "line_regexp")]
    pub word_regexp: bool,
    /// Match whole lines only
    #[arg(short = 'x', long)]
    pub line_regexp: bool,
    /// Select the lines that do not match
    #[arg(short = 'v', long, overrides_with = "no_invert_match")]
    pub invert_match: bool,
    #[arg(long, hide = true)]
    no_invert_match: bool,
    /// Let a match span lines
    #[arg(short = 'U', long, overrides_with = "no_multiline")]
    pub multiline: bool,
    #[arg(long, hide = true)]
    no_multiline: bool,
    /// Stop after N matching lines in each file
    #[arg(short, long, value_name = "N")]
    pub max_count: Option<u64>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Files")]
pub struct Files {
    /// Search only the paths that match; with a leading !, leave them out; may be repeated
    #[arg(short, long, value_name = "GLOB", allow_hyphen_values = true)]
    pub glob: Vec<String>,
    /// The same, ignoring letter case
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    pub iglob: Vec<String>,
    /// Search only files of this type; may be repeated
    #[arg(short = 't', long = "type", value_name = "TYPE")]
    pub types: Vec<String>,
    /// Leave out files of this type; may be repeated
    #[arg(short = 'T', long, value_name = "TYPE")]
    pub type_not: Vec<String>,
    /// Print the file types and their globs
    #[arg(long)]
    pub type_list: bool,
    /// Search only the files that match this query, such as 'dm:today size:<1mb'
    #[arg(long, value_name = "QUERY")]
    pub query: Option<String>,
    /// Search the text of PDF, Office and EPUB files, and decode legacy encodings
    #[arg(long)]
    pub documents: bool,
    /// Once: --no-ignore. Twice: also --hidden. Three times: also --binary
    #[arg(short, long, action = ArgAction::Count)]
    pub unrestricted: u8,
    /// Search hidden files and folders too
    #[arg(short = '.', long, overrides_with = "no_hidden")]
    pub hidden: bool,
    #[arg(long, hide = true)]
    pub no_hidden: bool,
    /// Obey no ignore file
    #[arg(long, overrides_with = "ignore")]
    pub no_ignore: bool,
    #[arg(long, hide = true)]
    pub ignore: bool,
    /// Do not obey git's ignore rules
    #[arg(long, overrides_with = "ignore_vcs")]
    pub no_ignore_vcs: bool,
    #[arg(long, hide = true)]
    pub ignore_vcs: bool,
    /// Do not obey .ignore and .rgignore
    #[arg(long, overrides_with = "ignore_dot")]
    pub no_ignore_dot: bool,
    #[arg(long, hide = true)]
    pub ignore_dot: bool,
    /// Search binary files as text
    #[arg(short = 'a', long, overrides_with_all = ["no_text", "binary", "no_binary"])]
    pub text: bool,
    #[arg(long, hide = true)]
    no_text: bool,
    /// Search binary files, and say whether they match
    #[arg(long, overrides_with = "no_binary")]
    pub binary: bool,
    #[arg(long, hide = true)]
    pub no_binary: bool,
    /// See only what `mcp --root DIR` shows an agent; may be repeated
    #[arg(long = "root", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub roots: Vec<PathBuf>,
    /// Apply the rules that bind an agent: hide key stores such as .ssh, and read no private file
    #[arg(long)]
    pub hide_denied: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Show N lines after each match
    #[arg(short = 'A', long, value_name = "N")]
    pub after_context: Option<usize>,
    /// Show N lines before each match
    #[arg(short = 'B', long, value_name = "N")]
    pub before_context: Option<usize>,
    /// Show N lines before and after
    #[arg(short = 'C', long, value_name = "N")]
    pub context: Option<usize>,
    /// Number the lines (the default on a terminal)
    #[arg(short = 'n', long, overrides_with = "no_line_number")]
    pub line_number: bool,
    /// Do not number them
    #[arg(short = 'N', long)]
    pub no_line_number: bool,
    /// Show the column of the first match
    #[arg(long, overrides_with = "no_column")]
    pub column: bool,
    #[arg(long, hide = true)]
    pub no_column: bool,
    /// Show each line's path (the default, unless one file is searched)
    #[arg(short = 'H', long, overrides_with = "no_filename")]
    pub with_filename: bool,
    /// Do not show it
    #[arg(short = 'I', long)]
    pub no_filename: bool,
    /// Show the path once, above its lines (the default on a terminal)
    #[arg(long, overrides_with = "no_heading")]
    pub heading: bool,
    /// Show the path on every line
    #[arg(long)]
    pub no_heading: bool,
    /// Show only the matching part of each line
    #[arg(short, long)]
    pub only_matching: bool,
    /// Print path:line:column:text for every match
    #[arg(long)]
    pub vimgrep: bool,
    /// Print only the paths of the files that match
    #[arg(short = 'l', long, overrides_with_all = MODES)]
    pub files_with_matches: bool,
    /// Print only the paths of those that do not
    #[arg(long, overrides_with_all = MODES)]
    pub files_without_match: bool,
    /// Print the number of matching lines in each file
    #[arg(short, long, overrides_with_all = MODES)]
    pub count: bool,
    /// Print the number of matches in each file
    #[arg(long, overrides_with_all = MODES)]
    pub count_matches: bool,
    /// Print ripgrep's JSON Lines
    #[arg(long, overrides_with_all = MODES, overrides_with = "no_json")]
    pub json: bool,
    #[arg(long, hide = true)]
    no_json: bool,
    /// Print the files that would be searched; takes no pattern
    #[arg(long)]
    pub files: bool,
    /// Print nothing, and stop at the first match
    #[arg(short, long)]
    pub quiet: bool,
    /// End each path with NUL, for `xargs -0`
    #[arg(short = '0', long)]
    pub null: bool,
    /// Leave out lines that are longer than N bytes
    #[arg(short = 'M', long, value_name = "N")]
    pub max_columns: Option<u64>,
    /// Show the start of such lines
    #[arg(long, overrides_with = "no_max_columns_preview")]
    pub max_columns_preview: bool,
    #[arg(long, hide = true)]
    no_max_columns_preview: bool,
    /// The order of the files
    #[arg(long, value_name = "KEY")]
    pub sort: Option<Sort>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
    /// Write each line at once, also to a pipe
    #[arg(long, overrides_with = "no_line_buffered")]
    pub line_buffered: bool,
    #[arg(long, hide = true)]
    no_line_buffered: bool,
    /// Do not mention the files that could not be read
    #[arg(long, overrides_with = "messages")]
    pub no_messages: bool,
    #[arg(long, hide = true)]
    messages: bool,
    // Editors pass it, and ripgrep's configuration file is never read here.
    #[arg(long, hide = true)]
    no_config: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Sort {
    Path,
    None,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Color {
    Auto,
    #[value(alias = "ansi")]
    Always,
    Never,
}
