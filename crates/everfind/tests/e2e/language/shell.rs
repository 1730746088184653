//! A shell's globs give the shell's answer, and names with brackets are still found.

use crate::support::Tree;

#[track_caller]
fn check(tree: &Tree, cases: &[(&str, &[&str])]) {
    let mut server = tree.mcp();
    for (query, expected) in cases {
        assert_eq!(server.find(query).sorted_paths(), *expected, "{query}");
    }
}

#[test]
fn brackets_are_a_class_where_no_name_has_them() {
    let tree =
        Tree::with_files(["a.c", "a.h", "a.o", "Makefile", "log1.txt", "log12.txt", "logs.txt"]);
    check(
        &tree,
        &[
            ("*.[ch]", &["a.c", "a.h"]),
            ("*.[c|h]", &["a.c", "a.h"]),
            ("ext:[ch]", &["a.c", "a.h"]),
            ("*.[chly]", &["a.c", "a.h"]),
            ("[Mm]akefile", &["Makefile"]),
            ("log[0-9].txt", &["log1.txt"]),
            ("log[[:digit:]][[:digit:]].txt", &["log12.txt"]),
            ("log[[:alpha:]].txt", &["logs.txt"]),
            ("*.[!o]", &["a.c", "a.h"]),
            ("*.[^o]", &["a.c", "a.h"]),
            ("case:[[:upper:]]*", &["Makefile"]),
        ],
    );
    assert!(tree.run(["search", "*.[ch]"]).success().stderr.contains("`[ch]` was read as a class"));
    assert_eq!(tree.search_with("*.[ch]", &["--dialect", "everything"]).total(), 0);
}

#[test]
fn brackets_are_text_where_a_name_has_them_or_they_hold_a_word() {
    let tree = Tree::with_files([
        "[id].tsx",
        "i.tsx",
        "app/[locale]/page.tsx",
        "app/l/page.tsx",
        "app/[id]/a.js",
        "app/i/a.js",
        "app/i/b.css",
        "[Group] 1.mkv",
        "Great.mkv",
        "x[1][2].txt",
        "x12",
    ]);
    check(
        &tree,
        &[
            ("[id].tsx", &["[id].tsx"]),
            (r"\[id\].tsx", &["[id].tsx"]),
            ("[[]id].tsx", &["[id].tsx"]),
            ("[id].[jt]sx", &["[id].tsx"]),
            ("app/[locale]/*.tsx", &["app/[locale]/page.tsx"]),
            (r"app\[locale]\*.tsx", &["app/[locale]/page.tsx"]),
            ("app/[id]/*.[jt]s", &["app/[id]/a.js"]),
            ("app/[id]/*.css", &[]),
            ("[Group]*.mkv", &["[Group] 1.mkv"]),
            ("[Gamma]*.mkv", &[]),
            ("x[1][2]", &["x[1][2].txt"]),
        ],
    );
}

