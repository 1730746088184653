//! A byte of search options, then a query: parsed, printed, resolved, run, and put to Everything.

#![no_main]

use everfind_everything::fuzzing::{Printer, Syntax};
use everfind_fuzz::{CONTEXT, TREE, search};
use everfind_query::language::{self, Options, parse};
use everfind_query::{Backend, CancelToken, PathRule, Rules};
use jiff::tz::TimeZone;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((bits, text)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(text);
    let [case, whole_word, match_path, diacritics, regex] = [1, 2, 4, 8, 16].map(|n| bits & n != 0);
    if let Ok(rule) = PathRule::parse(&text, &CONTEXT)
        && let Ok(rules) = Rules::new(&[rule])
    {
        rules.covering(&b"/src/lib/a.txt"[..].into());
    }

    let dialect =
        if bits & 32 == 0 { language::Dialect::Everfind } else { language::Dialect::Everything };
    let options = Options { case, whole_word, match_path, diacritics, regex, dialect };
    let resolved = parse(&text, &options).and_then(|syntax| {
        let printed = syntax.to_string();
        match parse(&printed, &Options::default()) {
            // Printing spells out what was implied, which can take a query past a limit.
            Err(error)
                if ["nests deeper", "split it up"].iter().any(|s| error.message.contains(s)) => {}
            again => assert_eq!(again.as_ref(), Ok(&syntax), "{printed}"),
        }
        syntax.resolve(&CONTEXT)
    });
    let search = match resolved {
        Ok(query) => search(query),
        Err(error) => return assert!(text.get(error.span.clone()).is_some(), "{error}"),
    };

    let mut rows = Vec::new();
    if let Ok(summary) = TREE.search(&search, &CancelToken::default(), &mut rows) {
        assert_eq!(summary.total, rows.len() as u64);
    }
    for syntax in [Syntax::V15, Syntax::V14(TimeZone::UTC)] {
        let bounds = Printer::new(syntax, &[]).unwrap().print(&search.filter);
        // Everything would read no further, and so miss the terms that confine the search.
        assert!(!format!("{}{}", bounds.superset, bounds.subset).contains('\0'));
    }
});
