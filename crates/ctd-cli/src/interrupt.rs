//! Ends the process when a signal asks for that, whatever it is busy with, and leaves no unfinished file.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use signal_hook::consts::signal::*;

use crate::console::Console;
use crate::failure::{Failure, Result};

/// A signal handler may only set a flag, which is looked at this often: too soon for a person to notice.
const PATIENCE: Duration = Duration::from_millis(20);

/// Those that end a process from outside: a terminal's keys and its closing, `kill`, and a batch system's limits.
#[cfg(unix)]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGXFSZ, SIGUSR1, SIGUSR2, SIGALRM];
#[cfg(not(unix))]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM];

#[derive(Clone)]
pub struct Interrupts {
    /// The signal that has come, or zero.
    signal: Arc<AtomicUsize>,
    console: Console,
}

/// Starts a thread that obeys signals, other than those that the parent has set to be ignored, as `nohup` does.
pub fn watch(console: Console) -> Result<Interrupts> {
    let interrupts = Interrupts { signal: Arc::default(), console };
    let watcher = interrupts.clone();
    let start = || {
        for &signal in SIGNALS.iter().filter(|&&signal| !is_ignored(signal)) {
            signal_hook::flag::register_usize(signal, watcher.signal.clone(), signal as usize)?;
        }
        thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(PATIENCE);
                watcher.obey();
            }
        })
    };
    start().map_err(|cause| Failure::Other(format!("cannot watch for interrupts: {cause}")))?;
    Ok(interrupts)
}

#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}

impl Interrupts {
    /// Ends the process if a signal has come.
    pub fn obey(&self) {
        static ENDING: Once = Once::new();
        let signal = self.signal.load(SeqCst) as c_int;
        if signal == 0 {
            return;
        }
        ENDING.call_once(|| {
            ctd::io::remove_unfinished_files();
            self.console.last_words(if signal == SIGINT { "ctd: interrupted" } else { "ctd: terminated" });
            // Dying of the signal is what stops a shell's loop too. A container's first process cannot.
            if std::process::id() != 1 {
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
            signal_hook::low_level::exit(128 + signal);
        });
    }
}
