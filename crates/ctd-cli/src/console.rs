//! Standard error: the account, forecasts and notes, and a progress bar on a terminal.

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ctd::{Event, Message, Monitor, Narrator, Remark};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const REDRAW: Duration = Duration::from_millis(120);

/// Clones share everything.
#[derive(Clone)]
pub struct Console(Arc<Shared>);

struct Shared {
    quiet: bool,
    bar: Option<ProgressBar>,
    cancelled: AtomicBool,
    said: Mutex<Said>,
}

#[derive(Default)]
struct Said {
    narrator: Narrator,
    /// The longest forecast.
    seconds: Option<f64>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let bar = (!quiet && std::io::stderr().is_terminal()).then(ProgressBar::new_spinner);
        bar.iter().for_each(|bar| bar.enable_steady_tick(REDRAW));
        Self(Arc::new(Shared { quiet, bar, cancelled: AtomicBool::new(false), said: Mutex::default() }))
    }

    /// A monitor that reports here.
    pub fn monitor(&self) -> Monitor {
        let console = self.clone();
        Monitor::new(move |event| {
            console.hear(event);
            if console.0.cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// Ends the work that is under way.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Prints a line of the account.
    pub fn say(&self, text: &str) {
        match &self.0.bar {
            _ if self.0.quiet => {}
            Some(bar) => bar.suspend(|| print(text)),
            None => print(text),
        }
    }

    /// Prints a line even when quiet.
    pub fn last_words(&self, text: &str) {
        self.hide_bar();
        print(text);
    }

    /// Prints a remark, unless it has been made already, and keeps it for the report.
    pub fn note(&self, text: impl Into<Message>) {
        self.hear(Event::Note(&text.into()));
    }

    pub fn notes_from(&self, notes: impl IntoIterator<Item: Into<Message>>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    pub fn notes(&self) -> Vec<String> {
        self.said().narrator.notes().iter().map(Message::to_string).collect()
    }

    pub fn forecast(&self) -> Option<f64> {
        self.said().seconds
    }

    /// Shows `task` in place of the last, with a bar if it has several steps.
    pub fn start(&self, task: &str, steps: u64) {
        let Some(bar) = self.0.bar.as_ref().filter(|bar| !bar.is_hidden()) else { return };
        let template = match steps {
            0 | 1 => "{prefix}{msg} {spinner}",
            _ => "{prefix}{msg} {bar:30} {percent}%, {eta} left",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
        bar.set_message(task.to_owned());
        bar.set_length(steps);
        bar.reset();
    }

    /// Says which part of the whole the coming tasks belong to.
    pub fn stage(&self, stage: &str) {
        self.0.bar.iter().for_each(|bar| bar.set_prefix(format!("{stage}: ")));
    }

    /// Removes the bar for good.
    pub fn hide_bar(&self) {
        if let Some(bar) = &self.0.bar {
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    fn hear(&self, event: Event<'_>) {
        match event {
            Event::Advanced(0) => return,
            Event::Advanced(steps) => self.0.bar.iter().for_each(|bar| bar.inc(steps)),
            Event::Started { task, steps, .. } => self.start(task, steps),
            _ => {}
        }
        let said = &mut *self.said();
        if let Event::Forecast { seconds, .. } = event {
            said.seconds = Some(seconds.max(said.seconds.unwrap_or(0.0)));
        }
        match said.narrator.hear(event) {
            Some(Remark::Note(note)) => self.say(&format!("note: {note}")),
            Some(Remark::Forecast(forecast)) => self.say(&forecast.to_string()),
            _ => {}
        }
    }

    fn said(&self) -> MutexGuard<'_, Said> {
        self.0.said.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A log that cannot be written is no reason to give up the work.
fn print(text: &str) {
    _ = std::io::stderr().write_all(format!("{text}\n").as_bytes());
}
