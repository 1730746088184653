//! As much of the SDK's DLL as everfind uses. It asks the instance that its file is named for.

#![cfg(windows)]
#![allow(non_snake_case)]

mod client;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

struct State {
    search: String,
    /// The offset, the limit, the fields and the sort.
    request: [u32; 4],
    total: u32,
    items: Vec<(String, u64)>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> =
        Mutex::new(State { search: String::new(), request: [0; 4], total: 0, items: Vec::new() });
    STATE.lock().unwrap()
}

fn instance() -> String {
    let dll = PathBuf::from(std::env::var_os("EVERFIND_SDK_HOST").unwrap());
    dll.file_stem().unwrap().to_str().unwrap().into()
}

macro_rules! export {
    ($($name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "system" fn $name($($argument: $kind),*) $(-> $result)? $body
    )*};
}

export! {
    Everything_GetMajorVersion() -> u32 { client::status(&instance(), 0, 0) }
    Everything_GetMinorVersion() -> u32 { client::status(&instance(), 1, 0) }
    Everything_GetRevision() -> u32 { client::status(&instance(), 2, 0) }
    Everything_GetBuildNumber() -> u32 { client::status(&instance(), 3, 0) }
    Everything_GetTargetMachine() -> u32 { client::status(&instance(), 5, 0) }
    Everything_IsDBLoaded() -> u32 { client::status(&instance(), 401, 0) }
    Everything_IsFastSort(sort: u32) -> u32 { client::status(&instance(), 410, sort as isize) }

    Everything_SetSearchW(text: *const u16) {
        // SAFETY: the text ends in a zero.
        let units: Vec<_> = (0..).map(|at| unsafe { *text.add(at) }).take_while(|unit| *unit != 0).collect();
        state().search = String::from_utf16(&units).unwrap();
    }
    Everything_SetOffset(value: u32) { state().request[0] = value }
    Everything_SetMax(value: u32) { state().request[1] = value }
    Everything_SetRequestFlags(value: u32) { state().request[2] = value }
    Everything_SetSort(value: u32) { state().request[3] = value }
    Everything_QueryW(_wait: u32) -> u32 {
        let state = &mut *state();
        let [offset, max_results, ..] = state.request;
        (state.total, state.items) = client::query(&instance(), &state.search, offset, max_results);
        1
    }

    Everything_GetTotResults() -> u32 { state().total }
    Everything_GetNumResults() -> u32 { state().items.len() as u32 }
    Everything_GetResultListRequestFlags() -> u32 { 0x14 }
    Everything_GetResultListSort() -> u32 { state().request[3] }
    Everything_IsFolderResult(_index: u32) -> u32 { 0 }
    Everything_GetResultAttributes(_index: u32) -> u32 { u32::MAX }
    Everything_GetResultSize(index: u32, size: &mut u64) -> u32 {
        *size = state().items[index as usize].1;
        1
    }
    Everything_GetResultFullPathNameW(index: u32, path: *mut u16, capacity: u32) -> u32 {
        let units = client::wide(&state().items[index as usize].0);
        assert!(units.len() <= capacity as usize);
        // SAFETY: the caller's buffer has that capacity.
        unsafe { path.copy_from(units.as_ptr(), units.len()) };
        units.len() as u32 - 1
    }
}
