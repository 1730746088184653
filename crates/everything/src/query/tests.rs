//! What queries become. The terms were tried on the real Everything 1.5 and 1.4, but for
//! `(*ANYCRLF)`.

use everfind_query::language::{Context, Options, parse};
use everfind_query::{Anchor, GlobToken, Pattern, PatternKind, Skipped};
use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::*;

fn printer(syntax: Syntax) -> Printer {
    let scope = Scope { path: br"C:\p"[..].into(), identity: None };
    Printer { passes_unknown_functions: true, ..Printer::new(syntax, &[scope]).unwrap() }
}

fn filter(query: &str) -> Option<Filter> {
    let now = "2024-07-15T12:00[UTC]".parse().unwrap();
    let parsed = parse(query, &Options::default()).ok()?;
    Some(parsed.resolve(&Context { now: Some(now), home: None }).ok()?.filter)
}

/// The query that is sent, after a `~` if its matches must be tested again.
fn printed(syntax: Syntax, query: &str) -> String {
    let bounds = printer(syntax).print(&filter(query).unwrap());
    let text = if bounds.superset == Expr::NOTHING {
        "nothing".into()
    } else {
        bounds.superset.to_string()
    };
    format!("{}{text}", if bounds.is_exact() { "" } else { "~" })
}

fn old() -> Syntax {
    Syntax::V14(TimeZone::fixed(jiff::tz::offset(9)))
}

