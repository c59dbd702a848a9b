//! Runs work on a thread pool, while the calling thread lets go of the GIL and watches for Ctrl-C.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use ctd::io::Ids;
use ctd::{Event, Monitor};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::{Outcome, in_python_words};

/// Signals and progress are attended to this often: too soon for a person to notice.
const PATIENCE: Duration = Duration::from_millis(50);

/// Where work runs and who hears of it: an object with `threads`, `note`, `forecast` and `advance`.
#[derive(FromPyObject)]
pub struct Call<'py>(pub Bound<'py, PyAny>);

/// What the work has said since Python last heard.
#[derive(Default)]
struct News {
    notes: Vec<String>,
    forecast: Option<(f64, Option<f64>)>,
    /// The task, its steps that are done, and all its steps.
    progress: (String, u64, u64),
    has_advanced: bool,
}

#[derive(Default)]
struct Line {
    news: Mutex<News>,
    is_cancelled: AtomicBool,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    fn hear(&self, event: Event<'_>) -> ControlFlow<()> {
        if event != Event::Advanced(0) {
            let news = &mut *lock(&self.news);
            match event {
                Event::Note(text) => news.notes.push(in_python_words(text)),
                Event::Forecast { seconds, with_sketch } => news.forecast = Some((seconds, with_sketch)),
                Event::Started { task, steps, .. } => news.progress = (task.into(), 0, steps),
                Event::Advanced(steps) => news.progress.1 = news.progress.2.min(news.progress.1 + steps),
            }
            news.has_advanced |= matches!(event, Event::Started { .. } | Event::Advanced(_));
        }
        if self.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn pass_on(&self, listener: &Bound<'_, PyAny>) -> PyResult<()> {
        let News { notes, forecast, progress, has_advanced } = {
            let news = &mut *lock(&self.news);
            std::mem::replace(news, News { progress: news.progress.clone(), ..News::default() })
        };
        notes.into_iter().try_for_each(|note| listener.call_method1("note", (note,)).map(drop))?;
        forecast.map(|forecast| listener.call_method1("forecast", forecast)).transpose()?;
        has_advanced.then(|| listener.call_method1("advance", progress)).transpose().map(drop)
    }
}

/// This process's pool of `threads` threads, or of one for each core if that is 0.
///
/// A forked child has none of its parent's threads, so it makes its own pools, and rayon's global one is
/// never used. The lock is held only with the GIL, and so never during a fork.
fn pool(_: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let (mut pools, key) = (lock(&POOLS), (std::process::id(), threads));
    if let Some(pool) = pools.get(&key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|cause| PyRuntimeError::new_err(format!("{cause}; pass fewer threads")))?;
    Ok(pools.entry(key).or_insert(Arc::new(pool)).clone())
}

impl Call<'_> {
    /// Runs `work`, whose errors name nodes by `ids`.
    ///
    /// An exception from a signal or from the listener is raised at once. The work owns all that it uses,
    /// so it is left to stop by itself when it next looks at its monitor.
    pub fn run<T: Send + 'static>(
        &self,
        ids: Option<&Ids>,
        work: impl FnOnce(Monitor) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let (py, line) = (self.0.py(), Arc::new(Line::default()));
        let (sender, mut receiver) = mpsc::channel();
        let far_end = line.clone();
        let monitor = Monitor::new(move |event| far_end.hear(event));
        pool(py, self.0.getattr("threads")?.extract()?)?
            .spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(monitor)))));
        loop {
            let receiver = &mut receiver;
            let ended = py.detach(move || receiver.recv_timeout(PATIENCE));
            py.check_signals()
                .and_then(|()| line.pass_on(&self.0))
                .inspect_err(|_| line.is_cancelled.store(true, Relaxed))?;
            if let Ok(ended) = ended {
                let outcome = ended.unwrap_or_else(|panic| resume_unwind(panic));
                return outcome.map_err(|failure| failure.into_exception(ids));
            }
        }
    }
}
