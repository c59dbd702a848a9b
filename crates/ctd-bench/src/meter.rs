//! The time and memory that a piece of work takes.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// How often memory is read. No large allocation is filled and freed faster.
const PERIOD: Duration = Duration::from_millis(10);

/// What some work cost.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// By the clock.
    pub seconds: f64,
    /// The most that the whole process had resident, the graph included.
    pub peak_bytes: u64,
}

/// Runs `work` while another thread watches the process's memory.
pub fn measure<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Usage), E> {
    let (done, finished) = channel::<()>();
    let watcher = std::thread::spawn(move || {
        let mut system = System::new();
        let mut peak = resident(&mut system);
        while finished.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(resident(&mut system));
        }
        peak.max(resident(&mut system))
    });
    let started = Instant::now();
    let result = work();
    let seconds = started.elapsed().as_secs_f64();
    drop(done);
    Ok((result?, Usage { seconds, peak_bytes: watcher.join().unwrap_or(0) }))
}

fn resident(system: &mut System) -> u64 {
    let Ok(own) = sysinfo::get_current_pid() else { return 0 };
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    system.process(own).map_or(0, sysinfo::Process::memory)
}
