//! Cuts the command line into words.
//!
//! ES reads Windows' raw command line, and leaves the quotes in a search word, so an argument with
//! a space in it is a phrase. Other systems have only arguments; there the quotes are put back.

use std::collections::VecDeque;
use std::env;
use std::ffi::OsString;
use std::mem::take;

use super::error::{Error, Result};
use super::system;

/// How the query language spells a quote that is text.
const QUOTE: &str = "&quot:";

pub struct Words {
    source: Source,
    /// The last word was `-switch=`, and its value has not been taken.
    has_joined_value: bool,
    /// `-argv`: quotes only group, as they do for a C program.
    pub drops_quotes: bool,
}

enum Source {
    /// The raw command line, and how much of it has been read.
    Line(String, usize),
    Arguments(VecDeque<OsString>),
}

impl Words {
    /// Those of this process, less the first `skipped`.
    pub fn of_process(skipped: usize) -> Words {
        let mut words = Words::new(match system::command_line() {
            Some(line) => Source::Line(line, 0),
            None => Source::Arguments(env::args_os().collect()),
        });
        for _ in 0..skipped {
            words.text();
        }
        words
    }

    fn new(source: Source) -> Words {
        Words { source, has_joined_value: false, drops_quotes: false }
    }

    /// The next switch, or else the next word of the search.
    pub fn switch_or_text(&mut self) -> Result<Option<String>> {
        if self.has_joined_value {
            return Err(Error::UnknownSwitch);
        }
        let ends_name = |it: char| matches!(it, '=' | '"') || it.is_ascii_whitespace();
        let name_in = |text: &str| {
            let end = text.find(ends_name).filter(|&end| text.as_bytes()[end] == b'=')?;
            text.starts_with('-').then(|| text[..end].to_owned())
        };
        let name = match &mut self.source {
            Source::Line(line, at) => {
                *at = line.len() - line[*at..].trim_ascii_start().len();
                name_in(&line[*at..]).inspect(|name| *at += name.len() + 1)
            }
            Source::Arguments(arguments) => arguments.front_mut().and_then(|argument| {
                let text = argument.to_string_lossy().into_owned();
                name_in(&text).inspect(|name| *argument = text[name.len() + 1..].into())
            }),
        };
        self.has_joined_value = name.is_some();
        Ok(name.or_else(|| self.text()))
    }

