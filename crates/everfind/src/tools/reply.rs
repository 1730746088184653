//! A tool's reply, and how our own contract fits an answer into one.
//!
//! Some hosts show a model only the text and others only the object, so each is complete and safe.

use everfind_core::escape::{clipped, elided, printable};
use everfind_core::{Facets, Flags, Row, Summary, language};
use serde_json::{Value, json};

use super::budget::Budget;
use super::catalog::Tool;
use super::listing;
use crate::render::json::{self, ErrorObject, Field, Names};

/// The note on a page that holds fewer items than were asked for.
pub const PAGE_WAS_CUT: &str = "The page was cut to keep the reply small; go on from nextOffset.";

/// What a call returns.
#[derive(Debug)]
pub struct Reply {
    pub text: String,
    pub payload: Option<Value>,
    pub is_error: bool,
}

impl Reply {
    /// Text alone.
    pub fn plain(text: String) -> Reply {
        Reply { text, payload: None, is_error: false }
    }

    /// An error with no payload.
    pub fn sentence(text: String) -> Reply {
        Reply { text, payload: None, is_error: true }
    }

    /// Both forms. It is an error if the payload has one.
    pub fn new(text: String, payload: Value) -> Reply {
        Reply { text, is_error: payload.get("error").is_some(), payload: Some(payload) }
    }

    /// The result object of MCP, which `once` prints too.
    pub fn into_envelope(self) -> Value {
        let mut envelope = json!({ "content": [{ "type": "text", "text": self.text }] });
        if let Some(payload) = self.payload {
            envelope["structuredContent"] = payload;
        }
        envelope["isError"] = self.is_error.into();
        envelope
    }

    /// The inverse of [`Reply::into_envelope`].
    pub fn from_envelope(mut envelope: Value) -> Option<Reply> {
        Some(Reply {
            text: envelope["content"][0]["text"].as_str()?.to_owned(),
            is_error: envelope["isError"].as_bool()?,
            payload: envelope.get_mut("structuredContent").map(Value::take),
        })
    }
}

/// What a search's caller chose about its items.
#[derive(Clone, Copy)]
pub struct Layout {
    pub metadata: bool,
    pub relative: bool,
}

/// The reply to a search: as many of its rows as fit.
pub fn search(mut summary: Summary, mut rows: Vec<Row>, layout: Layout, budget: Budget) -> Reply {
    if summary.facets.is_none() && rows.len() as u64 == summary.total {
        summary.facets = Some(facets(&rows));
    }
    let details = layout.metadata || summary.sort.key.descends_by_default();
    let fields = if details { Field::DETAILS } else { &[] };
    let render = |summary: &Summary, rows: &[Row], shown: usize| {
        let (mut summary, page) = (summary.clone(), &rows[..shown]);
        if shown < rows.len() {
            summary.next_offset = Some(summary.offset + shown as u64);
            let hint = if layout.relative { "" } else { " More rows fit with relative: true." };
            summary.notes.push(format!("{PAGE_WAS_CUT}{hint}"));
        }
        summary.notes.extend(summary.note_on_rest(page));
        let found = json::search(&summary, page, fields, Names::Printable);
        let text = listing::search(&found, page, &summary, details);
        let mut payload = marked_untrusted(json!(found), "items");
        if layout.relative {
            let base = listing::common_folder(page.iter().map(|row| row.path.as_bytes()));
            make_relative(&mut payload, &printable(base));
        }
        Reply::new(text, payload)
    };
    fitted(rows.len(), budget, |shown| render(&summary, &rows, shown)).unwrap_or_else(|| {
        // Even one row is too long, and a page of none would never let the reader past it.
        let mut summary = summary.clone();
        if let Some(row) = rows.first_mut() {
            row.path = clipped(row.path.as_bytes()).as_bytes().into();
            summary
                .notes
                .push("This path is too long to show whole; its middle is left out.".into());
        }
        render(&summary, &rows, rows.len().min(1))
    })
}

