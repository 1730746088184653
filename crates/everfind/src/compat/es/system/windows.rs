//! The calls that ES itself makes, so that the bytes are the same.

use std::{ptr, slice};

use bstr::ByteSlice;
use jiff::civil::DateTime;
use windows_sys::Win32::Foundation::SYSTEMTIME;
use windows_sys::Win32::Globalization::{
    CP_UTF8, DATE_SHORTDATE, GetDateFormatEx, GetLocaleInfoEx, GetTimeFormatEx, IsValidCodePage,
    LOCALE_SGROUPING, LOCALE_STHOUSAND, WideCharToMultiByte,
};
use windows_sys::Win32::System::Console::GetConsoleCP;
use windows_sys::Win32::System::Environment::GetCommandLineW;

use crate::compat::es::error::{Error, Result};

/// The user's own locale, and its own format.
const USUAL: *const u16 = ptr::null();

pub fn command_line() -> Option<String> {
    // SAFETY: the line lasts as long as the process, and ends in a zero.
    let line = unsafe {
        let line = GetCommandLineW();
        slice::from_raw_parts(line, (0..).take_while(|at| *line.add(*at) != 0).count())
    };
    Some(String::from_utf16_lossy(line))
}

/// With no console, this is 0: the ANSI code page.
pub fn console_code_page() -> u32 {
    // SAFETY: it has no arguments.
    unsafe { GetConsoleCP() }
}

/// The digits in each group, and what stands between groups.
pub fn digit_grouping() -> (u64, String) {
    let setting = |which| {
        let mut text = Vec::new();
        // SAFETY: `append` gives a buffer and its length.
        append(&mut text, |buffer, length| unsafe {
            GetLocaleInfoEx(USUAL, which, buffer, length)
        });
        text.to_str_lossy().into_owned()
    };
    // Windows writes `3;2;0`.
    let groups = setting(LOCALE_SGROUPING).replace([';', '0'], "");
    (groups.parse().unwrap_or(0), setting(LOCALE_STHOUSAND))
}

/// Says whether it wrote the date in the user's locale.
pub fn write_date(date: DateTime, out: &mut Vec<u8>) -> bool {
    let time = SYSTEMTIME {
        wYear: date.year() as u16,
        wMonth: date.month() as u16,
        wDay: date.day() as u16,
        wHour: date.hour() as u16,
        wMinute: date.minute() as u16,
        wSecond: date.second() as u16,
        ..SYSTEMTIME::default()
    };
    // SAFETY: `append` gives a buffer and its length, and `time` outlives the call.
    let has_day = append(out, |buffer, length| unsafe {
        GetDateFormatEx(USUAL, DATE_SHORTDATE, &time, USUAL, buffer, length, ptr::null())
    });
    if has_day {
        out.push(b' ');
        // SAFETY: as above.
        append(out, |buffer, length| unsafe {
            GetTimeFormatEx(USUAL, 0, &time, USUAL, buffer, length)
        });
    }
    has_day
}

/// Appends the text that `call` puts in a buffer, and says whether there was one. `call` returns
/// its length with the final zero.
fn append(out: &mut Vec<u8>, call: impl FnOnce(*mut u16, i32) -> i32) -> bool {
    let mut buffer = [0; 256];
    let length = call(buffer.as_mut_ptr(), buffer.len() as i32) as usize;
    for letter in char::decode_utf16(buffer[..length.saturating_sub(1)].iter().copied()).flatten() {
        out.extend(letter.encode_utf8(&mut [0; 4]).as_bytes());
    }
    length > 0
}

/// Converts UTF-8 to a code page. What that lacks becomes a similar letter, or `?`.
pub struct Encoder {
    code_page: u32,
    wide: Vec<u16>,
    encoded: Vec<u8>,
}

impl Encoder {
    /// `None` for UTF-8.
    pub fn new(code_page: u32) -> Result<Option<Encoder>> {
        // SAFETY: it takes any number. The first four stand for the system's own code pages.
        if code_page > 3 && unsafe { IsValidCodePage(code_page) } == 0 {
            return Err(Error::bad_value("Unknown code page", &code_page.to_string()));
        }
        Ok((code_page != CP_UTF8).then(|| Encoder {
            code_page,
            wide: Vec::new(),
            encoded: Vec::new(),
        }))
    }

    pub fn encode(&mut self, text: &[u8]) -> &[u8] {
        let Encoder { code_page, wide, encoded } = self;
        wide.clear();
        wide.extend(text.to_str_lossy().encode_utf16());
        // Room for a shift sequence before each letter, which some code pages have.
        encoded.resize(8 * wide.len() + 8, 0);
        // SAFETY: each buffer comes with its length.
        let length = unsafe {
            let (from, to) = (wide.as_ptr(), encoded.as_mut_ptr());
            let (length, room) = (wide.len() as i32, encoded.len() as i32);
            WideCharToMultiByte(*code_page, 0, from, length, to, room, ptr::null(), ptr::null_mut())
        };
        &encoded[..length as usize]
    }
}
