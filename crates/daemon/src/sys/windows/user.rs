//! The user that a process runs as.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::OnceLock;
use std::{io, process, ptr, slice};

use windows_sys::Win32::Security::{
    GetLengthSid, GetTokenInformation, TOKEN_INFORMATION_CLASS, TOKEN_QUERY, TOKEN_USER,
    TokenElevation, TokenUser,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{GetShellWindow, GetWindowThreadProcessId};

use super::win32::succeeded;
pub use crate::sys::token::User;

impl User {
    pub fn own() -> io::Result<&'static User> {
        static OWN: OnceLock<User> = OnceLock::new();
        match OWN.get() {
            Some(own) => Ok(own),
            None => User::of(process::id()).map(|own| OWN.get_or_init(|| own)),
        }
    }

    /// The user of this session's desktop, if it has one.
    pub fn of_desktop() -> Option<User> {
        let mut process = 0;
        // SAFETY: `process` is writable, and with no window the call fails.
        let thread = unsafe { GetWindowThreadProcessId(GetShellWindow(), &mut process) };
        (thread != 0).then(|| User::of(process).ok())?
    }

    pub fn of(process: u32) -> io::Result<User> {
        let process = open_process(process, PROCESS_QUERY_LIMITED_INFORMATION)?;
        let mut token = ptr::null_mut();
        // SAFETY: `token` is writable, and on success an open handle that nobody else has.
        let token = unsafe {
            succeeded(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token))?;
            OwnedHandle::from_raw_handle(token)
        };
        let (mut user, mut elevation) = ([0_usize; 32], 0_u32);
        token_information(&token, TokenUser, &mut user)?;
        token_information(&token, TokenElevation, slice::from_mut(&mut elevation))?;
        // SAFETY: `user` now starts with a structure that points to a valid SID further on in it.
        let sid = unsafe {
            let sid = (*user.as_ptr().cast::<TOKEN_USER>()).User.Sid;
            slice::from_raw_parts(sid.cast::<u8>(), GetLengthSid(sid) as usize).to_vec()
        };
        Ok(User { sid, is_elevated: elevation != 0 })
    }

    /// A security descriptor, in Windows' notation, that lets in this user and nobody else.
    pub fn exclusive_access(&self) -> String {
        // A SID is a revision, a count, six bytes of authority, and then numbers.
        let authority = self.sid[2..8].iter().fold(0_u64, |all, byte| all << 8 | u64::from(*byte));
        let parts = self.sid[8..]
            .as_chunks()
            .0
            .iter()
            .map(|part| format!("-{}", u32::from_le_bytes(*part)));
        format!("D:P(A;;GA;;;S-1-{authority}{})", parts.collect::<String>())
    }
}

fn token_information<T: Copy>(
    token: &OwnedHandle,
    what: TOKEN_INFORMATION_CLASS,
    answer: &mut [T],
) -> io::Result<()> {
    let (place, size) = (answer.as_mut_ptr().cast(), size_of_val(answer) as u32);
    // SAFETY: at most `size` bytes are written, to plain integers.
    succeeded(unsafe { GetTokenInformation(token.as_raw_handle(), what, place, size, &mut 0) })
}

pub fn open_process(id: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call takes only numbers.
    let handle = unsafe { OpenProcess(access, 0, id) };
    succeeded((!handle.is_null()).into())?;
    // SAFETY: the handle is open, and nobody else has it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
