//! The library as a program uses it.

mod batches;
mod clusters;
mod dense;
mod directed;
mod graphs;
mod planner;
mod queries;
mod rankings;
mod saved;
mod shifts;
mod sketches;
mod spectra;

#[track_caller]
fn assert_close(found: &[f64], right: &[f64]) {
    let close = |(found, right): (&f64, &f64)| found == right || (found - right).abs() <= 1e-6 * right.abs();
    assert!(found.len() == right.len() && found.iter().zip(right).all(close), "{found:?}, not {right:?}");
}
