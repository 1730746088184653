//! What Windows tells about a process: its program and its integrity level.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr;

use windows_sys::Win32::Security::{
    GetSidSubAuthority, GetSidSubAuthorityCount, GetTokenInformation, TOKEN_MANDATORY_LABEL,
    TOKEN_QUERY, TokenIntegrityLevel,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_NAME_WIN32, PROCESS_QUERY_LIMITED_INFORMATION,
    QueryFullProcessImageNameW,
};

use crate::transport::message::MAX_PATH_UNITS;

pub struct Process(OwnedHandle);

impl Process {
    pub fn open(id: u32) -> Option<Process> {
        // SAFETY: the call takes only numbers.
        let handle = unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id) };
        // SAFETY: the handle is open, and nobody else has it.
        (!handle.is_null()).then(|| Process(unsafe { OwnedHandle::from_raw_handle(handle) }))
    }

    pub fn program(&self) -> Option<PathBuf> {
        let (mut path, mut length) = (vec![0; MAX_PATH_UNITS], MAX_PATH_UNITS as u32);
        let handle = self.0.as_raw_handle();
        // SAFETY: `path` holds `length` units.
        let found = unsafe {
            QueryFullProcessImageNameW(handle, PROCESS_NAME_WIN32, path.as_mut_ptr(), &mut length)
        };
        (found != 0).then(|| OsString::from_wide(&path[..length as usize]).into())
    }

    /// Higher for an elevated process, lower for a sandboxed one.
    pub fn integrity(&self) -> Option<u32> {
        let mut token = ptr::null_mut();
        // SAFETY: `token` is writable, and on success an open handle that nobody else has.
        let token = unsafe {
            (OpenProcessToken(self.0.as_raw_handle(), TOKEN_QUERY, &mut token) != 0)
                .then(|| OwnedHandle::from_raw_handle(token))?
        };
        let (mut buffer, mut length) = ([0_usize; 32], 0);
        let (label, size) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
        // SAFETY: the buffer is aligned and has `size` bytes. On success it holds a label that
        // points to a valid SID further on in it, whose last part is the level.
        unsafe {
            let token = token.as_raw_handle();
            if GetTokenInformation(token, TokenIntegrityLevel, label.cast(), size, &mut length) == 0
            {
                return None;
            }
            let sid = (*label.cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
            let last = (*GetSidSubAuthorityCount(sid)).checked_sub(1)?;
            Some(*GetSidSubAuthority(sid, last.into()))
        }
    }
}
