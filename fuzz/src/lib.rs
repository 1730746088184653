//! What the targets share: a small tree, and searches that between them use all of an index.

use std::sync::LazyLock;

use everfind_index::FixedIndex;
use everfind_query::language::{Context, Options, Query, parse};
use everfind_query::{Flags, Grouping, Page, RawPath, Row, Search};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

/// A fixed moment, in a zone whose clocks change, so that a finding can be replayed.
pub static CONTEXT: LazyLock<Context> = LazyLock::new(|| {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
    let now = ZonedDateTime::new("2024-03-12T16:00:00Z".parse().unwrap(), zone);
    Context { now: Some(now), home: Some("/src".into()) }
});

/// An index of a few entries, some with odd names, sizes and times.
pub static TREE: LazyLock<FixedIndex> = LazyLock::new(|| {
    let files: [(&[u8], u64, i64); 7] = [
        (b"/a.txt", 0, 0),
        (b"/src/main.rs", 1_024, 1_710_000_000_000_000),
        (b"/src/lib/a.txt", 1_024, -1),
        (b"/src/lib/File 10.tar.gz", 5 << 32, i64::MAX),
        ("/src/İß é/보고서.HWP".as_bytes(), 7, 1),
        (b"/.git/\xff\n*", u64::MAX, 2),
        (b"/.git/aaaaaaaaaaaaaaaaaaaaaaaa.", 1, 3),
    ];
    FixedIndex::from_rows(files.map(|(path, size, modified)| Row {
        path: RawPath::from(path),
        flags: if path.starts_with(b"/.") { Flags::HIDDEN } else { Flags::empty() },
        size: Some(size),
        modified: Some(modified),
        ..Row::default()
    }))
});

/// One query for each way in which the engine finds or orders entries.
pub const QUERIES: [&str; 9] = [
    "",
    "a|main|*.gz|startwith:m|wfn:a.txt",
    "case:File|stem:a|len:>9 sort:path",
    "ext:rs;txt sort:extension",
    "src/lib|path:a|parent:/src sort:size",
    "size:>1kb|dm:<2020|attrib:H sort:date-modified",
    "child:a|sibling:main|descendant:a|childcount:2|depth:2 sort:relevance",
    "dupe: sort:attributes",
    "outermost: !src count:2",
];

/// Each of them whole, and as a page with groups.
pub static SEARCHES: LazyLock<Vec<Search>> = LazyLock::new(|| {
    let mut searches = Vec::new();
    for (text, by) in QUERIES.iter().zip([Grouping::Folder, Grouping::Extension].iter().cycle()) {
        let whole = search(parse(text, &Options::default()).unwrap().resolve(&CONTEXT).unwrap());
        let page = Page { offset: 1, limit: Some(2) };
        searches.push(Search { page, facets: true, grouping: Some(*by), ..whole.clone() });
        searches.push(whole);
    }
    searches
});

/// The search for all that `query` matches.
pub fn search(query: Query) -> Search {
    let Query { filter, sort, max_results, dupes, outermost, .. } = query;
    Search {
        filter,
        sort: sort.unwrap_or_default(),
        max_results,
        dupes,
        outermost,
        ..Search::default()
    }
}
