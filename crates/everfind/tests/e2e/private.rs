//! Private files are listed, but no tool shows or tests their contents. All secrets are dummies.

use serde_json::json;

use crate::support::{Answer, Mcp, Runnable, Tree};

#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "app/.env", "app/.env.local", "app/.ENV.production", "app/prod.env", "app/.envrc", "app/.npmrc",
    "app/server.pem", "app/tls.key", "app/terraform.tfstate", "app/terraform.tfstate.backup",
    "app/.git/config", "Downloads/id_rsa", "Downloads/id_ed25519.bak", "Documents/vault.kdbx",
    "backup/.config/gh/hosts.yml", ".pypirc", ".pgpass", ".bash_history", ".claude/.credentials.json",
    ".config/gh/hosts.yml", ".config/unknown/state", ".cargo/credentials.toml", ".codex/auth.json",
    ".cargo/registry/src/pad/.env", "Library/Application Support/Tool/session",
    "AppData/Roaming/Tool/session", "snap/firefox/common/prefs.js",
    "app/.env copy", "app/#.env#", "app/.npmrc~", "app/.pgpass.BAK", "app/tls.key.old.1~",
    "Downloads/credentials (1).json", "Downloads/token - Copy.json", "app/.git/modules/lib/config",
    "app/.secrets/token", "app/.mcp.json", "Downloads/Chrome Passwords.csv",
];

#[rustfmt::skip]
const READABLE: &[&str] = &[
    ".cargo/registry/src/pad/lib.rs", ".codex/worktrees/fix/main.rs", "Downloads/id_rsa.pub",
    "Library/CloudStorage/Drive/plan.txt", "app/.env.example", "app/.github/ci.yml",
    "app/locales/auth.json", "app/main.rs.bak", "app/secrets.py", "tool/.env/lib/site.py",
];

fn home_with(files: &[&str]) -> Tree {
    let tree = Tree::new();
    files.iter().for_each(|name| tree.write(tree.home().join(name), "dummy-token"));
    tree
}

fn server(tree: &Tree, root: &str) -> Mcp {
    Mcp::start(&mut tree.command(["mcp", "--root", root]), &tree.home()).initialized()
}

fn readable(tree: &Tree, root: &str) -> Vec<String> {
    let mut server = server(tree, root);
    let by_name = server.find("content:dummy-token").sorted_paths();
    let lines = server.call("everything_grep", json!({ "pattern": "dummy", "include": "all" }));
    // A search for lines follows no link.
    let is_link = |path: &&String| tree.home().join(path).is_symlink();
    let files = by_name.iter().filter(|path| !is_link(path));
    assert_eq!(lines.answer().sorted_paths(), files.cloned().collect::<Vec<_>>());
    by_name
}

#[test]
fn secrets_are_listed_but_match_neither_a_text_nor_its_negation() {
    let tree = home_with(&[SECRETS, READABLE].concat());
    let mut server = server(&tree, "~");
    assert_eq!(server.find("file:").total(), (SECRETS.len() + READABLE.len()) as u64);
    for query in ["content:dummy", "file: !content:other", "regex:content:^d"] {
        let answer = server.find(query);
        assert_eq!(answer.sorted_paths(), READABLE, "{query}");
        let note = format!("{} files were not searched (private", SECRETS.len());
        assert!(answer.is_complete() && answer.notes().contains(&note), "{answer:?}");
    }
}

#[test]
fn no_argument_gets_a_line_of_a_secret() {
    let tree = home_with(SECRETS);
    let mut server = server(&tree, "~");
    for secret in SECRETS {
        let (path, name) = (tree.home().join(secret), secret.rsplit('/').next().unwrap());
        for arguments in [
            json!({ "pattern": "dummy", "scope": path }),
            json!({ "pattern": ".", "scope": path.parent(), "glob": name, "include": "all" }),
        ] {
            let answer = server.call("everything_grep", arguments).answer();
            assert!(answer.total() == 0 && answer.notes().contains("private"), "{answer:?}");
        }
    }
}

