//! As much of es.exe as everfind uses.

use std::io::{self, Write};
use std::{process, slice};

use windows_sys::Win32::System::Environment::GetCommandLineW;

use crate::client;

pub fn run(arguments: &[String]) {
    let switches = arguments.split(|word| word == "-search*").next().unwrap();
    let has = |switch: &str| switches.iter().any(|word| word == switch);
    let value = |switch: &str| switches.iter().skip_while(|word| *word != switch).nth(1);
    let instance = value("-instance").unwrap();
    assert!(has("-ipc2"), "es.exe would ask a pipe that anyone may have opened");
    if client::status(instance, 401, 0) == 0 {
        process::exit(8);
    }
    let line = command_line();
    let (_, search) = line.split_once("-search*").unwrap();
    let [offset, max_results] =
        ["-offset", "-max-results"].map(|s| value(s).map_or(0, |n| n.parse().unwrap()));

    if search.contains("endless") {
        while io::stdout().write_all(&vec![b'\n'; 1 << 20]).is_ok() {}
    }
    let (total, items) = client::query(instance, search.trim_start(), offset, max_results);

    if has("-get-result-count") {
        return print!("{total}\r\n");
    }
    let rows = items.iter().map(|(path, size)| format!("{size},\"{path}\"\r\n"));
    print!("Size,Filename\r\n{}", rows.collect::<String>());
}

/// es.exe reads its command line itself, and keeps the quotes.
fn command_line() -> String {
    // SAFETY: the line lasts as long as the process, and ends in a zero.
    unsafe {
        let line = GetCommandLineW();
        let length = (0..).take_while(|at| *line.add(*at) != 0).count();
        String::from_utf16(slice::from_raw_parts(line, length)).unwrap()
    }
}
