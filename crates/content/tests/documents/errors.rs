//! Documents that give no text, and the limits.

use std::time::Duration;

use everfind_content::documents::{ExtractError, Extractor, Format, Limit, Limits};
use everfind_query::{CancelToken, Error};

use crate::support::{docx, epub, extract, extract_with, extractor, file, fixture, pdf, zip};

#[test]
fn each_kind_of_error_is_told_apart_and_stops_nothing() {
    let extractor = extractor(Limits::default());
    let drm = [("META-INF/encryption.xml", r#"<CipherReference URI="text/one%201.html"/>"#)];
    let manifest = [("META-INF/manifest.xml", "<manifest:encryption-data/>")];
    for (name, bytes, error) in [
        ("a.pdf", fixture("broken.pdf"), ExtractError::Broken),
        ("a.docx", fixture("broken.docx"), ExtractError::Broken),
        ("a.xlsx", zip(&[("other.txt", "text")]), ExtractError::Broken),
        ("a.pdf", fixture("encrypted.pdf"), ExtractError::Encrypted),
        ("a.docx", fixture("encrypted.docx"), ExtractError::Encrypted),
        ("a.odt", zip(&manifest), ExtractError::Encrypted),
        ("a.epub", epub("noise", &drm), ExtractError::Encrypted),
        ("a.pdf", fixture("scanned.pdf"), ExtractError::Scanned),
        ("a.epub", epub("<img/>", &[("page.jpg", "")]), ExtractError::Scanned),
        ("a.rtf", br"{\rtf1 text}".to_vec(), ExtractError::Unsupported),
    ] {
        assert_eq!(extract_with(&extractor, name, &bytes), Err(error), "{name}");
        assert!(extract_with(&extractor, "a.pdf", &fixture("report.pdf")).is_ok());
    }
}

#[test]
fn a_blank_document_is_no_error() {
    assert_eq!(extract("a.pdf", &pdf(&[""])).unwrap().text(), "");
    assert_eq!(extract("a.docx", &docx("<w:p/>", 1)).unwrap().text(), "");
}

#[test]
fn each_limit_on_size_is_named() {
    let bomb = docx(&format!("<w:t>{}</w:t>", "a".repeat(4 << 20)), 1);
    let usual = Limits::default();
    for (limits, limit) in [
        (Limits { file_bytes: 1000, ..usual }, Limit::File),
        (Limits { unpacked_bytes: 1000, ..usual }, Limit::Unpacked),
        (Limits { text_bytes: 1000, ..usual }, Limit::Text),
        (Limits { memory_bytes: 1000, ..usual }, Limit::Memory),
    ] {
        let bytes = if limit == Limit::Memory { slow_document() } else { bomb.clone() };
        let outcome = extract_with(&extractor(limits), "a.pdf", &bytes);
        assert_eq!(outcome, Err(ExtractError::TooLarge(limit, 1000)));
    }
}

/// A form that draws the next ten times, twelve deep: it would take days.
fn slow_document() -> Vec<u8> {
    let draw = "/X Do ".repeat(10);
    let forms: String = (4..16)
        .map(|id| {
            format!(
                "{id} 0 obj<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {} 0 R>>>>\
                 /Length {}>>stream\n{draw}\nendstream endobj\n",
                id + 1,
                draw.len()
            )
        })
        .collect();
    format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n\
         2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/Resources<</XObject<</X 5 0 R>>>>/Contents 4 0 R>>endobj\n\
         {forms}trailer<</Root 1 0 R>>\n%%EOF"
    )
    .into_bytes()
}

#[test]
fn a_document_that_takes_too_long_is_given_up() {
    let time = Duration::from_millis(200);
    let extractor = extractor(Limits { time, ..Limits::default() });
    assert_eq!(
        extract_with(&extractor, "a.pdf", &slow_document()),
        Err(ExtractError::TimedOut(time))
    );
}

#[test]
fn a_stop_ends_the_work_in_the_middle_of_a_document() {
    let extractor = extractor(Limits::default());
    let cancel = CancelToken::default().within(Duration::from_millis(200));
    let result = extractor.extract(file(&slow_document()), Format::Pdf, &cancel);
    assert_eq!(result, Err(Error::TimedOut));
    assert!(extract_with(&extractor, "a.pdf", &fixture("report.pdf")).is_ok());
}

#[test]
fn deep_nesting_and_entities_cost_nothing() {
    let entities = r#"<!DOCTYPE a [<!ENTITY a "&a;&a;"><!ENTITY b SYSTEM "secret.txt">]>"#;
    let chapter = format!("{entities}{}deep&a;&b;", "<div>".repeat(100_000));
    assert_eq!(extract("a.epub", &epub(&chapter, &[])).unwrap().text(), "deep\n");
}

#[test]
fn a_program_that_cannot_run_does_not_blame_the_document() {
    let extractor = Extractor::new("no-such-program".into(), None, Limits::default());
    let outcome = extract_with(&extractor, "a.pdf", &fixture("report.pdf"));
    assert!(matches!(outcome, Err(ExtractError::Io(why)) if why.contains("no-such-program")));
}

#[test]
fn damage_to_a_zipped_document_never_crashes_the_child() {
    let extractor = extractor(Limits::default());
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["report.docx", "report.odt", "report.epub", "stock.xlsx", "talk.pptx"] {
        for _ in 0..20 {
            let mut bytes = fixture(name);
            let at = random.usize(..bytes.len());
            bytes[at] ^= random.u8(1..);
            let outcome = extract_with(&extractor, name, &bytes);
            assert!(!matches!(outcome, Err(ExtractError::Io(_))), "{name} at {at}: {outcome:?}");
        }
    }
}
