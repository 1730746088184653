//! `everfind syntax`, `completions` and `man`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use everfind_core::language;

use super::args::Cli;
use super::outcome::{Outcome, SUCCESS, failed};

pub fn syntax(topic: Option<&str>) -> Outcome {
    writeln!(io::stdout(), "{}", language::help(topic).trim_end())?;
    Ok(SUCCESS)
}

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "everfind", &mut script);
    io::stdout().write_all(&script)?;
    Ok(SUCCESS)
}

pub fn man_pages(folder: &Path) -> Outcome {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|cause| failed(format!("cannot write in {}: {cause}", folder.display())))?;
    Ok(SUCCESS)
}
