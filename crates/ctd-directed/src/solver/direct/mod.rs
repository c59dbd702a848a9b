//! The supernodal LU. Nothing in it is subtracted, so rare events keep their digits.

mod factor;
mod hubs;
mod paths;

pub(super) use factor::{Carried, Direct};