    /// The next word, as text of the query.
    pub fn text(&mut self) -> Option<String> {
        let drops_quotes = self.drops_quotes;
        match &mut self.source {
            Source::Line(line, at) => {
                *at = line.len() - line[*at..].trim_ascii_start().len();
                let spelling: &[_] = match drops_quotes {
                    true => &[(r#"\""#, "\"", true), (r"\\", r"\", true), ("\"", "", false)],
                    false => &[(r#"""""#, QUOTE, false)],
                };
                (*at < line.len()).then(|| read_word(line, at, spelling))
            }
            Source::Arguments(arguments) => {
                let text = arguments.pop_front()?.to_string_lossy().into_owned();
                // One that has quotes of its own is already written in the query language.
                let is_phrase = text.contains(char::is_whitespace) && !text.contains('"');
                Some(if is_phrase && !drops_quotes { format!("\"{text}\"") } else { text })
            }
        }
    }

    /// The value of the switch that was just read.
    pub fn value(&mut self) -> Result<OsString> {
        let is_joined = take(&mut self.has_joined_value);
        match &mut self.source {
            Source::Line(line, at) => {
                if !is_joined {
                    *at = line.len() - line[*at..].trim_ascii_start().len();
                }
                let spelling = [(r#"""""#, "\"", false), ("\"", "", false)];
                (is_joined || *at < line.len()).then(|| read_word(line, at, &spelling).into())
            }
            Source::Arguments(arguments) => arguments.pop_front(),
        }
        .ok_or(Error::MissingValue)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(self.value()?.to_string_lossy().into_owned())
    }

    /// The value of `-r`. Unlike other values, it follows `-argv`.
    pub fn regex(&mut self) -> Result<String> {
        if !self.drops_quotes || matches!(self.source, Source::Arguments(_)) {
            return self.string();
        }
        self.has_joined_value = false;
        self.text().ok_or(Error::MissingValue)
    }

    /// The value as ES reads a number: the digits that it starts with, in decimal or after `0x`.
    /// A negative number is a very large one.
    pub fn integer(&mut self) -> Result<u64> {
        match self.string()? {
            text if text.is_empty() => Err(Error::MissingValue),
            text => integer(&text),
        }
    }

    /// All that is left, as text of the query.
    pub fn rest(&mut self) -> String {
        (self.has_joined_value, self.drops_quotes) = (false, false);
        match &mut self.source {
            Source::Line(line, at) => line.split_off(*at),
            Source::Arguments(_) => Vec::from_iter(std::iter::from_fn(|| self.text())).join(" "),
        }
    }
}

/// The items of a value that is a list.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([';', ',']).filter(|item| !item.is_empty())
}

pub fn integer(text: &str) -> Result<u64> {
    let read = |digits: &str, radix| {
        let digits = digits.chars().map_while(|it| it.to_digit(radix));
        digits.fold(0_u64, |sum, it| sum.saturating_mul(radix.into()).saturating_add(it.into()))
    };
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => Ok(read(&text[2..], 16)),
        [b'-', b'0'..=b'9', ..] => Ok(read(&text[1..], 10).min(1 << 63).wrapping_neg()),
        [b'0'..=b'9', ..] => Ok(read(text, 10)),
        _ => Err(Error::bad_value("Invalid integer parameter", text)),
    }
}

/// Reads up to a space that is not in quotes. `spelling` has what is written, what it stands for,
/// and whether that holds only in quotes.
fn read_word(line: &str, at: &mut usize, spelling: &[(&str, &str, bool)]) -> String {
    let (mut word, mut is_quoted) = (String::new(), false);
    while let Some(next) =
        line[*at..].chars().next().filter(|it| is_quoted || !it.is_ascii_whitespace())
    {
        let plain = &line[*at..*at + next.len_utf8()];
        let applies = |(written, _, needs_quotes): &&(&str, &str, bool)| {
            line[*at..].starts_with(written) && (is_quoted || !needs_quotes)
        };
        let (written, meant) =
            spelling.iter().find(applies).map_or((plain, plain), |it| (it.0, it.1));
        is_quoted ^= written == "\"";
        word.push_str(meant);
        *at += written.len();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> Words {
        Words::new(Source::Line(text.to_owned(), 0))
    }

    fn all(mut words: Words) -> Vec<String> {
        std::iter::from_fn(|| words.switch_or_text().unwrap()).collect()
    }

    #[test]
    fn a_raw_line_keeps_the_quotes_of_search_words() {
        let words = line(r#" a  "b c" path:"C:\My Files\" "-x=1" say"""hi""" "#);
        let expected =
            ["a", r#""b c""#, r#"path:"C:\My Files\""#, r#""-x=1""#, "say&quot:hi&quot:"];
        assert_eq!(all(words), expected);
    }

    #[test]
    fn argv_drops_the_quotes_that_are_not_escaped() {
        let words = Words { drops_quotes: true, ..line(r#""a b" "\"c d\" e\\" f\g"#) };
        assert_eq!(all(words), ["a b", r#""c d" e\"#, r"f\g"]);
    }

    #[test]
    fn a_value_loses_its_quotes_and_may_follow_an_equals_sign() {
        let mut words = line(r#"-path="C:\My Files\" -instance= -q """a b -search* "x  y" -n"#);
        for (switch, value) in [("-path", r"C:\My Files\"), ("-instance", ""), ("-q", "\"a")] {
            assert_eq!(words.switch_or_text().unwrap().unwrap(), switch);
            assert_eq!(words.string().unwrap(), value);
        }
        assert_eq!([words.text().unwrap(), words.text().unwrap()], ["b", "-search*"]);
        assert_eq!(words.rest(), r#" "x  y" -n"#);
        assert!(matches!(words.value(), Err(Error::MissingValue)));
    }

    #[test]
    fn integers_are_read_as_far_as_they_go() {
        let read =
            ["0x1f", "2x", "-1", "-0", "99999999999999999999999"].map(|it| integer(it).unwrap());
        assert_eq!(read, [31, 2, u64::MAX, 0, u64::MAX]);
    }
}
