//! Testing rows against a filter, splitting a filter for a backend, and highlighting.

use everfind_query::language::{Context, Options, parse};
use everfind_query::{
    CancelToken, Capabilities, Columns, Evaluator, Field, Filter, Flags, Highlighter, PathRule,
    Property, RawPath, Resolved, Row, Scope,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn filter(query: &str) -> Filter {
    parse(query, &Options::default()).unwrap().resolve(&Context::default()).unwrap().filter
}

fn path(text: &str) -> RawPath {
    text.replace('/', std::path::MAIN_SEPARATOR_STR).as_bytes().into()
}

/// Evaluates with every file's contents matching as `contents` says.
fn evaluate(filter: &Filter, row: &Row, contents: Option<bool>) -> Option<bool> {
    let defer = |part: &Filter| {
        Ok(matches!(part, Filter::Text(Field::Content, _)).then_some(Resolved::Deferred(())))
    };
    Evaluator::resolving(filter, defer)
        .unwrap()
        .evaluate(row, &CancelToken::default(), |()| contents)
}

#[test]
fn an_unknown_term_matters_only_if_the_others_do_not_decide() {
    let row = Row { path: path("/p/main.rs"), depth: 1, ..Row::default() };
    for (query, expected) in [
        ("content:x", None),
        ("!dc:2020", None),
        ("main content:x", None),
        ("lib content:x", Some(false)),
        ("main|content:x", Some(true)),
    ] {
        assert_eq!(evaluate(&filter(query), &row, None), expected, "{query}");
    }
    let folder = Row { flags: Flags::FOLDER, ..row };
    assert_eq!(evaluate(&filter("!content:x"), &folder, None), Some(true));
}

#[test]
fn a_rule_covers_its_matches_and_what_is_below_them() {
    let rule = PathRule::parse("*.keys", &Context::default()).unwrap();
    let covered = Evaluator::new(&rule.covered()).unwrap();
    let paths = ["/p/a.keys", "/p/a.keys/b/c", "/p/a.keys2", "/p/a.keys2/b"];
    assert_eq!(paths.map(|it| covered.matches_path(&path(it))), [true, true, false, false]);
}

#[test]
fn a_nested_scope_is_dropped() {
    let scopes = Scope::outermost(["/a/b", "/a-b", "/a", "/a"].map(path));
    assert_eq!(scopes.into_iter().map(|it| it.path).collect::<Vec<_>>(), ["/a", "/a-b"].map(path));
}

#[test]
fn a_filter_needs_only_the_columns_that_it_tests() {
    assert_eq!(filter("folder: main len:>3").columns(), Columns::empty());
    assert_eq!(filter("project: attrib:L").columns(), Columns::PROJECT | Columns::LINK);
    assert_eq!(filter("child:<size:0> !da:today").columns(), Columns::SIZE | Columns::ACCESSED);
}

#[test]
fn the_literal_parts_of_a_match_are_highlighted() {
    let name_start =
        |path: &[u8]| path.iter().rposition(|it| b"/\\".contains(it)).map_or(0, |at| at + 1);
    for (query, path, expected) in [
        ("path:test", "/a/latest/tests/x", &["test"][..]),
        ("path:test", r"C:\latest\tests\x", &["test"]),
        ("resume !x", "/a/b/My RÉSUME\u{301}.pdf", &["RÉSUME\u{301}"]),
        ("stra?e*.txt", "/a/b/Straße 1.txt", &["Stra", "e", ".txt"]),
        ("ignorepunc:leftpad", "/a/b/left-pad", &["left-pad"]),
        ("ignorepunc:left_pad", "/a/b/left-pad", &["left-pad"]),
        ("ignorews:leftpad", "/a/b/left pad", &["left pad"]),
        ("regex:(?<=v)\\d+", "/a/b/1v23", &["23"]),
        ("regex:n\\.r", "/a/b/main.rs", &["n.r"]),
    ] {
        let row = Row { path: path.as_bytes().into(), depth: 2, ..Row::default() };
        let spans = Highlighter::new(&filter(query)).spans(&row, name_start);
        assert!(spans.iter().all(|span| span.start > "/a/".len()), "{query}");
        assert_eq!(spans.into_iter().map(|it| &path[it]).collect::<Vec<_>>(), expected, "{query}");
    }
    let row = Row { path: b"/a/latest/tests/x"[..].into(), depth: 2, ..Row::default() };
    let spans = Highlighter::new(&filter("path:test")).spans(&row, name_start);
    assert_eq!((spans[0].start, spans[0].end), (10, 14));
}

fn random_filter() -> impl Strategy<Value = Filter> {
    let term = prop_oneof![
        Just(filter("content:x")),
        Just(Filter::Flags(Flags::FOLDER)),
        Just(Filter::Number(Property::Size, 1..=1)),
        Just(Filter::Number(Property::Created, 1..=1)),
    ];
    term.prop_recursive(4, 24, 3, |part| {
        prop_oneof![
            prop::collection::vec(part.clone(), 0..4).prop_map(Filter::All),
            prop::collection::vec(part.clone(), 0..4).prop_map(Filter::Any),
            part.prop_map(|inner| Filter::Not(Box::new(inner))),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 1000, ..Config::default() })]

    #[test]
    fn the_pushdown_and_the_residual_together_are_the_filter(
        whole in random_filter(),
        [is_folder, size, created, contents] in any::<[bool; 4]>(),
    ) {
        let flags = if is_folder { Flags::FOLDER } else { Flags::empty() };
        let (size, created) = (Some(size.into()), Some(created.into()));
        let row = Row { flags, size, created, ..Row::default() };
        let is_exact = |part: &Filter| Capabilities::INDEX.has_columns(part);
        let pushdown = whole.pushdown(&is_exact);
        prop_assert!(is_exact(&pushdown));

        let split = Filter::All(vec![pushdown, whole.residual(&is_exact)]);
        prop_assert_eq!(evaluate(&split, &row, Some(contents)), evaluate(&whole, &row, Some(contents)));
    }
}
