//! Words and paragraphs, from glyphs.

use everfind_content::documents::Location::Page;

use crate::support::{extract, find, fixture, pdf};

fn text(page: &str) -> String {
    extract("a.pdf", &pdf(&[page])).unwrap().text().to_owned()
}

#[test]
fn a_phrase_is_found_across_fonts_lines_ligatures_and_hyphens() {
    for name in ["report.pdf", "no-printing.pdf"] {
        let report = extract(name, &fixture(name)).unwrap();
        let sentence = "The lighthouse keeper counted ships all night, and the office filed the \
                        first figures near the quay.\n";
        assert_eq!(find(&report, sentence), Some(Page(1)));
        assert_eq!(find(&report, "Gulls nest"), Some(Page(2)));
        assert_eq!(report.omissions(), None);
    }
}

#[test]
fn a_hyphen_that_belongs_to_the_word_stays() {
    assert_eq!(text("(a well-) ' (known, well-known) '"), "a well-known, well-known\n");
    assert_eq!(text("(Anglo-) ' (Saxon e-) ' (mail) '"), "Anglo-Saxon e-mail\n");
}

#[test]
fn gaps_part_words_and_kerning_does_not() {
    assert_eq!(text("[(W) 80 (a) -20 (ve) -250 (crest)] TJ"), "Wave crest\n");
    assert_eq!(text("-2.6 Tw (rev erts) Tj"), "reverts\n");
    assert_eq!(text("2 Tc (WIDE TITLE) Tj"), "WIDE TITLE\n");
}

#[test]
fn paragraphs_are_lines_even_when_double_spaced_or_turned() {
    let page = "24 TL (One and) ' (Two.) ' 0 -40 Td (Three) '";
    assert_eq!(text(page), "One and Two.\nThree\n");
    assert_eq!(text(&format!("0 1 -1 0 20 20 Tm {page}")), "One and Two.\nThree\n");
}

#[test]
fn a_phrase_is_found_across_pages_with_their_headers_and_footers() {
    let first = "(The tide came over the har-) ' 0 -200 Td (Page 1) '";
    let second = "(Tides) ' 0 -50 Td (bour wall.) '";
    let document = extract("a.pdf", &pdf(&[first, second])).unwrap();
    assert_eq!(find(&document, "over the harbour wall"), Some(Page(1)));
    assert_eq!(find(&document, "wall"), Some(Page(2)));
    assert_eq!(find(&document, "Page 1"), Some(Page(1)));
    assert_eq!(find(&document, "Tides"), Some(Page(2)));
}

#[test]
fn outlined_invisible_and_replaced_text_is_read_once() {
    assert_eq!(text("2 Tr (outlined ) Tj 3 Tr (recognised) Tj"), "outlined recognised\n");
    assert_eq!(text("(a) Tj /Span<</ActualText(ct)>>BDC (xyz) Tj EMC (s) Tj"), "acts\n");
}

#[test]
fn an_accent_drawn_over_a_letter_joins_it() {
    assert_eq!(text(r"[(caf) -55 (\302) 388 (e)] TJ"), "café\n");
}

#[test]
fn pages_that_are_images_are_named() {
    let image = "ET 300 0 0 300 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI BT";
    let document = extract("a.pdf", &pdf(&["(Cover) '", image, ""])).unwrap();
    assert_eq!(document.omissions().unwrap().to_string(), "page 2 is an image, not text");
}

#[test]
fn a_file_that_was_cut_short_gives_what_is_left_and_says_so() {
    let whole = pdf(&["(First) '", "(Second) '"]);
    let document = extract("a.pdf", &whole[..whole.len() - 80]).unwrap();
    find(&document, "First");
    assert!(document.omissions().unwrap().unreadable_parts);
}
