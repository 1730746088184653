//! Reads what es.exe prints.

use everfind_query::{Error, EverythingError};

use super::message::{Item, field};

/// For each field: es.exe's switch, and the heading of its column.
pub const COLUMNS: [(u32, &str, &str); 6] = [
    (field::PATH, "-full-path-and-name", "Filename"),
    (field::SIZE, "-size", "Size"),
    (field::CREATED, "-dc", "Date Created"),
    (field::MODIFIED, "-dm", "Date Modified"),
    (field::ACCESSED, "-da", "Date Accessed"),
    (field::ATTRIBUTES, "-attributes", "Attributes"),
];

/// Reads CSV with a header. Columns go by their headings, since `es.ini` may add some.
pub fn items(output: &[u8]) -> Result<Vec<Item>, Error> {
    if output.is_empty() {
        return Ok(Vec::new());
    }
    if !output.ends_with(b"\n") {
        return Err(unexpected("its last line is truncated"));
    }
    let mut reader = csv::Reader::from_reader(output);
    let headings = reader.byte_headers().map_err(|_| unexpected("it is not CSV"))?;
    let [path, size, created, modified, accessed, attributes] =
        COLUMNS.map(|(.., heading)| headings.iter().position(|found| found == heading.as_bytes()));
    let path = path.ok_or_else(|| unexpected("it has no Filename column"))?;

    let items = reader.byte_records().map(|record| {
        let record = record.map_err(|_| unexpected("its rows differ in length"))?;
        let number = |column: Option<usize>| match column.map(|column| &record[column]) {
            None | Some(b"") => Ok(None),
            Some(cell) => {
                parse(cell).map(Some).ok_or_else(|| unexpected("a size or date is not a number"))
            }
        };
        let folder = record[path].strip_suffix(b"\\");
        Ok(Item {
            is_folder: folder.is_some(),
            path: folder.unwrap_or(&record[path]).into(),
            size: number(size)?,
            created: number(created)?,
            modified: number(modified)?,
            accessed: number(accessed)?,
            attributes: number(attributes)?.and_then(|bits: u64| bits.try_into().ok()),
            ..Item::default()
        })
    });
    items.collect()
}

/// Reads the answer to `-get-result-count`.
pub fn count(output: &[u8]) -> Result<u32, Error> {
    parse(output).ok_or_else(|| unexpected("the count is not a number"))
}

fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.trim().parse().ok()
}

fn unexpected(what: &str) -> Error {
    EverythingError::MalformedEsOutput(what.to_owned()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the real es.exe printed for this command line.
    fn recorded(command_line: &str) -> Vec<u8> {
        let runs: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/cases/es-output.json")).unwrap();
        let runs = runs["cases"].as_array().unwrap();
        let run = runs.iter().find(|run| run["command_line"] == command_line).unwrap();
        let text = run.get("out_file").unwrap_or(&run["stdout"]).as_str().unwrap();
        text.replace("{root}", r"C:\zq9").into_bytes()
    }

    #[test]
    fn columns_go_by_their_headings_and_a_backslash_marks_a_folder() {
        let rows = items(&recorded(r"es -efu -path {root}\hollow")).unwrap();
        let folder = Item {
            is_folder: true,
            path: br"C:\zq9\hollow\inner"[..].into(),
            size: Some(0),
            created: Some(132_017_091_000_000_000),
            modified: Some(132_017_091_000_000_000),
            attributes: Some(16),
            ..Item::default()
        };
        assert_eq!(rows[0], folder);
        assert_eq!((rows[1].is_folder, rows[1].attributes, rows.len()), (false, Some(34), 2));
    }

    #[test]
    fn names_keep_their_commas_and_their_script() {
        let rows = items(&recorded("es -csv ext:pdf;csv")).unwrap();
        assert_eq!(rows[0].path.0, r"C:\zq9\My Documents\a;b,c.csv");
        let rows = items(&recorded("es -export-csv {out} -size ext:hwp;pdf")).unwrap();
        assert_eq!(rows[2].path.0, r"C:\zq9\intl\보고서 최종.hwp");
    }

    #[test]
    fn counts_and_no_matches_are_read() {
        assert_eq!(count(&recorded("es -get-result-count ext:log")), Ok(8));
        assert_eq!(items(&recorded("es nothinghere")), Ok(Vec::new()));
    }

    #[test]
    fn other_layouts_and_cut_output_are_errors_and_not_rows() {
        let whole = recorded("es -csv ext:pdf;csv");
        let local_dates = recorded(r"es -csv -size -dm -path {root}\hollow");
        for output in [&recorded("es main"), &local_dates, &whole[..whole.len() - 9]] {
            assert!(items(output).unwrap_err().to_string().contains("malformed"));
        }
    }
}
