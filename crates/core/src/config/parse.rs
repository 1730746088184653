//! Reads the text of `config.toml` as people really save it.
//!
//! Whatever could be misread is refused with its line: a `deny` rule that quietly matches nothing
//! would show an agent what its owner meant to hide.

use std::ops::Range;
use std::time::Duration;

use toml_edit::{Document, Item, Value};

use super::defaults;
use super::globs::{looks_like_several, rules};
use super::values::{Config, RuleList};
use crate::environment::Environment;

const KEYS: [&str; 11] = [
    "roots",
    "deny",
    "private",
    "exclude",
    "max_limit",
    "reply_bytes",
    "timeout_seconds",
    "index_wait_seconds",
    "check_wait_seconds",
    "disk_files",
    "content_index_mb",
];

const MAX_LIST: usize = 1000;

const BACKSLASHES: &str = r#"between "double quotes" a backslash starts an escape; put the path in 'single quotes', or use /"#;

/// What is wrong, and where.
#[derive(Debug)]
pub struct ParseError {
    pub line: usize,
    pub cause: String,
}

/// The settings that `bytes` give.
pub fn parse(bytes: &[u8], environment: &Environment) -> Result<Config, ParseError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let file = ConfigText(&text);
    if let Some(at) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        return Err(file.error(Some(at..at), "this is not UTF-8; save the file as UTF-8"));
    }
    let document = Document::parse(&*text).map_err(|error| file.syntax_error(&error))?;

    let mut config = Config::default();
    config.deny.defaults = defaults::KEY_STORES.to_vec();
    config.private.defaults = defaults::private();
    let mut seen = Vec::new();
    for (written, item) in document.iter() {
        let span = document.key(written).and_then(|key| key.span());
        let key = known_key(written).map_err(|cause| file.error(span.clone(), cause))?;
        if seen.contains(&key) {
            return Err(file.error(span, format!("`{key}` is set twice; keep one")));
        }
        seen.push(key);
        let Item::Value(value) = item else {
            return Err(file.error(span, format!("`{key}` is not a section; write `{key} = ...`")));
        };
        file.set(&mut config, environment, key, value)?;
    }
    Ok(config)
}

fn known_key(written: &str) -> Result<&'static str, String> {
    let bare = |key: &str| key.replace(['-', '_', ' '], "").to_lowercase();
    KEYS.into_iter().find(|key| bare(key) == bare(written)).ok_or_else(|| {
        format!(
            "`{written}` is not a setting; the settings are {}, with no [section]",
            KEYS.join(", ")
        )
    })
}

/// Adds `glob` to the list or, after a `!`, lifts that one of the `defaults`.
fn add_rule(
    list: &mut RuleList,
    defaults: &[&str],
    glob: &str,
    environment: &Environment,
) -> Result<(), String> {
    let Some(lifted) = glob.strip_prefix('!') else {
        return rules(glob, environment).map(|rules| list.own.extend(rules));
    };
    let lifted = lifted.replace('\\', "/");
    let lifted = lifted.trim().trim_start_matches("**/").trim_end_matches("/**");
    let is_lifted =
        |rule: &&str| lifted == "*" || rule.eq_ignore_ascii_case(lifted.trim_end_matches('/'));
    if !defaults.iter().any(is_lifted) {
        return Err(format!(
            "`{glob}`: `!` lifts only a default rule, as `everfind status --json` lists them; \
             '!*' lifts them all"
        ));
    }
    list.defaults.retain(|rule| !is_lifted(rule));
    Ok(())
}

/// The text of the file, to point into.
struct ConfigText<'a>(&'a str);

