//! `fuzzy:`, and the order `best`.

use crate::support::Tree;

fn documents() -> Tree {
    Tree::with_files([
        "app/UserProfileController.tsx",
        "app/setupconfig.js",
        "app/unpacked-sources.txt",
        "app/node_modules/upc/upc.js",
        "app/src/main.rs",
        "Documents/Annual Report.pdf",
        "Documents/manual-repository-notes.md",
        "Documents/Résumé.odt",
        "Documents/Отчёт за год.odt",
        "Taxes/receipt.pdf",
        "Shopping/receipt.pdf",
        "操作指南.txt",
        "银行绿卡.txt",
        "보고서.hwp",
        // As macOS saves 한글.
        "\u{1112}\u{1161}\u{11AB}\u{1100}\u{1173}\u{11AF}.txt",
    ])
}

#[test]
fn the_file_that_was_meant_comes_first() {
    let tree = documents();
    for (words, wanted) in [
        ("usrprofctl", "app/UserProfileController.tsx"),
        ("upc", "app/UserProfileController.tsx"),
        ("anual reprot", "Documents/Annual Report.pdf"),
        ("annualreprot", "Documents/Annual Report.pdf"),
        ("taxes receipt", "Taxes/receipt.pdf"),
        ("shoping/reciept", "Shopping/receipt.pdf"),
        ("srcmain", "app/src/main.rs"),
        ("mian", "app/src/main.rs"),
        ("rsume", "Documents/Résumé.odt"),
        ("очтет", "Documents/Отчёт за год.odt"),
        ("caozuo", "操作指南.txt"),
        ("czzn", "操作指南.txt"),
        ("操zuozn", "操作指南.txt"),
        ("yinhanglvka", "银行绿卡.txt"),
        ("yhlk", "银行绿卡.txt"),
        ("ㅂㄱㅅ", "보고서.hwp"),
        ("보ㄱㅅ", "보고서.hwp"),
        ("ㅎㄱ", "\u{1112}\u{1161}\u{11AB}\u{1100}\u{1173}\u{11AF}.txt"),
    ] {
        let paths = tree.search(&format!("fuzzy:\"{words}\"")).paths();
        assert_eq!(paths.first().map(String::as_str), Some(wanted), "{words}: {paths:?}");
    }
}

#[test]
fn it_combines_with_other_terms_and_yields_to_an_order_that_was_asked_for() {
    let tree = documents();
    assert_eq!(tree.search("fuzzy:taxs fuzzy:reciept").paths(), ["Taxes/receipt.pdf"]);
    assert_eq!(tree.search("fuzzy:taxs").paths(), ["Taxes"]);
    assert_eq!(tree.search("receipt !fuzzy:\"taxs rcpt\"").paths(), ["Shopping/receipt.pdf"]);
    assert_eq!(
        tree.search_with("fuzzy:upc ext:js;tsx", &["--sort", "name"]).paths(),
        ["app/setupconfig.js", "app/node_modules/upc/upc.js", "app/UserProfileController.tsx"]
    );
    tree.write("Taxes/receipt.txt", "paid");
    assert_eq!(tree.search("fuzzy:reciept ext:txt content:paid").paths(), ["Taxes/receipt.txt"]);
}

#[test]
fn a_digit_or_a_second_typo_is_not_forgiven() {
    let tree = Tree::with_files(["plan2023.txt", "receipt.pdf"]);
    assert_eq!(tree.count("fuzzy:plan2024|fuzzy:rceeitp|fuzzy:pdq"), 0);
}

#[test]
fn too_many_words_and_exact_modifiers_are_refused() {
    assert!(Tree::new().run(["search", "case:fuzzy:A"]).error().contains("drop one"));
    let query = format!("fuzzy:\"{}\"", "a ".repeat(17));
    assert!(Tree::new().run(["search", &query]).error().contains("at most 16 words"));
}

#[test]
fn a_query_that_finds_nothing_is_offered_it() {
    let tree = documents();
    let notes = tree.search("usrprofctl ext:tsx").notes();
    assert!(notes.contains("`fuzzy:usrprofctl ext:tsx` finds 1: app"), "{notes}");
    let notes = tree.search("anual reprot").notes();
    assert!(notes.contains("`fuzzy:anual fuzzy:reprot`"), "{notes}");
}

#[test]
fn best_puts_word_starts_own_files_and_recent_changes_first() {
    let order = [
        "docs/Flat lease new.pdf",
        "docs/Flat lease old.pdf",
        "docs/leaseholders.txt",
        "etc/lsb-release",
        ".cache/lease",
        "node_modules/lease.js",
    ];
    let tree = Tree::with_files(order);
    order[1..3].iter().for_each(|old| tree.set_modified(old, "2020-01-01T00:00:00Z"));
    assert_eq!(tree.search("lease sort:best").paths(), order);
}

#[test]
fn best_with_no_word_puts_the_newest_own_files_first() {
    let order = ["b/new.txt", "a/old.txt", "future.txt", ".profile", ".cache/x", "node_modules/y"];
    let tree = Tree::with_files(order);
    tree.set_modified(order[1], "2020-01-01T00:00:00Z");
    tree.set_modified(order[2], "2099-01-01T00:00:00Z");
    assert_eq!(tree.search("file: sort:best").paths(), order);
}
