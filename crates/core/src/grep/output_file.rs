//! Recognises the file that standard output goes to. A search of it would feed on its own output.

use std::fs::File;

use everfind_fs::disk::{FileId, file_id};
use everfind_query::RawPath;

/// The regular file that is standard output.
#[derive(Clone)]
pub struct OutputFile {
    id: FileId,
    /// Where the system tells it, the name spares a look at every other file.
    name: Option<Vec<u8>>,
}

impl OutputFile {
    pub fn find() -> Option<OutputFile> {
        #[cfg(unix)]
        let output = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned();
        #[cfg(windows)]
        let output =
            std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned();
        let id = id(&output.ok()?.into())?;
        let path = std::fs::read_link("/proc/self/fd/1").ok();
        Some(OutputFile { id, name: path.map(|path| RawPath::from(&*path).name().to_vec()) })
    }

    /// Whether it is `file`, which is called `name`.
    pub fn is(&self, file: &File, name: &[u8]) -> bool {
        self.name.as_ref().is_none_or(|own| own == name) && id(file) == Some(self.id)
    }
}

/// The id of a regular file.
fn id(file: &File) -> Option<FileId> {
    file.metadata().ok().filter(|it| it.is_file()).and_then(|_| file_id(file).ok())
}
