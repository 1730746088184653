//! What a folder's listing says of one entry. Nothing here opens the entry itself.

use std::fs::File;
use std::io;
use std::mem::offset_of;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::ptr::{null, null_mut};

use everfind_query::{Flags, Identity, Meta, Micros, RawPath, from_filetime};
use windows_sys::Wdk::Storage::FileSystem::{
    FileIdBothDirectoryInformation, NtQueryDirectoryFile, NtQueryDirectoryFileEx,
};
use windows_sys::Win32::Foundation::{RtlNtStatusToDosError, UNICODE_STRING};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_ID_BOTH_DIR_INFO, FILE_LIST_DIRECTORY, FILE_READ_ATTRIBUTES,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::win32::{Aligned, verbatim};
use crate::disk::attributes::flags;

const SL_RESTART_SCAN: u32 = 1;
const SL_RETURN_ON_DISK_ENTRIES_ONLY: u32 = 8;

/// The metadata in a `FILE_ID_BOTH_DIR_INFO`, and the distance to the next. The name goes to `name`.
pub fn read_record(record: &[u8], name: &mut RawPath) -> Option<(Meta, usize)> {
    macro_rules! field {
        ($field:ident: $kind:ty) => {
            <$kind>::from_le_bytes(
                *record.get(offset_of!(FILE_ID_BOTH_DIR_INFO, $field)..)?.first_chunk()?,
            )
        };
    }
    let units = record
        .get(offset_of!(FILE_ID_BOTH_DIR_INFO, FileName)..)?
        .get(..field!(FileNameLength: u32) as usize)?;
    name.0.clear();
    name.extend_utf16(units.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)));
    // For a reparse point, the size of the extended attributes is replaced by the tag.
    let meta = Meta {
        flags: flags(field!(FileAttributes: u32), field!(EaSize: u32)),
        size: field!(EndOfFile: u64),
        modified: time(field!(LastWriteTime: i64)),
        changed: time(field!(ChangeTime: i64)),
        identity: identity(field!(FileId: u64), field!(CreationTime: i64)),
        has_other_names: false,
        blocks: field!(AllocationSize: u64).div_ceil(512).try_into().unwrap_or(u32::MAX),
    };
    Some((meta, field!(NextEntryOffset: u32) as usize))
}

pub fn time(filetime: i64) -> Micros {
    if filetime == 0 { Meta::UNKNOWN_TIME } else { from_filetime(filetime.cast_unsigned()) }
}

/// Some network shares give no file an id.
pub fn identity(file_id: u64, created: i64) -> Identity {
    match file_id {
        0 | u64::MAX => Identity::UNKNOWN,
        _ => Identity::new(xxh3_64_with_seed(&created.to_le_bytes(), file_id), created != 0),
    }
}

/// The name that the last component of an absolute path has in its folder's listing.
pub fn stored_name(path: &RawPath) -> Option<RawPath> {
    find(&verbatim(path)).ok().map(|(name, _)| name)
}

/// The metadata of a placeholder. Only its parent's listing shows that even opening would fetch it.
pub fn placeholder(path: &RawPath) -> Option<Meta> {
    find(path).ok().map(|(_, meta)| meta).filter(|meta| meta.flags.contains(Flags::OFFLINE))
}

/// The name and metadata that the parent's listing has for a path. This is the call behind
/// `FindFirstFile`, which passes on neither the change time nor the id.
pub fn find(path: &RawPath) -> io::Result<(RawPath, Meta)> {
    let (parent, name) = path.split();
    // A handle keeps the first name that it was asked for, so each look-up needs its own.
    let folder = File::options()
        .access_mode(FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(RawPath::from(parent).join(b"").to_path())?;
    let mut units = RawPath::from(name).to_utf16();
    let length = u16::try_from(units.len() * 2).ok().filter(|&length| length > 0);
    let length = length.ok_or(io::ErrorKind::InvalidFilename)?;
    let name = UNICODE_STRING { Length: length, MaximumLength: length, Buffer: units.as_mut_ptr() };
    let mut record = Aligned([0; 1024]);
    if is_partial(&folder)? {
        read_on_disk(&folder, Some(&name), true, &mut record)?;
    } else {
        // SAFETY: the handle is open and synchronous, `name` points at `units`, and the buffer is
        // aligned and has that size.
        nt_succeeded(unsafe {
            NtQueryDirectoryFile(
                folder.as_raw_handle(),
                null_mut(),
                None,
                null(),
                &mut IO_STATUS_BLOCK::default(),
                record.0.as_mut_ptr().cast(),
                record.0.len() as u32,
                FileIdBothDirectoryInformation,
                true,
                &name,
                true,
            )
        })?;
    }
    let mut name = RawPath::default();
    let (meta, _) = read_record(&record.0, &mut name).ok_or(io::ErrorKind::InvalidData)?;
    Ok((name, meta))
}

/// Whether an ordinary listing of the folder would fetch entries from the cloud.
pub fn is_partial(folder: &File) -> io::Result<bool> {
    Ok(flags(folder.metadata()?.file_attributes(), 0).contains(Flags::PARTIAL_FOLDER))
}

/// Reads the next records of such a folder, of only the entries that are on the disk.
pub fn read_on_disk<const N: usize>(
    folder: &File,
    name: Option<&UNICODE_STRING>,
    restarts: bool,
    records: &mut Aligned<N>,
) -> io::Result<()> {
    // SAFETY: the handle is open and synchronous, and the buffer is aligned and has that size.
    nt_succeeded(unsafe {
        NtQueryDirectoryFileEx(
            folder.as_raw_handle(),
            null_mut(),
            None,
            null(),
            &mut IO_STATUS_BLOCK::default(),
            records.0.as_mut_ptr().cast(),
            N as u32,
            FileIdBothDirectoryInformation,
            SL_RETURN_ON_DISK_ENTRIES_ONLY | if restarts { SL_RESTART_SCAN } else { 0 },
            name.map_or(null(), std::ptr::from_ref),
        )
    })
}

fn nt_succeeded(status: i32) -> io::Result<()> {
    if status >= 0 {
        return Ok(());
    }
    // SAFETY: it only looks a number up.
    Err(io::Error::from_raw_os_error(unsafe { RtlNtStatusToDosError(status) }.cast_signed()))
}
