//! The right-hand sides of a block of systems.

use super::reduction::Injection;
use crate::support::simd::{Lanes, Real};

pub(super) enum Currents<'a, B, const N: usize> {
    /// What is left of a unit current between two nodes, for each of the first lanes.
    Pairs {
        pairs: &'a [Injection],
        /// For each, about the most that √(δᵀGδ) can be, where δ is as large as its currents.
        exposures: &'a [f64],
    },
    /// A current at every node.
    Everywhere {
        amounts: &'a [Lanes<B, N>],
        /// Energy already accounted for by exact elimination.
        known: Lanes<f64, N>,
    },
}

impl<B: Real, const N: usize> Currents<'_, B, N> {
    /// The energy that was spent before the core.
    pub fn known(&self) -> Lanes<f64, N> {
        match *self {
            Self::Pairs { pairs, .. } => {
                Lanes::from_fn(|lane| pairs.get(lane).map_or(0.0, |pair| pair.known))
            }
            Self::Everywhere { known, .. } => known,
        }
    }

    pub fn exposure(&self, lane: usize) -> f64 {
        if let Self::Pairs { exposures, .. } = self {
            exposures.get(lane).copied().unwrap_or(0.0)
        } else {
            0.0
        }
    }

    /// `vector` −= b · `scale`.
    #[inline(always)]
    pub fn subtract_from<T: Real>(&self, vector: &mut [Lanes<T, N>], scale: Lanes<f64, N>) {
        match *self {
            Self::Pairs { pairs, .. } => {
                for (lane, pair) in pairs.iter().enumerate() {
                    for &(node, amount) in &pair.currents {
                        let entry = &mut vector[node as usize].0[lane];
                        *entry = *entry - T::of(amount * scale.0[lane]);
                    }
                }
            }
            Self::Everywhere { amounts, .. } => {
                let scale = scale.cast::<B>();
                for (entry, &amount) in vector.iter_mut().zip(amounts) {
                    *entry -= (amount * scale).cast();
                }
            }
        }
    }

    /// bᵀx.
    #[inline(always)]
    pub fn product<X: Real>(&self, x: &[Lanes<X, N>]) -> Lanes<f64, N> {
        let mut product = Lanes::zero();
        match *self {
            Self::Pairs { pairs, .. } => {
                for (lane, pair) in pairs.iter().enumerate() {
                    let term = |&(node, amount): &(u32, f64)| amount * x[node as usize].0[lane].get();
                    product.0[lane] = pair.currents.iter().map(term).sum();
                }
            }
            Self::Everywhere { amounts, .. } => {
                for (amount, x) in amounts.iter().zip(x) {
                    product += amount.cast::<f64>() * x.cast();
                }
            }
        }
        product
    }
}
