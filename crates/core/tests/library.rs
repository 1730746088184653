//! The library as another program uses it: in process, and knowing only what it is told.

use std::fs;
use std::path::Path;

use everfind_core::{
    BackendError, CancelToken, Error, ErrorKind, Everfind, Freshness, PathState, Request, Unread,
    Warning,
};
use tempfile::TempDir;

fn home_with(files: &[&str]) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    for name in files {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "needle").unwrap();
    }
    home
}

fn names(everfind: &Everfind, request: impl Into<Request>) -> Vec<String> {
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    everfind.search(request).unwrap().map(|entry| name(&entry.unwrap().path)).collect()
}

#[test]
fn a_search_sees_what_was_just_written() {
    let home = home_with(&["code/a.rs"]);
    let everfind = Everfind::builder().home_dir(home.path()).build().unwrap();
    let request = Request::new("ext:rs").scope("~/code");
    assert_eq!(names(&everfind, request.clone()), ["a.rs"]);
    fs::write(home.path().join("code/b.rs"), "").unwrap();
    assert_eq!(names(&everfind, request), ["a.rs", "b.rs"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_index_in_this_process_watches_only_when_asked() {
    for watch in [false, true] {
        let home = home_with(&["code/a.rs"]);
        let everfind = Everfind::builder().home_dir(home.path()).watch(watch).build().unwrap();
        assert_eq!(everfind.count(Request::new("").scope("~/code")).unwrap().total, 1);
        let status = everfind.status().unwrap();
        assert!(status.daemon.is_none());
        assert_eq!(status.roots[0].watcher != "poll", watch);
    }
}

#[test]
fn the_summary_counts_the_entries_that_were_not_read() {
    let home = home_with(&["many/first"]);
    (0..3000).for_each(|n| fs::write(home.path().join(format!("many/{n}")), "").unwrap());
    let everfind = Everfind::builder().home_dir(home.path()).build().unwrap();
    let mut results = everfind.search(Request::new("").scope("~/many")).unwrap();
    assert!(results.next().unwrap().unwrap().path.ends_with("0"));
    let summary = results.summary().unwrap();
    assert_eq!((summary.total, summary.freshness), (3001, Freshness::Live));
}

#[test]
fn roots_bring_the_deny_and_private_rules() {
    let home = home_with(&["code/a.rs", "code/.env", "code/.ssh/key", "other/b.rs"]);
    let everfind = Everfind::builder().home_dir(home.path()).roots(["~/code"]).build().unwrap();
    assert_eq!(names(&everfind, "file:"), [".env", "a.rs"]);

    let summary = everfind.count("content:needle").unwrap();
    let is_private =
        |warning: &Warning| matches!(warning, Warning::Unread { reason: Unread::Private, .. });
    assert!(summary.total == 1 && summary.warnings.iter().any(is_private), "{summary:?}");

    let outside = everfind.count(Request::new("b").scope("~/other")).unwrap_err();
    assert!(matches!(outside, Error::OutsideRoots { .. }), "{outside:?}");
    let diagnosis = everfind.diagnose("~/other/b.rs", &CancelToken::default()).unwrap();
    assert_eq!(diagnosis.state, PathState::Outside);
}

#[test]
fn without_a_program_a_document_is_named_and_not_parsed() {
    let home = home_with(&["code/a.rs"]);
    fs::write(home.path().join("code/report.pdf"), "%PDF-1.7 needle").unwrap();
    let everfind = Everfind::builder().home_dir(home.path()).roots(["~/code"]).build().unwrap();

    let summary = everfind.count("content:needle").unwrap();
    assert_eq!((summary.total, summary.freshness), (1, Freshness::Partial));
    let says_why =
        |warning: &Warning| matches!(warning, Warning::Unread { reason: Unread::NoProgram, .. });
    assert!(summary.warnings.iter().any(says_why), "{summary:?}");
}

#[test]
fn errors_are_typed() {
    let home = home_with(&["docs/a"]);
    let everfind = Everfind::builder().home_dir(home.path()).build().unwrap();
    let error =
        |query: &str, scope: &str| everfind.count(Request::new(query).scope(scope)).unwrap_err();
    assert_eq!(error("size:abc", "~").kind(), ErrorKind::Query);
    let misspelled = error("", "~/dcos");
    assert!(
        matches!(misspelled, Error::NotFound { similar: Some(it), .. } if it.ends_with("docs"))
    );

    let cancel = CancelToken::default();
    let search = everfind.prepare(Request::new("content:x").scope("~/docs"), &cancel).unwrap();
    cancel.cancel();
    assert_eq!(search.run(&mut Vec::new()).unwrap_err(), Error::Backend(BackendError::Cancelled));
}

#[test]
fn the_home_folder_is_not_taken_from_the_environment_unasked() {
    assert!(std::env::home_dir().is_some());
    assert_eq!(Everfind::builder().build().err(), Some(Error::NoDataDir));
    let data = tempfile::tempdir().unwrap();
    let restricted = Everfind::builder().data_dir(data.path()).restrict(true).build();
    assert_eq!(restricted.err(), Some(Error::NoHomeDir));
}

#[test]
fn an_added_folder_is_the_default_scope_of_the_next_instance() {
    let home = home_with(&["code/a.rs"]);
    let open = || Everfind::builder().home_dir(home.path()).build().unwrap();
    assert_eq!(open().add_index("~/code", &mut Vec::new()).unwrap().entries, Some(1));
    assert_eq!(names(&open(), "a"), ["a.rs"]);
    open().remove_index("~/code").unwrap();
    assert!(matches!(open().remove_index("~/code"), Err(Error::NoIndex(_))));
}
