//! `everfind init`: key bindings that start the picker from a shell's prompt.

use std::io::{self, Write};

use super::args::Shell;
use super::outcome::{Outcome, SUCCESS};

pub fn run(shell: Shell) -> Outcome {
    let script = match shell {
        Shell::Bash => include_str!("keys.bash"),
        Shell::Zsh => include_str!("keys.zsh"),
        Shell::Fish => include_str!("keys.fish"),
        Shell::Powershell => include_str!("keys.ps1"),
    };
    io::stdout().write_all(script.as_bytes())?;
    Ok(SUCCESS)
}
