//! Each format's text and locations. LibreOffice saved the zipped fixtures; their thumbnails,
//! themes and settings were then removed.

use everfind_content::documents::Location::{Page, Sheet, Slide};
use everfind_content::documents::{Document, Format};

use crate::support::{docx, epub, extract, find, fixture};

fn read(name: &str) -> Document {
    let document = extract(name, &fixture(name)).unwrap();
    assert_eq!(document.omissions(), None, "{name}");
    document
}

#[test]
fn a_phrase_is_found_across_fonts_notes_and_line_breaks() {
    for name in ["report.docx", "report.odt"] {
        let report = read(name);
        find(&report, "The lighthouse keeper counted ships all night");
        find(&report, "near the café on the quay & the pier.\n");
        find(&report, "Gulls nest on the roof.\n");
    }
    find(&read("report.epub"), "near the café on the quay & the pier.\n");
}

#[test]
fn tables_headers_footnotes_and_comments_are_read() {
    for name in ["report.docx", "report.odt"] {
        let report = read(name);
        for line in ["Tide\tHigh water", "Harbour header", "Tallied at dawn.", "Check the gulls."] {
            find(&report, &format!("\n{line}\n"));
        }
        assert_eq!(report.text().lines().count(), 6, "{name}");
    }
}

#[test]
fn a_row_is_a_line_on_its_sheet() {
    for name in ["stock.xlsx", "stock.ods"] {
        let stock = read(name);
        assert_eq!(find(&stock, "Hemp rope\t12.5\t2026-03-04\n"), Some(Sheet("Ropes".into())));
        assert_eq!(find(&stock, "Lobster pot"), Some(Sheet("Nets & pots".into())));
        assert_eq!(find(&stock, "Mend by spring."), Some(Sheet("Nets & pots".into())));
    }
}

#[test]
fn speaker_notes_are_on_their_slide() {
    for name in ["talk.pptx", "talk.odp"] {
        let talk = read(name);
        assert_eq!(find(&talk, "Welcome aboard"), Some(Slide(1)));
        assert_eq!(find(&talk, "Knots for beginners"), Some(Slide(2)));
        assert_eq!(find(&talk, "Show the bowline."), Some(Slide(2)));
    }
}

#[test]
fn a_word_processors_pages_are_given_only_when_they_add_up() {
    let odt = read("report.odt");
    assert_eq!(find(&odt, "Tide"), Some(Page(1)));
    assert_eq!(find(&odt, "Gulls nest"), Some(Page(2)));
    assert_eq!(find(&odt, "Harbour header"), None);

    let body = r#"<w:p><w:t>one </w:t><w:lastRenderedPageBreak/><w:t>two</w:t></w:p>
        <w:p><w:br w:type="page"/></w:p><w:p><w:lastRenderedPageBreak/><w:t>three</w:t></w:p>"#;
    let pages = |stated| {
        let document = extract("a.docx", &docx(body, stated)).unwrap();
        ["one two", "two", "three"].map(|phrase| find(&document, phrase))
    };
    assert_eq!(pages(3), [1, 2, 3].map(|page| Some(Page(page))));
    assert_eq!(pages(4), [None, None, None]);
}

#[test]
fn deleted_text_and_field_codes_are_left_out_and_a_text_box_is_read_once() {
    let text_box = "<w:txbxContent><w:p><w:t>boxed</w:t></w:p></w:txbxContent>";
    let body = format!(
        "<w:p><w:t>kept </w:t><w:delText>gone</w:delText><w:instrText>PAGE</w:instrText>\
         <mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback><w:t>words</w:t></w:p>"
    );
    assert_eq!(extract("a.docx", &docx(&body, 1)).unwrap().text(), "kept words\nboxed\n");
}

#[test]
fn text_is_as_a_person_would_type_it() {
    let chapter = "<head><title>no</title></head><p>ef\u{FB01}\u{AD}cient&nbsp;cafe\u{301}\r\n  \
                   R&D &#x41;&mdash;<i>b</i><br>\u{1B}c<p>next";
    let book = extract("a.epub", &epub(chapter, &[])).unwrap();
    assert_eq!(book.text(), "efficient café R&D A—b c\nnext\n");
}

#[test]
fn a_document_is_known_by_its_name_and_first_bytes() {
    let detect = |name: &str, head: &[u8]| Format::detect(name.as_ref(), head);
    assert_eq!(detect("download", &fixture("report.pdf")), Some(Format::Pdf));
    assert_eq!(detect("download", &fixture("report.odt")), Some(Format::Package));
    assert_eq!(detect("REPORT.DOCM", &fixture("report.docx")), Some(Format::Package));
    assert_eq!(detect("old.xls", &fixture("encrypted.docx")), Some(Format::Unsupported));
    assert_eq!(detect("letter.rtf", br"{\rtf1"), Some(Format::Unsupported));
    assert_eq!(detect("code.jar", &fixture("report.docx")), None);
    for name in ["graph.dot", "messages.pot", "notes.doc", "~$report.docx", "._report.pdf"] {
        assert_eq!(detect(name, b"plain"), None, "{name}");
    }
    assert_eq!(detect("empty.pdf", b""), None);
}
