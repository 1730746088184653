//! Reads single arguments: as models really send them, or strictly. Each error is a sentence that
//! names the argument at fault.

use std::path::PathBuf;

use everfind_core::escape::clipped;
use serde_json::{Map, Value};

/// Gemini CLI adds this to every schema for its own scheduler, and passes it on.
const ADDED_BY_HOST: &str = "wait_for_previous";

const MAX_LIST: usize = 1000;

/// A call's arguments, as they arrived.
pub type Arguments = Map<String, Value>;

/// The arguments that a tool takes.
#[derive(Clone, Copy)]
pub struct Signature {
    pub tool: &'static str,
    /// Those in its schema.
    pub parameters: &'static [&'static str],
    /// Those of other hosts' tools, each with the name that it is read under.
    pub aliases: &'static [(&'static str, &'static str)],
}

/// The arguments of one call.
pub struct Decoder<'a> {
    given: Vec<Given<'a>>,
    strict: bool,
}

struct Given<'a> {
    name: &'static str,
    /// The name that the caller used.
    written: &'a str,
    value: &'a Value,
}

impl<'a> Decoder<'a> {
    /// Fails on an unknown argument. A `strict` decoder knows no alias and converts no value.
    pub fn new(
        signature: Signature,
        arguments: &'a Arguments,
        strict: bool,
    ) -> Result<Decoder<'a>, String> {
        let Signature { tool, parameters, aliases } = signature;
        let aliases = if strict { &[] } else { aliases };
        let names = || parameters.iter().map(|&name| (name, name)).chain(aliases.iter().copied());
        let mut given: Vec<Given> = Vec::new();
        for (written, value) in arguments.iter().filter(|(name, _)| *name != ADDED_BY_HOST) {
            let Some((_, name)) = names().find(|(known, _)| known == written) else {
                let (unknown, known) = (clipped(written.as_bytes()), parameters.join(", "));
                return Err(format!("`{unknown}` is not an argument of {tool}; it takes {known}."));
            };
            if !strict && (value.is_null() || *value == "") {
                continue;
            }
            if let Some(other) = given.iter().find(|it| it.name == name && it.value != value) {
                let other = other.written;
                return Err(format!("`{other}` and `{written}` are one argument; give only one."));
            }
            given.push(Given { name, written, value });
        }
        Ok(Decoder { given, strict })
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, String> {
        self.read(name, "a string", |value| self.string(value))
    }

    /// One string or several, less the blank ones. A schema that every host accepts has one type
    /// for each field, so a list may also arrive as JSON inside a string.
    pub fn texts(&self, name: &str) -> Result<Vec<String>, String> {
        let texts = if self.strict {
            Vec::from_iter(self.text(name)?)
        } else {
            let read = |value: &Value| match value {
                Value::Array(items) => items.iter().map(|item| self.string(item)).collect(),
                _ => self.string(value).map(|it| serde_json::from_str(&it).unwrap_or(vec![it])),
            };
            self.read(name, "a string or a list of strings", read)?.unwrap_or_default()
        };
        if texts.len() > MAX_LIST {
            return Err(self.invalid(name, &format!("a list of at most {MAX_LIST} entries")));
        }
        Ok(texts.into_iter().filter(|text| !text.trim().is_empty()).collect())
    }

    pub fn path(&self, name: &str) -> Result<Option<PathBuf>, String> {
        Ok(self.text(name)?.filter(|text| !text.trim().is_empty()).map(unquoted))
    }

    pub fn paths(&self, name: &str) -> Result<Vec<PathBuf>, String> {
        Ok(self.texts(name)?.into_iter().map(unquoted).collect())
    }

    pub fn number(&self, name: &str, expected: &str) -> Result<Option<u64>, String> {
        self.read(name, expected, |value| {
            let loose = || {
                let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
                (!self.strict && number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
            };
            value.as_u64().or_else(loose)
        })
    }

    /// `limit`, if it was given, and a note if it had to be lowered to `max`.
    pub fn limit(&self, max: u64) -> Result<(Option<u64>, Option<String>), String> {
        let range = format!("a whole number from 1 to {max}");
        match self.number("limit", &range)? {
            None => Ok((None, None)),
            Some(limit) if (1..=max).contains(&limit) => Ok((Some(limit), None)),
            Some(1..) if !self.strict => {
                Ok((Some(max), Some(format!("`limit` is at most {max}; page with `offset`."))))
            }
            // To Claude Code, this means no limit.
            Some(0) if self.written("limit") == "head_limit" => Ok((Some(max), None)),
            Some(_) => Err(self.invalid("limit", &range)),
        }
    }

    pub fn offset(&self) -> Result<u64, String> {
        Ok(self.number("offset", "a whole number, 0 or more")?.unwrap_or(0))
    }

    pub fn switch(&self, name: &str) -> Result<Option<bool>, String> {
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

    /// One of a fixed set of words, which `convert` knows.
    pub fn choice<T>(
        &self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        self.read(name, expected, |value| convert(&self.word(value)?))
    }

    /// The error for an argument that is not what was `expected`.
    pub fn invalid(&self, name: &str, expected: &str) -> String {
        let value = self.find(name).map(|given| given.value.to_string()).unwrap_or_default();
        format!("`{}` must be {expected}, not {}.", self.written(name), clipped(value.as_bytes()))
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let converted = self.find(name).map(|given| convert(given.value));
        converted.map(|value| value.ok_or_else(|| self.invalid(name, expected))).transpose()
    }

    fn find(&self, name: &str) -> Option<&Given<'a>> {
        self.given.iter().find(|given| given.name == name)
    }

    fn written<'b>(&'b self, name: &'b str) -> &'b str {
        self.find(name).map_or(name, |given| given.written)
    }

    fn string(&self, value: &Value) -> Option<String> {
        match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) if !self.strict => Some(number.to_string()),
            _ => None,
        }
    }

    fn word(&self, value: &Value) -> Option<String> {
        let text = value.as_str()?;
        Some(if self.strict { text.into() } else { text.trim().to_lowercase() })
    }
}

fn unquoted(text: String) -> PathBuf {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(&text).into()
}
