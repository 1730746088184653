//! EPUB: chapters of XHTML, in reading order. A book has no fixed pages.

use std::collections::{HashMap, HashSet};

use super::archive::{Archive, resolve};
use super::xml::{self, Dialect, Role, attribute, elements};
use crate::documents::ExtractError;
use crate::documents::builder::Builder;

pub const CONTAINER: &str = "META-INF/container.xml";

const DIALECT: Dialect = Dialect {
    role: |name| match name.local_name().into_inner() {
        "p" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "li" | "dt" | "dd" | "pre" => {
            Role::Paragraph
        }
        "blockquote" | "section" | "article" | "aside" | "header" | "footer" => Role::Paragraph,
        "caption" | "figcaption" | "address" | "hr" | "text" => Role::Paragraph,
        "tr" => Role::Row,
        "td" | "th" => Role::Cell,
        "br" => Role::Literal(" "),
        "head" | "script" | "style" | "rt" | "rp" => Role::Hidden,
        _ => Role::Inline,
    },
    text_anywhere: true,
};

pub fn read(archive: &mut Archive<'_>, builder: &mut Builder) -> Result<(), ExtractError> {
    let container = archive.read(CONTAINER)?;
    let root = elements(&container, "rootfile").find_map(|file| attribute(&file, "full-path"));
    let root = root.ok_or(ExtractError::Broken)?;
    let book = archive.read(&root)?;
    let parts: HashMap<String, String> = elements(&book, "item")
        .filter_map(|item| Some((attribute(&item, "id")?, attribute(&item, "href")?)))
        .collect();

    // Books without DRM list their fonts here too.
    let encryption = archive.read("META-INF/encryption.xml").unwrap_or_default();
    let encrypted: HashSet<String> =
        elements(&encryption, "CipherReference").filter_map(|to| attribute(&to, "URI")).collect();

    let mut chapters = elements(&book, "itemref").peekable();
    chapters.peek().ok_or(ExtractError::Broken)?;
    for chapter in chapters {
        let link = attribute(&chapter, "idref").and_then(|id| parts.get(&id));
        let read = link.ok_or(ExtractError::Broken).and_then(|link| {
            let part = resolve(&root, link);
            if encrypted.contains(&part) {
                return Err(ExtractError::Encrypted);
            }
            xml::read(&archive.read(&part)?, &DIALECT, builder)
        });
        builder.tolerate(read)?;
    }
    Ok(())
}
