//! Random signs that depend only on a key and an index, so that any of them can be drawn alone.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::Result;
use crate::support::simd::{Lanes, Real};

/// Random potentials are drawn this many at a time: one cache line for each node.
pub const BLOCK: usize = 16;

/// One node's potentials in a block.
pub(crate) type Draws = Lanes<f32, BLOCK>;

/// Writes a block of potentials z with E[zzᵀ] = G, one row for each position, from the given signs.
pub(crate) type Draw<'a> = Box<dyn FnMut(Signs, &mut [Draws]) -> Result<()> + Send + 'a>;

/// An endless table of signs, with [`BLOCK`] in a row.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Signs(pub u64);

impl Signs {
    /// SplitMix64 adds this to its state at each step, so a multiple of it skips ahead.
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

    /// The random bits that row `index` is made from.
    #[inline(always)]
    pub fn bits(self, index: u64) -> u64 {
        SplitMix64::seed_from_u64(self.0.wrapping_add(index.wrapping_mul(Self::STEP))).next_u64()
    }

    /// An independent table for each `index`.
    pub fn branch(self, index: u64) -> Self {
        Self(self.bits(index))
    }

    /// ±`size` by the signs of row `index`, from lane `first` on.
    #[inline(always)]
    pub fn times<T: Real, const N: usize>(self, index: usize, first: usize, size: f64) -> Lanes<T, N> {
        let (bits, plus, minus) = ((self.bits(index as u64) >> first) as u32, T::of(size), T::of(-size));
        Lanes::from_fn(
            #[inline(always)]
            |lane| if bits & (1 << lane) == 0 { plus } else { minus },
        )
    }
}
