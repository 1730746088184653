//! The short syntax help that agents ask for: one line a topic.

use super::values::sort;
use super::{KEYWORDS, Keyword};

struct Topic {
    name: &'static str,
    /// Whether it is part of the answer when no topic is asked for.
    in_overview: bool,
    text: &'static str,
    /// The keywords whose examples and summaries follow the text.
    keywords: &'static [&'static str],
}

#[rustfmt::skip]
const TOPICS: [Topic; 14] = [
    Topic { name: "compatibility", in_overview: true, keywords: &[],
        text: "Everything 1.5's language, plus globs (`**/`, `{a,b}`, `[ch]`, `./`, `~/`). A word matches part of \
               a name, ignoring case and accents; a wildcard must cover the whole name. More \
               topics: path, fuzzy, regex, sort, functions, modifiers." },
    Topic { name: "scope", in_overview: true, keywords: &["in", "depth"],
        text: "Pass an absolute folder as `scope` to search everything below it." },
    Topic { name: "extension", in_overview: true, keywords: &["ext"],
        text: "`*.rs` or `*.{ts,tsx}`; commas do not separate in `ext:`." },
    Topic { name: "path", in_overview: false, keywords: &["path", "parent", "ancestor"],
        text: "A term with `/` tests the path below the scope: `src/main`, `src/**/*.rs`; `./src/*.rs` \
               starts at the top. An absolute one tests the whole path." },
    Topic { name: "date", in_overview: true, keywords: &["dm", "dc", "da"],
        text: "In local time: `dm:yesterday`, `dm:last2hours`, `dm:2024-07`, `dm:>=2024-07-15`, \
               `dm:2023..2024`; `dm:>30days` is older than that." },
    Topic { name: "size", in_overview: true, keywords: &["size"],
        text: "Units are powers of 1024: `size:<10kb`, `size:1mb..2gb`, `file: size:0`." },
    Topic { name: "operators", in_overview: true, keywords: &["file", "folder", "wfn"],
        text: "A space is AND, `|` is OR and binds tighter, `!` is NOT, `< >` groups, and quotes \
               keep spaces: `<main test>|\"annual report\" !*.bak`." },
    Topic { name: "fuzzy", in_overview: false, keywords: &["fuzzy"],
        text: "For a name that is half remembered. In `fuzzy:\"taxes reciept\"`, a word may name a \
               folder above the entry." },
    Topic { name: "regex", in_overview: false, keywords: &["regex"],
        text: "Tests the name, or the path with `path:regex:`; ignores case unless `case:regex:`." },
    Topic { name: "content", in_overview: true, keywords: &["content"],
        text: "Slow: give a scope and narrow it. Combines with `case:`, `ww:` and `regex:`." },
    Topic { name: "sort", in_overview: false, keywords: &["sort", "count"],
        text: "The keys are {keys}. In `sort:`, add `-ascending` or `-descending`." },
    Topic { name: "exclude", in_overview: true, keywords: &["project", "ignored"],
        text: "`!word` drops matching names only; `!in:node_modules` or `!path:build` drops what \
               lies inside too." },
    Topic { name: "functions", in_overview: false, keywords: &[], text: "{functions}" },
    Topic { name: "modifiers", in_overview: false, keywords: &[], text: "{modifiers}" },
];

/// The help on one topic, in any letter case. With none, or an unknown one, the usual topics.
pub fn help(topic: Option<&str>) -> String {
    let wanted = topic.unwrap_or_default().trim();
    if let Some(topic) = TOPICS.iter().find(|topic| topic.name.eq_ignore_ascii_case(wanted)) {
        return line(topic);
    }
    TOPICS.iter().filter(|topic| topic.in_overview).map(line).collect::<Vec<_>>().join("\n")
}

fn line(topic: &Topic) -> String {
    let own = |modifiers: bool| {
        let listed = KEYWORDS.iter().filter(|k| !k.is_foreign() && k.is_modifier() == modifiers);
        listed.map(describe).collect::<Vec<_>>().join(" ")
    };
    let text = match topic.text {
        "{functions}" => own(false),
        "{modifiers}" => own(true),
        text => text.replace("{keys}", &sort::key_names()),
    };
    let keywords = topic.keywords.iter().filter_map(|name| Keyword::named(name)).map(describe);
    keywords.fold(format!("{}: {text}", topic.name), |line, more| format!("{line} {more}"))
}

fn describe(keyword: &Keyword) -> String {
    format!("`{}` - {}", keyword.example, keyword.summary)
}
