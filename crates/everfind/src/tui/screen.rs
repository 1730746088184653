//! Takes over the terminal, and gives it back: at the end, on a panic and on a signal.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::str::FromStr;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossterm::cursor::{self, MoveTo};
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, KeyCode, KeyEvent};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste, KeyModifiers};
use crossterm::execute;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use parking_lot::Mutex;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::{Rect, Size};
use ratatui::{Terminal, TerminalOptions, Viewport};

use super::tty;

/// How soon the thread that reads keys notices that the view has closed.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const MIN_LINES: u16 = 5;

/// What comes from the terminal.
pub enum Input {
    Event(event::Event),
    /// A signal, or the loss of the terminal.
    Quit,
}

/// The height of a view that lies below the prompt.
#[derive(Clone, Copy, Debug)]
pub enum Height {
    Lines(u16),
    Percent(u16),
}

impl FromStr for Height {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Height, Self::Err> {
        match (text.trim_end_matches('%').parse(), text.ends_with('%')) {
            (Ok(share @ 1..=100), true) => Ok(Height::Percent(share)),
            (Ok(lines @ 1..), false) => Ok(Height::Lines(lines)),
            _ => Err("give a number of lines or a share of the terminal, such as 15 or 40%"),
        }
    }
}

impl Height {
    /// One line stays for the prompt.
    fn lines(self, all: u16) -> u16 {
        let wanted = match self {
            Height::Lines(lines) => lines,
            Height::Percent(share) => (u32::from(all) * u32::from(share) / 100) as u16,
        };
        wanted.max(MIN_LINES).min(all.saturating_sub(1)).max(1)
    }
}

/// Where a view below the prompt lies.
#[derive(Clone, Copy)]
struct Inline {
    height: Height,
    terminal: Size,
    area: Rect,
    /// The column in which the line above was left unfinished, or 0.
    column: u16,
}

pub struct Screen {
    pub terminal: Terminal<CrosstermBackend<BufWriter<File>>>,
    /// The other threads hold it weakly, and so learn when the view has closed.
    inline: Arc<Mutex<Option<Inline>>>,
    reader: Option<JoinHandle<()>>,
}

impl Screen {
    /// Takes the whole screen. From now on, what the user does arrives in `events`.
    pub fn open<E: From<Input> + Send + 'static>(events: &Sender<E>) -> io::Result<Screen> {
        Screen::open_with(None, events)
    }

    /// The same, or with a `height` only so many lines below the cursor.
    pub fn open_with<E: From<Input> + Send + 'static>(
        height: Option<Height>,
        events: &Sender<E>,
    ) -> io::Result<Screen> {
        #[cfg(unix)]
        forward_signals(events.clone())?;
        let inline = height.map(make_room).transpose()?;
        let mut screen =
            Screen { terminal: canvas(inline)?, inline: Arc::new(inline.into()), reader: None };
        let (report, open) = (std::panic::take_hook(), Arc::downgrade(&screen.inline));
        std::panic::set_hook(Box::new(move |panic| {
            let _ = open.upgrade().map(|inline| restore(*inline.lock()));
            report(panic);
            // The other threads would go on drawing over the message.
            std::process::exit(2);
        }));
        terminal::enable_raw_mode()?;
        let output = screen.terminal.backend_mut();
        if inline.is_none() {
            execute!(output, EnterAlternateScreen)?;
        }
        execute!(output, EnableMouseCapture)?;
        // An old Windows console lacks this, and a paste then arrives as keys.
        let _ = execute!(output, EnableBracketedPaste);
        forward_typed_ahead(events)?;
        let (events, open) = (events.clone(), Arc::downgrade(&screen.inline));
        screen.reader = Some(thread::spawn(move || {
            let _ = forward_keys(&events, &open);
            let _ = events.send(Input::Quit.into());
        }));
        Ok(screen)
    }

    /// The part of the terminal that the next frame fills.
    pub fn area(&mut self) -> io::Result<Rect> {
        let (size, inline) = (self.terminal.size()?, *self.inline.lock());
        match inline {
            None => Ok(size.into()),
            Some(inline) if inline.terminal == size => Ok(inline.area),
            // The terminal has wrapped its lines anew, and nothing says where the view's went.
            Some(Inline { height, .. }) => {
                let area = Rect::new(0, 0, size.width, height.lines(size.height));
                let inline = Some(Inline { height, terminal: size, area, column: 0 });
                *self.inline.lock() = inline;
                execute!(self.terminal.backend_mut(), Clear(ClearType::All))?;
                self.terminal = canvas(inline)?;
                Ok(area)
            }
        }
    }

    /// Closes the view, and returns once no more keys are taken from the next program.
    pub fn hand_over(mut self) {
        let reader = self.reader.take();
        drop(self);
        let _ = reader.map(JoinHandle::join);
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = restore(*self.inline.lock());
    }
}

fn canvas(inline: Option<Inline>) -> io::Result<Terminal<CrosstermBackend<BufWriter<File>>>> {
    let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, tty::output()?));
    let viewport = inline.map_or(Viewport::Fullscreen, |inline| Viewport::Fixed(inline.area));
    Terminal::with_options(backend, TerminalOptions { viewport })
}

/// Scrolls the terminal until the view fits below the cursor.
fn make_room(height: Height) -> io::Result<Inline> {
    let (terminal, (column, row)) = (Size::from(terminal::size()?), tty::cursor_position()?);
    let (lines, skipped) = (height.lines(terminal.height), u16::from(column > 0));
    let top = row.saturating_add(skipped).min(terminal.height.saturating_sub(lines));
    let mut output = tty::output()?;
    output.write_all(&b"\n".repeat(usize::from(skipped + lines - 1)))?;
    execute!(output, MoveTo(0, top), Clear(ClearType::FromCursorDown))?;
    Ok(Inline { height, terminal, area: Rect::new(0, top, terminal.width, lines), column })
}

fn restore(inline: Option<Inline>) -> io::Result<()> {
    let cooked = terminal::disable_raw_mode();
    let mut output = tty::output()?;
    let _ = execute!(output, DisableBracketedPaste);
    let _ = execute!(output, DisableMouseCapture);
    match inline {
        None => execute!(output, LeaveAlternateScreen)?,
        Some(Inline { area, column, .. }) => {
            let before = MoveTo(column, area.y.saturating_sub((column > 0).into()));
            execute!(output, MoveTo(0, area.y), Clear(ClearType::FromCursorDown), before)?;
        }
    }
    execute!(output, cursor::Show).and(cooked)
}

/// A Return that was typed before the view opened arrives as Ctrl-J.
fn forward_typed_ahead<E: From<Input>>(events: &Sender<E>) -> io::Result<()> {
    let line_feed = KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL);
    while event::poll(Duration::from_millis(1))? {
        let input = match event::read()? {
            event::Event::Key(key) if key == line_feed => event::Event::Key(KeyCode::Enter.into()),
            input => input,
        };
        let _ = events.send(Input::Event(input).into());
    }
    Ok(())
}

fn forward_keys<E: From<Input>, T>(events: &Sender<E>, open: &Weak<T>) -> io::Result<()> {
    while open.strong_count() > 0 {
        if event::poll(POLL_INTERVAL)? {
            let _ = events.send(Input::Event(event::read()?).into());
        }
    }
    Ok(())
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
