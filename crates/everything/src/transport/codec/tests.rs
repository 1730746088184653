//! Holds the codec to bytes that were exchanged with the real Everything.

use proptest::prelude::*;
use serde_json::Value;

use super::*;

fn captures() -> Vec<Value> {
    let file: Value =
        serde_json::from_str(include_str!("../../../tests/cases/ipc-captures.json")).unwrap();
    file["captures"].as_array().unwrap().clone()
}

fn bytes(hex: &Value) -> Vec<u8> {
    let hex = hex.as_str().unwrap();
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn list(reply: &Value) -> Reply {
    let item = |item: &Value| {
        let text = |key: &str| item[key].as_str().unwrap_or_default().as_bytes().into();
        let time = |key: &str| item[key]["filetime"].as_str().map(|ticks| ticks.parse().unwrap());
        Item {
            is_folder: number(&item["flags"]) & 1 != 0,
            is_root: number(&item["flags"]) & 2 != 0,
            name: text("name"),
            parent: text("path"),
            path: text("full_path"),
            extension: text("extension"),
            size: item["size"].as_u64(),
            created: time("created"),
            modified: time("modified"),
            accessed: time("accessed"),
            attributes: item.get("attributes").map(number),
        }
    };
    let [total, offset, fields, sort] =
        ["total", "offset", "request_flags", "sort"].map(|key| number(&reply[key]));
    let items = reply["items"].as_array().unwrap().iter().map(item).collect();
    Reply { total, offset, fields, sort, items }
}

#[test]
fn requests_are_the_captured_bytes() {
    for capture in captures() {
        let sent = &capture["request"];
        let [window, id, flags, offset, max_results, fields, sort] = [
            "reply_hwnd",
            "reply_copydata_message",
            "search_flags",
            "offset",
            "max_results",
            "request_flags",
            "sort",
        ]
        .map(|key| number(&sent[key]));
        let text = sent["search"].as_str().unwrap().into();
        let request = Request { text, offset, max_results, fields, sort };

        let mut encoded = encode_query(&request, window, id);
        encoded[8] |= flags as u8; // One capture has search flags, which we never set.

        assert_eq!(encoded, bytes(&capture["request_hex"]), "{}", capture["name"]);
        assert_eq!(decode_query(&encoded), Some(request));
    }
}

#[test]
fn replies_of_both_versions_are_the_captured_bytes() {
    let mut replies = 0;
    for capture in captures() {
        for key in ["reply", "reply_1_4"].into_iter().filter(|key| capture.get(key).is_some()) {
            let (wire, meant) = (bytes(&capture[format!("{key}_hex")]), list(&capture[key]));
            assert_eq!(decode_list(&wire).as_ref(), Ok(&meant), "{}", capture["name"]);
            assert_eq!(encode_list(&meant), wire, "{}", capture["name"]);
            replies += 1;
        }
    }
    assert_eq!(replies, 14);
}

#[test]
fn a_reply_cut_anywhere_is_an_error() {
    for wire in captures().iter().map(|capture| bytes(&capture["reply_hex"])) {
        assert!((0..wire.len()).all(|end| decode_list(&wire[..end]).is_err()));
    }
}

#[test]
fn items_may_not_share_their_data() {
    let item = Item { path: [b'x'; 1000][..].into(), ..Item::default() };
    let items = vec![item, Item::default()];
    let mut wire = encode_list(&Reply { total: 2, fields: field::PATH, items, ..Reply::default() });
    wire.copy_within(24..28, 32);
    assert!(decode_list(&wire).is_err());
}

proptest! {
    #[test]
    fn any_name_survives(units: Vec<u16>) {
        prop_assert_eq!(RawPath::from_utf16(units.iter().copied()).to_utf16(), units);
    }

    #[test]
    fn a_damaged_reply_never_yields_more_than_it_holds(at: prop::sample::Index, damage: [u8; 4]) {
        let mut wire = bytes(&captures()[2]["reply_hex"]);
        let at = at.index(wire.len() - 4);
        wire[at..at + 4].copy_from_slice(&damage);
        if let Ok(list) = decode_list(&wire) {
            let text: usize = list.items.iter().map(|item| item.path.0.len()).sum();
            prop_assert!(list.items.len() * 8 + text / 2 <= wire.len());
        }
    }
}
