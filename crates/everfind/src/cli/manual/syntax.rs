//! The query language, laid out for a terminal.

use std::io::{self, Write};

use everfind_core::escape::clipped;
use everfind_core::language::{Keyword, TOPICS, Topic};
use textwrap::{Options, WordSplitter, fill};

use super::sections::{self, Section};
use crate::cli::outcome::{Outcome, SUCCESS, failed};
use crate::cli::output::{QUANTITY, STRONG};

/// Where the meanings of the examples begin.
const MEANING_COLUMN: usize = 26;

pub fn syntax(name: Option<&str>) -> Outcome {
    let sections = match name {
        None => sections::language(),
        Some(name) => vec![named(name).ok_or_else(|| {
            let topics = Vec::from_iter(TOPICS.iter().map(|topic| topic.name)).join(", ");
            let name = clipped(name.as_bytes());
            failed(format!("there is no topic `{name}`; name a function, or one of {topics}"))
        })?],
    };
    let width = terminal_size::terminal_size().map_or(80, |size| size.0.0.clamp(60, 100));
    let text = Vec::from_iter(sections.iter().map(|it| lay_out(it, width.into()))).join("\n");
    anstream::AutoStream::auto(io::stdout()).write_all(text.as_bytes())?;
    Ok(SUCCESS)
}

fn named(name: &str) -> Option<Section> {
    Topic::named(name).map(Section::of_topic).or_else(|| {
        let keyword = Keyword::named(name.trim_end_matches(':'))?;
        Some(Section::of_keywords(keyword.name(), String::new(), vec![keyword]))
    })
}

fn lay_out(section: &Section, width: usize) -> String {
    let options = Options::new(width).word_splitter(WordSplitter::NoHyphenation).break_words(false);
    let paragraph = |text: &str, first: &str, indent: usize| {
        let indent = " ".repeat(indent);
        fill(text, options.clone().initial_indent(first).subsequent_indent(&indent)) + "\n"
    };
    let mut text = format!("{STRONG}{}{STRONG:#}\n", section.title.to_uppercase());
    if !section.text.is_empty() {
        text += &paragraph(&section.text, "  ", 2);
    }
    for (term, meaning) in &section.rows {
        let (styled, used) = (format!("  {QUANTITY}{term}{QUANTITY:#}"), term.chars().count() + 2);
        let first = if used + 2 <= MEANING_COLUMN {
            styled + &" ".repeat(MEANING_COLUMN - used)
        } else {
            text += &(styled + "\n");
            " ".repeat(MEANING_COLUMN)
        };
        text += &paragraph(meaning, &first, MEANING_COLUMN);
    }
    text
}
