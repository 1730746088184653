//! The flags of `everfind du`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

#[derive(Debug, Args)]
pub struct DuArgs {
    /// The folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
    /// Add up the lengths of files, not the blocks that they occupy
    #[arg(long)]
    pub apparent_size: bool,
    /// Print only the N largest, also on a terminal
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
    /// Print one JSON object, with exact bytes
    #[arg(long)]
    pub json: bool,
    /// Check every unwatched folder first, however long that takes
    #[arg(long)]
    pub fresh: bool,
    /// Show no progress, and no notes on what you chose yourself, such as `exclude`
    #[arg(long)]
    pub quiet: bool,
}
