//! Prints the text of documents: `cargo run --example extract FILE...`.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use everfind_content::documents::{self, Extractor, Format, Limits};
use everfind_query::CancelToken;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let Some(status) = documents::run_if_child(std::env::args_os()) {
        return Ok(status);
    }
    let extractor = Extractor::new(std::env::current_exe()?, None, Limits::default());
    let mut stdout = io::stdout().lock();
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let file = File::open(&path)?;
        let mut head = Vec::new();
        (&file).take(128).read_to_end(&mut head)?;
        let Some(format) =
            Format::detect(path.file_name().unwrap_or_default().as_encoded_bytes(), &head)
        else {
            continue;
        };
        let document = match extractor.extract(file, format, &CancelToken::default())? {
            Ok(document) => document,
            Err(error) => {
                eprintln!("{}: {error}", path.display());
                continue;
            }
        };
        if let Some(omissions) = document.omissions() {
            eprintln!("{}: {omissions}", path.display());
        }
        let mut offset = 0;
        for line in document.text().split_inclusive('\n') {
            if let Some(location) = document.location(offset) {
                write!(stdout, "{location}: ")?;
            }
            stdout.write_all(line.as_bytes())?;
            offset += line.len();
        }
    }
    Ok(ExitCode::SUCCESS)
}
