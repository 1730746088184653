//! The flags of `everfind changes`.

use clap::{Args, ColorChoice, ValueEnum};
use everfind_core::changes::ChangeKind;

#[derive(Debug, Args)]
pub struct ChangesFlags {
    /// A cursor, an age such as 10m, a time, or `now`, which prints a cursor [default: 1h]
    #[arg(long, value_name = "WHEN|CURSOR", allow_hyphen_values = true)]
    pub since: Option<String>,
    /// Only changes of this kind; may be repeated
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    pub kinds: Vec<Kind>,
    /// Keep running, and print each change as it comes [default start: now]
    #[arg(long, short, conflicts_with = "limit")]
    pub follow: bool,
    /// Print at most N changes; the cursor goes on from there
    #[arg(long, short = 'n', value_name = "N", help_heading = "Output")]
    pub limit: Option<u64>,
    /// List every entry of a deleted folder, as -0 and --json do
    #[arg(long, help_heading = "Output")]
    pub all: bool,
    /// Print only the paths, each ended with NUL, for `xargs -0`
    #[arg(long, short = '0', conflicts_with = "json", help_heading = "Output")]
    pub null: bool,
    /// Print one JSON object with the next cursor; with --follow, one line for each change
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Kind {
    Created,
    Modified,
    Deleted,
    Renamed,
}

impl From<Kind> for ChangeKind {
    fn from(kind: Kind) -> ChangeKind {
        match kind {
            Kind::Created => ChangeKind::Created,
            Kind::Modified => ChangeKind::Modified,
            Kind::Deleted => ChangeKind::Deleted,
            Kind::Renamed => ChangeKind::Renamed,
        }
    }
}