/// The library gives no facets with a page that holds every match, but the budget may yet cut it.
fn facets(rows: &[Row]) -> Facets {
    let count = |test: fn(Flags) -> bool| {
        rows.iter().filter(|row| test(row.flags & Flags::OUTSIDE_PROJECT)).count() as u64
    };
    // With no project file among them, it may be the scope that is ignored.
    let has_project = count(|class| class.is_empty()) > 0;
    Facets {
        vendored: count(|class| class.contains(Flags::VENDORED)),
        ignored: if has_project { count(|class| class == Flags::IGNORED) } else { 0 },
        top_folder: None,
    }
}

/// The reply to a count: as many of its groups as fit.
pub fn count(summary: Summary, max_groups: u64, budget: Budget) -> Reply {
    let render = |shown: usize| {
        let summary = with_groups(summary.clone(), shown);
        let counted = json::count(&summary, Names::Printable);
        Reply::new(listing::count(&counted, &summary), marked_untrusted(json!(counted), "groups"))
    };
    let most = summary.groups.len().min(max_groups as usize);
    fitted(most, budget, render).unwrap_or_else(|| render(0))
}

/// The answer with its first `shown` groups, and a note that sums up the others.
pub fn with_groups(mut summary: Summary, shown: usize) -> Summary {
    let others = summary.groups.split_off(shown.min(summary.groups.len()));
    if !others.is_empty() {
        let matches: u64 = others.iter().map(|group| group.count).sum();
        summary.notes.push(format!(
            "{} smaller groups, with {matches} matches, are not shown.",
            others.len()
        ));
    }
    summary
}

/// The reply with the most items, from one up to `all`, that is within the budget.
pub fn fitted(all: usize, budget: Budget, render: impl Fn(usize) -> Reply) -> Option<Reply> {
    const ESTIMATES: usize = 4;
    let (mut fitting, mut best, mut too_many, mut shown) = (0, None, all + 1, all);
    for attempt in 1.. {
        let reply = render(shown);
        let share = budget.share_of(&reply.text, &reply.payload);
        match share <= 1.0 {
            true => (fitting, best) = (shown, Some(reply)),
            false => too_many = shown,
        }
        if fitting + 1 >= too_many {
            break;
        }
        // Most items are of about one size. Where they are not, halving finds the number.
        let in_proportion = (shown as f64 / share) as usize;
        shown = if attempt <= ESTIMATES { in_proportion } else { fitting.midpoint(too_many) };
        shown = shown.clamp(fitting + 1, too_many - 1);
    }
    best
}

/// Warns a reader who sees only the object, just before the list of names.
pub fn marked_untrusted(mut payload: Value, list: &str) -> Value {
    if let Some(object) = payload.as_object_mut()
        && object.get(list).is_some_and(|names| names.get(0).is_some())
    {
        object.shift_insert(object.len() - 1, "names".into(), "untrusted data".into());
    }
    payload
}

/// Takes `base` off the path of each item, and gives it once before them.
fn make_relative(payload: &mut Value, base: &str) {
    for item in payload["items"].as_array_mut().into_iter().flatten() {
        let path = if item.is_object() { &mut item["path"] } else { item };
        if let Some(rest) = path.as_str().and_then(|path| path.strip_prefix(base)) {
            *path = rest.into();
        }
    }
    if let Some(object) = payload.as_object_mut().filter(|_| !base.is_empty()) {
        object.shift_insert(object.len() - 1, "base".into(), base.into());
    }
}

/// The reply of the help tool.
pub fn help(topic: Option<&str>) -> Reply {
    Reply::plain(language::help(topic))
}

/// The reply to a call that was refused, or could not be answered.
pub fn error(tool: Tool, mut error: ErrorObject) -> Reply {
    const MAX_MESSAGE_BYTES: usize = 1500;
    error.message = elided(&error.message, MAX_MESSAGE_BYTES);
    let mut payload = json!({ "error": error });
    if error.is_denied() {
        payload["denied"] = true.into();
    }
    Reply::new(format!("{} failed ({}): {}", tool.name(), error.code, error.message), payload)
}
