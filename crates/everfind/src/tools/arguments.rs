//! Reads a call's arguments: as models really send them, or strictly.

use std::path::PathBuf;

use everfind_core::escape::clipped;
use everfind_core::{Grouping, Page, Request, SortKey};
use serde_json::{Map, Value};

use super::catalog::{DEFAULT_LIMIT, SORTS, Tool};

/// Gemini CLI adds this to every schema for its own scheduler, and passes it on.
const ADDED_BY_HOST: &str = "wait_for_previous";

/// A call's arguments, as they arrived.
pub type Arguments = Map<String, Value>;

/// What a call asks for.
pub enum Call {
    /// A search or a count, and a note on an argument that was adjusted.
    Find(Box<Request>, Option<String>),
    Status(Option<PathBuf>),
    Help(Option<String>),
}

/// The call, or a sentence that names the argument at fault.
pub fn decode(tool: Tool, given: &Arguments, strict: bool, max_rows: u64) -> Result<Call, String> {
    let known = tool.parameters();
    if let Some(unknown) =
        given.keys().find(|name| !known.contains(&name.as_str()) && *name != ADDED_BY_HOST)
    {
        let (unknown, known) = (clipped(unknown.as_bytes()), known.join(", "));
        return Err(format!(
            "`{unknown}` is not an argument of {}; it takes {known}.",
            tool.name()
        ));
    }
    let decoder = Decoder { given, strict };
    let (mut request, mut note) = match tool {
        Tool::Help => return decoder.text("topic").map(Call::Help),
        Tool::Status => return decoder.path("path").map(Call::Status),
        Tool::Count | Tool::Search => (decoder.request()?, None),
    };
    if tool == Tool::Search {
        let range = format!("a whole number from 1 to {max_rows}");
        let limit = match decoder.number("limit", &range)?.unwrap_or(DEFAULT_LIMIT.min(max_rows)) {
            limit if (1..=max_rows).contains(&limit) => limit,
            1.. if !strict => {
                note = Some(format!("`limit` is at most {max_rows}; page with `offset`."));
                max_rows
            }
            _ => return Err(decoder.invalid("limit", &range)),
        };
        let offset = decoder.number("offset", "a whole number, 0 or more")?.unwrap_or(0);
        request.page = Page { offset, limit: Some(limit) };
    }
    Ok(Call::Find(Box::new(request), note))
}

struct Decoder<'a> {
    given: &'a Arguments,
    strict: bool,
}

impl Decoder<'_> {
    fn request(&self) -> Result<Request, String> {
        let query = self.text("query")?;
        if self.strict && query.is_none() {
            return Err("`query` is required.".to_owned());
        }
        let mut request = Request::new(query.unwrap_or_default());
        request.scopes.extend(self.path("scope")?);
        request.sort = self.sort()?;
        request.descending = self.switch("descending")?;
        request.page = Page::NONE;
        request.details = self.switch("metadata")?.unwrap_or(false);
        request.grouping =
            self.read("by", "extension or folder", |value| match self.word(value)?.as_str() {
                "extension" => Some(Grouping::Extension),
                "folder" => Some(Grouping::Folder),
                _ => None,
            })?;
        Ok(request)
    }

    fn sort(&self) -> Result<Option<SortKey>, String> {
        self.read("sort", "one of {sorts}", |value| {
            let name = value.as_str().filter(|name| !self.strict || SORTS.contains(name))?;
            name.trim().parse().ok()
        })
    }

    fn text(&self, name: &str) -> Result<Option<String>, String> {
        self.read(name, "a string", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) if !self.strict => Some(number.to_string()),
            _ => None,
        })
    }

    fn path(&self, name: &str) -> Result<Option<PathBuf>, String> {
        let text = self.text(name)?.filter(|text| !text.trim().is_empty());
        let unquoted = |text: &str| Some(text.strip_prefix('"')?.strip_suffix('"')?.into());
        Ok(text.map(|text| unquoted(&text).unwrap_or_else(|| text.into())))
    }

    fn number(&self, name: &str, expected: &str) -> Result<Option<u64>, String> {
        self.read(name, expected, |value| {
            let loose = || {
                let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
                (!self.strict && number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
            };
            value.as_u64().or_else(loose)
        })
    }

    fn switch(&self, name: &str) -> Result<Option<bool>, String> {
        self.read(name, "true or false", |value| match value {
            Value::Bool(on) => Some(*on),
            _ if self.strict => None,
            _ => match self.word(value).unwrap_or_else(|| value.to_string()).as_str() {
                "true" | "yes" | "1" => Some(true),
                "false" | "no" | "0" => Some(false),
                _ => None,
            },
        })
    }

    fn word(&self, value: &Value) -> Option<String> {
        value
            .as_str()
            .map(|text| if self.strict { text.into() } else { text.trim().to_lowercase() })
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let means_absent = |value: &&Value| !self.strict && (value.is_null() || *value == "");
        let given = self.given.get(name).filter(|value| !means_absent(value));
        given.map(|value| convert(value).ok_or_else(|| self.invalid(name, expected))).transpose()
    }

    fn invalid(&self, name: &str, expected: &str) -> String {
        let given = self.given.get(name).map(Value::to_string).unwrap_or_default();
        let expected = expected.replace("{sorts}", &SORTS.join(", "));
        format!("`{name}` must be {expected}, not {}.", clipped(given.as_bytes()))
    }
}
