//! The language on its own: what text means, how it fails, and that it prints as it parses.

use std::ops::RangeInclusive;

use everfind_query::language::{Context, Cost, KEYWORDS, Options, Query, QueryError, help, parse};
use everfind_query::language::{
    MAX_ALTERNATIVES, MAX_NESTING, MAX_QUERY_BYTES, MAX_REGEXES, MAX_TERMS,
};
use everfind_query::{Filter, PathRule, RawPath, Rules};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Tuesday noon in New York, two days after the clocks went forward.
fn context() -> Context {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
    let now = ZonedDateTime::new("2024-03-12T16:00:00Z".parse().unwrap(), zone);
    Context { now: Some(now), home: Some("/home/me".into()) }
}

fn resolve(query: &str) -> Result<Query, QueryError> {
    parse(query, &Options::default())?.resolve(&context())
}

#[track_caller]
fn range(query: &str) -> RangeInclusive<i64> {
    match resolve(query).unwrap().filter {
        Filter::Number(_, range) => range,
        other => panic!("{query} is {other:?}"),
    }
}

#[test]
fn a_minute_lasts_a_minute_when_the_clocks_go_back_and_an_offset_says_which() {
    assert_eq!(range("dm:2024-11-03T01:59"), range("dm:2024-11-03T05:59Z"));
    assert_eq!(range("dm:2024-11-03T01:30:00-05:00"), range("dm:2024-11-03T06:30:00Z"));
    assert_eq!(range("dm:>2024-11-03T15:30+09:00"), range("dm:>2024-11-03T06:30Z"));
    assert!(resolve("dm:2024-11-03T10:00-11:00").is_err());
}

#[test]
fn each_encoding_reaches_everything_under_its_own_name() {
    for term in ["ansicontent:x", "utf16content:x", "binarycontent:x", "adshex:5a", "adsutf8:x"] {
        assert_eq!(resolve(term).unwrap().filter, Filter::Foreign(term.to_owned()));
    }
}

#[test]
fn spellings_that_everything_equates_mean_the_same() {
    for (written, plain) in [
        ("a b|c", "a <b|c>"),
        ("a\u{3000}b\r\n", "a b"),
        ("!!a", "a"),
        ("case:<a|!b>", "case:a|!case:b"),
        ("file:!a", "file: !a"),
        ("Date_Modified:2020", "dm:2020"),
        ("?content*:a <b|c", "content:\"a <b|c\""),
        ("a#38:b&sp:c#x21:", "\"a&b c!\""),
        ("\"a&amp:b\"", "a&b"),
        ("ext:.rs;*.md;", "ext:rs|ext:md"),
        ("name:a;b", "name:a|name:b"),
        ("name:\"a;b\";c", "a;b|c"),
        ("filelist:a|b", "filelist:a;b"),
        ("!pic:a", "!pic: a"),
        ("*.{c,t{s,sx}}", "*.c|*.ts|*.tsx"),
        ("a{b}{c,d", "\"a{b}{c,d\""),
        ("**/*.rs", "*.rs"),
        ("~/a", "startwith:/home/me/a"),
        ("in:/src", "\\src\\"),
        ("a || b", "a|b"),
        ("a AND NOT (b OR c)", "a !<b|c>"),
        ("ww:.rs", "suffix:.rs"),
        ("case:exe:", "case:ext:bat;cmd;exe;msi;msp;msu;ps1;scr;vbs"),
        ("size:2kb..1kb", "size:1,024-2048"),
        ("<size:<1kb a>", "size:..1023 a"),
    ] {
        assert_eq!(resolve(written).unwrap(), resolve(plain).unwrap(), "{written}");
    }
}

#[test]
fn a_bare_size_is_a_bucket_and_a_compared_one_is_exact() {
    assert_eq!(range("size:1kb"), 1024..=2047);
    assert_eq!(range("size:1.1kb"), 1127..=1228);
    assert_eq!(range("size:=1.1kb"), 1127..=1127);
    assert_eq!(range("size:>1kb"), 1025..=i64::MAX);
    assert_eq!(range("size:1..5M"), 1..=5 << 20);
    assert_eq!(range("size:small-medium"), 10_241..=1 << 20);
    assert_eq!(resolve("size:>gigantic").unwrap().filter, Filter::NOTHING);
}

