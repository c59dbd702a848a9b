//! What the writers of all formats share.

use super::column::OutputRows;
use crate::Result;

/// A format's writer.
pub(super) trait Sink: Send {
    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Keeps the rows that wait to be written within about `bytes`, and returns the bytes that they may take.
    fn hold_at_most(&mut self, _bytes: u64) -> u64 {
        0
    }
}
