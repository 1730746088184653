//! The search for lines, as a Rust program uses it.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use everfind_core::grep::{FileMatches, GrepRequest, GrepSummary, Include, Report};
use everfind_core::{CancelToken, ErrorKind, Everfind};
use tempfile::TempDir;

struct Project {
    everfind: Everfind,
    folder: TempDir,
    _data: TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let (folder, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let builder = Everfind::builder().data_dir(data.path()).home_dir(data.path());
        let project = Project {
            everfind: builder.roots([folder.path()]).build().unwrap(),
            folder,
            _data: data,
        };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// Every file gets the same old modified time.
    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30)).unwrap();
    }

    fn grep(&self, request: impl Into<GrepRequest>) -> (Vec<FileMatches>, GrepSummary) {
        let mut matches = self.everfind.grep(request).unwrap();
        (matches.by_ref().map(Result::unwrap).collect(), matches.summary().unwrap())
    }

    /// Each line as `name:number`, or `name-number` for context.
    fn lines(&self, request: impl Into<GrepRequest>) -> String {
        let mut lines = Vec::new();
        for file in self.grep(request).0 {
            let name = Path::new(file.path.file_name().unwrap()).display();
            let mark = |is_context| if is_context { '-' } else { ':' };
            lines.extend(
                file.lines.iter().map(|it| format!("{name}{}{}", mark(it.is_context), it.number)),
            );
        }
        lines.join(" ")
    }
}

#[test]
fn project_files_are_searched_and_the_rest_is_counted_or_comes_last() {
    let project = Project::new(&[
        (".hidden", "x"),
        (".env", "x"),
        ("binary", "x\0"),
        ("node_modules/m/dep.js", "x"),
        ("node_modules/m/dep.md", "x"),
        ("src/own.js", "x"),
    ]);
    assert_eq!(project.lines("x"), ".hidden:1 own.js:1");
    assert_eq!(project.grep("x").1.left_out.vendored, 2);
    assert_eq!(project.grep(GrepRequest::new("x").file_type("js")).1.left_out.vendored, 1);
    assert_eq!(project.lines(GrepRequest::new("x").glob("!src")), ".hidden:1");
    assert_eq!(project.lines(GrepRequest::new("x").scope("node_modules/m")), "dep.js:1 dep.md:1");
    assert_eq!(project.lines(GrepRequest::new("x").scope("src/own.js").scope("src")), "own.js:1");

    let mut all = GrepRequest::new("x").glob("*.js");
    all.include = Include::All;
    assert_eq!(project.lines(all), "own.js:1 dep.js:1");
}

#[test]
fn pages_hold_each_match_once_with_its_own_context() {
    let project = Project::new(&[("a", "-\nx\n-\n-\nx\nx\n-\n"), ("b", "-\n"), ("c", "-\n-\nx\n")]);
    let page = |offset, limit| GrepRequest::new("x").context(1).offset(offset).limit(limit);
    assert_eq!(project.lines(page(0, 1)), "a-1 a:2 a-3");
    assert_eq!(project.lines(page(1, 1)), "a-4 a:5");
    assert_eq!(project.lines(page(2, 2)), "a:6 a-7 c-2 c:3");
    assert_eq!(project.lines(page(4, 2)), "");
    let summary = project.grep(page(0, 3)).1;
    assert_eq!((summary.lines, summary.files, summary.next_offset), (4, 2, Some(3)));

    let mut counts = page(1, 5);
    counts.report = Report::Counts;
    let (files, summary) = project.grep(counts);
    assert_eq!((files.len(), files[0].count, summary.next_offset), (1, 1, None));
}

#[test]
fn a_later_page_reads_only_what_changed_and_a_first_page_reads_all() {
    let project = Project::new(&[("a", "x\n"), ("b", "-\n"), ("c", "-\n"), ("d", "x\n")]);
    let page = |offset| GrepRequest::new("x").offset(offset).limit(9);
    assert_eq!(project.lines(page(0)), "a:1 d:1");
    // Only reading it could show that `b` has changed.
    project.write("b", "x\n");
    project.write("c", "-\nx\n");
    assert_eq!(project.lines(page(1)), "c:2 d:1");
    assert_eq!(project.lines(page(0)), "a:1 b:1 c:2 d:1");
}

#[test]
fn a_long_line_is_cut_around_its_match_and_a_multiline_match_marks_each_line() {
    let long = format!("{0}needle{0}\r\n", "é".repeat(500));
    let project = Project::new(&[("long", &long), ("two", "a start\nend b\n")]);
    let mut request = GrepRequest::new("needle");
    request.max_line_bytes = Some(13);
    let line = &project.grep(request).0[0].lines[0];
    assert_eq!((&line.text[line.spans[0].clone()], line.text.len()), (&b"needle"[..], 12));
    assert_eq!(line.cut_before + line.text.len() + line.cut_after, long.len() - 2);

    let mut request = GrepRequest::new(r"start\nend");
    request.pattern.multiline = true;
    let file = &project.grep(request).0[0];
    let spans: Vec<_> = file.lines.iter().flat_map(|line| line.spans.clone()).collect();
    assert_eq!((file.count, spans), (2, vec![2..7, 0..3]));
}

#[test]
fn dropping_a_search_leaves_its_token_alone_and_cancelling_ends_it() {
    let (project, cancel) = (Project::new(&[("a", "x")]), CancelToken::default());
    drop(project.everfind.grep_until("x", &cancel).unwrap());
    assert!(cancel.check().is_ok());
    cancel.cancel();
    let outcome = project.everfind.grep_until("x", &cancel).and_then(|matches| matches.summary());
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Interrupted);
}
