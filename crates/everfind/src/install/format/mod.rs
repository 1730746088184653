//! A settings file in JSON or TOML, edited so that the rest of its text stays as it was.

mod json;
mod syntax;
mod toml;

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::change::Change;
use super::error::Error;
use json::Json;
use syntax::Syntax;
use toml::Toml;

const BOM: &str = "\u{feff}";

pub struct Document {
    syntax: Box<dyn Syntax>,
    original: Value,
    bom: bool,
    /// The text as it was read, if it has any CRLF.
    with_crlf: Option<String>,
}

impl Document {
    /// Parses the file as it was read. A missing or empty one has no settings.
    pub fn parse(file: &Change) -> Result<Document, Error> {
        let whole = file.before.as_deref().unwrap_or_default();
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        let parse = || {
            let syntax: Box<dyn Syntax> = match file.path.extension() {
                Some(extension) if extension == "toml" => Box::new(Toml::parse(text)?),
                _ => Box::new(Json::parse(text)?),
            };
            let with_crlf = text.contains("\r\n").then(|| text.to_owned());
            Ok(Document {
                original: syntax.value()?,
                syntax,
                bom: whole.starts_with(BOM),
                with_crlf,
            })
        };
        parse().map_err(|cause| file.refuse(cause))
    }

    /// The original value at `keys`. Fails if one of the values above it is not a table.
    pub fn get(&self, keys: &[&str]) -> Result<Option<Value>, String> {
        let mut value = &self.original;
        for (depth, key) in keys.iter().enumerate() {
            let table = value.as_object().ok_or_else(|| match depth {
                0 => "it does not hold a table of settings".to_owned(),
                _ => format!("`{}` is not a table of settings", keys[..depth].join(".")),
            })?;
            let Some(inner) = table.get(*key) else { return Ok(None) };
            value = inner;
        }
        Ok(Some(value.clone()))
    }

    pub fn set(&mut self, keys: &[&str], value: &Value) {
        self.syntax.set(keys, value);
    }

    pub fn remove(&mut self, keys: &[&str]) {
        self.syntax.remove(keys);
    }

    /// Whether it holds neither a setting nor a comment.
    pub fn is_blank(&self) -> bool {
        self.syntax.text().chars().all(|c| c.is_whitespace() || "{}".contains(c))
    }

    /// The text, with the byte order mark and the line endings that the file had.
    pub fn text(&self) -> String {
        let mut text = self.syntax.text();
        if let Some(original) = &self.with_crlf {
            text = restore_line_endings(original, &text);
        }
        if self.bom { format!("{BOM}{text}") } else { text }
    }
}

/// Restores the original line ending of each unchanged line. New lines get the first line's ending.
fn restore_line_endings(original: &str, edited: &str) -> String {
    fn lines(text: &str) -> Vec<(&str, &str)> {
        let split = |(line, whole): (&str, _)| str::split_at(whole, line.len());
        text.lines().zip(text.split_inclusive('\n')).map(split).collect()
    }
    let (old, new) = (lines(original), lines(edited));
    // Lines such as `}` recur, so those after the last edit are paired from the end.
    let pairs = old.iter().rev().zip(new.iter().rev());
    let tail = pairs.take_while(|(old, new)| old.0 == new.0).count();
    let ((old_head, old_tail), new_head) =
        (old.split_at(old.len() - tail), &new[..new.len() - tail]);
    let mut ends = HashMap::<_, VecDeque<_>>::new();
    old_head.iter().for_each(|(line, end)| ends.entry(line).or_default().push_back(*end));
    let head = new_head.iter().map(|(line, _)| ends.get_mut(line).and_then(VecDeque::pop_front));
    let kept = head.chain(old_tail.iter().map(|(_, end)| Some(*end)));
    let usual = old.first().map_or("\n", |(_, end)| end);
    let end = |now: &str, was: Option<_>| match was {
        _ if now.is_empty() => "",
        None | Some("") => usual,
        Some(was) => was,
    };
    new.iter().zip(kept).flat_map(|(&(line, now), was)| [line, end(now, was)]).collect()
}
