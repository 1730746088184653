//! A command with fd's placeholders. A path fills part of one argument, and never meets a shell.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use everfind_core::RawPath;

use crate::cli::relative::looks_like_option;

const TOKENS: [(&str, Part); 7] = [
    ("{{", Part::Byte(b'{')),
    ("}}", Part::Byte(b'}')),
    ("{}", Part::Path(|path| path.into())),
    ("{/}", Part::Path(|path| name(path).into())),
    ("{//}", Part::Path(parent)),
    ("{.}", Part::Path(without_extension)),
    ("{/.}", Part::Path(|path| without_extension(name(path).as_ref()))),
];

#[derive(Clone, Copy)]
enum Part {
    Byte(u8),
    Path(fn(&Path) -> PathBuf),
}

fn name(path: &Path) -> &OsStr {
    path.file_name().unwrap_or(path.as_os_str())
}

fn without_extension(path: &Path) -> PathBuf {
    // Without its extension, `...zip` would name the folder above.
    match path.file_stem().is_some_and(|stem| stem == "." || stem == "..") {
        true => path.into(),
        false => path.with_extension(""),
    }
}

fn parent(path: &Path) -> PathBuf {
    match path.parent() {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        parent => parent.unwrap_or(path).into(),
    }
}

struct Argument(Vec<Part>);

impl Argument {
    fn parse(mut text: &[u8]) -> Argument {
        let mut parts = Vec::new();
        while let Some(&byte) = text.first() {
            let token = TOKENS.iter().find(|(token, _)| text.starts_with(token.as_bytes()));
            let (length, part) = token.map_or((1, Part::Byte(byte)), |it| (it.0.len(), it.1));
            parts.push(part);
            text = &text[length..];
        }
        Argument(parts)
    }

    fn has_path(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Path(_)))
    }

    fn fill(&self, path: &Path) -> OsString {
        let mut text = RawPath::default();
        for part in &self.0 {
            match part {
                Part::Byte(byte) => text.0.push(*byte),
                Part::Path(part) => text.0.extend(part(path).as_os_str().as_encoded_bytes()),
            }
        }
        // A name must not pass for an option.
        let is_from_name = matches!(self.0.first(), Some(Part::Path(_)));
        match is_from_name && looks_like_option(&text.0) {
            true => Path::new(".").join(text.to_path()).into(),
            false => text.to_path().into(),
        }
    }
}

/// The program and its arguments.
pub struct Template(Vec<Argument>);

impl Template {
    /// Without a placeholder, `{}` is added at the end.
    pub fn parse(words: &[OsString]) -> Template {
        let mut all: Vec<_> =
            words.iter().map(|it| Argument::parse(it.as_encoded_bytes())).collect();
        if !all.iter().any(Argument::has_path) {
            all.push(Argument::parse(b"{}"));
        }
        Template(all)
    }

    /// Whether it can take many paths at once: in one argument, which is not the program.
    pub fn takes_many(&self) -> bool {
        !self.0[0].has_path() && self.0.iter().filter(|it| it.has_path()).count() == 1
    }

    /// The command for these paths. An argument with a placeholder is repeated for each.
    pub fn command(&self, paths: &[PathBuf]) -> Command {
        // A bare name would be looked up on PATH, and so run another program.
        let folder = Path::new(if self.0[0].has_path() { "." } else { "" });
        let mut command = Command::new(folder.join(self.0[0].fill(&paths[0])));
        for argument in &self.0[1..] {
            let count = if argument.has_path() { paths.len() } else { 1 };
            command.args(paths[..count].iter().map(|path| argument.fill(path)));
        }
        command
    }
}
