//! Which of a computation's events a person should hear of.

use std::time::Instant;

use ctd_approx::Size;
use ctd_core::{Event, Message, message, setting};

/// Work that is expected to take this many seconds is announced.
const LONG_SECONDS: f64 = 10.0;

/// A sketch is suggested where it is this many times quicker.
const FAR_QUICKER: f64 = 4.0;

/// A later forecast is announced only if it is this many times the last.
const SURPRISE: f64 = 2.0;

/// A task's own pace is trusted over its forecast once it has been watched for this many seconds.
const WATCHED_SECONDS: f64 = 2.0;

/// Something to tell the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// A doubt, or a choice that was made for them.
    Note(Message),
    /// How long the work will take.
    Forecast(Message),
}

/// Follows the [events](Event) of one run. It passes each note on once, and announces long work.
#[derive(Debug)]
pub struct Narrator {
    started: Instant,
    notes: Vec<Message>,
    /// The longest forecast that has been announced.
    announced: f64,
    task: Pace,
}

/// How far the present task has come.
#[derive(Clone, Copy, Debug, Default)]
struct Pace {
    steps: u64,
    done: u64,
    /// When its first steps were done, and how many those were: they also pay for setting up.
    first: Option<(f64, u64)>,
}

impl Default for Narrator {
    fn default() -> Self {
        Self { started: Instant::now(), notes: Vec::new(), announced: 0.0, task: Pace::default() }
    }
}

impl Narrator {
    /// What to say of `event`, if anything.
    pub fn hear(&mut self, event: Event<'_>) -> Option<Remark> {
        self.hear_at(event, self.started.elapsed().as_secs_f64())
    }

    /// The notes so far.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The present task's steps that are done, and all its steps.
    pub fn progress(&self) -> (u64, u64) {
        (self.task.done, self.task.steps)
    }

    /// The seconds that the present task still needs, once its pace shows that.
    pub fn seconds_left(&self) -> Option<f64> {
        self.task.seconds_left(self.started.elapsed().as_secs_f64())
    }

    fn hear_at(&mut self, event: Event<'_>, now: f64) -> Option<Remark> {
        let (left, with_sketch) = match event {
            Event::Note(note) if !self.notes.contains(note) => {
                self.notes.push(note.clone());
                return Some(Remark::Note(note.clone()));
            }
            Event::Forecast { seconds, with_sketch } => (seconds, with_sketch),
            Event::Started { steps, seconds, .. } => {
                self.task = Pace { steps, ..Pace::default() };
                (seconds, None)
            }
            Event::Advanced(steps @ 1..) => {
                self.task.done = self.task.steps.min(self.task.done + steps);
                self.task.first.get_or_insert((now, self.task.done));
                (self.task.seconds_left(now)?, None)
            }
            _ => return None,
        };
        let seconds = now + left;
        let is_news = self.announced == 0.0 || left > SURPRISE * self.announced;
        (seconds >= LONG_SECONDS && is_news).then(|| {
            self.announced = seconds;
            let rough = setting::ERROR.number(Size::DEFAULT_ERROR);
            Remark::Forecast(match with_sketch.map(|left| now + left) {
                Some(sketch) if sketch * FAR_QUICKER <= seconds => {
                    message!(
                        "this will take about {}; with {}, about {}",
                        roughly(seconds),
                        rough,
                        roughly(sketch)
                    )
                }
                _ => message!("this will take about {}", roughly(seconds)),
            })
        })
    }
}

impl Pace {
    fn seconds_left(self, now: f64) -> Option<f64> {
        let (since, before) = self.first.filter(|&(since, _)| now - since >= WATCHED_SECONDS)?;
        (self.done > before)
            .then(|| (now - since) * (self.steps - self.done) as f64 / (self.done - before) as f64)
    }
}

/// A duration in the largest unit of which it has at least two.
fn roughly(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3_600.0, "hours"), (60.0, "minutes")];
    let (length, unit) = units.into_iter().find(|unit| seconds >= 2.0 * unit.0).unwrap_or((1.0, "s"));
    format!("{:.0} {unit}", (seconds / length).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said of events that come at these times.
    fn said<'a>(events: impl IntoIterator<Item = (f64, Event<'a>)>) -> Vec<String> {
        let mut narrator = Narrator::default();
        let remarks = events.into_iter().filter_map(|(now, event)| narrator.hear_at(event, now));
        remarks.map(|(Remark::Note(text) | Remark::Forecast(text))| text.to_string()).collect()
    }

    #[test]
    fn a_sketch_is_suggested_only_where_it_is_far_quicker() {
        let forecast = |seconds, with_sketch| said([(0.0, Event::Forecast { seconds, with_sketch })]);
        let suggested = "this will take about 12 hours; with --error 0.05, about 14 s";
        assert_eq!(forecast(43_000.0, Some(14.2)), [suggested]);
        assert_eq!(forecast(200.0, Some(100.0)), ["this will take about 3 minutes"]);
        assert!(forecast(9.0, None).is_empty());
    }

    #[test]
    fn a_task_that_is_slower_than_its_forecast_is_announced_once_by_its_pace() {
        let start = (0.0, Event::Started { task: "solving", steps: 100, seconds: 1.0 });
        let steps = (1..=100).map(|step| (0.5 * f64::from(step), Event::Advanced(1)));
        assert_eq!(said([start].into_iter().chain(steps)), ["this will take about 50 s"]);
    }

    #[test]
    fn a_note_is_passed_on_once() {
        let note = &Message::from("look");
        assert_eq!(said([(0.0, Event::Note(note)); 2]), ["look"]);
    }
}
