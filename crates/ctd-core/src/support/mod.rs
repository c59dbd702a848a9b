//! Storage, threads, vector instructions and prices: what the algorithms stand on.

pub(crate) mod aligned;
pub(crate) mod array;
pub(crate) mod batch;
pub(crate) mod dense;
pub mod memory;
pub(crate) mod parallel;
pub mod prices;
pub(crate) mod simd;
pub mod store;