impl ConfigText<'_> {
    fn set(
        &self,
        config: &mut Config,
        environment: &Environment,
        key: &str,
        value: &Value,
    ) -> Result<(), ParseError> {
        let limits = &mut config.limits;
        let number = |min, max| self.number(key, value, min, max);
        let seconds = |min| number(min, 86_400.0).map(Duration::from_secs_f64);
        match key {
            "roots" => self.each(key, value, |root| {
                let path = environment.expand(root.as_ref());
                if !path.is_absolute() {
                    return Err(format!("`{root}` is not absolute; write it in full, or from ~/"));
                }
                config.roots.push(path);
                Ok(())
            })?,
            "deny" => {
                let all = defaults::KEY_STORES;
                self.each(key, value, |glob| add_rule(&mut config.deny, &all, glob, environment))?
            }
            "private" => {
                let all = defaults::private();
                self.each(key, value, |glob| {
                    add_rule(&mut config.private, &all, glob, environment)
                })?
            }
            "exclude" => self.each(key, value, |glob| {
                if glob.starts_with('!') {
                    return Err(format!("`{glob}`: an exclude rule has no exceptions"));
                }
                config.exclude.extend(rules(glob, environment)?);
                Ok(())
            })?,
            "max_limit" => limits.rows = Some(number(1.0, 100_000.0)? as u64),
            "reply_bytes" => limits.reply_bytes = Some(number(2000.0, 1e8)? as usize),
            "timeout_seconds" => limits.timeout = seconds(0.001)?,
            "index_wait_seconds" => limits.index_wait = seconds(0.0)?,
            "check_wait_seconds" => limits.check_wait = seconds(0.0)?,
            "content_index_mb" => limits.content_index_bytes = number(0.0, 1e7)? as u64 * 1_000_000,
            _ => limits.disk_files = Some(number(1.0, 1e9)? as u64),
        }
        Ok(())
    }

    /// Gives each text of a list to `take`. A lone text is a list of one.
    fn each(
        &self,
        key: &str,
        value: &Value,
        mut take: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), ParseError> {
        let example = format!("write a list, as in {key} = ['a', 'b']");
        let entries = value.as_array().map_or(vec![value], |list| list.iter().collect());
        if entries.len() > MAX_LIST {
            return Err(self.error(value.span(), format!("`{key}` has over {MAX_LIST} entries")));
        }
        for entry in entries {
            let outcome = match entry.as_str().map(|text| (text, text.trim())) {
                None => Err(format!("`{key}` holds paths; {example}")),
                Some((text, _)) if text.contains(char::is_control) => Err(BACKSLASHES.to_owned()),
                Some((_, "")) => Ok(()),
                Some((_, text)) if value.is_str() && looks_like_several(text) => {
                    Err(format!("`{text}` could be one entry or several; {example}"))
                }
                Some((_, text)) => take(text),
            };
            outcome.map_err(|cause| self.error(entry.span(), cause))?;
        }
        Ok(())
    }

    fn number(&self, key: &str, value: &Value, min: f64, max: f64) -> Result<f64, ParseError> {
        let number = match value {
            Value::Integer(number) => Some(*number.value() as f64),
            Value::Float(number) => Some(*number.value()),
            Value::String(text) => text.value().trim().parse().ok(),
            _ => None,
        };
        let whole = !key.ends_with("seconds");
        number.filter(|n| (min..=max).contains(n) && (!whole || n.fract() == 0.0)).ok_or_else(
            || {
                let kind = if whole { "whole number" } else { "number" };
                self.error(value.span(), format!("`{key}` must be a {kind} from {min} to {max}"))
            },
        )
    }

    fn syntax_error(&self, error: &toml_edit::TomlError) -> ParseError {
        let mut error = self.error(error.span(), error.message());
        let line = self.0.lines().nth(error.line - 1).unwrap_or_default();
        if line.contains('\\') && line.contains('"') {
            error.cause = BACKSLASHES.to_owned();
        } else if line.contains(['“', '”', '‘', '’']) {
            error.cause = "these quotes are curly; use straight ones".to_owned();
        } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            error.cause = "this line has a no-break or wide space; type a plain one".to_owned();
        } else {
            error.cause += "; a line reads like deny = ['a', 'b'], and a comment starts with #";
        }
        error
    }

    fn error(&self, span: Option<Range<usize>>, cause: impl ToString) -> ParseError {
        let before = self.0.bytes().take(span.map_or(0, |span| span.start));
        ParseError {
            line: 1 + before.filter(|&byte| byte == b'\n').count(),
            cause: cause.to_string(),
        }
    }
}
