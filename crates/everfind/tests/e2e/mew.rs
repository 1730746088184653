//! Everything_Mew's contract: its arguments, payloads, errors and their order, under its variables.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{EVERFIND, Mcp, Reply, Runnable, Tree};

const ROOTS: &str = "EVERYTHING_MCP_ALLOWED_ROOTS";
const UNSCOPED: &str = "EVERYTHING_MCP_ALLOW_UNSCOPED";
const METADATA: &str = "EVERYTHING_MCP_ALLOW_METADATA";
const SEARCH: &str = "everything_search";
const COUNT: &str = "everything_count";

/// A tree in which only `app` is allowed.
fn app() -> Tree {
    let tree =
        Tree::with_files(["app/main.rs", "app/src/lib.rs", "app/.ssh/id.rs", "app-old/old.rs"]);
    let roots = json!([tree.text("app")]).to_string();
    tree.with_env(ROOTS, roots)
}

#[track_caller]
fn call(tree: &Tree, variables: &[(&str, &str)], tool: &str, arguments: Value) -> Reply {
    let reply = tree.once(tree.command(["once"]).envs(variables.iter().copied()), tool, arguments);
    if !reply.payload().is_null() {
        assert_eq!(&serde_json::from_str::<Value>(reply.text()).unwrap(), reply.payload());
    }
    reply
}