#[test]
fn they_are_private_to_every_caller_but_the_plain_command_line() {
    let tree = home_with(&[".ssh/config", ".claude/settings.json", "app/.env", "app/main.rs"]);
    let search = |flags: &[&str]| {
        let run = tree.command(["search", "--json", "content:dummy"]).args(flags).run();
        Answer::new(run.json(), &tree.home()).sorted_paths()
    };
    assert_eq!(search(&["--in=~"]).len(), 4);
    assert_eq!(search(&["--in=~", "--hide-denied"]), ["app/main.rs"]);
    assert_eq!(search(&["--in=~/.claude", "--hide-denied"]), [""; 0]);
    assert_eq!(search(&["--root=~"]), ["app/main.rs"]);

    let roots = json!([tree.home()]).to_string();
    for (name, value) in
        [("EVERYTHING_MCP_ALLOWED_ROOTS", roots.as_str()), ("EVERYTHING_MCP_ALLOW_UNSCOPED", "1")]
    {
        let arguments = json!({ "query": "size:>0 content:dummy", "scope": tree.home() });
        let mut once = tree.command(["once"]);
        let reply = tree.once(once.env(name, value), "everything_count", arguments);
        assert_eq!(reply.payload()["count"], 1, "{name}");
    }
}

#[test]
fn naming_one_programs_folder_as_a_root_opens_it_save_for_its_secret_files() {
    let files =
        [".config/nvim/init.lua", ".config/nvim/.env", ".config/gh/hosts.yml", "Library/Mail/a"];
    let tree = home_with(&files);
    assert_eq!(readable(&tree, "~/.config/nvim"), [".config/nvim/init.lua"]);
    for root in ["~/.config/gh", "~/.config", "~/Library"] {
        assert_eq!(readable(&tree, root), [""; 0], "{root}");
    }
    // An agent's own scope lifts nothing.
    let scoped = json!({ "query": "content:dummy", "scope": "~/.config/nvim" });
    assert_eq!(server(&tree, "~").search(scoped).answer().total(), 0);
}

#[test]
fn both_lists_add_to_their_defaults_until_a_rule_is_lifted() {
    let tree = home_with(&["a/.env", "a/.kube/config", "a/pay/june.csv", "a/tls.pem"]);
    for (settings, expected) in [
        ("deny = []\nprivate = []", &["a/pay/june.csv"][..]),
        ("private = ['pay']", &[]),
        ("private = ['!.ENV']", &["a/.env", "a/pay/june.csv"]),
        ("deny = ['!*']", &["a/pay/june.csv"]),
        ("deny = ['!*']\nprivate = ['*.csv', '!*']", &["a/.env", "a/.kube/config", "a/tls.pem"]),
    ] {
        tree.configure(settings);
        assert_eq!(readable(&tree, "~"), expected, "{settings}");
    }
    tree.configure("deny = []");
    assert_eq!(server(&tree, "~").find("config").total(), 0);
}

