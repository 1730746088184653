//! `everything_changes`: what was created, modified, deleted or renamed.

pub mod schema;

use std::fmt::Write;

use everfind_core::changes::{Changes, ChangesRequest, Since};
use everfind_core::{CancelToken, Everfind, Limits, Result};
use serde_json::json;

use self::schema::DEFAULT_LIMIT;
use super::budget::{self, Budget};
use super::decoder::Decoder;
use super::listing::{heading, total};
use super::reply::{Reply, fitted, marked_untrusted};
use crate::render::change::{SUM_UP_OVER, describe};
use crate::render::json::{self, Changed, Names};

/// The request and the budget of its reply, or a sentence that names the argument at fault.
pub fn decode(given: &Decoder, limits: Limits) -> Result<(ChangesRequest, Budget), String> {
    let since = given.text("since")?.filter(|text| !text.trim().is_empty());
    let since = since.map_or(Ok(Since::default()), |text| text.parse());
    let mut request = ChangesRequest::since(since.map_err(|error| format!("`since`: {error}."))?);
    request.entries.query = given.text("query")?.unwrap_or_default();
    request.entries.scopes = given.paths("scope")?;
    let max_limit = budget::max_limit(limits);
    let (limit, _) = given.limit(max_limit)?;
    request.limit = Some(limit.unwrap_or(DEFAULT_LIMIT.min(max_limit)));
    // A caller who asks for a long list gets the entries of each tree that fits in it.
    request.sum_up_over = limit.max(Some(SUM_UP_OVER));
    Ok((request, Budget::new(limits, limit)))
}

/// The reply: as many of the changes as fit.
pub fn answer(
    everfind: &Everfind,
    (request, budget): (ChangesRequest, Budget),
    cancel: &CancelToken,
) -> Result<Reply> {
    let mut changes = everfind.changes_until(request, cancel, &mut Vec::new())?;
    changes.notes = budget.notes(std::mem::take(&mut changes.notes));
    let render = |shown| {
        let mut page = changes.clone();
        page.truncate(shown);
        let changed = json::changes(&page, Names::Printable);
        Reply::new(text(&changed, &page), marked_untrusted(json!(changed), "items"))
    };
    // A page of none would never let the reader past an item that is too long.
    Ok(fitted(changes.items.len(), budget, render).unwrap_or_else(|| render(1)))
}

fn text(changed: &Changed, page: &Changes) -> String {
    let count = page.items.len();
    let amount = format!("{count} change{}", if count == 1 { "" } else { "s" });
    let mut text = total(&amount, page.freshness);
    text += if page.reset { "; reset: some history is missing" } else { "" };
    text += if page.truncated { "; truncated" } else { "" };
    let _ = write!(text, "\ncursor: {}", changed.cursor);
    let paths = page.items.iter().flat_map(|item| item.from.iter().chain([&item.path]));
    let skip = heading(&mut text, &changed.notes, "Names", paths.map(|path| path.as_bytes()));
    for item in &page.items {
        let _ = write!(text, "\n{} {}", item.kind.name(), describe(item, skip));
    }
    text
}
