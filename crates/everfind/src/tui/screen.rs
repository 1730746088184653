//! Takes over the terminal, and gives it back: at the end, on a panic and on a signal.

use std::io::{self, BufWriter, Stderr};
use std::sync::mpsc::Sender;
use std::thread;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};

/// What comes from the terminal.
pub enum Input {
    Event(event::Event),
    /// A signal, or the loss of the terminal.
    Quit,
}

pub struct Screen {
    pub terminal: Terminal<CrosstermBackend<BufWriter<Stderr>>>,
}

impl Screen {
    /// From now on, what the user does arrives in `events`.
    pub fn open<E: From<Input> + Send + 'static>(events: &Sender<E>) -> io::Result<Screen> {
        #[cfg(unix)]
        forward_signals(events.clone())?;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // The other threads would go on drawing over the message.
            std::process::exit(2);
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stderr()));
        let screen = Screen { terminal: Terminal::new(backend)? };
        terminal::enable_raw_mode()?;
        execute!(io::stderr(), EnterAlternateScreen, EnableMouseCapture)?;
        // An old Windows console lacks this, and a paste then arrives as keys.
        let _ = execute!(io::stderr(), EnableBracketedPaste);
        let events = events.clone();
        thread::spawn(move || {
            while let Ok(input) = event::read() {
                let _ = events.send(Input::Event(input).into());
            }
            events.send(Input::Quit.into())
        });
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let _ = execute!(io::stderr(), DisableBracketedPaste);
    let _ = execute!(io::stderr(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

#[cfg(unix)]
fn forward_signals<E: From<Input> + Send + 'static>(events: Sender<E>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || {
        for signal in &mut signals {
            // Once the view has closed, a signal means what it always does.
            if events.send(Input::Quit.into()).is_err() {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(())
}
