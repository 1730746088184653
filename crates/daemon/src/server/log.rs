//! The daemon's log: one file, whose oldest lines are dropped when it is full.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

/// The largest size of the log.
const MAX_BYTES: u64 = 1 << 20;

/// Sends this process's `tracing` events and panics to the file.
pub fn to_file(path: &Path) -> io::Result<()> {
    let log = Mutex::new(BoundedLog::open(path)?);
    tracing_subscriber::fmt().with_writer(log).with_target(false).log_internal_errors(false).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

struct BoundedLog(File);

impl BoundedLog {
    fn open(path: &Path) -> io::Result<BoundedLog> {
        OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map(BoundedLog)
    }

    /// Keeps only the complete lines of the last quarter, as context for what is logged next.
    fn shorten(&mut self) -> io::Result<()> {
        let mut tail = Vec::new();
        self.0.seek(SeekFrom::End(-(MAX_BYTES as i64 / 4)))?;
        self.0.read_to_end(&mut tail)?;
        let start = tail.iter().position(|&byte| byte == b'\n').map_or(tail.len(), |end| end + 1);
        self.0.set_len(0)?;
        self.0.rewind()?;
        self.0.write_all(&tail[start..])
    }
}

impl Write for BoundedLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let line = &line[..line.len().min(MAX_BYTES as usize / 4)];
        if self.0.seek(SeekFrom::End(0))? + line.len() as u64 > MAX_BYTES {
            self.shorten()?;
        }
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_stays_within_its_limit_and_keeps_the_latest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let mut log = BoundedLog::open(&path).unwrap();
        for number in 0..500 {
            log.write_all(format!("line {number:>10000}\n").as_bytes()).unwrap();
            assert!(path.metadata().unwrap().len() <= MAX_BYTES);
        }
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.lines().all(|line| line.starts_with("line ")));
        assert!(text.contains(" 490\n") && text.ends_with(" 499\n"));
    }
}
