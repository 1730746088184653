//! `install` and `uninstall`. That the hosts then connect is shown by `.ci/steps/hosts`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{EVERFIND, Run, Runnable, Tree};

const SKILL: &str = include_str!("../../../../skills/everfind/SKILL.md");

fn install(tree: &Tree, host: &str) -> Run {
    tree.run(["install", host, "--root", "."])
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn each_host_gets_the_server_and_the_skill_in_its_own_files() {
    let desktop = match std::env::consts::OS {
        "windows" => "AppData/Roaming",
        "macos" => "Library/Application Support",
        _ => ".config",
    };
    let vscode = format!("{desktop}/Code/User/mcp.json");
    let claude_desktop = format!("{desktop}/Claude/claude_desktop_config.json");
    let hosts = [
        ("claude", ".claude.json", "mcpServers", Some(".claude")),
        ("codex", ".codex/config.toml", "mcp_servers", Some(".codex")),
        ("gemini", ".gemini/settings.json", "mcpServers", Some(".gemini")),
        ("opencode", ".config/opencode/opencode.json", "mcp", Some(".config/opencode")),
        ("cursor", ".cursor/mcp.json", "mcpServers", Some(".cursor")),
        ("vscode", &vscode, "servers", Some(".copilot")),
        ("claude-desktop", &claude_desktop, "mcpServers", None),
    ];
    let tree = Tree::new();
    for (host, file, table, skills) in hosts {
        install(&tree, host).success();
        let text = read(tree.home().join(file));
        let settings: Value = match host {
            "codex" => toml_edit::de::from_str(&text).unwrap(),
            _ => serde_json::from_str(&text).unwrap(),
        };
        let entry = &settings[table]["everfind"];
        let (program, arguments, variables) = match entry["command"].as_array() {
            Some(command) => (&command[0], json!(command[1..]), &entry["environment"]),
            None => (&entry["command"], entry["args"].clone(), &entry["env"]),
        };
        let resolved = |path| fs::canonicalize(path).unwrap();
        assert_eq!(resolved(program.as_str().unwrap()), resolved(EVERFIND));
        assert_eq!(arguments, json!(["mcp", "--root", tree.root()]), "{host}");
        assert_eq!(variables["EVERFIND_HOME"], json!(tree.state()));
        assert_eq!(entry["omit_tools_from"] == json!(["deferred"]), host == "codex");
        let skill = skills.map(|folder| tree.home().join(folder).join("skills/everfind/SKILL.md"));
        assert_eq!(skill.clone().map(read).as_deref(), skills.map(|_| SKILL));

        tree.run(["uninstall", host]).success();
        assert!(!tree.home().join(file).exists(), "{host}");
        assert!(skill.is_none_or(|skill| !skill.parent().unwrap().exists()));
    }
}

#[test]
fn the_rest_of_a_file_is_kept_and_uninstall_restores_it_exactly() {
    let jsonc = "// mine\n{\n\t\"theme\": \"dark\", // at night\n\t\"mcpServers\": {\n\t\t/* old */\n\t\t\"other\": { \"key\": \"secret\" },\n\t},\n}\n";
    let toml = "# mine\nmodel = 'x'   # fast\n\n[mcp_servers.other]\nkey = \"secret\"\n\n# last\n[tui]\nbell = true\n";
    let plain = "{\n  \"numStartups\": 12345678901234567890123,\n  \"key\": \"secret\"\n}";
    let closed = "[mcp_servers.other]\nkey = 'secret'\n# key = 'old'\n";
    let cut_emoji =
        "{\n  \"said\": [\"\\ud83d\", \"\\\\ud83d\\uDE00\", \"\\ud83d\\ud83d\\ude00\"]\n}";
    for (host, file, text) in [
        ("gemini", ".gemini/settings.json", jsonc),
        ("opencode", ".config/opencode/opencode.jsonc", jsonc),
        ("codex", ".codex/config.toml", toml),
        ("codex", ".codex/config.toml", closed),
        ("claude", ".claude.json", plain),
        ("claude", ".claude.json", cut_emoji),
    ] {
        for original in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let tree = Tree::new();
            let file = tree.home().join(file);
            tree.write(&file, &original);
            let report = install(&tree, host).success().stdout;
            assert!(report.contains(".everfind.command = ") && !report.contains("secret"));
            let installed = read(file.clone());
            assert!(original.lines().all(|line| installed.contains(line)), "{installed}");
            assert!(host != "codex" || installed.starts_with(&original), "{installed}");

            assert!(install(&tree, host).success().stdout.contains("nothing changed"));
            assert_eq!(read(file.clone()), installed);
            tree.run(["uninstall", host]).success();
            assert_eq!(read(file), original);
        }
    }
}

