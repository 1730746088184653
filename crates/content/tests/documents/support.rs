//! Makes small documents and extracts them.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use everfind_content::documents::{Document, Extractor, Format, Limits, Location, Outcome};
use everfind_query::CancelToken;
use zip::write::{SimpleFileOptions, ZipWriter};

/// The crate's example, which can be the child.
pub fn program() -> PathBuf {
    let tests = std::env::current_exe().unwrap();
    let name = format!("extract{}", std::env::consts::EXE_SUFFIX);
    let program = tests.parent().unwrap().with_file_name("examples").join(name);
    assert!(program.exists(), "run `cargo build --examples` first");
    program
}

pub fn extractor(limits: Limits) -> Extractor {
    Extractor::new(program(), None, limits)
}

pub fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/documents/fixtures");
    std::fs::read(folder.join(name)).unwrap()
}

pub fn file(bytes: &[u8]) -> std::fs::File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

pub fn extract_with(extractor: &Extractor, name: &str, bytes: &[u8]) -> Outcome {
    let format = Format::detect(name.as_ref(), &bytes[..bytes.len().min(128)]).unwrap();
    extractor.extract(file(bytes), format, &CancelToken::default()).unwrap()
}

pub fn extract(name: &str, bytes: &[u8]) -> Outcome {
    extract_with(&extractor(Limits::default()), name, bytes)
}

/// Where `phrase` is, which must be there once.
#[track_caller]
pub fn find(document: &Document, phrase: &str) -> Option<Location> {
    let text = document.text();
    assert_eq!(text.matches(phrase).count(), 1, "{phrase:?} in {text:?}");
    document.location(text.find(phrase).unwrap()).cloned()
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A docx with this body, which claims this many pages.
pub fn docx(body: &str, pages: u32) -> Vec<u8> {
    zip(&[
        ("_rels/.rels", r#"<Relationship Id="1" Type="x/officeDocument" Target="/word/d.xml"/>"#),
        ("word/d.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
        ("docProps/app.xml", &format!("<P><Pages>{pages}</Pages><Words>9</Words></P>")),
    ])
}

/// An EPUB with one chapter, and any other parts.
pub fn epub(chapter: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let parts = [
        ("META-INF/container.xml", r#"<rootfile full-path="book/a.opf"/>"#),
        ("book/a.opf", r#"<item id="c" href="../text/one%201.html"/><itemref idref="c"/>"#),
        ("text/one 1.html", chapter),
    ];
    zip(&[&parts, others].concat())
}

/// A PDF whose pages have these contents, which start in 10-point Times near the top.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>";
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{kids}]>>", pages.len()),
    ];
    for page in pages {
        let page = format!("BT /F 10 Tf 12 TL 20 280 Td {page} ET");
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Resources<</Font<</F{font}>>>>\
             /Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>stream\n{page}\nendstream", page.len()));
    }
    let body: String =
        (1..).zip(objects).map(|(id, object)| format!("{id} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n").into_bytes()
}
