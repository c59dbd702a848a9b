//! A row of any table, and what takes something from each.

use crate::Fault;
use crate::ids::Tokens;
use crate::text::numbers::finite;

/// One row of any table.
pub(crate) trait Row {
    /// Its line in the part being read, if the table is text.
    fn line(&self) -> Option<u64>;

    /// A cell as text, which is empty if the cell is blank.
    fn text(&mut self, column: usize) -> &[u8];

    fn is_blank(&self, column: usize) -> bool;

    /// A cell that must hold an id.
    fn id(&mut self, column: usize) -> Result<&[u8], Fault>;

    /// A cell that must hold a number; `what` says what that is.
    fn number(&mut self, column: usize, what: &'static str) -> Result<f64, Fault>;

    #[inline(always)]
    fn finite(&mut self, column: usize, what: &'static str) -> Result<f64, Fault> {
        finite(self.number(column, what)?, what)
    }

    #[inline(always)]
    fn push_id(&mut self, column: usize, ids: &mut Tokens) -> Result<(), Fault> {
        ids.push(self.id(column)?)
    }

    /// A cell that holds a list of numbers, if it does.
    #[inline(always)]
    fn list(&self, _column: usize) -> Option<&[f64]> {
        None
    }
}

/// Takes what it needs from rows. Parts of a table are read in parallel, and handed over in order.
pub(crate) trait Reader: Sync {
    type Chunk: Send;

    /// The columns that it looks at; a typed table decodes no others.
    fn columns(&self) -> Vec<usize>;

    fn start(&self) -> Self::Chunk;

    fn read(&self, row: &mut impl Row, part: &mut Self::Chunk) -> Result<(), Fault>;
}
