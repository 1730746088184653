//! The protocol: both eras, the catalog, bad lines, cancellation and the end of a session.

use serde_json::{Value, json};

use crate::support::{Mcp, Runnable, Tree};

fn silent_server(tree: &Tree) -> Mcp {
    Mcp::start(&mut tree.command(["mcp", "--root", "."]), tree.root())
}

/// A tree, and a call on it that would take hours.
fn endless_call() -> (Tree, Value) {
    let tree = Tree::new();
    tree.write("0.txt", "hay ".repeat(5_000_000));
    (1..1000).for_each(|n| {
        std::fs::hard_link(tree.path("0.txt"), tree.path(format!("{n}.txt"))).unwrap()
    });
    tree.configure("timeout_seconds = 3600");
    (
        tree,
        json!({ "name": "everything_search", "arguments": { "query": r"regex:content:\w{3}\s\w{3}\d" } }),
    )
}

#[test]
fn the_older_era_opens_with_a_handshake_in_the_clients_revision() {
    let tree = Tree::with_files(["a.txt"]);
    for revision in ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] {
        let mut server = silent_server(&tree);
        let hello = server.initialize(revision);
        assert_eq!(
            (&hello["protocolVersion"], &hello["serverInfo"]["name"]),
            (&json!(revision), &json!("everfind"))
        );
        assert!(hello["instructions"].as_str().unwrap().contains("untrusted"));
        assert_eq!(server.find("a").paths(), ["a.txt"]);
    }
}

#[test]
fn the_newer_era_needs_no_handshake() {
    let tree = Tree::with_files(["a.txt"]);
    let mut server = silent_server(&tree);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let found = server.request("server/discover", json!({ "_meta": meta }));
    assert!(
        found["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")),
        "{found}"
    );
    let call = server.request("tools/call", json!({ "_meta": meta, "name": "everything_count" }));
    assert_eq!(
        (&call["result"]["resultType"], &call["result"]["structuredContent"]["count"]),
        (&json!("complete"), &json!(1))
    );
    for reply in [call, server.request("tools/list", json!({ "_meta": meta }))] {
        let info = &reply["result"]["_meta"]["io.modelcontextprotocol/serverInfo"];
        assert_eq!(info["name"], "everfind", "{reply}");
    }
}

#[test]
fn the_catalog_is_small_flat_and_read_only_in_both_dialects() {
    for (tree, is_mew) in
        [(Tree::new(), false), (Tree::new().with_env("EVERYTHING_MCP_ALLOW_UNSCOPED", "1"), true)]
    {
        let list = tree.mcp_in(&[]).request("tools/list", json!({}));
        let (count, bytes) = if is_mew { (4, 5000) } else { (6, 8700) };
        assert!(list.to_string().len() < bytes, "{} bytes", list.to_string().len());
        let tools = list["result"]["tools"].as_array().unwrap();
        assert_eq!(tools.len(), count);
        for tool in tools {
            let (schema, hints) = (&tool["inputSchema"], &tool["annotations"]);
            assert_eq!(
                (&hints["readOnlyHint"], &hints["destructiveHint"]),
                (&json!(true), &json!(false))
            );
            let is_grep = tool["name"] == "everything_grep";
            assert_eq!(schema["additionalProperties"] == false, !is_grep);
            assert_eq!(tool.get("outputSchema"), None);
            assert!(
                schema["properties"]
                    .as_object()
                    .unwrap()
                    .values()
                    .all(|field| field["type"].is_string())
            );
            if tool["name"] == "everything_search" {
                assert_eq!(tool["_meta"]["anthropic/alwaysLoad"], true);
                assert_eq!(schema["required"] == json!(["query"]), is_mew);
                let description = tool["description"].as_str().unwrap();
                assert!(
                    (100..140).contains(&description.split(' ').count())
                        && description.contains("untrusted")
                );
            } else if is_grep {
                assert_eq!(tool["_meta"]["anthropic/alwaysLoad"], true);
                assert_eq!(schema["required"], json!(["pattern"]));
            } else {
                assert!(tool["_meta"]["anthropic/searchHint"].is_string());
            }
        }
    }
}

#[test]
fn every_example_in_the_description_and_the_skill_finds_something() {
    let tree = Tree::with_files([
        "config.toml",
        "a.test.ts",
        "src/a.rs",
        "package.json",
        "test/router.js",
        "migrations/",
        "UserProfileController.java",
        "x.log",
    ]);
    tree.write("todo.py", "TODO");
    tree.write_sized("big.bin", 200 << 20);
    let mut server = tree.mcp();
    let list = server.request("tools/list", json!({}));
    let description = list["result"]["tools"][2]["description"].as_str().unwrap();
    let skill = include_str!("../../../../skills/everfind/SKILL.md");
    let (on_files, _) = skill.split_once("## Find lines").unwrap();
    let in_skill = on_files
        .lines()
        .filter_map(|line| line.strip_prefix("| ")?.split(" | ").nth(1)?.split('`').nth(1));
    let examples: Vec<_> = description.split('`').skip(1).step_by(2).chain(in_skill).collect();
    assert!(examples.len() > 15);
    for example in examples {
        assert!(server.find(&example.replace(r"\|", "|")).total() > 0, "{example}");
    }
}