#[test]
fn dates_are_periods_in_the_callers_zone() {
    let micros = |text: &str| text.parse::<Timestamp>().unwrap().as_microsecond();
    for (date, start, end) in [
        ("today", "2024-03-12T04:00Z", "2024-03-13T04:00Z"),
        ("sunday", "2024-03-10T05:00Z", "2024-03-11T04:00Z"),
        ("wed", "2024-03-06T05:00Z", "2024-03-07T05:00Z"),
        ("thisweek", "2024-03-10T05:00Z", "2024-03-17T04:00Z"),
        ("prev2weeks", "2024-02-25T05:00Z", "2024-03-10T05:00Z"),
        ("next3days", "2024-03-13T04:00Z", "2024-03-16T04:00Z"),
        ("prevmonth", "2024-02-01T05:00Z", "2024-03-01T05:00Z"),
        ("thishour", "2024-03-12T16:00Z", "2024-03-12T17:00Z"),
        ("july", "2024-07-01T04:00Z", "2024-08-01T04:00Z"),
        ("mtd", "2024-03-01T05:00Z", "2024-03-12T04:00Z"),
        ("ytd", "2024-01-01T05:00Z", "2024-03-12T04:00Z"),
        ("7/2020", "2020-07-01T04:00Z", "2020-08-01T04:00Z"),
        ("202007", "2020-07-01T04:00Z", "2020-08-01T04:00Z"),
        ("2020.7.4", "2020-07-04T04:00Z", "2020-07-05T04:00Z"),
        ("20200704T1430", "2020-07-04T18:30Z", "2020-07-04T18:31Z"),
        ("2020-07-04T14:30:15.5Z", "2020-07-04T14:30:15Z", "2020-07-04T14:30:16Z"),
        ("2020-01-01-2020-04-07", "2020-01-01T05:00Z", "2020-04-08T04:00Z"),
        ("2020-07-04T14:30..2020", "2020-01-01T05:00Z", "2021-01-01T05:00Z"),
        ("2021..1960", "1960-01-01T05:00Z", "2022-01-01T05:00Z"),
    ] {
        assert_eq!(range(&format!("dm:{date}")), micros(start)..=micros(end) - 1, "{date}");
    }
    let week_ago = micros("2024-03-05T16:00Z");
    assert_eq!(range("dm:lastweek"), week_ago..=i64::MAX);
    assert_eq!(range("dm:<7d"), week_ago + 1..=i64::MAX);
    assert_eq!(range("dm:>last7days"), i64::MIN..=week_ago - 1);
    assert_eq!(range("dm:<prevday"), micros("2024-03-12T04:00Z")..=i64::MAX);
}

#[test]
fn an_error_points_at_its_cause_and_shows_a_form_that_works() {
    for (query, place) in [
        ("é size:abc b", "`size:abc` at column 3"),
        ("size:> 1mb", "`size:>` at column 1"),
        ("size:1,5kb", "`size:1,5kb` at column 1"),
        ("size:99999999tb", "`size:99999999tb` at column 1"),
        ("!dc:2024-13-45", "`dc:2024-13-45` at column 2"),
        ("dm:last99999999999days", "at column 1"),
        ("len:x", "`len:x` at column 1"),
        ("count:-1", "`count:-1` at column 1"),
        ("a case:regex:(", "`case:regex:(` at column 3"),
        (r"regex:(\w{1000}){1000}", "at column 1"),
        ("a|", "`|` at column 2"),
        ("|a", "`|` at column 1"),
        ("a | | b", "`|` at column 3"),
        ("a OR", "`OR` at column 3"),
        ("a AND b OR c", "`OR` at column 9"),
        ("dm:1/3/2023", "at column 1"),
        ("[[:upper:]]*", "at column 1"),
        ("[[:vowel:]]*", "at column 1"),
        ("<a|> b", "`|` at column 3"),
        ("dupe:colour", "`dupe:colour` at column 1"),
        ("!<a dupe:>", "`dupe:` at column 5"),
        ("!count:3", "`count:3` at column 2"),
        ("dupe:|sizedupe:", "`dupe:` at column 1"),
        ("<a !dupe:>|b", "`dupe:` at column 5"),
        ("a|sort:size", "`sort:size` at column 3"),
        ("regex:in:^src$", "at column 1"),
        ("child:content:a", "at column 1"),
    ] {
        let error = resolve(query).unwrap_err();
        assert!(error.to_string().contains(place), "{query}: {error}");
        let example = error.message.rsplit('`').nth(1).unwrap();
        assert_eq!(resolve(example).err(), None, "{query}: {error}");
    }
    assert!(resolve("sort:colour").unwrap_err().message.contains("date-modified"));
}

