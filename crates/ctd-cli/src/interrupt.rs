//! Ends the process on Ctrl-C or SIGTERM, whatever it is busy with, and leaves no unfinished file.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::console::Console;
use crate::{Failure, Result};

/// A signal handler may only set a flag, which is looked at this often: too soon for a person to notice.
const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct Interrupts {
    /// The signal that has come, or zero.
    signal: Arc<AtomicUsize>,
    console: Console,
}

/// Starts a thread that obeys signals.
pub fn watch(console: Console) -> Result<Interrupts> {
    let interrupts = Interrupts { signal: Arc::default(), console };
    let watcher = interrupts.clone();
    let start = || {
        for signal in [SIGINT, SIGTERM] {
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

impl Interrupts {
    /// Ends the process if a signal has come.
    pub fn obey(&self) {
        static ENDING: Once = Once::new();
        let signal = self.signal.load(SeqCst) as i32;
        if signal == 0 {
            return;
        }
        ENDING.call_once(|| {
            ctd::io::remove_unfinished_files();
            self.console.last_words(if signal == SIGINT { "ctd: interrupted" } else { "ctd: terminated" });
            // Dying of the signal, rather than exiting, is what stops a shell's loop too.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    }
}