fn in_app(tree: &Tree, query: &str) -> Value {
    json!({ "query": query, "scope": tree.text("app") })
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

#[test]
fn a_search_lists_full_paths_by_name_and_denies_no_key_store() {
    let tree = app();
    let answer = call(&tree, &[], SEARCH, in_app(&tree, "*.rs")).answer();
    assert_eq!(answer.paths(), ["app/.ssh/id.rs", "app/src/lib.rs", "app/main.rs"]);
    assert_eq!((&answer.json["countReturned"], answer.total()), (&json!(3), 3));
    assert!(answer.is_complete());

    let none = call(&tree, &[], SEARCH, in_app(&tree, "mian.rs")).answer();
    assert_eq!((none.total(), none.json.get("notes")), (0, None));
    let newer = |query| call(&tree, &[], SEARCH, in_app(&tree, query)).answer().notes();
    assert!(newer("name:absent").contains("`name:`") && newer("name:main").is_empty());
    let unknown = call(&tree, &[], SEARCH, in_app(&tree, "title:main")).answer();
    assert!(unknown.notes().contains("`title:`"), "{unknown:?}");
}

#[test]
fn every_sort_ascends_and_metadata_needs_the_opt_in() {
    let tree = app();
    tree.write("app/main.rs", "12345");
    tree.set_modified("app/main.rs", "2024-05-01T12:00:00Z");
    tree.write("app/src/lib.rs", "1");
    tree.set_modified("app/src/lib.rs", "2024-05-01T12:00:00.5Z");
    let by_size = with(in_app(&tree, "main|lib"), json!({ "sort": "size" }));
    let plain = call(&tree, &[], SEARCH, by_size.clone());
    assert_eq!(
        plain.payload()["items"],
        json!([tree.text("app/src/lib.rs"), tree.text("app/main.rs")])
    );

    let detailed = with(by_size, json!({ "metadata": true }));
    assert!(call(&tree, &[], SEARCH, detailed.clone()).error("denied").contains(METADATA));
    let items = call(&tree, &[(METADATA, "1")], SEARCH, detailed).payload()["items"].clone();
    assert_eq!(items[0]["dateModified"], "2024-05-01T12:00:00.500000+00:00");
    assert_eq!(items[1]["dateModified"], "2024-05-01T12:00:00+00:00");
    assert_eq!(
        (&items[1]["path"], &items[1]["size"]),
        (&json!(tree.text("app/main.rs")), &json!(5))
    );
    let folder = with(in_app(&tree, "folder:src"), json!({ "metadata": true }));
    let folder = call(&tree, &[(METADATA, "1")], SEARCH, folder).payload()["items"][0].clone();
    assert_eq!(
        (&folder["path"], &folder["attributes"]),
        (&json!(tree.text("app/src")), &json!("0x00000010"))
    );

    let by_type = with(in_app(&tree, "*.rs"), json!({ "by": "extension" }));
    assert_eq!(
        call(&tree, &[], COUNT, by_type).payload()["groups"],
        json!([{ "key": "rs", "count": 3 }])
    );
}

#[test]
fn large_results_are_called_broad_and_still_counted() {
    let tree = app();
    (0..1001).for_each(|n| tree.write(format!("app/many/{n}.log"), ""));
    let broad = call(&tree, &[], COUNT, in_app(&tree, "ext:log")).payload().clone();
    assert_eq!((&broad["count"], &broad["tooBroad"]), (&json!(1001), &json!(true)));
    assert_ne!(broad["recommendation"], "search");
    let fine = call(&tree, &[], COUNT, in_app(&tree, "ext:log !1000")).payload().clone();
    assert_eq!(
        [&fine["count"], &fine["tooBroad"], &fine["recommendation"]],
        [&json!(1000), &json!(false), &json!("search")]
    );

    let page = call(&tree, &[], SEARCH, in_app(&tree, "ext:log")).answer();
    assert_eq!(
        (page.paths().len(), page.total(), &page.json["truncated"]),
        (25, 1001, &json!(true))
    );
    assert_eq!(page.json.get("recommendation"), None);
    let full =
        call(&tree, &[], SEARCH, with(in_app(&tree, "ext:log"), json!({ "limit": 100 }))).answer();
    assert_eq!(full.paths().len(), 100);
    assert!(full.json["recommendation"].is_string());
}

#[test]
fn a_wrong_argument_is_one_sentence_and_comes_before_every_other_check() {
    let tree = app();
    for (arguments, named) in [
        (json!({}), "query"),
        (json!({ "query": 7 }), "query"),
        (json!({ "query": "*", "scope": null }), "scope"),
        (json!({ "query": "*", "limit": 101 }), "limit"),
        (json!({ "query": "*", "limit": 0 }), "limit"),
        (json!({ "query": "*", "limit": "20" }), "limit"),
        (json!({ "query": "*", "limit": true }), "limit"),
        (json!({ "query": "*", "sort": "Size" }), "sort"),
        (json!({ "query": "*", "metadata": "true" }), "metadata"),
        (json!({ "query": "*", "colour": 1 }), "colour"),
    ] {
        let reply = call(&tree, &[(UNSCOPED, "maybe")], SEARCH, arguments);
        assert!(reply.is_error() && reply.payload().is_null(), "{reply:?}");
        assert!(reply.text().contains(&format!("`{named}`")), "{reply:?}");
    }
}

#[test]
fn the_guard_then_the_variables_then_the_policy_refuse_each_in_its_own_shape() {
    let tree = app();
    let broken = [(UNSCOPED, "maybe")];
    let outside = |query| json!({ "query": query, "scope": tree.text("app-old") });

    let refused = call(&tree, &broken, SEARCH, outside("*"));
    let advice = &refused.payload()["recommendation"];
    assert!(!refused.is_error() && advice.is_string());
    let shape = json!({ "countReturned": 0, "truncated": false, "items": [] });
    assert_eq!(
        *refused.payload(),
        with(shape.clone(), json!({ "tooBroad": true, "recommendation": advice }))
    );
    let refused = call(&tree, &broken, COUNT, outside("*"));
    assert_eq!(
        *refused.payload(),
        json!({ "count": null, "tooBroad": true, "recommendation": advice })
    );

    let wrong = call(&tree, &broken, SEARCH, outside("old"));
    let (message, error) = (wrong.error("configuration_error"), &wrong.payload()["error"]);
    assert_eq!(
        *wrong.payload(),
        with(shape.clone(), json!({ "notes": [message], "error": error }))
    );
    let wrong = call(&tree, &broken, COUNT, outside("old"));
    assert_eq!(
        *wrong.payload(),
        json!({ "count": null, "tooBroad": false, "recommendation": message, "error": error })
    );

    let denied = call(&tree, &[], SEARCH, outside("old"));
    let (message, error) = (denied.error("denied"), &denied.payload()["error"]);
    assert_eq!(
        *denied.payload(),
        with(shape, json!({ "recommendation": message, "denied": true, "error": error }))
    );
    assert!(
        call(&tree, &[], SEARCH, in_app(&tree, "size:abc"))
            .error("query_failed")
            .contains("size:abc")
    );
}

#[test]
fn each_wrong_variable_is_a_configuration_error_that_names_it() {
    let tree = app();
    let root = json!([if cfg!(windows) { r"C:\" } else { "/" }]).to_string();
    let owner = "EVERYTHING_MCP_VERIFY_IPC_OWNER";
    for wrong in [
        (ROOTS, "/srv/app"),
        (ROOTS, r#""/srv/app""#),
        (ROOTS, r#"[" "]"#),
        (ROOTS, "[1]"),
        (ROOTS, r#"["app"]"#),
        (ROOTS, &root),
        (ROOTS, r#"["\\\\?\\C:\\app"]"#),
        (ROOTS, r#"["\\\\server\\share"]"#),
        (UNSCOPED, "1"),
        (UNSCOPED, "true"),
        (METADATA, "yes"),
        (owner, "yes"),
    ] {
        let message =
            call(&tree, &[wrong], COUNT, in_app(&tree, "main")).error("configuration_error");
        assert!(message.contains(wrong.0), "{wrong:?}: {message}");
        let status = call(&tree, &[wrong], "everything_status", json!({}));
        assert_eq!(status.is_error(), wrong.0 == owner, "{status:?}");
    }
}

#[test]
fn a_scope_is_normalised_and_must_lie_in_a_root() {
    let tree = app();
    let count = |scope: String| call(&tree, &[], COUNT, json!({ "query": "*.rs", "scope": scope }));
    assert_eq!(count(format!("\"{}/src/../src//\"", tree.text("app"))).payload()["count"], 1);
    for outside in
        [tree.text("app-old"), tree.text("app/../app-old"), tree.text(""), tree.text("none")]
    {
        count(outside).error("denied");
    }
    assert!(count(r"\\?\C:\app".into()).error("denied").contains("device"));
    let unscoped = call(&tree, &[], COUNT, json!({ "query": "main ext:rs" }));
    assert!(unscoped.error("denied").contains("`scope`"));
}

#[test]
fn unscoped_mode_allows_any_scope_or_none() {
    let tree = Tree::with_files(["app/main.rs", "other/main.rs"]).with_env(UNSCOPED, "1");
    assert_eq!(call(&tree, &[], SEARCH, in_app(&tree, "main")).answer().paths(), ["app/main.rs"]);
    let everywhere = call(&tree, &[], SEARCH, json!({ "query": "main ext:rs" })).answer();
    assert_eq!(everywhere.paths(), ["app/main.rs", "other/main.rs"]);
    assert!(everywhere.notes().contains(&tree.text("")), "it says where it looked");
}

#[cfg(unix)]
#[test]
fn hits_that_lead_out_of_the_scope_are_dropped_and_the_page_is_filled() {
    let tree = app();
    (0..30).for_each(|n| tree.symlink(tree.path("app-old/old.rs"), format!("app/a{n}.ln")));
    tree.symlink("main.rs", "app/inside.ln");
    tree.write("app/z.ln", "");
    let page = |limit| {
        call(&tree, &[], SEARCH, with(in_app(&tree, "ext:ln"), json!({ "limit": limit }))).answer()
    };
    assert_eq!(
        (page(2).paths(), page(2).total()),
        (vec!["app/inside.ln".into(), "app/z.ln".into()], 32)
    );
    assert_eq!(
        (&page(2).json["truncated"], &page(1).json["truncated"]),
        (&json!(false), &json!(true))
    );

    tree.symlink("/", "app/top");
    let top = json!({ "query": "main", "scope": tree.text("app/top") });
    call(&tree, &[(ROOTS, ""), (UNSCOPED, "1")], COUNT, top).error("denied");
}

#[test]
fn invisible_characters_are_escaped_in_the_text_only() {
    let tree = app();
    tree.write("app/한\u{202e}\u{e0041}😀.txt", "");
    let reply = call(&tree, &[], SEARCH, in_app(&tree, "ext:txt"));
    assert!(reply.text().contains(r"한\u202e\udb40\udc41😀.txt"), "{reply:?}");
    assert_eq!(reply.answer().paths(), ["app/한\u{202e}\u{e0041}😀.txt"]);
}

#[test]
fn with_nothing_configured_only_status_and_help_work() {
    let tree = Tree::with_files(["app/main.rs"]);
    assert!(call(&tree, &[], SEARCH, in_app(&tree, "main")).error("denied").contains("--root"));
    assert_eq!(call(&tree, &[], COUNT, in_app(&tree, "main")).payload()["denied"], true);

    let status = call(&tree, &[(UNSCOPED, "0")], "everything_status", json!({})).payload().clone();
    assert_eq!((&status["backend"], &status["httpAvailable"]), (&json!("index"), &json!(false)));
    for field in ["everythingInstalled", "everythingRunning", "esCliAvailable", "dbLoaded"] {
        assert!(status[field].is_boolean(), "{field}");
    }
    assert!(status["notes"][0].as_str().unwrap().contains(ROOTS));
    let status = tree.once(&mut tree.command(["once"]), "everything_status", json!({}));
    assert!(status.payload()["notes"][0].as_str().unwrap().contains(ROOTS));
    assert!(call(&tree, &[], SEARCH, in_app(&tree, "main")).error("denied").contains(ROOTS));

    let help = |arguments| call(&tree, &[], "everything_syntax_help", arguments);
    let topics = |reply: Reply| -> Vec<String> {
        assert!(reply.payload().is_null() && !reply.is_error());
        reply.text().lines().map(|line| line.split_once(": ").unwrap().0.to_owned()).collect()
    };
    assert_eq!(topics(help(json!({ "topic": " REGEX " }))), ["regex"]);
    let usual =
        ["compatibility", "scope", "extension", "date", "size", "operators", "content", "exclude"];
    assert_eq!(topics(help(json!({}))), usual);
}

#[test]
fn root_wins_over_the_variables_and_they_over_the_file() {
    let tree = app();
    tree.configure(format!("roots = ['{}']", tree.text("app-old")));
    let old = json!({ "query": "old", "scope": tree.text("app-old") });
    call(&tree, &[], SEARCH, old.clone()).error("denied");
    let given =
        tree.once(&mut tree.command(["once", "--root", &tree.text("app-old")]), SEARCH, old);
    assert_eq!(given.answer().total(), 1);
}

#[test]
fn the_one_shot_runner_refuses_a_malformed_request_with_status_2() {
    let tree = app();
    let good = r#"{"schemaVersion":1,"tool":"everything_syntax_help","arguments":{}}"#;
    let padded = |length: usize| format!("{good}{}", " ".repeat(length - good.len()));
    for request in [
        String::new(),
        padded(65_537),
        good.replace(":1,", ":2,"),
        good.replace(":1,", ":1.0,"),
        good.replace(":1,", ":true,"),
        good.replace("{}", "[]"),
        good.replace("{}", r#"{},"more":1"#),
        good.replace(r#","arguments":{}"#, ""),
        good.replace("syntax_help", "delete"),
        good.repeat(2),
        r#"[1,"everything_status",{}]"#.to_owned(),
    ] {
        let run = tree.command(["once"]).feed(&request).exits(2);
        let lines: Vec<_> = run.stderr.lines().collect();
        assert_eq!((run.stdout.as_str(), lines[0]), ("", "ONESHOT_INVOCATION_ERROR"));
        assert!(lines.len() == 2 && lines[1].starts_with("The request "), "{run:?}");
    }
    for request in [padded(65_536), format!("\u{feff}{good}\r\n")] {
        assert!(
            tree.command(["once"]).feed(request).success().stdout.ends_with(r#""isError":false}"#)
        );
    }
}

#[test]
fn the_six_command_names_work_when_the_binary_is_linked_under_them() {
    let tree = app();
    let named = |name: &str| -> Command {
        let path = tree.outside(&format!("{name}{}", std::env::consts::EXE_SUFFIX));
        #[cfg(unix)]
        std::os::unix::fs::symlink(EVERFIND, &path).unwrap();
        #[cfg(not(unix))]
        std::fs::copy(EVERFIND, &path).unwrap();
        tree.program(path)
    };
    for name in ["everything-mew", "everything-mcp", "everything-mew-lite", "everything-mcp-lite"] {
        let mut server = Mcp::start(&mut named(name), tree.root()).initialized();
        assert_eq!(server.search(in_app(&tree, "main")).answer().paths(), ["app/main.rs"]);
    }
    let found = tree.once(&mut named("everything-mew-once"), SEARCH, in_app(&tree, "main"));
    assert_eq!(found.answer().paths(), ["app/main.rs"]);
    let unconfigured =
        tree.once(named("everything-mcp-once").env_remove(ROOTS), COUNT, in_app(&tree, "*"));
    assert_eq!(unconfigured.payload()["tooBroad"], true);
}

#[test]
fn a_worker_gives_the_same_reply_or_a_sentence_when_it_is_too_slow() {
    let tree = app();
    let search = |execution, timeout| {
        let variables =
            [("EVERYTHING_MCP_EXECUTION", execution), ("EVERYTHING_MCP_WORKER_TIMEOUT", timeout)];
        let mut server =
            Mcp::start(tree.command(["mcp"]).envs(variables), tree.root()).initialized();
        assert!(!server.call("everything_syntax_help", json!({})).is_error());
        server.search(in_app(&tree, "main"))
    };
    let in_process = search("inprocess", "0.000001");
    assert_eq!(in_process.answer().paths(), ["app/main.rs"]);
    for unusable in ["soon", "-1", "0", "nan"] {
        assert_eq!(search("worker", unusable).json, in_process.json);
    }
    let late = search("anything else", "0.000001");
    assert!(
        late.is_error() && late.payload().is_null() && late.text().contains("timed out"),
        "{late:?}"
    );
}

#[test]
fn an_idle_server_exits_when_it_is_told_to() {
    let tree = app().with_env("EVERYTHING_MCP_IDLE_EXIT_SECONDS", "0.2");
    assert!(Mcp::start(&mut tree.command(["mcp"]), tree.root()).exit_status().success());
}

#[test]
fn the_runner_reads_utf16_and_names_what_is_wrong_with_a_request() {
    let tree = app();
    let good = json!({ "schemaVersion": 1, "tool": COUNT, "arguments": in_app(&tree, "main") });
    let good = good.to_string();
    let encoded = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let run = tree.command(["once"]).feed(encoded(&format!("\u{feff}{good}"), bytes));
        assert_eq!(run.success().json()["structuredContent"]["count"], 1);
    }
    for (request, cause) in [
        (encoded(&good, u16::to_le_bytes), "byte order mark"),
        (b"{\"caf\xe9\":1}".to_vec(), "UTF-8"),
        (good.replace('"', "'").into(), "line 1 column 2"),
        (good.replace("schemaVersion", "schema_version").into(), "`schema_version`"),
        (good.replace(":1,", ":\"1\",").into(), "not the integer 1"),
        (good.replace(COUNT, "count").into(), "everything_search"),
    ] {
        let message = tree.command(["once"]).feed(request).error();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_runner_writes_only_ascii() {
    let tree = app();
    tree.write("app/보고서😀.txt", "");
    let request = json!({ "schemaVersion": 1, "tool": SEARCH, "arguments": in_app(&tree, "보고") });
    let run = tree.command(["once"]).feed(request.to_string()).success();
    assert!(run.stdout.is_ascii(), "{run:?}");
    assert_eq!(run.json()["structuredContent"]["items"], json!([tree.text("app/보고서😀.txt")]));
}

#[test]
fn a_switch_with_a_space_in_it_is_a_configuration_error() {
    let tree = app();
    for variable in [(METADATA, " 1"), (METADATA, "0 "), (UNSCOPED, " ")] {
        call(&tree, &[variable], COUNT, in_app(&tree, "main")).error("configuration_error");
    }
}
