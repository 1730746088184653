//! What `syntax` and the man page say beyond the flags. Code stands between backticks.

use everfind_core::language::{KEYWORDS, Keyword, TOPICS, Topic};

/// A heading, a paragraph, and terms with their meanings.
pub struct Section {
    pub title: String,
    pub text: String,
    pub rows: Vec<(String, String)>,
}

impl Section {
    pub fn of_topic(topic: &Topic) -> Section {
        Section::of_keywords(topic.name, topic.text(), topic.keywords())
    }

    pub fn of_keywords(title: &str, text: String, keywords: Vec<&Keyword>) -> Section {
        let row = |keyword: &Keyword| {
            let others = Vec::from_iter(keyword.names[1..].iter().map(|name| format!("`{name}:`")));
            let also = if others.is_empty() {
                String::new()
            } else {
                format!(" Also {}.", others.join(", "))
            };
            (keyword.example.to_owned(), format!("{}{also}", keyword.summary))
        };
        Section { title: title.into(), text, rows: keywords.into_iter().map(row).collect() }
    }

    pub fn of_table(title: &str, text: &str, rows: &[(&str, &str)]) -> Section {
        let rows = rows.iter().map(|&(term, meaning)| (term.into(), meaning.into()));
        Section { title: title.into(), text: text.into(), rows: rows.collect() }
    }
}

/// The whole query language, with each keyword once.
pub fn language() -> Vec<Section> {
    let topics =
        TOPICS.iter().map(Section::of_topic).map(|section| match section.text.is_empty() {
            true => section,
            false => Section { rows: Vec::new(), ..section },
        });
    let foreign = KEYWORDS.iter().filter(|keyword| keyword.is_foreign()).collect();
    let text = "These go to a running Everything. On everfind's own index they are an error.";
    topics.chain([Section::of_keywords("only with Everything", text.into(), foreign)]).collect()
}

#[rustfmt::skip]
pub fn settings() -> [Section; 3] {
    [
        Section::of_table("configuration", "The keys of `config.toml`. The command line needs none.", &[
            ("roots", "The folders that an agent may see, unless `--root` names them."),
            ("deny", "Globs for what an agent is never shown, beside the usual key stores."),
            ("private", "Globs for what an agent may list but not read, beside the usual secret files."),
            ("exclude", "Globs for what is left out of the index."),
            ("content_index_mb", "The disk space for content indexes. 0 turns them off."),
            ("max_limit", "The largest `limit` of a tool call."),
            ("reply_bytes", "The size of a tool's reply."),
            ("timeout_seconds", "The time for a tool call."),
            ("index_wait_seconds", "How long a tool waits for a first index."),
            ("check_wait_seconds", "How long a search waits for the check of a network mount."),
            ("disk_files", "How many files a tool's `content:` reads."),
        ]),
        Section::of_table("environment", "", &[
            ("EVERFIND_HOME", "One folder in place of those under FILES."),
            ("VISUAL, EDITOR", "The editor that the picker starts."),
            ("EVERFIND_NO_DAEMON", "With `1`, each command answers in its own process."),
            ("EVERFIND_WATCHER", "`auto`, `fanotify`, `inotify`, or `poll`, which watches nothing."),
            ("EVERFIND_MAX_WATCHES", "The most folders that the daemon watches."),
            ("EVERFIND_DAEMON_IDLE_SECONDS", "How long the daemon stays without a call."),
        ]),
        Section::of_table("files", "", &[
            ("~/.config/everfind/config.toml", "The settings."),
            ("~/.local/state/everfind", "All that everfind stores. `everfind purge` deletes it."),
        ]),
    ]
}
