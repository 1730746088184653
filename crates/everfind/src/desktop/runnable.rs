//! Tells the files that a desktop would run or install, where it shows others.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;

use super::session::is_wsl;

/// Programs, installers, launchers, and shortcuts that may lead to any of those.
const PROGRAMS: &str = "\
    accde action ade adp afploc apk app appcontent-ms appimage appinstaller application \
    appref-ms appx appxbundle bat chm cmd com command cpl deb deskthemepack desktop diagcab \
    diagpkg exe fileloc flatpak flatpakref ftploc gadget hta inetloc inf jar jnlp jse library-ms \
    lnk mde mobileconfig mpkg msc msh msi msix msixbundle msp mst msu pif pkg ppkg prefpane ps1 \
    psc1 psc2 rdp reg rpm run saver scf scpt scptd scr sct search-ms searchconnector-ms \
    settingcontent-ms sh shb shs snap term terminal theme themepack tool url vb vbe vbs vncloc \
    vsix vsto webloc website workflow ws wsb wsc wsf wsh xbap xll";
/// Source code that Windows and macOS give to an interpreter, and other desktops to an editor.
const SCRIPTS: &str = "ahk au3 bash csh js ksh lua php pl py pyc pyo pyw pyz pyzw rb rbw tcl zsh";
/// On a FAT or Windows drive every file has an execute bit, so with these it means nothing.
#[cfg(unix)]
const DOCUMENTS: &str = "\
    avi bmp csv doc docx epub flac gif heic htm html hwp jpeg jpg json m4a md mkv mov mp3 mp4 \
    odp ods odt ogg pdf png ppt pptx rtf svg tif tiff txt wav webm webp xls xlsx xml zip";
/// How scripts, programs and Finder's aliases start. Desktops go by contents as well as by names.
const SIGNATURES: [&[u8]; 3] = [b"#!", b"\x7fELF", b"book\0\0\0\0mark"];
const HEAD_BYTES: u64 = 4096;

/// A link is judged by its own name and by its target.
pub fn would_run(path: &Path) -> io::Result<bool> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    // Only macOS runs folders.
    if metadata.is_dir() && !cfg!(target_os = "macos") {
        return Ok(false);
    } else if has_runnable_name(path) || has_runnable_name(&target) {
        return Ok(true);
    } else if !metadata.is_file() {
        return Ok(!metadata.is_dir());
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0
        && !is_listed(&extension(&target), DOCUMENTS)
    {
        return Ok(true);
    }
    let mut head = Vec::new();
    File::open(&target)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(SIGNATURES.iter().any(|start| head.starts_with(start))
        || (head.starts_with(b"MZ") && head.contains(&0))
        || head.lines().any(|line| line.trim() == b"[Desktop Entry]"))
}

fn has_runnable_name(path: &Path) -> bool {
    let (extension, is_wsl) = (extension(path), is_wsl());
    let runs_scripts = cfg!(any(windows, target_os = "macos")) || is_wsl;
    is_listed(&extension, PROGRAMS)
        || (runs_scripts && is_listed(&extension, SCRIPTS))
        || is_dangerous_to_windows(&extension)
        // Windows would read such a path as another file's.
        || (is_wsl && path.to_string_lossy().contains(['\\', ':']))
}

fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Windows drops these from the end of a name.
    let parts = name.trim_end_matches(['.', ' ']).rsplit_once('.');
    parts.unwrap_or_default().1.to_ascii_lowercase()
}

fn is_listed(extension: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == extension)
}

#[cfg(windows)]
fn is_dangerous_to_windows(extension: &str) -> bool {
    let of_user = std::env::var("PATHEXT").unwrap_or_default().replace([';', '.'], " ");
    let wide: Vec<u16> = format!(".{extension}\0").encode_utf16().collect();
    // SAFETY: `wide` ends in NUL, and outlives the call.
    let is_dangerous = unsafe { windows_sys::Win32::UI::Shell::AssocIsDangerous(wide.as_ptr()) };
    is_dangerous != 0 || is_listed(extension, &of_user.to_ascii_lowercase())
}

#[cfg(not(windows))]
fn is_dangerous_to_windows(_: &str) -> bool {
    false
}
