//! A client as trusting as voidtools' own: it waits without a limit and believes every offset.

use std::cell::RefCell;
use std::{ptr, slice};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::DataExchange::COPYDATASTRUCT;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

const REPLY_ID: u32 = 7;

thread_local!(static REPLY: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) });

pub fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

pub fn class(instance: &str) -> Vec<u16> {
    let name = if instance.is_empty() { String::new() } else { format!("_({instance})") };
    wide(&format!("EVERYTHING_TASKBAR_NOTIFICATION{name}"))
}

pub fn number(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

pub fn text(bytes: &[u8]) -> String {
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)).collect();
    String::from_utf16(&units).unwrap()
}

pub fn make_window(class: &[u16], procedure: WNDPROC) -> HWND {
    let (name, none) = (class.as_ptr(), ptr::null_mut());
    let class = WNDCLASSW { lpfnWndProc: procedure, lpszClassName: name, ..Default::default() };
    // SAFETY: the name ends in a zero.
    unsafe {
        RegisterClassW(&class);
        CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, none, none, none, ptr::null())
    }
}

pub fn copy_data(to: HWND, from: HWND, kind: u32, bytes: &[u8]) {
    let (size, start) = (bytes.len() as u32, bytes.as_ptr().cast_mut().cast());
    let data = COPYDATASTRUCT { dwData: kind as usize, cbData: size, lpData: start };
    // SAFETY: `data` describes `bytes`.
    unsafe { SendMessageW(to, WM_COPYDATA, from as usize, &raw const data as isize) };
}

/// # Safety
/// `long` is the argument of a `WM_COPYDATA` that is being handled.
pub unsafe fn copied_data(long: LPARAM) -> (u32, Vec<u8>) {
    // SAFETY: Windows keeps the structure and its bytes while the message is handled.
    unsafe {
        let data = &*(long as *const COPYDATASTRUCT);
        (
            data.dwData as u32,
            slice::from_raw_parts(data.lpData.cast(), data.cbData as usize).to_vec(),
        )
    }
}

/// Waits for messages, and delivers them.
pub fn pump() {
    let mut message = MSG::default();
    // SAFETY: `message` is writable.
    unsafe {
        MsgWaitForMultipleObjects(0, ptr::null(), 0, 50, QS_ALLINPUT);
        while PeekMessageW(&mut message, ptr::null_mut(), 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}

fn find(instance: &str) -> HWND {
    // SAFETY: the class ends in a zero.
    unsafe { FindWindowW(class(instance).as_ptr(), ptr::null()) }
}

pub fn status(instance: &str, question: usize, subject: isize) -> u32 {
    // SAFETY: the arguments are numbers, and a null window answers 0.
    unsafe { SendMessageW(find(instance), WM_USER, question, subject) as u32 }
}

/// The total, and each item's path and size.
pub fn query(
    instance: &str,
    search: &str,
    offset: u32,
    max_results: u32,
) -> (u32, Vec<(String, u64)>) {
    let window = make_window(&wide("stand-in client"), Some(on_message));
    let header = [window as u32, REPLY_ID, 0, offset, max_results, 0x14, 1].map(u32::to_le_bytes);
    let search: Vec<u8> = wide(search).into_iter().flat_map(u16::to_le_bytes).collect();
    copy_data(find(instance), window, 18, &[header.as_flattened(), &search].concat());
    let reply = loop {
        match REPLY.take() {
            Some(reply) => break reply,
            None => pump(),
        }
    };
    let items = (0..number(&reply, 4) as usize).map(|index| {
        let start = number(&reply, 24 + 8 * index) as usize + 4;
        let end = start + 2 * number(&reply, start - 4) as usize;
        (text(&reply[start..end]), number(&reply, end + 2).into())
    });
    (number(&reply, 0), items.collect())
}

unsafe extern "system" fn on_message(
    window: HWND,
    message: u32,
    word: WPARAM,
    long: LPARAM,
) -> LRESULT {
    // SAFETY: the arguments are those of the message.
    unsafe {
        if message != WM_COPYDATA {
            return DefWindowProcW(window, message, word, long);
        }
        if let (REPLY_ID, reply) = copied_data(long) {
            REPLY.set(Some(reply));
        }
    }
    1
}
