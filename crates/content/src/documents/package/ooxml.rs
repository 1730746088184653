//! Office Open XML: docx, pptx and xlsx, with their templates and macro-enabled forms.

use std::collections::{HashMap, HashSet};

use super::archive::{Archive, resolve};
use super::pages::Pages;
use super::xlsx::Workbook;
use super::xml::{self, Dialect, Role, attribute, elements};
use crate::documents::builder::Builder;
use crate::documents::{ExtractError, Location};

const DIALECT: Dialect = Dialect {
    role: |name| match name.local_name().into_inner() {
        "t" | "text" => Role::Text,
        "p" | "comment" | "cm" | "threadedComment" => Role::Paragraph,
        "tr" => Role::Row,
        "tc" => Role::Cell,
        "br" | "cr" | "tab" | "ptab" => Role::Literal(" "),
        "noBreakHyphen" => Role::Literal("-"),
        "txbxContent" => Role::Aside,
        // A second form of the same text, text that was moved away, and pronunciation guides.
        "Fallback" | "moveFrom" | "rt" | "rPh" => Role::Hidden,
        _ => Role::Inline,
    },
    text_anywhere: false,
};

/// The kinds of relationship that lead to more text, in the order that it is given.
const ATTACHED: &[&str] = &[
    "drawing",
    "diagramData",
    "chart",
    "footnotes",
    "endnotes",
    "header",
    "footer",
    "notesSlide",
    "comments",
];

pub fn read(archive: &mut Archive<'_>, builder: &mut Builder) -> Result<(), ExtractError> {
    let top = relationships(archive, "")?;
    let part =
        &top.iter().find(|link| link.kind == "officeDocument").ok_or(ExtractError::Broken)?.part;
    if !part.ends_with(".xml") {
        return Err(ExtractError::Unsupported);
    }
    let main = archive.read(part)?;
    let mut package = Package { archive, builder, seen: HashSet::new() };
    match xml::root(&main).as_deref() {
        Some("document") => package.read_document(part, &main),
        Some("presentation") => package.read_slides(part, &main),
        Some("workbook") => package.read_sheets(part, &main),
        _ => Err(ExtractError::Broken),
    }
}

struct Package<'a, 'b> {
    archive: &'a mut Archive<'b>,
    builder: &'a mut Builder,
    /// The attached parts that have been read. They can link in a circle.
    seen: HashSet<String>,
}

impl Package<'_, '_> {
    fn read_document(&mut self, part: &str, main: &str) -> Result<(), ExtractError> {
        let mut pages = Pages::start(self.builder);
        let body = xml::read_with(main, &DIALECT, self.builder, |element, builder| {
            match element.local_name().into_inner() {
                "br" if attribute(element, "type").as_deref() == Some("page") => {
                    pages.forced_break(builder);
                }
                "lastRenderedPageBreak" => pages.marked_break(builder),
                // A file in another format, which Word converts when it opens the document.
                "altChunk" => builder.omissions().unreadable_parts = true,
                _ => {}
            }
        });
        self.builder.tolerate(body)?;
        pages.finish(self.page_count(), self.builder);
        self.read_attached(part)
    }

    fn page_count(&mut self) -> Option<u32> {
        let properties = self.archive.read("docProps/app.xml").ok()?;
        let count = |name| xml::content(&properties, name)?.parse::<u32>().ok();
        // Programs that fill in an empty template leave its counts as they were.
        count("Words").filter(|&words| words > 0).and(count("Pages"))
    }

    fn read_slides(&mut self, part: &str, main: &str) -> Result<(), ExtractError> {
        let parts = self.parts_by_id(part)?;
        // Sections list the slides again, without a link.
        let ids = elements(main, "sldId").filter_map(|slide| attribute(&slide, ":id"));
        for (number, id) in (1..).zip(ids) {
            self.builder.move_to(Some(Location::Slide(number)));
            let slide = parts.get(&id).ok_or(ExtractError::Broken).and_then(|slide| {
                xml::read(&self.archive.read(slide)?, &DIALECT, self.builder)?;
                self.read_attached(slide)
            });
            self.builder.tolerate(slide)?;
        }
        Ok(())
    }

    fn read_sheets(&mut self, part: &str, main: &str) -> Result<(), ExtractError> {
        let parts = self.parts_by_id(part)?;
        let mut workbook = Workbook::open(self.archive.lend()?)?;
        for sheet in elements(main, "sheet") {
            let name = attribute(&sheet, "name").unwrap_or_default();
            self.builder.move_to(Some(Location::Sheet(name.clone())));
            let cells = workbook.read_sheet(&name, self.builder);
            self.builder.tolerate(cells)?;
            if let Some(sheet) = attribute(&sheet, ":id").and_then(|id| parts.get(&id)) {
                self.read_attached(sheet)?;
            }
        }
        Ok(())
    }

    fn parts_by_id(&mut self, from: &str) -> Result<HashMap<String, String>, ExtractError> {
        let links = relationships(self.archive, from)?;
        Ok(links.into_iter().map(|link| (link.id, link.part)).collect())
    }

    /// Reads the notes, comments, headers and drawings of a part, and theirs.
    fn read_attached(&mut self, part: &str) -> Result<(), ExtractError> {
        let mut queue = vec![part.to_owned()];
        while let Some(from) = queue.pop() {
            let links = relationships(self.archive, &from)?;
            for kind in ATTACHED {
                for Relationship { part, .. } in links.iter().filter(|link| link.kind == *kind) {
                    if self.seen.insert(part.clone()) {
                        let text = self.archive.read(part);
                        let read = text.and_then(|text| xml::read(&text, &DIALECT, self.builder));
                        self.builder.tolerate(read)?;
                        queue.push(part.clone());
                    }
                }
            }
        }
        Ok(())
    }
}

/// A link from one part to another.
struct Relationship {
    id: String,
    /// The last word of its type.
    kind: String,
    part: String,
}

fn relationships(archive: &mut Archive<'_>, from: &str) -> Result<Vec<Relationship>, ExtractError> {
    let name = from.rsplit('/').next().unwrap_or_default();
    let list = resolve(from, &format!("_rels/{name}.rels"));
    if !archive.has(&list) {
        return Ok(Vec::new());
    }
    let list = archive.read(&list)?;
    let links = elements(&list, "Relationship")
        .filter(|link| attribute(link, "TargetMode").as_deref() != Some("External"))
        .filter_map(|link| {
            Some(Relationship {
                id: attribute(&link, "Id")?,
                kind: attribute(&link, "Type")?.rsplit('/').next()?.to_owned(),
                part: resolve(from, &attribute(&link, "Target")?),
            })
        });
    Ok(links.collect())
}
