//! Random potentials by half a solve:  z = F⁻ᵀD^-½q  has  E[zzᵀ] = F⁻ᵀD⁻¹F⁻¹ = G.
//!
//! A node's potential depends only on its ancestors, so the other supernodes are skipped. Every share
//! is positive and they sum to 1, so single precision loses only a few roundings of each potential.

use super::Cholesky;
use super::cut::ABOVE;
use super::symbolic::Supernode;
use crate::Monitor;
use crate::solver::Position;
use crate::solver::signs::{Draw, Draws, Signs};

/// Columns of a panel that are summed together: their sums fill half of AVX2's registers.
const TOGETHER: usize = 4;

/// Supernodes between two chances to cancel.
const STRETCH: usize = 1 << 12;

impl Cholesky {
    /// A way to draw at the `wanted` positions, leaving out what lies below the `cut` of the tree.
    pub fn random_potentials(&self, wanted: &[bool], cut: u32, monitor: Monitor) -> Draw<'_> {
        let positions = (0..).map(Position).zip(wanted).filter(|&(_, &wanted)| wanted);
        let mut seen = vec![false; self.structure.supernodes.len()];
        let needed = self.ancestors(positions.map(|(position, _)| position), &mut seen);
        let cells = self.cells(cut);
        let is_above =
            |supernode: &Supernode| cells[self.structure.owners[supernode.first as usize] as usize] == ABOVE;
        let needed: Vec<_> = needed.into_iter().map(|supernode| (supernode, is_above(supernode))).collect();
        let mut front = Vec::new();
        Box::new(move |signs, z| {
            for stretch in needed.rchunks(STRETCH) {
                monitor.check()?;
                self.simd.run(
                    #[inline(always)]
                    || {
                        for &(supernode, is_above) in stretch.iter().rev() {
                            self.descend(supernode, is_above.then_some(signs), &mut front, z);
                        }
                    },
                );
            }
            Ok(())
        })
    }

    /// z₁ ← TᵀD^-½q + Wᵀz₂ for one supernode; q is zero without `signs`.
    #[inline(always)]
    fn descend(&self, supernode: &Supernode, signs: Option<Signs>, front: &mut Vec<Draws>, z: &mut [Draws]) {
        let (panel, rows) = (&self.panels[supernode.panel()], &self.structure.rows[supernode.rows()]);
        let (width, size) = (supernode.width(), supernode.front());
        if front.len() < size {
            front.resize(size, Draws::zero());
        }
        let front = &mut front[..size];
        for (j, position) in supernode.columns().enumerate() {
            front[j] = match signs {
                Some(signs) => signs.times(position, 0, panel[j * (size + 1)].sqrt()),
                None => Draws::zero(),
            };
        }
        for (gathered, &row) in front[width..].iter_mut().zip(rows) {
            *gathered = z[row as usize];
        }
        let (own, grouped) = (&mut z[supernode.columns()], width - width % TOGETHER);
        for j in (0..grouped).step_by(TOGETHER) {
            sum_columns::<TOGETHER>(&panel[j * size..], j, front, own);
        }
        for j in grouped..width {
            sum_columns::<1>(&panel[j * size..], j, front, own);
        }
    }
}

/// Multiplies `front` by the `N` columns of a panel from `first` on, whose diagonal counts as 1.
#[inline(always)]
fn sum_columns<const N: usize>(columns: &[f64], first: usize, front: &[Draws], own: &mut [Draws]) {
    let (size, later) = (front.len(), &front[first + N..]);
    let shares: [&[f64]; N] = std::array::from_fn(|j| &columns[j * size + first + N..][..later.len()]);
    let mut sums = [Draws::zero(); N];
    for (i, &potential) in later.iter().enumerate() {
        for j in 0..N {
            sums[j] += potential * shares[j][i] as f32;
        }
    }
    for (j, mut sum) in std::hint::black_box(sums).into_iter().enumerate() {
        for i in first + j + 1..first + N {
            sum += front[i] * columns[j * size + i] as f32;
        }
        own[first + j] = sum + front[first + j];
    }
}
