//! A settings file in JSON or TOML, edited so that the rest of its text stays as it was.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::json::Json;
use super::toml::Toml;
use super::{Change, Error};

const BOM: &str = "\u{feff}";

/// What the two formats have in common.
pub trait Syntax {
    /// The data, without its layout.
    fn value(&self) -> Result<Value, String>;
    /// Sets a value, and makes the tables above it.
    fn set(&mut self, keys: &[&str], value: &Value);
    /// Removes a value, and its table if that leaves nothing in it.
    fn remove(&mut self, keys: &[&str]);
    /// The text.
    fn text(&self) -> String;
}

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
        parse().map_err(|cause| file.malformed(cause))
    }

    /// The value that the file held there. Fails if something other than a table is in the way.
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

    /// The text, with the byte order mark and the line ends that the file had.
    pub fn text(&self) -> String {
        let mut text = self.syntax.text();
        if let Some(original) = &self.with_crlf {
            text = with_line_ends_of(original, &text);
        }
        if self.bom { format!("{BOM}{text}") } else { text }
    }
}

/// `edited`, with each line that was kept ending as it did. A new one ends as the first line does.
fn with_line_ends_of(original: &str, edited: &str) -> String {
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
