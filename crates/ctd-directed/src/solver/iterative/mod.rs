//! A Krylov method on Λ, preconditioned by approximate Cholesky of its symmetric part S.
//!
//! It suits chains that are mildly directed. On long one-way cycles and strong drifts it fails, and says so.

mod balance;
mod columns;
mod flows;
mod forms;
mod orthomin;
mod system;

pub(super) use balance::Balanced;
pub(crate) use columns::Scale;
pub(super) use system::Iterative;
