//! Conditions given as flags. Unlike terms, they also hold when the whole query is one regex.

use clap::{Args, ValueEnum};
use everfind_core::{Anchor, Field, Filter, Flags, Pattern, Property};

#[derive(Clone, Debug, Default, Args)]
pub struct FilterArgs {
    /// Only entries of this kind; may be repeated
    #[arg(long = "type", short = 't', value_name = "KIND")]
    types: Vec<Kind>,
    /// Only names with this extension; may be repeated
    #[arg(long = "extension", short = 'e', value_name = "EXT", value_parser = extension)]
    extensions: Vec<String>,
    /// Only entries with these attribute letters; `-` excludes the next, as in R-H
    #[arg(long, value_name = "LETTERS", allow_hyphen_values = true)]
    attributes: Option<String>,
    /// Only entries at most N steps below the scope; 1 is its children
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    /// Regular files
    #[value(name = "f")]
    Regular,
    /// Folders
    #[value(name = "d", aliases = ["folder", "dir", "directory"])]
    Folder,
    /// Symbolic links
    #[value(name = "l", aliases = ["symlink", "link"])]
    Link,
    /// Executable files
    #[value(name = "x", alias = "executable")]
    Executable,
    /// All but folders, as `file:`
    File,
}

impl Kind {
    fn filter(self) -> Filter {
        let [folder, link, device] = [Flags::FOLDER, Flags::LINK, Flags::DEVICE].map(Filter::Flags);
        match self {
            Kind::Regular => Filter::All(vec![!folder, !link, !device]),
            Kind::Folder => folder,
            Kind::Link => Filter::All(vec![link, !folder]),
            Kind::Executable if cfg!(windows) => {
                Filter::All(vec![!folder, with_extension(&["exe", "com", "bat", "cmd"])])
            }
            Kind::Executable => Filter::Flags(Flags::EXECUTABLE),
            Kind::File => !folder,
        }
    }
}

fn extension(text: &str) -> Result<String, &'static str> {
    let bare = text.trim_start_matches('*').trim_start_matches('.');
    match bare.is_empty() || bare.contains([',', ';', '*', '/']) {
        true => Err("give one extension, and repeat the flag for more, as in -e jpg -e png"),
        false => Ok(bare.to_owned()),
    }
}

/// Unlike `ext:`, this takes `tar.gz`, and folders such as `Mail.app`.
fn with_extension(extensions: &[impl AsRef<str>]) -> Filter {
    let ending = |text: &str| Pattern::literal(Anchor::Free, &format!(".{text}"), Anchor::Edge);
    any(extensions.iter().map(|text| Filter::Text(Field::Name, ending(text.as_ref()))).collect())
}

fn any(mut parts: Vec<Filter>) -> Filter {
    if parts.len() == 1 { parts.remove(0) } else { Filter::Any(parts) }
}

impl FilterArgs {
    /// Whether they say what to find, so that the query may be empty.
    pub fn choose_files(&self) -> bool {
        !self.types.is_empty() || !self.extensions.is_empty()
    }

    /// What must hold besides the query.
    pub fn conditions(&self) -> Result<Vec<Filter>, String> {
        let mut all = attributes(self.attributes.as_deref().unwrap_or_default())?;
        if !self.types.is_empty() {
            all.push(any(self.types.iter().map(|kind| kind.filter()).collect()));
        }
        if !self.extensions.is_empty() {
            all.push(with_extension(&self.extensions));
        }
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
