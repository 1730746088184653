//! The flags for programs that search on someone's behalf: fields, conditions, confinement, guards.

use serde_json::{Value, json};

use crate::support::{Answer, Run, Tree};

/// A search with no `--in` but what the flags hold.
fn search(tree: &Tree, flags: &[&str]) -> Run {
    tree.run([&["search", "--json"], flags].concat())
}

fn answer(tree: &Tree, flags: &[&str]) -> Answer {
    Answer::new(search(tree, flags).json(), tree.root())
}

fn refusal(tree: &Tree, flags: &[&str]) -> Value {
    search(tree, flags).exits(2).json()["error"].clone()
}

fn outside(tree: &Tree, name: &str) -> String {
    tree.outside(name).to_str().unwrap().replace('\\', "/")
}

#[test]
fn fields_make_each_item_an_object_of_just_those() {
    let tree = Tree::with_files(["a.d/Makefile"]);
    tree.write("a.d/b.tar.gz", "12345");
    tree.set_modified("a.d/b.tar.gz", "2024-05-01T12:00:00Z");

    let items =
        |query, fields| tree.search_with(query, &["--fields", fields]).json["items"].clone();
    assert_eq!(
        items("*", "kind,extension"),
        json!([
            { "path": tree.text("a.d"), "kind": "folder" },
            { "path": tree.text("a.d/b.tar.gz"), "kind": "file", "extension": "gz" },
            { "path": tree.text("a.d/Makefile"), "kind": "file", "extension": "" },
        ])
    );
    assert_eq!(
        items("*.gz", "name,folder,size,date-modified"),
        json!([{
            "path": tree.text("a.d/b.tar.gz"), "name": "b.tar.gz", "folder": tree.text("a.d"),
            "size": 5, "dateModified": "2024-05-01T12:00:00+00:00",
        }])
    );
    let folder = &items("a.d", "attribute-letters,date-accessed")[0];
    assert_eq!(folder["attributeLetters"], "D");
    assert!(folder["dateAccessed"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
}

#[test]
fn type_and_depth_hold_beside_a_regex_and_in_a_count() {
    let tree = Tree::with_files(["a1/a2/a3", "a4", "b"]);
    let paths = |flags: &[&str]| tree.search_with("^a", &[flags, &["--regex"]].concat()).paths();

    assert_eq!(paths(&["--type", "folder"]), ["a1", "a1/a2"]);
    assert_eq!(paths(&["--type", "file"]), ["a1/a2/a3", "a4"]);
    assert_eq!(paths(&["--max-depth", "1"]), ["a1", "a4"]);
    assert_eq!(tree.run(["count", "--type", "file", "--max-depth", "2"]).stdout, "2\n");
}

#[test]
fn advice_offers_nothing_that_the_flags_rule_out() {
    let tree = Tree::with_files(["sessions.py"]);
    assert!(tree.search_with("sesions.py", &["--type", "file"]).notes().contains("sessions.py"));
    assert_eq!(tree.search_with("sesions.py", &["--type", "folder"]).notes(), "");
}

#[cfg(unix)]
#[test]
fn attribute_letters_are_required_or_excluded() {
    let tree = Tree::with_files([".git/", ".env", "src/", "main.rs"]);
    let paths = |letters| tree.search_with("", &["--attributes", letters]).paths();

    assert_eq!(paths("HD"), [".git"]);
    assert_eq!(paths("h-d"), [".env"]);
    assert_eq!(paths("-HD"), ["src"]);
    assert_eq!(paths("-H-D"), ["main.rs"]);
    for (letters, cause) in [("HZ", "`Z` is not an attribute"), ("H-", "`-` is not an attribute")] {
        let message = refusal(&tree, &["--attributes", letters])["message"].to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn everywhere_is_the_home_folder_and_this_one() {
    let tree = Tree::with_files(["b.odt"]);
    tree.write(tree.outside("home/a.odt"), "");
    tree.write(tree.outside("other/c.odt"), "");

    let found = answer(&tree, &["--everywhere", "*.odt"]);
    assert_eq!(found.paths(), [&outside(&tree, "home/a.odt"), "b.odt"]);
    assert_eq!(found.notes(), "");
    let notes = answer(&tree, &["--everywhere", "*.zzz"]).notes();
    assert!(notes.contains(&format!("Searched only {}, ", tree.home().display())), "{notes}");
}

#[test]
fn deny_rules_apply_when_asked_for() {
    let tree = Tree::with_files([".ssh/id.key", "private/my.key", "open.key"]);
    tree.configure(r#"deny = ["private"]"#);

    assert_eq!(tree.search("*.key").total(), 3);
    assert_eq!(tree.search_with("*.key", &["--hide-denied"]).paths(), ["open.key"]);
    assert_eq!(refusal(&tree, &["--hide-denied", "--in", "private"])["code"], "denied");
}

#[test]
fn roots_confine_a_search_as_they_do_an_agent() {
    let tree = Tree::with_files(["a/.ssh/id.key", "a/deep/1.key", "a/2.key", "b/3.key", "c/4.key"]);
    let roots = ["--root", "a", "--root", "b", "*.key"];

    assert_eq!(answer(&tree, &roots).paths(), ["a/deep/1.key", "a/2.key", "b/3.key"]);
    assert_eq!(answer(&tree, &[&roots[..], &["--in", "b"]].concat()).paths(), ["b/3.key"]);
    let elsewhere = tree.text("c");
    assert_eq!(refusal(&tree, &[&roots[..], &["--in", &elsewhere]].concat())["code"], "denied");
}

#[cfg(unix)]
#[test]
fn escape_makes_the_names_in_json_safe_to_show() {
    let tree = Tree::with_files(["a\nb\u{202e}.t\tt"]);

    let found = tree.search_with("", &["--escape", "--fields", "name,extension"]);
    assert_eq!(found.paths(), [r"a\nb\u202e.t\tt"]);
    assert_eq!(found.json["items"][0]["name"], r"a\nb\u202e.t\tt");
    assert_eq!(found.json["items"][0]["extension"], r"t\tt");
    assert!(found.notes().contains("escaped"));
}

#[test]
fn guarded_content_needs_a_folder() {
    let tree = Tree::new();
    tree.write("src/a.txt", "needle");
    tree.write("b.txt", "needle");
    tree.write(tree.outside("other/c.txt"), "needle");
    let other = outside(&tree, "other");
    let paths = |query: &str| answer(&tree, &["--guard-content", query]).paths();

    assert_eq!(paths("content:needle path:src"), ["src/a.txt"]);
    assert_eq!(paths(&format!("content:needle path:{other}")), [format!("{other}/c.txt")]);
    assert_eq!(paths("b.txt da:>2000"), ["b.txt"]);
    assert_eq!(tree.search_with("content:needle", &["--guard-content"]).total(), 2);
    for rest in ["", "!path:src", "path:src|b", "path:*", "path:"] {
        let error = refusal(&tree, &["--guard-content", "content:needle", rest]);
        assert!(error["message"].as_str().unwrap().contains("needs a folder"), "{rest}");
    }
}

#[test]
fn guarded_content_reads_only_the_top_of_the_home_folder() {
    let tree = Tree::new();
    tree.write(tree.outside("home/top.txt"), "needle");
    tree.write(tree.outside("home/notes/deep.txt"), "needle");

    for place in ["--in=~", "--in=~/*", "path:~/"] {
        let found = answer(&tree, &["--guard-content", "content:needle", place]);
        assert_eq!(found.paths(), [outside(&tree, "home/top.txt")], "{place}");
        assert!(found.json["warning"].as_str().unwrap().contains(tree.home().to_str().unwrap()));
    }
    let plain = tree.run(["search", "--guard-content", "content:needle", "--in=~"]);
    assert!(plain.stderr.contains("too broad"));
    assert_eq!(answer(&tree, &["content:needle", "--in=~"]).total(), 2);
    let narrow = answer(&tree, &["--guard-content", "content:needle", "--in=~/notes"]);
    assert_eq!((narrow.total(), narrow.json.get("warning")), (1, None));
}

#[test]
fn with_no_time_to_wait_a_first_answer_is_partial_or_an_error() {
    let tree = Tree::with_files((0..2000).map(|n| format!("{}/{n}/", n % 40)));

    assert_eq!(tree.search_with("", &["--wait", "0"]).freshness(), "partial");
    assert_eq!(tree.search_with("", &["--wait", "600", "--timeout", "600"]).total(), 2040);
    assert!(refusal(&tree, &["--timeout", "0"])["message"].to_string().contains("out of time"));
    assert!(search(&tree, &["--wait", "soon"]).error().contains("seconds"));
}