#[test]
fn ranges_and_extended_globs_list_alternatives() {
    let tree = Tree::with_files(["a.ts", "a.d.ts", "b.tsx", "f1", "f2", "f10", "f03", "p(1).jpg"]);
    check(
        &tree,
        &[
            ("f{1..3}", &["f1", "f2"]),
            ("f{03..10..7}", &["f03", "f10"]),
            ("{a..b}.ts*", &["a.ts", "b.tsx"]),
            ("**/*.@(ts|tsx)", &["a.d.ts", "a.ts", "b.tsx"]),
            ("?.(ts|tsx)", &["a.ts", "b.tsx"]),
            ("?.{ts, tsx}", &["a.ts", "b.tsx"]),
            ("?.ts?(x)", &["a.ts", "b.tsx"]),
            ("*.ts !(*.d.ts)", &["a.ts"]),
            ("*(1).jpg", &["p(1).jpg"]),
            ("*(2).jpg", &[]),
        ],
    );
    for (query, ours) in [
        ("src/**/!(*.d).ts", "`src/**/*.ts !src/**/*.d.ts`"),
        ("!(a|b).ts", "`*.ts !{a,b}.ts`"),
        ("f+([0-9])", "regex:"),
        ("f{1..999999999}", "too much"),
    ] {
        let message = tree.run(["search", query]).error();
        assert!(message.contains(ours), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn a_backslash_escapes_where_a_name_has_that_character_and_otherwise_separates() {
    let tree = Tree::with_files(["a*b", "axb", "what?", "whats", "my file", "{a,b}", "src/main"]);
    check(
        &tree,
        &[
            (r"a\*b", &["a*b"]),
            (r"what\?", &["what?"]),
            (r"my\ file", &["my file"]),
            (r"\{a,b\}", &["{a,b}"]),
            (r"src\*", &["src/main"]),
            (r"src\ main", &["src/main"]),
        ],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_glob_from_the_current_folder_finds_what_bash_expands_it_to() {
    use crate::support::Runnable;
    use fastrand::Rng;

    const FOLDERS: [&str; 5] = ["src", "Lib", ".git", "a", "v1"];
    const FILES: [&str; 9] = ["a.c", "B.h", "ab.ts", "b.tsx", ".env", "f1", "f2", "f10", "x-y.o"];
    const STEPS: &str = "* ** src lib .* ? [a-l]* [!s]* {src,a} v{1..2} @(src|v1)";
    const ENDS: &str = "* */ ** **/ *.[ch] *.[!o] [ab]* [A-B].? f[0-9] f[[:digit:]]* ?[^.]* f{1..3} \
        *.{ts,tsx} *.@(c|ts) *.ts?(x) .* ?? *[-.]? [[:alpha:]].* {src,f1}";
    let pick = |rng: &mut Rng, list: &'static str| {
        rng.choice(list.split(' ').collect::<Vec<_>>()).unwrap()
    };
    let mut answered = 0;
    for seed in 0..3 {
        let rng = &mut Rng::with_seed(seed);
        let mut path = || {
            let folders = (0..rng.u8(..4)).map(|_| FOLDERS[rng.usize(..FOLDERS.len())]);
            let folders: Vec<_> = folders.chain([""]).collect();
            folders.join("/") + FILES[rng.usize(..FILES.len())]
        };
        let tree = Tree::with_files((0..80).map(|_| path()));
        let mut server = tree.mcp();
        for _ in 0..60 {
            let steps: Vec<_> = (0..rng.u8(..3)).map(|_| pick(rng, STEPS)).collect();
            let glob = [&["."], &steps[..], &[pick(rng, ENDS)]].concat().join("/");
            // bash matches letter case in a name with no wildcard, and keeps one that is absent.
            let glob = glob.replace("/lib/", "/Lib/");
            let script = format!(r#"for p in {glob}; do [ ! -e "$p" ] || echo "$p"; done"#);
            let options = ["globstar", "dotglob", "nocaseglob", "extglob"].map(|name| ["-O", name]);
            let mut bash = tree.program("bash");
            let run = bash
                .env("LC_ALL", "C")
                .args(options.concat())
                .args(["-c", &script])
                .run()
                .success();
            let mut expected: Vec<_> =
                run.lines().iter().map(|path| path[1..].trim_matches('/')).collect();
            expected.retain(|path| !path.split('/').any(|name| ["", ".", ".."].contains(&name)));
            expected.sort_unstable();
            expected.dedup();

            let answer = server.search(serde_json::json!({ "query": glob, "limit": 100 })).answer();
            assert_eq!(answer.total(), expected.len() as u64, "seed {seed}: {glob}");
            assert!(
                answer.paths().iter().all(|path| expected.contains(&&**path)),
                "seed {seed}: {glob}"
            );
            answered += u32::from(!expected.is_empty());
        }
    }
    assert!(answered > 60, "only {answered} globs matched anything");
}
