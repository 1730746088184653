//! What other search tools teach gives the meant answer, an error, or a note with our form.

use crate::support::Tree;

#[test]
fn operator_words_and_detached_units_mean_what_they_say() {
    let tree = Tree::with_files([
        "report.md",
        "a.txt",
        "handler.rs",
        "parser.rs",
        "war and peace",
        "b (copy 2)",
    ]);
    tree.write_sized("big.iso", 101 << 20);
    tree.write_sized("thumb.png", 200);
    let mut server = tree.mcp();
    for (query, expected) in [
        ("report OR ext:txt", &["a.txt", "report.md"][..]),
        ("report or ext:txt", &["a.txt", "report.md"]),
        ("report || a.txt", &["a.txt", "report.md"]),
        ("ext:rs AND handler|parser", &["handler.rs", "parser.rs"]),
        ("ext:rs && parser", &["parser.rs"]),
        ("ext:rs&&parser", &["parser.rs"]),
        ("ext:rs AND NOT parser", &["handler.rs"]),
        ("(report OR parser OR handler) NOT (ext:md)", &["handler.rs", "parser.rs"]),
        ("(ext:rs AND parser) OR report", &["parser.rs", "report.md"]),
        ("ext:(md|txt)", &["a.txt", "report.md"]),
        ("\"AND\" ext:rs", &["handler.rs"]),
        ("war and peace", &["war and peace"]),
        ("(copy 2)", &["b (copy 2)"]),
        ("size:>100 mb", &["big.iso"]),
        ("<size: >=1.5 Megabytes>|report", &["big.iso", "report.md"]),
        ("size:1 mb..2 gb", &["big.iso"]),
        ("size:>100 \"mb\"", &["thumb.png"]),
        ("ascii:report|noascii:utf8:filename:a.txt", &["a.txt", "report.md"]),
        ("folder:<nofolderonly:report> nofileonly:md", &["report.md"]),
    ] {
        assert_eq!(server.find(query).sorted_paths(), expected, "{query}");
    }
    for query in ["OR report", "report AND", "report NOT", "a OR OR b", "a AND b OR c", "(a OR b"] {
        assert!(tree.run(["search", query]).error().contains("at column"), "{query}");
    }
}

#[test]
fn a_date_is_read_as_other_programs_print_it_and_never_guessed() {
    let tree = Tree::with_files(["then", "later"]).with_env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
    tree.set_modified("then", "2024-07-15T12:30:15.123456Z");
    tree.set_modified("later", "2024-07-15T12:30:16Z");
    let mut server = tree.mcp();
    for date in [
        "\"2024-07-15 14:30:15.123456789 +0200\"",
        "2024-07-15 07:30:15.123456789 -0500",
        "\"2024-07-15 14:30:15+02:00\"",
        "2024-07-15T14:30:15,123456789+02:00",
        "\"Mon Jul 15 12:30:15 UTC 2024\"",
        "\"Mon 15 Jul 2024 02:30:15 PM CEST\"",
        "\"Mon Jul 15 14:30:15 2024 +0200\"",
        "\"Mon, 15 Jul 2024 07:30:15 -0500\"",
        "15/7/2024 14:30:15",
        "@1721046615",
    ] {
        assert_eq!(server.find(&format!("dm:{date}")).paths(), ["then"], "{date}");
        assert_eq!(server.find(&format!("dm:>{date}")).paths(), ["later"], "{date}");
    }
    let message = tree.run(["search", "dm:>01/03/2023"]).error();
    assert!(message.contains("2023-01-03") && message.contains("2023-03-01"), "{message}");
}

#[test]
fn a_note_gives_the_form_that_was_meant_with_or_without_rows_and_through_a_pipe() {
    let tree = Tree::with_files(["node_modules/x/a.ts", "a-test.ts"]);
    tree.write("a.go", "Merge");
    tree.write("url_for.py", "def url_for\ndef my_handler");
    for (query, meant) in [
        ("ext:go content:Merge|Close", "content:<Merge|Close>"),
        ("content:\"Merge|Close\"", "regex:content:\"Merge|Close\""),
        ("content:\"def .*_handler\"", "regex:content:\"def .*_handler\""),
        ("content:def*handler", "regex:content:\"def.*handler\""),
        ("content:def url_for", "content:\"def url_for\""),
        ("content:def my_handler", "content:\"def my_handler\""),
        ("content:regex:^def", "regex:content:^def"),
        ("ext:go|py", "ext:go|ext:py"),
        ("path: url", "path:url"),
        ("!ext:go,py", "ext:go;py"),
        ("*.ts -test", "!test"),
        ("*.ts -node_modules", "*.ts !in:node_modules"),
        ("*.ts NOT node_modules", "!in:node_modules"),
        ("*.ts !**/node_modules", "!in:node_modules"),
        ("*.ts !*/node_modules/*", "!in:node_modules"),
    ] {
        for verb in ["search", "count"] {
            let run = tree.run([verb, query]);
            assert!(run.stderr.contains(&format!("`{meant}`")), "{query}: {run:?}");
        }
    }
    for sound in
        ["ext:go content:Merge", "content:<Merge|Close>", "content:def *.py", "ext:go|ext:py"]
    {
        assert!(!tree.search(sound).notes().contains("write"), "{sound}");
    }
}
