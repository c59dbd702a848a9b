//! Standard error: the account, forecasts and notes, and a progress bar on a terminal.

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ctd::{Event, Monitor};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is predicted to take this many seconds is announced.
const LONG_SECONDS: f64 = 10.0;
/// A sketch is suggested where it is this many times quicker.
const FAR_QUICKER: f64 = 4.0;
/// A later forecast is announced only if it is this many times the last.
const SURPRISE: f64 = 2.0;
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
    notes: Vec<String>,
    /// The longest forecast.
    seconds: f64,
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
            match event {
                Event::Forecast { seconds, with_sketch } => console.forecast(seconds, with_sketch),
                Event::Started { task, steps, seconds } => {
                    console.forecast(seconds, None);
                    console.start(task, steps);
                }
                Event::Advanced(0) => {}
                Event::Advanced(steps) => console.0.bar.iter().for_each(|bar| bar.inc(steps)),
                Event::Note(text) => console.note(text),
            }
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
    pub fn note(&self, text: &str) {
        let mut said = self.said();
        if !said.notes.iter().any(|note| note == text) {
            said.notes.push(text.into());
            self.say(&format!("note: {text}"));
        }
    }

    pub fn notes(&self) -> Vec<String> {
        self.said().notes.clone()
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

    fn forecast(&self, seconds: f64, with_sketch: Option<f64>) {
        if seconds < LONG_SECONDS {
            return;
        }
        let mut said = self.said();
        if seconds > SURPRISE * said.seconds {
            said.seconds = seconds;
            self.say(&forecast(seconds, with_sketch));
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

fn forecast(seconds: f64, with_sketch: Option<f64>) -> String {
    let advice = match with_sketch {
        Some(sketch) if sketch * FAR_QUICKER <= seconds => {
            format!("; with --error 0.05, about {}", roughly(sketch))
        }
        _ => String::new(),
    };
    format!("this will take about {}{advice}", roughly(seconds))
}

/// A duration in the largest unit of which it has at least two.
fn roughly(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3_600.0, "hours"), (60.0, "minutes")];
    let (length, unit) = units.into_iter().find(|unit| seconds >= 2.0 * unit.0).unwrap_or((1.0, "s"));
    format!("{:.0} {unit}", (seconds / length).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::forecast;

    #[test]
    fn a_sketch_is_suggested_only_where_it_is_far_quicker() {
        let suggested = "this will take about 12 hours; with --error 0.05, about 14 s";
        assert_eq!(forecast(43_000.0, Some(14.2)), suggested);
        assert_eq!(forecast(200.0, Some(100.0)), "this will take about 3 minutes");
        assert_eq!(forecast(90.0, None), "this will take about 90 s");
    }
}
