//! Progress reports and cancellation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use crate::crew::Crew;
use crate::{Error, Message, Result};

/// What a computation tells its [`Monitor`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The whole job has been sized up, before most of it is done.
    Forecast {
        /// Its predicted duration on the current thread pool.
        seconds: f64,
        /// The same if an error of 0.05 were allowed, where a sketch could serve and is not in use.
        with_sketch: Option<f64>,
    },
    /// A stretch of work begins, and takes the place of the previous one.
    Started {
        /// What is being done, such as "solving".
        task: &'a str,
        /// How many steps it has.
        steps: u64,
        /// Its predicted duration on the current thread pool.
        seconds: f64,
    },
    /// This many more steps are done. Zero only offers a chance to cancel.
    Advanced(u64),
    /// Something that the user should hear, such as a choice forced by the memory limit.
    Note(&'a Message),
}

type Callback = dyn Fn(Event<'_>) -> ControlFlow<()> + Send + Sync;

/// A callback that hears of progress, from any thread, and may cancel. The default does neither.
#[derive(Clone, Default)]
pub struct Monitor {
    callback: Option<Arc<Callback>>,
    crew: Option<Arc<dyn Crew>>,
}

impl Monitor {
    /// Once `callback` returns `Break`, the computation ends with [`Error::Cancelled`].
    pub fn new(callback: impl Fn(Event<'_>) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { callback: Some(Arc::new(callback)), crew: None }
    }

    /// The same, which offers the computation's rounds to `crew`.
    pub fn with_crew(self, crew: Arc<dyn Crew>) -> Self {
        Self { crew: Some(crew), ..self }
    }

    /// The machines that share the computation, if any do.
    pub fn crew(&self) -> Option<&dyn Crew> {
        self.crew.as_deref()
    }

    /// How many machines would share a round that came now.
    pub fn machines(&self) -> usize {
        self.crew().map_or(1, Crew::size)
    }

    /// Announces `steps` steps that would take one thread `core_seconds` in all.
    pub fn start(&self, task: &str, steps: usize, core_seconds: f64) -> Result<()> {
        let seconds = core_seconds / cores();
        self.tell(Event::Started { task, steps: steps as u64, seconds })
    }

    /// Announces the seconds that the whole job would take one thread, and those with a sketch. Returns the
    /// first of these for the current thread pool.
    pub fn forecast(&self, core_seconds: f64, with_sketch: Option<f64>) -> Result<f64> {
        let (seconds, with_sketch) = (core_seconds / cores(), with_sketch.map(|seconds| seconds / cores()));
        self.tell(Event::Forecast { seconds, with_sketch }).map(|()| seconds)
    }

    /// Reports finished steps.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.tell(Event::Advanced(steps as u64))
    }

    /// Fails if the caller wants to stop.
    pub fn check(&self) -> Result<()> {
        self.advance(0)
    }

    /// Passes on a remark.
    pub fn note(&self, text: impl Into<Message>) -> Result<()> {
        self.tell(Event::Note(&text.into()))
    }

    /// A monitor for the inner steps of a task: it can cancel, but reports no progress and has no crew.
    pub fn muted(&self) -> Self {
        let Some(callback) = self.callback.clone() else { return Self::default() };
        Self::new(move |event| match event {
            Event::Note(_) => callback(event),
            _ => callback(Event::Advanced(0)),
        })
    }

    fn tell(&self, event: Event<'_>) -> Result<()> {
        match &self.callback {
            Some(callback) if callback(event).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}

/// The threads of the current pool that can run at once.
fn cores() -> f64 {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    rayon::current_num_threads().min(*CORES) as f64
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Monitor")
    }
}
