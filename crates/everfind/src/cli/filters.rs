//! Conditions given as flags. Unlike terms, they also hold when the whole query is one regex.

use clap::{Args, ValueEnum};
use everfind_core::{Filter, Flags, Property};

#[derive(Clone, Debug, Default, Args)]
pub struct FilterArgs {
    /// Only files, or only folders
    #[arg(long = "type", value_name = "KIND")]
    kind: Option<Kind>,
    /// Only entries with these attribute letters; `-` excludes the next, as in R-H
    #[arg(long, value_name = "LETTERS", allow_hyphen_values = true)]
    attributes: Option<String>,
    /// Only entries at most N steps below the scope; 1 is its children
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    File,
    Folder,
}

impl FilterArgs {
    /// What must hold besides the query.
    pub fn conditions(&self) -> Result<Vec<Filter>, String> {
        let mut all = attributes(self.attributes.as_deref().unwrap_or_default())?;
        all.extend(self.kind.map(|kind| match kind {
            Kind::File => !Filter::Flags(Flags::FOLDER),
            Kind::Folder => Filter::Flags(Flags::FOLDER),
        }));
        all.extend(self.max_depth.map(|most| Filter::Number(Property::Depth, 1..=most.into())));
        Ok(all)
    }
}

fn attributes(letters: &str) -> Result<Vec<Filter>, String> {
    let (mut required, mut excluded) = (Flags::empty(), Flags::empty());
    let mut rest = letters.chars();
    while let Some(next) = rest.next() {
        match next {
            '-' => excluded |= attribute(rest.next().unwrap_or(next))?,
            letter => required |= attribute(letter)?,
        }
    }
    let absent = excluded.iter().map(|flag| !Filter::Flags(flag));
    Ok(required.iter().map(Filter::Flags).chain(absent).collect())
}

fn attribute(letter: char) -> Result<Flags, String> {
    Flags::of_letter(letter).ok_or_else(|| {
        let (letter, known) = (letter.escape_debug(), String::from_iter(Flags::all().letters()));
        format!(
            "`{letter}` is not an attribute; use letters from {known}, with `-` before each one to \
             exclude, as in R-H"
        )
    })
}
