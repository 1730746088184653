//! The help on the language, by topic, and its short form for agents.

use super::values::sort;
use super::{KEYWORDS, Keyword};

/// One part of the help.
pub struct Topic {
    /// What it is asked for by.
    pub name: &'static str,
    /// Whether it is part of the answer when no topic is asked for.
    in_overview: bool,
    text: &'static str,
    /// The keywords whose examples and summaries follow the text.
    keywords: &'static [&'static str],
}

/// In the order of reading.
#[rustfmt::skip]
pub static TOPICS: [Topic; 14] = [
    Topic { name: "compatibility", in_overview: true, keywords: &[],
        text: "Everything 1.5's language, plus globs (`**/`, `{a,b}`, `[ch]`, `./`, `~/`). A word matches part of \
               a name, ignoring case and accents; a wildcard must cover the whole name." },
    Topic { name: "scope", in_overview: true, keywords: &["in", "depth"],
        text: "Pass an absolute folder as `scope`, or after `--in`, to search everything below it." },
    Topic { name: "extension", in_overview: true, keywords: &["ext"],
        text: "`*.rs` or `*.{ts,tsx}`; commas do not separate in `ext:`." },
    Topic { name: "path", in_overview: false, keywords: &["path", "parent", "ancestor"],
        text: "A term with `/` tests the path below the scope: `src/main`, `src/**/*.rs`; `./src/*.rs` \
               starts at the top. An absolute one tests the whole path." },
    Topic { name: "date", in_overview: true, keywords: &["dm", "dc", "da", "rc"],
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
        text: "It reads files, so give a scope and narrow it. Combines with `case:`, `ww:` and `regex:`." },
    Topic { name: "sort", in_overview: false, keywords: &["sort", "count"],
        text: "The keys are {keys}. In `sort:`, add `-ascending` or `-descending`." },
    Topic { name: "exclude", in_overview: true, keywords: &["project", "ignored"],
        text: "`!word` drops matching names only; `!in:node_modules` or `!path:build` drops what \
               lies inside too." },
    Topic { name: "functions", in_overview: false, keywords: &[], text: "" },
    Topic { name: "modifiers", in_overview: false, keywords: &[], text: "" },
];

impl Topic {
    /// Looks a name up, in any letter case.
    pub fn named(name: &str) -> Option<&'static Topic> {
        TOPICS.iter().find(|topic| topic.name.eq_ignore_ascii_case(name.trim()))
    }

    /// Sentences of Markdown. A topic that only lists keywords has none.
    pub fn text(&self) -> String {
        self.text.replace("{keys}", &sort::key_names())
    }

    /// The keywords that it describes.
    pub fn keywords(&self) -> Vec<&'static Keyword> {
        let own = KEYWORDS.iter().filter(|keyword| !keyword.is_foreign());
        match self.name {
            "functions" => own.filter(|keyword| !keyword.is_modifier()).collect(),
            "modifiers" => own.filter(|keyword| keyword.is_modifier()).collect(),
            _ => self.keywords.iter().filter_map(|name| Keyword::named(name)).collect(),
        }
    }

    fn line(&self) -> String {
        let head = format!("{}: {}", self.name, self.text()).trim_end().to_owned();
        self.keywords()
            .iter()
            .fold(head, |line, it| format!("{line} `{}` - {}", it.example, it.summary))
    }
}

/// The help on one topic as one line. With none, or an unknown one, a line for each usual topic.
pub fn help(topic: Option<&str>) -> String {
    if let Some(topic) = topic.and_then(Topic::named) {
        return topic.line();
    }
    let (usual, others): (Vec<_>, Vec<_>) = TOPICS.iter().partition(|topic| topic.in_overview);
    let others = Vec::from_iter(others.iter().map(|topic| topic.name)).join(", ");
    format!(
        "{} More topics: {others}.",
        Vec::from_iter(usual.into_iter().map(Topic::line)).join("\n")
    )
}
