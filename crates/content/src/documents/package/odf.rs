//! OpenDocument: odt, ods, odp and odg, with their templates.

use std::collections::HashSet;

use super::archive::Archive;
use super::pages::Pages;
use super::xml::{self, Dialect, Role, attribute, elements};
use crate::documents::builder::Builder;
use crate::documents::{ExtractError, Location};

pub const MANIFEST: &str = "META-INF/manifest.xml";
pub const CONTENT: &str = "content.xml";

const DIALECT: Dialect = Dialect {
    role: |name| match name.local_name().into_inner() {
        "p" | "h" | "title" | "desc" => Role::Paragraph,
        "table-row" => Role::Row,
        "table-cell" => Role::Cell,
        "s" | "tab" | "line-break" => Role::Literal(" "),
        "note" | "annotation" | "frame" | "custom-shape" => Role::Aside,
        "styles" | "scripts" | "binary-data" | "tracked-changes" | "ruby-text" => Role::Hidden,
        "note-citation" | "creator" | "creator-initials" | "sender-initials" => Role::Hidden,
        "date" if name.0 == "dc:date" => Role::Hidden,
        "date-style" | "time-style" | "number-style" | "currency-style" => Role::Hidden,
        "percentage-style" | "text-style" | "boolean-style" => Role::Hidden,
        _ => Role::Inline,
    },
    text_anywhere: true,
};

pub fn read(archive: &mut Archive<'_>, builder: &mut Builder) -> Result<(), ExtractError> {
    if archive.read(MANIFEST).is_ok_and(|xml| elements(&xml, "encryption-data").next().is_some()) {
        return Err(ExtractError::Encrypted);
    }
    let content = archive.read(CONTENT)?;
    let kind = archive.read("mimetype").unwrap_or_default();
    if kind.contains("spreadsheet") {
        read_parts(&content, "table", builder, |_, name| Location::Sheet(name))
    } else if kind.contains("presentation") {
        read_parts(&content, "page", builder, |number, _| Location::Slide(number))
    } else if kind.contains("graphics") {
        read_parts(&content, "page", builder, |number, _| Location::Page(number))
    } else {
        read_text(&content, archive, builder)
    }
}

/// Reads a document whose sheets or slides are elements named `part`.
fn read_parts(
    content: &str,
    part: &str,
    builder: &mut Builder,
    location: fn(u32, String) -> Location,
) -> Result<(), ExtractError> {
    let mut number = 0;
    xml::read_with(content, &DIALECT, builder, |element, builder| {
        if element.local_name().into_inner() == part {
            number += 1;
            builder.end_line();
            builder.move_to(Some(location(number, attribute(element, "name").unwrap_or_default())));
        }
    })
}

fn read_text(
    content: &str,
    archive: &mut Archive<'_>,
    builder: &mut Builder,
) -> Result<(), ExtractError> {
    let mut pages = Pages::start(builder);
    let mut style = String::new();
    let mut breaking_styles = HashSet::new();
    let body = xml::read_with(content, &DIALECT, builder, |element, builder| {
        match element.local_name().into_inner() {
            "style" => {
                style = attribute(element, "name").unwrap_or_default();
                if attribute(element, "master-page-name").is_some_and(|name| !name.is_empty()) {
                    breaking_styles.insert(style.clone());
                }
            }
            "paragraph-properties" | "table-properties"
                if attribute(element, "break-before").as_deref() == Some("page") =>
            {
                breaking_styles.insert(style.clone());
            }
            "p" | "h" | "table"
                if builder.len() > 0
                    && attribute(element, "style-name")
                        .is_some_and(|name| breaking_styles.contains(&name)) =>
            {
                pages.forced_break(builder);
            }
            "soft-page-break" => pages.marked_break(builder),
            _ => {}
        }
    });
    builder.tolerate(body)?;
    pages.finish(page_count(archive), builder);

    // Headers and footers are kept with the styles of pages.
    if archive.has("styles.xml") {
        xml::read(&archive.read("styles.xml")?, &DIALECT, builder)?;
    }
    Ok(())
}

fn page_count(archive: &mut Archive<'_>) -> Option<u32> {
    let meta = archive.read("meta.xml").ok()?;
    let statistics = elements(&meta, "document-statistic").next()?;
    attribute(&statistics, "page-count")?.parse().ok()
}
