//! The child process that loads the SDK's DLL.

use std::ffi::OsStr;
use std::sync::mpsc;
use std::{env, io, process, thread};

use everfind_query::RawPath;
use libloading::{Library, Symbol};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};

use super::sdk::{ERROR_TAG, HOST_VARIABLE, read_frame, write_frame};
use crate::transport::codec;
use crate::transport::message::{Item, MAX_PATH_UNITS, Reply, Request};

/// Returns at once, unless this process was started as the host of
/// [`Transport::Sdk`](crate::Transport::Sdk). Then it serves the DLL and exits.
pub fn serve_sdk_if_asked() {
    let Some(path) = env::var_os(HOST_VARIABLE) else { return };
    // SAFETY: the call takes only flags. A crash must end the process, and not wait in a dialog.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    if let Err(cause) = serve(&path) {
        let _ = write_frame(&mut io::stdout(), &[&ERROR_TAG, cause.as_bytes()].concat());
    }
    process::exit(0);
}

fn serve(path: &OsStr) -> Result<(), String> {
    // Reading goes on while the DLL hangs, so that this process ends with its parent.
    let (sender, frames) = mpsc::channel();
    thread::spawn(move || {
        while read_frame(&mut io::stdin()).is_ok_and(|frame| sender.send(frame).is_ok()) {}
        process::exit(0);
    });
    // SAFETY: loading runs the DLL's code. Its owner named it, and this process holds nothing else.
    let dll = Dll(unsafe { Library::new(path) }
        .map_err(|error| format!("cannot load {} ({error})", path.display()))?);
    let send =
        |frame: &[u8]| write_frame(&mut io::stdout(), frame).map_err(|error| error.to_string());
    send(dll.status()?.map(u32::to_le_bytes).as_flattened())?;
    for request in frames.iter().map_while(|frame: Vec<u8>| codec::decode_query(&frame)) {
        send(&codec::encode_list(&dll.query(&request)?))?;
    }
    Ok(())
}

struct Dll(Library);

// The signatures of the SDK's functions. Its BOOL and DWORD are both 32 bits.
type Get = unsafe extern "system" fn() -> u32;
type Set = unsafe extern "system" fn(u32);
type Call = unsafe extern "system" fn(u32) -> u32;
type SetText = unsafe extern "system" fn(*const u16);
type GetText = unsafe extern "system" fn(u32, *mut u16, u32) -> u32;
type GetNumber = unsafe extern "system" fn(u32, *mut u64) -> u32;

impl Dll {
    /// # Safety
    /// `F` must be the signature that the SDK's header gives `Everything_NAME`.
    unsafe fn function<F>(&self, name: &str) -> Result<Symbol<'_, F>, String> {
        // SAFETY: the caller vouches for the signature.
        unsafe { self.0.get(format!("Everything_{name}").as_bytes()) }
            .map_err(|_| format!("its DLL lacks the function Everything_{name}"))
    }

    /// The answers to `EverythingStatus::REQUESTS`. Early DLLs lack the machine and the sorts.
    fn status(&self) -> Result<[u32; 9], String> {
        // SAFETY: these functions have these signatures, and take only numbers.
        unsafe {
            let get = |name| self.function::<Get>(name).map(|get| get());
            let is_fast = |sort| self.function::<Call>("IsFastSort").map_or(0, |query| query(sort));
            Ok([
                get("GetMajorVersion")?,
                get("GetMinorVersion")?,
                get("GetRevision")?,
                get("GetBuildNumber")?,
                get("GetTargetMachine").unwrap_or(0),
                get("IsDBLoaded")?,
                is_fast(3),
                is_fast(5),
                is_fast(13),
            ])
        }
    }

    fn query(&self, request: &Request) -> Result<Reply, String> {
        let Request { offset, max_results, fields, sort, .. } = *request;
        let text: Vec<u16> = request.text.encode_utf16().chain([0]).collect();
        // SAFETY: these functions have these signatures, and the text ends in a zero.
        unsafe {
            let get = |name| self.function::<Get>(name).map(|get| get());
            self.function::<SetText>("SetSearchW")?(text.as_ptr());
            let values = [offset, max_results, fields, sort];
            for (name, value) in
                ["SetOffset", "SetMax", "SetRequestFlags", "SetSort"].iter().zip(values)
            {
                self.function::<Set>(name)?(value);
            }
            if self.function::<Call>("QueryW")?(1) == 0 {
                let code = get("GetLastError")?;
                return Err(format!("its DLL returned error {code}"));
            }
            let items = self.items(get("GetNumResults")?.min(max_results))?;
            let (fields, sort) =
                (get("GetResultListRequestFlags")? & fields, get("GetResultListSort")?);
            Ok(Reply { total: get("GetTotResults")?, offset, fields, sort, items })
        }
    }

    fn items(&self, count: u32) -> Result<Vec<Item>, String> {
        let mut path = vec![0; MAX_PATH_UNITS];
        // SAFETY: these functions have these signatures; `path` has the capacity that is stated,
        // and each number is written to 8 bytes. An index or a field that is absent is refused.
        unsafe {
            let is_folder = self.function::<Call>("IsFolderResult")?;
            let attributes = self.function::<Call>("GetResultAttributes")?;
            let full_path = self.function::<GetText>("GetResultFullPathNameW")?;
            let names = ["Size", "DateCreated", "DateModified", "DateAccessed"];
            let numbers =
                names.map(|name| self.function::<GetNumber>(&format!("GetResult{name}")).ok());
            let items = (0..count).map(|index| {
                let length = full_path(index, path.as_mut_ptr(), MAX_PATH_UNITS as u32) as usize;
                let [size, created, modified, accessed] = numbers.each_ref().map(|get| {
                    let mut number = u64::MAX;
                    (get.as_ref()?(index, &mut number) != 0).then_some(number)
                });
                Item {
                    is_folder: is_folder(index) != 0,
                    path: RawPath::from_utf16(path.iter().take(length).copied()),
                    attributes: Some(attributes(index)),
                    size,
                    created,
                    modified,
                    accessed,
                    ..Item::default()
                }
            });
            Ok(items.collect())
        }
    }
}
