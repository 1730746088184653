//! The records that a read from fanotify returns, as `fanotify(7)` lays them out.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::io::Errno;

use crate::watch::Action;
use crate::watch::linux::queue_size::max_queued;

/// One event.
pub struct Record<'a> {
    pub mask: u64,
    /// Where it happened; for a rename, the old name and then the new.
    pub entries: [Option<DirEntryRef<'a>>; 2],
}

/// A name in a folder. The name `.` stands for the folder itself.
pub struct DirEntryRef<'a> {
    pub filesystem: u64,
    /// A whole `struct file_handle`.
    pub handle: &'a [u8],
    pub name: &'a [u8],
}

impl<'a> Record<'a> {
    /// Whether it happened to a folder.
    pub fn is_folder(&self) -> bool {
        self.mask & libc::FAN_ONDIR != 0
    }

    pub fn action(&self) -> Action {
        let has = |event| self.mask & event != 0;
        Action::of(self.is_folder(), has(libc::FAN_MODIFY), has(libc::FAN_CLOSE_WRITE))
    }

    pub fn entries(&self) -> impl Iterator<Item = &DirEntryRef<'a>> {
        self.entries.iter().flatten()
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

/// Hands `each` the bytes of all the records that are queued, and says whether none were lost.
pub fn drain(group: &OwnedFd, mut each: impl FnMut(&[u8])) -> bool {
    let mut buffer = [MaybeUninit::uninit(); 32 << 10];
    let mut left = max_queued(group, size_of::<libc::fanotify_event_metadata>());
    let mut is_whole = true;
    while left > 0 {
        match rustix::io::read(group, &mut buffer) {
            Ok((bytes, _)) => {
                for record in read(bytes) {
                    left = left.saturating_sub(1);
                    is_whole &= record.mask & libc::FAN_Q_OVERFLOW == 0;
                }
                each(bytes);
            }
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => break,
            Err(_) => return false,
        }
    }
    is_whole
}

pub fn read(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let event;
        (event, bytes) = bytes.split_at_checked(u32::from_ne_bytes(field(bytes, 0)?) as usize)?;
        let mut record =
            Record { mask: u64::from_ne_bytes(field(event, 8)?), entries: [None, None] };
        let mut infos = event.get(u16::from_ne_bytes(field(event, 6)?).into()..)?;
        while let Some(length) =
            field(infos, 2).map(u16::from_ne_bytes).filter(|&length| length > 0)
        {
            let info;
            (info, infos) = infos.split_at_checked(length.into())?;
            match info[0] {
                libc::FAN_EVENT_INFO_TYPE_DFID_NAME | libc::FAN_EVENT_INFO_TYPE_OLD_DFID_NAME => {
                    record.entries[0] = entry(info);
                }
                libc::FAN_EVENT_INFO_TYPE_NEW_DFID_NAME => record.entries[1] = entry(info),
                _ => {}
            }
        }
        Some(record)
    })
}

fn entry(info: &[u8]) -> Option<DirEntryRef<'_>> {
    let [low, high, length] = [4, 8, 12].map(|offset| field(info, offset).map(u32::from_ne_bytes));
    let (handle, name) = info.get(12..)?.split_at_checked(8 + length? as usize)?;
    let name = name.split(|&byte| byte == 0).next()?;
    Some(DirEntryRef { filesystem: u64::from(low?) | u64::from(high?) << 32, handle, name })
}
