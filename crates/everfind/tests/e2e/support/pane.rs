//! A real terminal, which tmux plays.

use std::path::Path;
use std::process::Command;

use super::{EVERFIND, Runnable, Tree, wait_until};

/// A private tmux server with one pane, and no desktop.
pub struct Pane<'a>(&'a Tree);

impl Pane<'_> {
    /// Runs a shell script in 80 by 12 cells, with everfind as `$E` and on `PATH`. The pane
    /// outlives it.
    pub fn open<'a>(tree: &'a Tree, script: &str) -> Pane<'a> {
        Pane::sized(tree, (80, 12), script)
    }

    /// The same in so many columns and lines.
    pub fn sized<'a>(tree: &'a Tree, (columns, lines): (u16, u16), script: &str) -> Pane<'a> {
        let pane = Pane(tree);
        let script = format!("PATH=$B:$PATH; {script}; echo \"status $?\"; read line");
        let size = [format!("-x{columns}"), format!("-y{lines}")];
        let mut tmux = pane.tmux(&["new-session", "-d", &size[0], &size[1], "sh", "-c", &script]);
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME", "VISUAL", "EDITOR"] {
            tmux.env_remove(name);
        }
        tmux.env("E", EVERFIND).env("B", Path::new(EVERFIND).parent().unwrap());
        let started = tmux.env("SSH_CONNECTION", "none").env("HOME", tree.root()).status();
        assert!(started.expect("these tests need tmux").success());
        pane
    }

    /// A command for this pane's server.
    pub fn tmux(&self, arguments: &[&str]) -> Command {
        let mut tmux = self.0.program("tmux");
        tmux.env_remove("TMUX").args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.outside("tmux"));
        tmux.args(arguments);
        tmux
    }

    /// Types keys, by tmux's names for them, and words.
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&["send-keys"]).args(keys).run().success();
    }

    /// The screen, once it holds `text`.
    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        self.shows_that(&format!("{text:?}"), |screen| screen.contains(text))
    }

    /// The screen, once it passes `test`.
    #[track_caller]
    pub fn shows_that(&self, what: &str, test: impl Fn(&str) -> bool) -> String {
        let mut screen = String::new();
        wait_until(&format!("the screen shows {what}"), || {
            let now = self.tmux(&["capture-pane", "-p", "-J"]).run().success().stdout;
            if now != screen {
                println!("{now}");
            }
            screen = now;
            test(&screen)
        });
        screen
    }

    /// Whether some text is red.
    pub fn has_colour(&self) -> bool {
        self.tmux(&["capture-pane", "-p", "-e"]).run().stdout.contains("\x1b[31m")
    }

    /// Whether it is on the other screen, reports the mouse, and shows the cursor.
    pub fn modes(&self) -> String {
        let modes = "#{alternate_on} #{mouse_any_flag} #{cursor_flag}";
        self.tmux(&["display-message", "-p", modes]).run().stdout.trim().to_owned()
    }
}

impl Drop for Pane<'_> {
    fn drop(&mut self) {
        let _ = self.tmux(&["kill-server"]).output();
    }
}
