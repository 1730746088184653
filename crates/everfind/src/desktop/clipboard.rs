//! Puts text on the clipboard of the machine that the user sits at.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;

use super::session::is_present;
use crate::variables::is_set;

/// Asks the terminal, which works over ssh. No terminal says whether it obeyed, and tmux and some
/// common ones do not, so the programs that are at hand are asked too.
pub fn copy(text: &str, terminal: &mut impl Write) -> io::Result<()> {
    execute!(terminal, CopyToClipboard::to_clipboard_from(text))?;
    let programs: [(bool, &[&str]); 4] = [
        (is_set("TMUX"), &["tmux", "load-buffer", "-w", "-"]),
        (cfg!(target_os = "macos") && is_present(), &["pbcopy"]),
        (is_set("WAYLAND_DISPLAY"), &["wl-copy"]),
        (is_set("DISPLAY"), &["xclip", "-selection", "clipboard"]),
    ];
    for (_, words) in programs.into_iter().filter(|(applies, _)| *applies) {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // It may stay to serve the text, and must outlive this terminal's job.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        if let Ok(mut child) = command.spawn() {
            let _ = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
            std::thread::spawn(move || child.wait());
        }
    }
    Ok(())
}
