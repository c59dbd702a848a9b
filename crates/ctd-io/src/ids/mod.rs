//! Node ids: the text that users know, and the index that the graph knows.

mod aliases;
mod alike;
mod list;
mod lookup;
mod names;
mod numbering;
mod scheme;
mod sets;
mod stored;
mod table;

pub use list::IdList;
pub use lookup::Ids;
pub(crate) use names::{Names, distinct};
pub(crate) use numbering::{Numbering, Tokens};
pub(crate) use scheme::Scheme;
pub use scheme::Side;
pub(crate) use sets::{Membership, NodeSets};
pub(crate) use table::{Interner, Strings};
