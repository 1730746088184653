//! A content index's segment, given a right checksum: refused, or else searched. And any text, which
//! its own segment must never rule out.

#![no_main]

use everfind_content::ngrams::{FileId, Grams, Kind, Lookup, Segment, SegmentWriter};
use everfind_query::{ContentQuery, ContentSettings, RequiredText};
use xxhash_rust::xxh3::xxh3_64;

const CHECKSUM_BYTES: usize = 8;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // A segment is too long and too empty to be found by chance, so the input alters a real one.
    let (changes, text) = input.split_at(input.len().min(24));
    let mut file = segment_of(text);
    let literals = text.split(|&byte| byte == b'\n');
    let literals = literals.filter(|it| it.len() >= RequiredText::MIN_LITERAL_BYTES);
    let query = query(literals.map(Vec::from).collect());
    assert!(find(&Segment::from_bytes(&file).unwrap(), &query).contains(&0));

    file.truncate(file.len() - CHECKSUM_BYTES);
    for &[low, high, how, byte] in changes.as_chunks().0 {
        let from_start = usize::from(u16::from_le_bytes([low, high])) % file.len();
        let at = if how & 1 == 0 { from_start } else { file.len() - 1 - from_start };
        match how {
            0..250 => file[at] = byte,
            _ => file.truncate(at + 1),
        }
    }
    file.extend(xxh3_64(&file).to_le_bytes());
    if let Ok(segment) = Segment::from_bytes(&file) {
        assert!(find(&segment, &query).iter().all(|&file| file < segment.files().len()));
    }
});

/// The first file holds all of the text, and each of the others a piece.
fn segment_of(text: &[u8]) -> Vec<u8> {
    let (mut writer, mut grams, mut file) = (SegmentWriter::default(), Grams::default(), vec![]);
    for (piece, key) in [text].into_iter().chain(text.chunks(8)).zip(0..) {
        grams.clear();
        piece.chunks(7).for_each(|part| grams.add(part));
        writer.add(FileId { key, version: 0 }, Kind::Text, &grams);
    }
    writer.write(&mut file).unwrap();
    file
}

fn query(literals: Vec<Vec<u8>>) -> ContentQuery {
    ContentQuery {
        required: RequiredText { alternatives: vec![literals] },
        decodes: true,
        skips_binary: true,
        is_ascii: true,
        except: Vec::new(),
        settings: ContentSettings { rules_digest: 0, max_bytes: 0 },
    }
}

fn find(segment: &Segment, query: &ContentQuery) -> Vec<usize> {
    let mut found = Vec::new();
    segment.find(&Lookup::new(query), |file| found.push(file));
    found
}
