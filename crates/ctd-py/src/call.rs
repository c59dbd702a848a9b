//! Runs work on a thread pool, while the calling thread lets go of the GIL and watches for Ctrl-C.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use ctd::io::Ids;
use ctd::{Event, Monitor, Narrator, Remark, Spelling};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Outcome;
use crate::sharing::Shift;

/// Signals and progress are attended to this often: too soon for a person to notice.
const PATIENCE: Duration = Duration::from_millis(50);

/// Where work runs and who hears of it: an object with `threads`, `shift`, `note` and `advance`.
#[derive(FromPyObject)]
pub struct Call<'py>(pub Bound<'py, PyAny>);

/// What the work has said since Python last heard.
#[derive(Default)]
struct News {
    narrator: Narrator,
    remarks: Vec<String>,
    task: String,
    has_advanced: bool,
}

#[derive(Default)]
struct Line {
    news: Mutex<News>,
    is_cancelled: AtomicBool,
    /// A machine that does a part cannot say how long the whole will take.
    is_shared: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    fn hear(&self, event: Event<'_>) -> ControlFlow<()> {
        if event != Event::Advanced(0) {
            let news = &mut *lock(&self.news);
            match news.narrator.hear(event) {
                Some(Remark::Forecast(_)) if self.is_shared => {}
                Some(Remark::Note(text) | Remark::Forecast(text)) => {
                    news.remarks.push(text.spelled(Spelling::Keywords));
                }
                _ => {}
            }
            if let Event::Started { task, .. } = event {
                news.task = task.into();
            }
            news.has_advanced |= matches!(event, Event::Started { .. } | Event::Advanced(_));
        }
        if self.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn pass_on(&self, listener: &Bound<'_, PyAny>) -> PyResult<()> {
        // The work goes on while the listener runs, so the lock is let go first.
        let mut news = lock(&self.news);
        let (done, steps) = news.narrator.progress();
        let progress = std::mem::take(&mut news.has_advanced).then(|| (news.task.clone(), done, steps));
        let remarks = std::mem::take(&mut news.remarks);
        drop(news);
        remarks.into_iter().try_for_each(|remark| listener.call_method1("note", (remark,)).map(drop))?;
        progress.map(|progress| listener.call_method1("advance", progress)).transpose().map(drop)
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
        let shift: Option<Bound<'_, Shift>> = self.0.getattr("shift")?.extract()?;
        let (py, line) = (self.0.py(), Arc::new(Line { is_shared: shift.is_some(), ..Line::default() }));
        let (sender, mut receiver) = mpsc::channel();
        let far_end = line.clone();
        let monitor = Monitor::new(move |event| far_end.hear(event));
        let monitor = shift.iter().fold(monitor, |monitor, shift| monitor.with_crew(shift.get().0.clone()));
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
