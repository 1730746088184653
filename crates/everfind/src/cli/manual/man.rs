//! The man pages: one for each command. That of `everfind` also has the language and the settings.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Inline, Roff, bold, roman};

use super::sections::{self, Section};
use crate::cli::args::Cli;
use crate::cli::outcome::{Outcome, SUCCESS, failed};
use crate::tui::picker;

pub fn man_pages(folder: &Path) -> Outcome {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    fs::create_dir_all(folder)
        .and_then(|()| write_pages(&program, &reference(), folder))
        .map_err(|cause| failed(format!("cannot write in {}: {cause}", folder.display())))?;
    Ok(SUCCESS)
}

/// Writes the page of a command, ended by `more`, and those of its subcommands.
fn write_pages(command: &Command, more: &Roff, folder: &Path) -> io::Result<()> {
    // The generator would run the lines of the examples together.
    let man = Man::new(command.clone().after_help(None::<&str>));
    let mut page = File::create(folder.join(man.get_filename()))?;
    man.render(&mut page)?;
    let mut examples = Roff::new();
    if let Some(text) = command.get_after_help().map(ToString::to_string) {
        examples.control("SH", ["EXAMPLES"]).control("nf", []);
        for line in text.trim_start_matches("Examples:\n").lines() {
            examples.text([roman(line.trim_start())]);
        }
        examples.control("fi", []);
    }
    write!(page, "{}{}", examples.render(), more.render())?;
    let mut shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    shown.try_for_each(|it| write_pages(it, &Roff::new(), folder))
}

fn reference() -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["QUERY LANGUAGE"]).control("nh", []).control("ad", ["l"]);
    sections::language().iter().for_each(|section| add(&mut roff, "SS", section));
    add(&mut roff, "SH", &Section::of_table("keys of the picker", "", &picker::KEYS));
    sections::settings().iter().for_each(|section| add(&mut roff, "SH", section));
    roff
}

fn add(roff: &mut Roff, heading: &str, section: &Section) {
    roff.control(heading, [section.title.to_uppercase().as_str()]);
    if !section.text.is_empty() {
        roff.text(with_bold_code(&section.text));
    }
    for (term, meaning) in &section.rows {
        roff.control("TP", []).text([bold(term)]).text(with_bold_code(meaning));
    }
}

fn with_bold_code(text: &str) -> Vec<Inline> {
    let parts = text.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { roman(part) } else { bold(part) }).collect()
}
