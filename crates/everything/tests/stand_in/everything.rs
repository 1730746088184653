//! A window that answers as Everything does, or misbehaves as its mode says.
//!
//! It does not read queries: each one matches the same files, in `C:\p` or else in the folder that
//! `STAND_IN_FOLDER` names. It prints each message that it gets.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, io, process, thread};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::UI::WindowsAndMessaging::{DefWindowProcW, WM_COPYDATA, WM_USER};

use crate::client::{class, copied_data, copy_data, make_window, number, pump, text, wide};

const FILES: [&str; 3] = [r"C:\p\a, b.txt", r"C:\p\보고서🎉.hwp", r"C:\p\sub\-c.rs"];

static MOOD: OnceLock<String> = OnceLock::new();
static WAS_ASKED: AtomicBool = AtomicBool::new(false);

thread_local!(static QUERIES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) });

fn is(mode: &str) -> bool {
    MOOD.get().is_some_and(|own| own == mode)
}

pub fn run(instance: &str, mode: &str) {
    MOOD.get_or_init(|| mode.into());
    // It ends with the test that holds its input.
    thread::spawn(|| {
        let _ = io::read_to_string(io::stdin());
        process::exit(0);
    });
    let window = make_window(&class(instance), Some(on_message));
    println!("ready");
    if is("frozen") {
        thread::sleep(Duration::MAX);
    }
    loop {
        pump();
        QUERIES.take().iter().for_each(|query| answer(window, query));
    }
}

fn answer(window: HWND, query: &[u8]) {
    let [to, id, _, offset, max_results, fields, sort] =
        std::array::from_fn(|at| number(query, 4 * at));
    let search = text(&query[28..query.len() - 2]);
    let send = |id, reply: &[u8]| copy_data(to as HWND, window, id, reply);
    let list = |paths: &[&str]| list(paths, offset as usize, max_results as usize, fields, sort);
    if is("loading") {
        return send(id, &list(&[]));
    }
    if search.contains("root:") {
        return send(id, &list(if search.contains("unindexed") { &[] } else { &[r"C:\p"] }));
    }
    println!("query {search}");
    let mut reply = list(&FILES);
    match MOOD.get().unwrap().as_str() {
        "hang" if search.contains("slow") => return,
        "crash" => process::exit(3),
        "cut" => reply.truncate(reply.len() - 30),
        "wild" => reply[24..28].fill(0x7F),
        "foreign" => send(id ^ 1, &list(&[r"C:\p\forged"])),
        "stray" => reply = list(&[r"C:\p-old\a", r"C:\p\..\secret", r"C:\p", r"c:\P\kept"]),
        "many" => reply = list(&vec![FILES[0]; 60_000]),
        _ => {}
    }
    send(id, &reply);
}

/// A LIST2 with no other fields than the path and the size, which is the path's length.
fn list(paths: &[&str], offset: usize, max_results: usize, fields: u32, sort: u32) -> Vec<u8> {
    let page: Vec<_> = paths.iter().skip(offset).take(max_results).collect();
    let mut table = vec![paths.len() as u32, page.len() as u32, offset as u32, fields & 0x14, sort];
    let mut data = Vec::new();
    let folder = env::var("STAND_IN_FOLDER").unwrap_or(r"C:\p".into());
    for path in &page {
        let path = &path.replacen(r"C:\p", &folder, 1);
        table.extend([0, (20 + 8 * page.len() + data.len()) as u32]);
        data.extend((wide(path).len() as u32 - 1).to_le_bytes());
        data.extend(wide(path).into_iter().flat_map(u16::to_le_bytes));
        data.extend((path.len() as u64).to_le_bytes().iter().filter(|_| fields & 0x10 != 0));
    }
    table.into_iter().flat_map(u32::to_le_bytes).chain(data).collect()
}

unsafe extern "system" fn on_message(
    window: HWND,
    message: u32,
    word: WPARAM,
    long: LPARAM,
) -> LRESULT {
    match (message, word) {
        (WM_USER, _) => {
            println!("status {word}");
            match word {
                0..=3 => [1, if is("ancient") { 3 } else { 5 }, 0, 1418][word],
                5 => 2,
                401 if is("starting") => WAS_ASKED.swap(true, Ordering::Relaxed).into(),
                401 => (!is("loading")).into(),
                410 => (long == 5).into(),
                _ => 0,
            }
        }
        (WM_COPYDATA, _) => {
            // SAFETY: the message is being handled.
            let (kind, query) = unsafe { copied_data(long) };
            assert_eq!(kind, 18, "only QUERY2 may be sent");
            QUERIES.with_borrow_mut(|queries| queries.push(query));
            1
        }
        // SAFETY: the arguments are passed on as they came.
        _ => unsafe { DefWindowProcW(window, message, word, long) },
    }
}