#[test]
fn a_bad_line_gets_an_error_and_the_session_goes_on() {
    let tree = Tree::with_files(["a.txt"]);
    let mut server = tree.mcp();
    let lone_surrogate =
        r#"{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"\udc80"}}"#;
    for (line, id, code) in [
        ("not json", json!(null), -32700),
        (lone_surrogate, json!("x"), -32700),
        (r#"{"id":"y"}"#, json!("y"), -32600),
        ("[]", json!(null), -32600),
        (
            &json!(vec![json!({ "jsonrpc": "2.0", "id": 9, "method": "ping" }); 101]).to_string(),
            json!(null),
            -32600,
        ),
        (r#"{"jsonrpc":"2.0","id":{"a":1},"method":"ping"}"#, json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":"m","method":5}"#, json!("m"), -32600),
        (
            r#"{"jsonrpc":"2.0","id":"c","method":"tools/list","params":{"cursor":"junk"}}"#,
            json!("c"),
            -32602,
        ),
        (&"x".repeat(3 << 20), json!(null), -32600),
        (&"[".repeat(100_000), json!(null), -32700),
        (r#"{"jsonrpc":"2.0","id":"z","method":"dance"}"#, json!("z"), -32601),
        (
            r#"{"jsonrpc":"2.0","id":"t","method":"tools/call","params":{"name":"rm"}}"#,
            json!("t"),
            -32602,
        ),
    ] {
        server.write(format!("\r\n{line}"));
        let response = server.read();
        assert_eq!(
            (response.get("id"), &response["error"]["code"]),
            (Some(&id).filter(|id| !id.is_null()), &json!(code)),
            "{response}"
        );
    }
    server.notify("notifications/cancelled", json!({ "requestId": 1 }));
    assert_eq!(server.find("a").paths(), ["a.txt"]);
}

#[test]
fn a_notification_is_never_answered_however_malformed() {
    let tree = Tree::with_files(["a.txt"]);
    let mut server = tree.mcp();
    server.write(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}"#);
    server.write(r#"{"jsonrpc":"2.0","id":"next","method":"dance"}"#);
    assert_eq!(server.read()["id"], "next");
}

#[test]
fn a_reply_to_no_request_is_ignored_even_before_the_handshake() {
    let tree = Tree::with_files(["a.txt"]);
    let mut server = silent_server(&tree);
    server.write(r#"{"jsonrpc":"2.0","id":7,"result":{}}"#);
    server.initialize("2025-11-25");
    assert_eq!(server.find("a").paths(), ["a.txt"]);
}

#[test]
fn a_batch_gets_one_array_with_a_reply_for_each_request_that_was_not_cancelled() {
    let (tree, endless) = endless_call();
    let mut server = silent_server(&tree);
    server.initialize("2025-03-26");
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" });
    server.write(json!([notification]).to_string());
    let batch = json!([
        { "jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": endless },
        { "jsonrpc": "2.0", "id": "count", "method": "tools/call", "params": { "name": "everything_count" } },
        { "jsonrpc": "2.0", "id": "dance", "method": "dance" },
        { "id": "broken" },
        notification,
    ]);
    server.write(batch.to_string());
    let ping = server.send("ping", json!({}));
    assert_eq!(server.read()["id"], ping);
    server.notify("notifications/cancelled", json!({ "requestId": "slow" }));

    let mut replies: Vec<Value> = serde_json::from_value(server.read()).unwrap();
    replies.sort_by_key(|reply| reply["id"].to_string());
    let [broken, count, dance] = &replies[..] else { panic!("{replies:?}") };
    assert_eq!(broken["error"]["code"], -32600);
    assert_eq!(count["result"]["structuredContent"]["count"], 1000);
    assert_eq!(dance["error"]["code"], -32601);
}

#[test]
fn a_slow_call_holds_up_no_other_and_stops_when_cancelled() {
    let (tree, endless) = endless_call();
    let mut server = tree.mcp();
    let mut calls = vec![server.send("tools/call", endless.clone())];
    assert_eq!(server.find("999.txt").paths(), ["999.txt"]);

    // With every turn taken, the last search can only run if these really stop.
    calls.extend((1..16).map(|_| server.send("tools/call", endless.clone())));
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));
    for id in calls {
        server.notify("notifications/cancelled", json!({ "requestId": id }));
    }
    assert_eq!(server.find("998.txt").paths(), ["998.txt"]);
}

#[test]
fn a_search_for_lines_stops_when_cancelled() {
    let (tree, _) = endless_call();
    let mut server = tree.mcp();
    let endless =
        json!({ "name": "everything_grep", "arguments": { "pattern": r"\w{3}\s\w{3}\d" } });
    let calls: Vec<_> = (0..16).map(|_| server.send("tools/call", endless.clone())).collect();
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));
    for id in calls {
        server.notify("notifications/cancelled", json!({ "requestId": id }));
    }
    assert_eq!(server.find("998.txt").paths(), ["998.txt"]);
}

#[test]
fn a_closed_pipe_ends_the_server_even_in_the_middle_of_a_call() {
    let (tree, endless) = endless_call();
    let mut server = tree.mcp();
    server.send("tools/call", endless);
    server.hang_up();
    assert!(server.exit_status().success());
    assert_eq!(tree.run(["mcp"]).success().stdout, "");
}

#[test]
fn calls_that_were_sent_before_the_input_ended_are_answered() {
    let tree = Tree::with_files(["a.txt"]);
    assert_eq!(tree.count(""), 1);
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    let lines = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "everything_count" } }),
    ];
    let run = tree
        .command(["mcp", "--root", "."])
        .feed(lines.map(|line| line.to_string()).join("\n"))
        .success();
    assert!(run.lines()[1].contains(r#""count":1"#), "{run:?}");
}