#[test]
fn both_versions_get_the_same_where_they_agree() {
    for (query, sent) in [
        ("main|lib !test", r#"< "main" | "lib" > !"test""#),
        ("path:src main ext:rs", r#"ext:rs "main" path:"src""#),
        ("ext:ts;tsx|lib", r#"ext:ts;tsx | "lib""#),
        ("m?in*.rs", r#"wfn:"m?in*.rs""#),
        ("case:diacritics:Café", r#"case:diacritics:"Café""#),
        ("size:1kb", "size:1024..2047"),
        ("file: size:>1mb", "!folder: size:>=1048577"),
        ("depth:1", r#"diacritics:parent:"C:\p\""#),
        ("in:src", r#"path:"\src\""#),
        ("wfn:child:main.rs", r#"wfn:child:"main.rs""#),
        ("runcount:>3", "runcount:>3"),
        (r#"title:"a | b""#, r#"title:"a | b""#),
        (r#""ext:rs""#, "nothing"),
        ("project: main", r#"~"main""#),
        ("ext:jp*", r#"~!folder: "jp""#),
    ] {
        assert_eq!(printed(Syntax::V15, query), sent, "{query}");
        assert_eq!(printed(old(), query), sent, "{query} on 1.4");
    }
}

#[test]
fn the_old_version_gets_what_it_can_understand() {
    for (query, new, sent_to_old) in [
        ("*.rs", r#"endwith:".rs""#, r#"wfn:"*.rs""#),
        ("ww:main", r#"ww:"main""#, r#"~"main""#),
        ("!ww:main", r#"!ww:"main""#, "~"),
        ("wfn:stem:main", r#"wfn:stem:"main""#, r#"~"main""#),
        ("descendant:x", r#"descendant:"x""#, "~folder:"),
        ("src/*.rs", r#"wfn:path:"**\src\*.rs""#, r#"~wfn:path:"**\src\*.rs""#),
        (
            "dm:today",
            "dm:133654752000000000..133655615999999999",
            "dm:2024-07-15T09:00:00..2024-07-16T08:59:59",
        ),
    ] {
        assert_eq!(printed(Syntax::V15, query), new, "{query}");
        assert_eq!(printed(old(), query), sent_to_old, "{query} on 1.4");
    }
}

#[test]
fn two_stars_may_match_no_folder() {
    let sent = r#"wfn:path:"**\src\*.rs" | wfn:path:"**\src\**\*.rs""#;
    assert_eq!(printed(Syntax::V15, "src/**/*.rs"), sent);
}

#[test]
fn a_relative_term_cannot_match_the_scope_or_the_folders_above_it() {
    use Anchor::{Component, Edge, Free};
    let text = |text: &str| GlobToken::Text(text.into());
    let digit = GlobToken::Class { negated: false, ranges: vec![('0', '9')] };
    for (start, tokens, end, sent, are_exact) in [
        (Free, vec![text("docs")], Free, r#"path:"docs""#, [true; 2]),
        (Free, vec![text("TEST")], Free, r#"wfn:path:"C:\src\latest\**TEST**""#, [true; 2]),
        (
            Component,
            vec![text("src/")],
            Free,
            r#"path:"C:\src\latest\src\" | wfn:path:"C:\src\latest\**\src\**""#,
            [true; 2],
        ),
        (
            Edge,
            vec![GlobToken::Run, text(".py")],
            Edge,
            r#"wfn:path:"C:\src\latest\*.py""#,
            [true, false],
        ),
        (Edge, vec![text("v"), digit], Edge, r#"wfn:path:"C:\src\latest\v?""#, [false; 2]),
    ] {
        let kind = PatternKind::Glob { start, tokens, end, skipped: Skipped::NOTHING };
        let filter =
            Filter::Text(Field::RelativePath, Pattern { kind, case: false, diacritics: false });
        for (syntax, is_exact) in [Syntax::V15, old()].into_iter().zip(are_exact) {
            let scope = Scope { path: br"C:\src\latest"[..].into(), identity: None };
            let bounds = Printer::new(syntax, &[scope]).unwrap().print(&filter);
            assert_eq!(
                (bounds.superset.to_string(), bounds.is_exact()),
                (sent.to_owned(), is_exact)
            );
        }
    }
}

#[test]
fn contents_are_read_last_and_never_from_the_cloud() {
    for (query, sent) in [
        ("content:todo ext:rs", r#"ext:rs !attrib:O !attrib:M content:"todo""#),
        ("!content:todo", r#"!< !attrib:O !attrib:M content:"todo" >"#),
        ("ansicontent:todo", "!attrib:O !attrib:M ansicontent:todo"),
    ] {
        assert_eq!(printed(Syntax::V15, query), sent);
    }
    assert_eq!(printed(old(), "content:todo"), r#"!attrib:O content:"todo""#);
}

#[test]
fn anchors_in_a_regex_on_contents_hold_at_each_line() {
    let sent = r#"!attrib:O !attrib:M regex:content:"(*ANYCRLF)(?m)^import""#;
    assert_eq!(printed(Syntax::V15, "regex:content:^import"), sent);
}

#[test]
fn what_everything_expands_even_in_quotes_is_written_by_number() {
    assert_eq!(quote::text(r"C:\%PATH%\"), r##""C:\"#37:"PATH"#37:"\""##);
    assert_eq!(quote::text(r##"&amp:"##), r##"#38:"amp:""##);
    assert_eq!(quote::text(r##"Q&A "$1""##), r##""Q&A "#34:"$1"#34:"##);
    assert_eq!(quote::regex(r#"^\%a%"\\#lower:$"#), r#""^\x25a\x25\x22\\\x23lower:$""#);
}

#[test]
fn a_rule_covers_its_matches_and_what_lies_below_them() {
    let context = Context { home: Some(r"C:\Users\me".into()), ..Context::new(None) };
    let rules =
        ["*.pem", "~/.aws"].map(|glob| everfind_query::PathRule::parse(glob, &context).unwrap());
    for syntax in [Syntax::V15, old()] {
        let below = printer(syntax).print(&below_matches(&rules));
        assert!(below.is_exact());
        assert_eq!(below.superset.to_string(), r#"path:".pem\" | path:"C:\Users\me\.aws\""#);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    /// Outside quotes, only the printer's own brackets and bars stand alone, and they balance.
    #[test]
    fn no_text_can_close_a_group_or_a_quote(
        query in r##"(( |\||!|<|>|"|\\|/|\*|%|&|#|:|a|#34:|#62:|&vert:|regex:|content:|runcount:|foo:|path:)){1,9}"##
    ) {
        let Some(filter) = filter(&query) else { return Ok(()) };
        let sent = printer(Syntax::V15).print(&filter).superset.to_string();
        let bare: String = sent.split('"').step_by(2).collect::<Vec<_>>().join("_");
        prop_assert!(sent.matches('"').count().is_multiple_of(2) && !sent.contains('%'), "{sent}");
        let mut depth = 0;
        for word in bare.split(' ').map(|word| word.trim_start_matches('!')) {
            match word {
                "<" => depth += 1,
                ">" => depth -= 1,
                "|" => {}
                term => {
                    let term = term.replace(":<", ":").replace(":>", ":");
                    prop_assert!(!term.contains(['<', '>', '|', '&']), "{sent}");
                }
            }
            prop_assert!(depth >= 0, "{sent}");
        }
        prop_assert_eq!(depth, 0);
    }
}