#[test]
fn a_valid_term_that_is_probably_a_mistake_gets_a_note() {
    assert_eq!(resolve(r#"foo:a c:\x "ext:rs" regex:b:c"#).unwrap().unknown_functions, ["foo"]);
    for query in ["a ! b", "parent:src", "ancestor:/a/*", "attrib:-H"] {
        assert_eq!(resolve(query).unwrap().notes.len(), 1, "{query}");
    }
    assert!(resolve("!a parent:/src attrib:rh").unwrap().notes.is_empty());
}

#[test]
fn each_limit_admits_its_bound_and_refuses_more() {
    type OfSize = fn(usize) -> String;
    let queries: [(usize, OfSize); 9] = [
        (MAX_REGEXES, |count| "regex:a ".repeat(count)),
        (MAX_TERMS / 9, |count| "exe: ".repeat(count)),
        (MAX_QUERY_BYTES, |count| "!".repeat(count)),
        (MAX_NESTING, |count| "<".repeat(count)),
        (MAX_NESTING + 1, |count| "child:".repeat(count) + "a"),
        (MAX_NESTING, |count| "{a,".repeat(count) + &"}".repeat(count)),
        (MAX_TERMS, |count| "a ".repeat(count)),
        (MAX_TERMS, |count| "ext:".to_owned() + &"a;".repeat(count)),
        (MAX_ALTERNATIVES.ilog2() as usize, |count| "{a,b}".repeat(count)),
    ];
    for (bound, query) in queries {
        assert_eq!(resolve(&query(bound)).err(), None);
        assert!(resolve(&query(bound + 1)).unwrap_err().to_string().len() < 300);
    }
    assert!(resolve(&("{a,b}".repeat(8) + &"x".repeat(60_000))).is_err());
}

#[test]
fn cost_classes_come_from_the_function_and_its_modifiers() {
    let cost = |query| parse(query, &Options::default()).unwrap().root.terms()[0].0.cost();
    assert_eq!(["a", "wfn:a", "path:len:3"].map(cost), [Cost::Indexed; 3]);
    assert_eq!(["ext:a", "path:a", "DATE-MODIFIED:2020"].map(cost), [Cost::Narrowing; 3]);
    assert_eq!(["content:<a>", "from-disk:size:1", "ads-utf8:a"].map(cost), [Cost::Disk; 3]);
}

#[test]
fn every_example_in_the_table_and_the_help_is_a_valid_query() {
    for keyword in KEYWORDS {
        assert!(keyword.example.contains(':') && resolve(keyword.example).is_ok(), "{keyword:?}");
    }
    let topics =
        "compatibility scope extension path date size operators regex content sort exclude";
    for topic in topics.split(' ') {
        let line = help(Some(&format!(" {} ", topic.to_uppercase())));
        assert!(line.starts_with(&format!("{topic}: ")) && !line.contains('\n'), "{line}");
        assert_eq!(help(Some("?")).contains(&line), !["path", "regex", "sort"].contains(&topic));
        for example in line.split('`').skip(1).step_by(2).filter(|example| *example != "|") {
            assert_eq!(resolve(example).err(), None);
        }
    }
}

#[test]
fn a_rule_covers_what_it_names_and_all_below() {
    let covers = |glob: &str, path: &str| {
        let rules = Rules::new(&[PathRule::parse(glob, &context()).unwrap()]).unwrap();
        let path = path.replace('/', std::path::MAIN_SEPARATOR_STR);
        rules.covering(&RawPath::from(path.as_bytes())).is_some()
    };
    assert!(covers(".ssh", "/a/.SSH/id") && !covers(".ssh", "/a/.ssh2"));
    assert!(covers("**/*.pem", "/a/b.pem") && covers("out/**", "/a/out/b"));
    assert!(covers("a/b/", "/x/a/b") && !covers("a/b", "/xa/b"));
    assert!(covers("~/keys", "/home/me/keys/a") && !covers("~/keys", "/x/home/me/keys"));
    assert!(covers("/a/*/c", "/a/b/c/d") && !covers("/a/*/c", "/a/b/b/c"));
    for hopeless in ["", "/", "*.{pem,key}"] {
        assert!(PathRule::parse(hopeless, &context()).is_err(), "{hopeless}");
    }
}

/// Text made of everything that the parser gives a meaning to.
fn random_query() -> impl Strategy<Value = String> {
    let names: Vec<_> = KEYWORDS.iter().flat_map(|keyword| keyword.names).collect();
    let marks = r#"< > | ! " ; { , } * ** ? / \ ~/ : *: .. - = & # a é 1 kb 2020 today #59: #124: &quot: &amp: &sp: amp: #38: ( ) [ ] @( ./ ../ OR AND NOT or not && 1:1 +0100"#;
    let fragment = prop_oneof![
        2 => prop::sample::select(names).prop_map(|name| format!("{name}:")),
        1 => prop::sample::select(vec!["child:", "regex:", "filelist:", "size:", "file:"]).prop_map(String::from),
        8 => prop::sample::select(marks.split(' ').collect::<Vec<_>>()).prop_map(String::from),
        2 => Just(" ".to_owned()),
    ];
    prop::collection::vec(fragment, 0..16).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5_000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_printed_parses_to_the_same_tree(text in random_query(), flags in any::<[bool; 6]>()) {
        let [case, whole_word, match_path, diacritics, ..] = flags;
        let options = Options { case, whole_word, match_path, diacritics, regex: flags == [true; 6], ..Options::default() };
        if let Ok(syntax) = parse(&text, &options) {
            let printed = syntax.to_string();
            prop_assert_eq!(&parse(&printed, &Options::default()), &Ok(syntax.clone()), "{}", printed);
            if let Err(error) = syntax.resolve(&context()) {
                prop_assert!(text.get(error.span).is_some());
            }
        }
    }
}
