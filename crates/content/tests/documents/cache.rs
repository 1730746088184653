//! The cache saves time and never changes an answer.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use everfind_content::documents::{ExtractError, Extractor, Format, Limits, Outcome};
use everfind_query::CancelToken;

use crate::support::{extract_with, fixture, pdf, program};

fn caching(folder: &Path, limits: Limits) -> Extractor {
    Extractor::new(program(), Some(folder.into()), limits)
}

/// The outcome, if it can be had without a child process.
fn cached(folder: &Path, bytes: &[u8]) -> Option<Outcome> {
    let extractor =
        Extractor::new("no-such-program".into(), Some(folder.into()), Limits::default());
    Some(extract_with(&extractor, "a.pdf", bytes))
        .filter(|o| !matches!(o, Err(ExtractError::Io(_))))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn saying(word: impl std::fmt::Display) -> Vec<u8> {
    pdf(&[&format!("({word}) Tj")])
}

#[test]
fn text_and_errors_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let extractor = caching(folder.path(), Limits::default());
    for bytes in ["report.pdf", "broken.pdf", "encrypted.pdf", "scanned.pdf"].map(fixture) {
        assert_eq!(cached(folder.path(), &bytes), None);
        let outcome = extract_with(&extractor, "a.pdf", &bytes);
        assert_eq!(cached(folder.path(), &bytes), Some(outcome));
    }
}

#[test]
fn a_rewrite_with_the_same_size_and_time_is_seen() {
    let folder = tempfile::tempdir().unwrap();
    let extractor = caching(&folder.path().join("cache"), Limits::default());
    let path = folder.path().join("a.pdf");
    for word in ["before", "latest"] {
        fs::write(&path, saying(word)).unwrap();
        let file = File::options().read(true).write(true).open(&path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        let document =
            extractor.extract(file, Format::Pdf, &CancelToken::default()).unwrap().unwrap();
        assert_eq!(document.text().trim(), word);
    }
}

#[test]
fn a_damaged_entry_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let extractor = caching(folder.path(), Limits::default());
    let right = extract_with(&extractor, "a.pdf", &saying("anchor"));
    let entry = entries(folder.path()).remove(0);
    let mut changed = fs::read(&entry).unwrap();
    changed[4] ^= 1;
    for damaged in [&changed[..], &changed[..5], &[]] {
        fs::write(&entry, damaged).unwrap();
        assert_eq!(extract_with(&extractor, "a.pdf", &saying("anchor")), right);
        assert_eq!(cached(folder.path(), &saying("anchor")).as_ref(), Some(&right));
    }
}

#[test]
fn a_folder_that_cannot_be_made_costs_only_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let extractor = caching(&file.path().join("cache"), Limits::default());
    assert_eq!(extract_with(&extractor, "a.pdf", &saying("anchor")).unwrap().text(), "anchor\n");
}

#[test]
fn the_entry_used_longest_ago_goes_first() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("other"), "not ours").unwrap();
    let extractor = caching(folder, Limits { cache_bytes: 3 * 4096, ..Limits::default() });
    for word in ["a", "b", "c", "a", "d"] {
        extract_with(&extractor, "a.pdf", &saying(word)).unwrap();
    }
    let kept = ["a", "b", "c", "d"].map(|word| cached(folder, &saying(word)).is_some());
    assert_eq!(kept, [true, false, true, true]);
    assert!(folder.join("other").exists());
}

#[test]
fn several_extractors_share_a_small_cache() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { cache_bytes: 4 * 4096, ..Limits::default() };
    let extractors = [caching(folder.path(), limits), caching(folder.path(), limits)];
    std::thread::scope(|scope| {
        for extractor in extractors.iter().chain(&extractors) {
            scope.spawn(move || {
                for number in (0..7).cycle().take(20) {
                    let document = extract_with(extractor, "a.pdf", &saying(number)).unwrap();
                    assert_eq!(document.text(), format!("{number}\n"));
                }
            });
        }
    });
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_cache() {
    use std::os::unix::fs::PermissionsExt;

    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let open = tempfile::tempdir().unwrap();
    fs::set_permissions(open.path(), fs::Permissions::from_mode(0o755)).unwrap();
    for folder in [open.path().to_owned(), open.path().join("new")] {
        extract_with(&caching(&folder, Limits::default()), "a.pdf", &saying("anchor")).unwrap();
        assert_eq!((mode(&folder), mode(&entries(&folder)[0])), (0o700, 0o600));
    }
}
