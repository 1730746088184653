//! Prints the ten largest files that match a query, below the current folder.
//!
//! ```sh
//! cargo run --example largest -- 'ext:rs project:'
//! ```

use everfind_core::{Error, Everfind, Request, SortKey};

fn main() -> Result<(), Error> {
    let query = std::env::args().nth(1).unwrap_or_default();
    let request = Request::new(format!("file: {query}")).scope(".").sort(SortKey::Size).limit(10);

    let everfind = Everfind::from_env()?;
    let mut results = everfind.search(request)?;
    for entry in &mut results {
        let entry = entry?;
        println!("{:>12}  {}", entry.size.unwrap_or_default(), entry.path.display());
    }

    let summary = results.summary()?;
    println!("{} files match.", summary.total);
    summary.notes.iter().for_each(|note| eprintln!("note: {note}"));
    Ok(())
}
