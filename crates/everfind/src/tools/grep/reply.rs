//! Runs the search, and fits as much of its page as it can into a reply.

use everfind_core::escape::clipped;
use everfind_core::grep::{GrepPage, GrepSummary, LeftOut, Line};
use everfind_core::{CancelToken, Everfind, Result};
use serde_json::json;

use super::arguments::Grep;
use super::text;
use crate::render::json;
use crate::tools::budget::Budget;
use crate::tools::reply::{PAGE_WAS_CUT, Reply, fitted, marked_untrusted};

/// The reply to a call.
pub fn answer(everfind: &Everfind, grep: Grep, cancel: &CancelToken) -> Result<Reply> {
    let Grep { request, only_matching, budget, note } = grep;
    let limit = request.grep.limit.unwrap_or(u64::MAX);
    let mut page = everfind.grep_page(request, cancel)?;
    let summary = &mut page.summary;
    summary.notes.extend(note.into_iter().chain(note_on_files(summary)));
    summary.notes = budget.notes(std::mem::take(&mut summary.notes));

    let hint = if matches!(budget, Budget::Small) { " With limit: 1000, more fit." } else { "" };
    let render = |page: &GrepPage, shown: usize| {
        let mut page = page.clone();
        page.truncate(shown);
        if page.summary.next_offset.is_some() && (shown as u64) < limit {
            page.summary.notes.push(format!("{PAGE_WAS_CUT}{hint}"));
        }
        let found = json::grep(&page, only_matching);
        Reply::new(text::page(&found, &page), marked_untrusted(json!(found), "items"))
    };
    let fitting = |page: &GrepPage, budget| fitted(page.items(), budget, |n| render(page, n));
    Ok(fitting(&page, budget).unwrap_or_else(|| {
        // Even one item is too long, and a page of none would never let the reader past it.
        page.truncate(1);
        let fits = |page: &GrepPage| fitting(page, budget.widened());
        fits(&page).or_else(|| with_less_context(&page, fits)).unwrap_or_else(|| {
            shorten(&mut page);
            render(&page, page.items())
        })
    }))
}

/// Says which files were not searched by the caller's own choice.
fn note_on_files(summary: &GrepSummary) -> Option<String> {
    let LeftOut { ignored, vendored, .. } = summary.left_out;
    let kinds = [(ignored, "git-ignored"), (vendored, "vendored")];
    let kinds = kinds.iter().filter(|(files, _)| *files > 0);
    let kinds: Vec<_> = kinds.map(|(files, kind)| format!("{files} {kind}")).collect();
    if !kinds.is_empty() {
        let files = if ignored + vendored == 1 { "file" } else { "files" };
        Some(format!("Left out {} {files}; see them with include: all.", kinds.join(" and ")))
    } else {
        let note = "No file was searched: none in the scope fits `glob`, `type` and `query`. A glob \
                    tests the path below the scope.";
        (summary.searched == 0 && summary.total_is_exact).then(|| note.to_owned())
    }
}

/// The reply with the most context that fits.
fn with_less_context(page: &GrepPage, fit: impl Fn(&GrepPage) -> Option<Reply>) -> Option<Reply> {
    let with = |lines: usize| {
        let mut page = page.clone();
        page.narrow_context(lines);
        let note = format!("The context was cut to {lines} lines to keep the reply small.");
        page.summary.notes.push(note);
        fit(&page)
    };
    let widths = Vec::from_iter(0..page.context.0.max(page.context.1));
    with(widths.partition_point(|&lines| with(lines).is_some()).checked_sub(1)?)
}

/// Leaves out most of the one path and line of a page.
fn shorten(page: &mut GrepPage) {
    const KEPT_BYTES: usize = 30;
    page.narrow_context(0);
    for file in &mut page.files {
        file.path = clipped(file.path.as_os_str().as_encoded_bytes()).into();
        for Line { text, spans, cut_before, cut_after, .. } in &mut file.lines {
            let start = spans.first().map_or(0, |span| span.start);
            let end = text.len().min(start + KEPT_BYTES);
            (*cut_before, *cut_after) = (*cut_before + start, *cut_after + text.len() - end);
            *text = text[start..end].to_vec();
            *spans = Vec::from_iter(Some(0..text.len()));
        }
    }
    page.summary.notes.push("This path and line are too long to show whole.".to_owned());
}
