//! The cells of an xlsx workbook, a row to a line. They are values, without their number formats.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, Xlsx, XlsxError};

use crate::documents::ExtractError;
use crate::documents::builder::Builder;

pub struct Workbook<'a>(Xlsx<Cursor<&'a [u8]>>);

impl<'a> Workbook<'a> {
    pub fn open(archive: Cursor<&'a [u8]>) -> Result<Workbook<'a>, ExtractError> {
        Xlsx::new(archive).map(Workbook).map_err(|_| ExtractError::Broken)
    }

    /// Streams the cells, since a grid of a sparse sheet could fill the memory.
    pub fn read_sheet(&mut self, name: &str, builder: &mut Builder) -> Result<(), ExtractError> {
        let mut cells = match self.0.worksheet_cells_reader(name) {
            Ok(cells) => cells,
            Err(XlsxError::NotAWorksheet(_)) => return Ok(()),
            Err(_) => return Err(ExtractError::Broken),
        };
        let mut last_row = None;
        while let Some(cell) = cells.next_cell().map_err(|_| ExtractError::Broken)? {
            let (row, _) = cell.get_position();
            if last_row.replace(row) != Some(row) {
                builder.end_line();
            }
            match cell.get_value() {
                DataRef::Empty => {}
                DataRef::SharedString(text) => builder.push(text)?,
                DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                    builder.push(text)?;
                }
                DataRef::Int(value) => builder.push(&value.to_string())?,
                DataRef::Float(value) => builder.push(&number(*value))?,
                DataRef::Bool(value) => builder.push(if *value { "TRUE" } else { "FALSE" })?,
                DataRef::DateTime(value) => builder.push(&date(value))?,
                DataRef::Error(error) => builder.push(&error.to_string())?,
            }
            builder.end_cell();
        }
        Ok(())
    }
}

/// To 15 digits, as Excel shows it: 0.1 + 0.2 is 0.3.
fn number(value: f64) -> String {
    format!("{value:.14e}").parse().unwrap_or(value).to_string()
}

fn date(value: &ExcelDateTime) -> String {
    if value.is_duration() || value.as_f64() < 1.0 {
        let seconds = (value.as_f64().abs() * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match value.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