#[test]
fn no_reply_depends_on_what_a_private_file_holds() {
    const TEXTS: [&[u8]; 6] = [
        b"token=aa",
        b"token=bb",
        b"%PDF-1.7",
        b"caf\xE9 au ",
        b"\0\0\0\0\0\0\0\0",
        b"t\0o\0k\0e\0",
    ];
    #[rustfmt::skip]
    const TERMS: [&str; 14] = [
        "content:token", "content:aa", "!content:aa", "content:é", "regex:content:^t.*a$", "content:",
        r"regex:content:(?=a)(.)\1", "wildcards:content:*b", "content:aa|env", "!<content:bb !local>",
        "dupe:size", "size:<9", "count:2", "utf8content:bb",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let tree = home_with(READABLE);
    let mut server = server(&tree, "~");
    let mut with_matches = 0;
    for _ in 0..if cfg!(windows) { 4 } else { 40 } {
        let query = [(); 2].map(|()| TERMS[random.usize(..TERMS.len())]).join(" ");
        tree.configure(format!("disk_files = {}", random.usize(1..20)));
        let lines = json!({
            "pattern": random.choice(["token", "=a", r"aa\|dummy", "é", ".", "token("]),
            "output_mode": random.choice(["content", "files_with_matches", "count"]),
            "query": random.choice(["", "", &query]),
            "scope": random.choice(["~", "~", "~/app/.env", "~/.config"]),
            "include": random.choice(["project", "all"]),
            "context": random.u8(..2), "limit": random.u8(1..12), "offset": random.u8(..3),
        });
        let [first, second] = [(); 2].map(|()| {
            for secret in SECRETS {
                tree.write(tree.home().join(secret), TEXTS[random.usize(..TEXTS.len())]);
                tree.set_modified(tree.home().join(secret), "2024-05-01T12:00:00Z");
            }
            let counted =
                server.call("everything_count", json!({ "query": query, "by": "folder" }));
            let found = server.call("everything_grep", lines.clone());
            (server.search(json!({ "query": query })).json, counted.json, found.json)
        });
        with_matches += u32::from(first.0["structuredContent"]["totalCount"] != 0);
        assert_eq!(first, second, "{query} {lines}");
    }
    assert!(with_matches > 0);
}

#[test]
fn installing_says_what_the_agent_will_see_and_read() {
    let tree = Tree::new();
    let said = || tree.run(["install", "codex", "--root", ".", "--dry-run"]).success().stdout;
    assert!(said().contains(&format!("search file contents in {}.", tree.text(""))));
    assert!(said().contains("cannot read private files"));
    tree.configure("private = ['!*']");
    assert!(!said().contains("cannot read private files"));
}

#[test]
fn everfinds_own_settings_are_private() {
    let tree = Tree::new();
    let tree = {
        let own = tree.path("own");
        tree.with_env("EVERFIND_HOME", own)
    };
    tree.write("own/config.toml", "# dummy-token");
    assert_eq!(tree.mcp().find("content:dummy").total(), 0);
}

#[cfg(unix)]
#[test]
fn what_a_secret_file_links_to_is_private_and_no_link_opens_one() {
    let kept = ["dots/npmrc", "dots/github/hosts.yml", "dots/aws", "dots/app", "dots/zshrc"];
    let tree = home_with(&[&kept[..], &["app/.env.local"]].concat());
    for (target, link) in [
        ("dots/npmrc", ".npmrc"),
        ("dots/github", ".config/gh"),
        ("dots/aws", ".aws/credentials"),
        ("dots/app", "app/.env"),
        ("dots/zshrc", ".zshrc"),
        ("app/.env.local", "app/harmless.txt"),
    ] {
        let link = tree.home().join(link);
        tree.mkdir(link.parent().unwrap());
        tree.symlink(tree.home().join(target), link);
    }
    assert_eq!(readable(&tree, "~"), ["dots/zshrc"]);
    for scope in ["~/app/harmless.txt", "~/app/.env", "~/dots/npmrc", "~/dots/app", "~/.config/gh"]
    {
        let arguments = json!({ "pattern": "dummy", "scope": scope });
        let reply = server(&tree, "~").call("everything_grep", arguments);
        assert!(!reply.json.to_string().contains("dummy-token"), "{reply:?}");
    }

    tree.write(tree.home().join("app/conf/prod"), "dummy-token");
    tree.symlink("conf/prod", tree.home().join("app/.env.production"));
    let narrowed = json!({ "query": "content:dummy", "scope": "~/app/conf" });
    assert_eq!(server(&tree, "~").search(narrowed).answer().total(), 0);
}

#[cfg(unix)]
#[test]
fn settings_under_xdg_config_home_are_an_error_that_says_where_they_belong() {
    let tree = Tree::with_files(["a"]);
    tree.write(tree.outside("xdg/everfind/config.toml"), "deny = ['a']");
    let search = || tree.command(["search", "a"]).env("XDG_CONFIG_HOME", tree.outside("xdg")).run();
    let message = search().error();
    assert!(message.contains(&tree.text(tree.state().join("config.toml"))), "{message}");

    tree.symlink(tree.outside("xdg/everfind/config.toml"), tree.state().join("config.toml"));
    search().success();
}
