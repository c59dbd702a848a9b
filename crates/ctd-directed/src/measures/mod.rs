//! The questions that [`Chains`](crate::Chains) answers.

mod absorption;
mod nodes;
mod pairs;
mod passages;
mod sets;
mod sketches;
mod walks;