#[test]
fn new_roots_replace_the_old_and_keep_what_the_user_added_to_the_entry() {
    let tree = Tree::new();
    let file = tree.home().join(".codex/config.toml");
    tree.write(&file, "mcp_servers = { everfind = { args = ['mcp'], tool_timeout_sec = 5 } }\n");
    let report = install(&tree, "codex").success().stdout;
    assert!(report.contains(r#"- mcp_servers.everfind.args = ["mcp"]"#), "{report}");
    let settings: Value = toml_edit::de::from_str(&read(file)).unwrap();
    assert_eq!(settings["mcp_servers"]["everfind"]["args"][2], json!(tree.root()));
    assert_eq!(settings["mcp_servers"]["everfind"]["tool_timeout_sec"], 5);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    for (host, file, text, cause) in [
        ("cursor", ".cursor/mcp.json", "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("cursor", ".cursor/mcp.json", "{\"mcpServers\": []}", "`mcpServers`"),
        ("cursor", ".cursor/mcp.json", "[]", "table of settings"),
        ("codex", ".codex/config.toml", "a = 1\nb = \n", "line 2"),
    ] {
        let tree = Tree::new();
        let file = tree.home().join(file);
        tree.write(&file, text);
        for message in [install(&tree, host).error(), tree.run(["uninstall", host]).error()] {
            assert!(message.contains("left alone") && message.contains(cause), "{message}");
        }
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
        assert_eq!(read(file), text);
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let tree = Tree::new();
    tree.write_sized(tree.home().join(".claude.json"), (128 << 20) + 1);
    assert!(install(&tree, "claude").error().contains("over 128 MB"));
}

#[test]
fn a_dry_run_or_an_unusable_root_writes_nothing() {
    let tree = Tree::new();
    let report = tree.run(["install", "claude", "--root", ".", "--dry-run"]).success().stdout;
    assert!(report.contains(".claude.json") && report.contains("SKILL.md"), "{report}");
    assert!(tree.run(["install", "claude", "--root", "dcos"]).error().contains("dcos"));
    tree.mkdir(tree.home().join(".ssh"));
    assert!(tree.run(["install", "claude", "--root", "~/.ssh"]).error().contains("deny rule"));
    assert!(!tree.home().join(".claude.json").exists() && !tree.home().join(".claude").exists());
}

#[cfg(unix)]
#[test]
fn settings_that_are_a_link_stay_one_and_keep_their_mode() {
    use std::os::unix::fs::PermissionsExt;

    let tree = Tree::new();
    tree.write("dotfiles/claude.json", "{}\n");
    let (target, link) = (tree.path("dotfiles/claude.json"), tree.home().join(".claude.json"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    tree.symlink(&target, &link);
    install(&tree, "claude").success();
    assert!(link.is_symlink() && read(target.clone()).contains("everfind"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_host_that_was_moved_by_its_variable_is_found_there() {
    let tree = Tree::new();
    tree.command(["install", "codex"]).env("CODEX_HOME", tree.path("codex")).run().success();
    assert!(read(tree.path("codex/config.toml")).contains("[mcp_servers.everfind]"));
}

#[test]
fn claude_codes_older_settings_file_is_used_where_it_exists() {
    let tree = Tree::new();
    let older = tree.home().join(".claude/.config.json");
    tree.write(&older, "{}");
    install(&tree, "claude").success();
    assert!(read(older).contains("everfind") && !tree.home().join(".claude.json").exists());
}

#[test]
fn an_opencode_entry_is_still_found_after_the_other_spelling_appears() {
    let tree = Tree::new();
    let folder = tree.home().join(".config/opencode");
    install(&tree, "opencode").success();
    tree.write(folder.join("opencode.jsonc"), "{}");
    assert!(install(&tree, "opencode").success().stdout.contains("nothing changed"));
    tree.run(["uninstall", "opencode"]).success();
    assert!(!folder.join("opencode.json").exists());
    assert_eq!(read(folder.join("opencode.jsonc")), "{}");
}

#[test]
fn an_entry_in_both_of_opencodes_files_is_updated_and_removed_in_both() {
    let tree = Tree::new();
    let files = ["json", "jsonc"]
        .map(|it| tree.home().join(".config/opencode/opencode").with_extension(it));
    files.iter().for_each(|file| tree.write(file, r#"{"mcp":{"everfind":{"command":["old"]}}}"#));
    install(&tree, "opencode").success();
    assert!(files.iter().all(|file| read(file.clone()).contains("--root")));
    tree.run(["uninstall", "opencode"]).success();
    assert!(files.iter().all(|file| !file.exists()));
}

#[test]
fn a_remote_vs_code_gets_the_entry_in_its_servers_file() {
    for sign in ["none", "folder", "WSL_DISTRO_NAME", "SSH_CONNECTION"] {
        let tree = Tree::new().with_env(sign, "1");
        let file = tree.home().join(".vscode-server/data/User/mcp.json");
        if sign == "folder" {
            tree.mkdir(file.parent().unwrap());
            assert!(tree.run(["install"]).stdout.contains("everfind install vscode"));
        }
        install(&tree, "vscode").success();
        let text = fs::read_to_string(&file).unwrap_or_default();
        assert_eq!(text.contains(r#""servers""#) && text.contains("--root"), sign != "none");
        tree.run(["uninstall", "vscode"]).success();
        assert!(!file.exists());
    }
}

#[test]
fn claude_desktop_must_be_quit_for_a_change_to_last() {
    let tree = Tree::new();
    assert!(install(&tree, "claude-desktop").success().stderr.contains("quit it"));
    assert_eq!(install(&tree, "claude-desktop").success().stderr, "");
}

#[cfg(windows)]
#[test]
fn a_packaged_claude_desktop_gets_the_entry_in_the_file_that_it_reads() {
    let [private, usual] = ["Local/Packages/Claude_x/LocalCache/Roaming", "Roaming"]
        .map(|folder| format!("AppData/{folder}/Claude/claude_desktop_config.json"));
    for (present, wanted) in
        [(vec![], &private), (vec![&usual], &usual), (vec![&usual, &private], &private)]
    {
        let tree = Tree::new();
        tree.mkdir(tree.home().join("AppData/Local/Packages/Claude_x"));
        present.iter().for_each(|file| tree.write(tree.home().join(file), "{}"));
        install(&tree, "claude-desktop").success();
        assert!(read(tree.home().join(wanted)).contains("everfind"));
    }
}

#[cfg(unix)]
#[test]
fn a_root_that_the_host_would_expand_into_another_is_refused() {
    let tree = Tree::with_files(["${A:-}/", "$USER/", "{env:A}/", "c$/"]);
    let install = |host, root| tree.run(["install", host, "--root", root]);
    for (host, root) in [("claude", "${A:-}"), ("gemini", "$USER"), ("opencode", "{env:A}")] {
        assert!(install(host, root).error().contains("for a variable"), "{host}");
        install(host, "c$").success();
        install("codex", root).success();
    }
}

#[test]
fn with_no_host_named_those_found_are_listed() {
    let tree = Tree::new();
    tree.mkdir(tree.home().join(".gemini"));
    install(&tree, "cursor").success();
    let list = tree.command(["install"]).env("PATH", tree.root()).run().success();
    let [gemini, cursor] = list.lines()[..] else { panic!("{list:?}") };
    assert!(gemini.contains("everfind install gemini") && cursor.contains("has everfind"));
}

#[test]
fn installing_turns_a_disabled_entry_on() {
    let tree = Tree::new();
    for (host, file, text) in [
        ("codex", ".codex/config.toml", "[mcp_servers.everfind]\nenabled = false\n"),
        ("opencode", ".config/opencode/opencode.json", r#"{"mcp":{"everfind":{"enabled":false}}}"#),
    ] {
        tree.write(tree.home().join(file), text);
        assert!(install(&tree, host).success().stdout.contains("enabled = true"));
        let text = read(tree.home().join(file)).replace(' ', "");
        assert!(text.contains("enabled=true") || text.contains(r#""enabled":true"#), "{text}");
    }
}

#[test]
fn every_way_of_being_switched_off_is_undone_or_reported() {
    let tree = Tree::new();
    let file = tree.home().join(".gemini/settings.json");
    tree.write(&file, r#"{"mcpServers":{"everfind":{"disabled":true}}}"#);
    assert!(install(&tree, "gemini").success().stdout.contains("disabled = false"));
    for (list, name, is_barred) in [
        ("excluded", "everfind", true),
        ("excluded", "other", false),
        ("allowed", "other", true),
        ("allowed", "everfind", false),
    ] {
        tree.write(&file, json!({ "mcp": { list: [name] } }).to_string());
        assert_eq!(install(&tree, "gemini").success().stderr.contains(list), is_barred);
    }
}

#[test]
fn a_remote_server_of_the_same_name_is_left_alone() {
    let tree = Tree::new();
    let (file, text) = (".codex/config.toml", "[mcp_servers.everfind]\nurl = 'http://localhost'\n");
    tree.write(tree.home().join(file), text);
    assert!(install(&tree, "codex").error().contains("has a `url`"));
    assert_eq!(read(tree.home().join(file)), text);
}

#[test]
fn of_two_tables_of_one_name_the_last_counts_as_it_does_for_the_host() {
    let tree = Tree::new();
    let file = tree.home().join(".cursor/mcp.json");
    tree.write(&file, r#"{"mcpServers": {"old": {}}, "mcpServers": {}}"#);
    let servers =
        || serde_json::from_str::<Value>(&read(file.clone())).unwrap()["mcpServers"].take();
    install(&tree, "cursor").success();
    assert_eq!(servers()["everfind"]["args"][0], "mcp");
    tree.run(["uninstall", "cursor"]).success();
    assert_eq!(servers(), json!({}));
}

#[test]
fn comments_above_a_removed_table_stay_in_their_place() {
    let tree = Tree::new();
    let file = tree.home().join(".codex/config.toml");
    let [before, after] = ["[tui]\n# bell = true\n", "\n[[a.b]]\n\n[mcp_servers.other]\n"];
    tree.write(&file, format!("{before}\n[mcp_servers.everfind]\ncommand = 'x'\n{after}"));
    tree.run(["uninstall", "codex"]).success();
    assert_eq!(read(file), [before, after].concat());
}

#[test]
fn an_outdated_skill_is_replaced_but_the_users_own_is_kept() {
    let tree = Tree::new();
    let skill = tree.home().join(".claude/skills/everfind/SKILL.md");
    tree.write(&skill, SKILL.replace("Find", "Seek"));
    install(&tree, "claude").success();
    assert_eq!(read(skill.clone()), SKILL);

    tree.write(&skill, "mine");
    for command in ["install", "uninstall"] {
        assert!(tree.run([command, "claude"]).success().stderr.contains("is yours"));
        assert_eq!(read(skill.clone()), "mine");
    }
}

#[cfg(unix)]
#[test]
fn a_skill_that_is_linked_to_a_clone_is_not_deleted_there() {
    let tree = Tree::new();
    tree.write("clone/SKILL.md", SKILL);
    tree.mkdir(tree.home().join(".claude/skills"));
    tree.symlink(tree.path("clone"), tree.home().join(".claude/skills/everfind"));
    tree.run(["uninstall", "claude"]).success();
    assert_eq!(read(tree.path("clone/SKILL.md")), SKILL);
}

#[cfg(unix)]
#[test]
fn a_dry_run_refuses_the_files_that_a_real_one_would() {
    use std::os::unix::fs::PermissionsExt;

    let tree = Tree::new();
    tree.symlink(tree.path("gone"), tree.home().join(".claude.json"));
    let locked = tree.home().join(".cursor/mcp.json");
    tree.write(&locked, "{}");
    fs::set_permissions(locked, fs::Permissions::from_mode(0o444)).unwrap();
    for (host, cause) in [("claude", "leads to no file"), ("cursor", "read-only")] {
        assert!(tree.run(["install", host, "--dry-run"]).error().contains(cause));
        assert!(install(&tree, host).error().contains(cause));
    }
}

#[test]
fn comments_among_the_arguments_outlive_a_change_of_roots() {
    let list = "[\n  \"mcp\", @ one\n  \"--root\", \"/a\", @ two\n  \"--root\", \"/b\" @ three\n]";
    let json = format!("{{\"mcpServers\": {{\"everfind\": {{\"args\": {list}}}}}}}");
    let toml = format!("[mcp_servers.everfind]\nargs = {list}\n");
    for (host, file, text) in [
        ("gemini", ".gemini/settings.json", json.replace('@', "//")),
        ("codex", ".codex/config.toml", toml.replace('@', "#")),
    ] {
        for roots in [&["x"][..], &["x", "y"], &["x", "y", "z"]] {
            let tree = Tree::with_files(["x/", "y/", "z/"]);
            tree.write(tree.home().join(file), &text);
            let mut command = tree.command(["install", host]);
            command.args(roots.iter().flat_map(|root| ["--root", root])).run().success();
            let after = read(tree.home().join(file));
            assert!([" one", " two", " three"].iter().all(|it| after.contains(it)), "{after}");
            assert_eq!(after.matches("--root").count(), roots.len(), "{after}");
            assert!(!command.run().success().stdout.contains("args"), "{after}");
        }
    }
}

#[test]
fn mixed_line_ends_stay_as_they_were() {
    for (host, file, text) in [
        (
            "gemini",
            ".gemini/settings.json",
            "{\r\n  \"a\": 1,\n  \"b\": 2,\r\n  \"mcpServers\": {\n    \"c\": {},\r\n  }\n}\r\n",
        ),
        ("codex", ".codex/config.toml", "a = 1\nb = 2\r\n\r\n[tui]\nc = 3\r\n"),
    ] {
        let tree = Tree::new();
        tree.write(tree.home().join(file), text);
        install(&tree, host).success();
        tree.run(["uninstall", host]).success();
        assert_eq!(read(tree.home().join(file)), text);
    }
}

#[test]
fn a_home_that_is_no_longer_set_leaves_the_entry() {
    for (host, file) in [("gemini", ".gemini/settings.json"), ("codex", ".codex/config.toml")] {
        let tree = Tree::new();
        install(&tree, host).success();
        let mut again = tree.command(["install", host, "--root", "."]);
        assert!(again.env_remove("EVERFIND_HOME").run().success().stdout.contains("EVERFIND_HOME"));
        let after = read(tree.home().join(file));
        assert!(after.contains("--root") && !after.contains("EVERFIND_HOME"), "{after}");
    }
}
