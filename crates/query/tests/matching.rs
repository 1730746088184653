//! Classes in globs, lines in contents, and work that ends when it is told to.

use std::time::Duration;

use everfind_query::{
    Anchor, CancelToken, Error, Field, GlobToken, Matcher, Pattern, PatternKind, Scratch, Skipped,
};

fn content(regex: &str) -> Matcher {
    let pattern =
        Pattern { kind: PatternKind::Regex(regex.into()), case: false, diacritics: false };
    Matcher::new(Field::Content, &pattern).unwrap()
}

/// A deadline only keeps a slow search from hanging the tests.
fn holds(regex: &str, text: &str) -> bool {
    let cancel = CancelToken::default().within(Duration::from_secs(120));
    let verdict = content(regex).is_match_until(text.as_bytes(), &mut Scratch::default(), &cancel);
    verdict.unwrap().expect("it should be decided")
}

#[test]
fn a_class_matches_one_character_as_a_shell_that_ignores_case_would() {
    for (negated, range, exact, matching, others) in [
        (false, ('a', 'c'), false, "aBç", "d1/"),
        (false, ('a', 'c'), true, "ab", "Bç"),
        (false, ('a', 'Z'), false, "aZm", "_1"),
        (false, ('z', 'a'), false, "", "az"),
        (false, ('А', 'Я'), false, "бЮ", "b"),
        (false, ('é', 'é'), true, "é", "eÉ"),
        (false, ('.', '0'), false, ".0", "/"),
        (true, ('o', 'o'), false, "cß한", "oOö/"),
    ] {
        let tokens =
            vec![GlobToken::Text("x".into()), GlobToken::Class { negated, ranges: vec![range] }];
        let kind = PatternKind::Glob {
            start: Anchor::Edge,
            tokens,
            end: Anchor::Edge,
            skipped: Skipped::NOTHING,
        };
        let pattern = Pattern { kind, case: exact, diacritics: exact };
        let matcher = Matcher::new(Field::RelativePath, &pattern).unwrap();
        let matches =
            |c: &char| matcher.is_match(format!("x{c}").as_bytes(), &mut Scratch::default());
        let found: String = matching.chars().chain(others.chars()).filter(matches).collect();
        assert_eq!(found, matching, "{range:?}");
    }
}

#[test]
fn anchors_hold_at_each_line_of_a_content() {
    for text in ["# a\nimport os\nend\n", "# a\r\nimport os\r\nend\r\n"] {
        for regex in ["^import", "os$", "^import(?= os$)", r"\A#", r"end\s+\z", r"(?<=os)$"] {
            assert!(holds(regex, text), "{regex} in {text:?}");
        }
        for regex in [r"\Aimport", r"os\z", "^os", "^$", r"^\s*$", "^(?!.*[aoe])", r"\A(?=import)i"]
        {
            assert!(!holds(regex, text), "{regex} in {text:?}");
        }
    }
    assert!(holds("^$", "a\n\nb\n"));
}

#[test]
fn lookaheads_for_several_words_are_answered_on_one_long_line() {
    let line = "x".repeat(1 << 20);
    for regex in
        ["(?=.*a)(?=.*b)", "(?=.*?a)(?=.*b).*", "(?s)(?=.*a)(?=.*b)", r"(?=[\s\S]*a)(?=[\s\S]*b)"]
    {
        assert!(!holds(regex, &format!("{line}a")), "{regex}");
        assert!(holds(regex, &format!("y\nb{line}a")), "{regex}");
    }
    assert!(!holds("(?=.*a)(?=.*b)", "a\nb"));
    assert!(
        holds("(?s)(?=.*a)(?=.*b)", "a\nb")
            && holds("(?=.*a)b", "xba")
            && holds("(?=.*a)(?!.*b)", "ba")
    );
}

#[test]
fn a_search_that_would_take_hours_ends_at_its_deadline() {
    // The binary digits of successive numbers, which keep a DFA making new states.
    let digits: String = (0..200_000).map(|number| format!("{number:b}")).collect();
    for (regex, text) in [
        ("(?=.*a)(?!.*b)", digits.clone()),
        (r"(.+)\1(?=a)", digits[..100_000].to_owned()),
        ("1[01]{5000}[^01]", digits.clone()),
        (r"\B1[01]{5000}[^01]", format!("1é{digits}")),
    ] {
        let (matcher, cancel) =
            (content(regex), CancelToken::default().within(Duration::from_millis(50)));
        let verdict = matcher.is_match_until(text.as_bytes(), &mut Scratch::default(), &cancel);
        assert_eq!(verdict, Err(Error::TimedOut), "{regex}");
    }
}
