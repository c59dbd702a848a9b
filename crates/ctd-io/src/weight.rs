//! The numbers that an edge or a cell may have.

use crate::Fault;

/// Checks a value from a file, and inverts it if it is a resistance.
#[inline(always)]
pub(crate) fn conductance(value: f64, invert: bool) -> Result<f64, Fault> {
    match non_negative(value, if invert { "resistance" } else { "weight" })? {
        weight if !invert => Ok(weight),
        resistance if resistance.recip().is_finite() => Ok(resistance.recip()),
        _ => Err(Fault::ZeroResistance),
    }
}

/// The same for an edge. A loop of no length, as on the diagonal of a table of distances, is no edge.
#[inline(always)]
pub(crate) fn edge_conductance(
    value: f64,
    invert: bool,
    is_loop: impl FnOnce() -> bool,
) -> Result<f64, Fault> {
    conductance(value, invert).or_else(|fault| if value == 0.0 && is_loop() { Ok(0.0) } else { Err(fault) })
}

#[inline(always)]
pub(crate) fn non_negative(value: f64, what: &'static str) -> Result<f64, Fault> {
    if (0.0..f64::INFINITY).contains(&value) { Ok(value) } else { Err(Fault::BadValue { what, value }) }
}

/// Whether a sum of chances is 1, but for their rounding to two digits.
pub(crate) fn is_one(sum: f64) -> bool {
    (sum - 1.0).abs() <= 0.011
}
