//! The eigenvectors that are done, and keeping Lanczos's blocks orthogonal to them and to each other.

use faer::{Mat, MatRef};

use super::basis::width;
use super::block::{Block, combine, gram};
use super::pencil::{Goal, Modes, Pencil};
use super::small::{Axes, product};
use crate::{Estimate, Result};

/// Squared extents in a block: from the first up one pass leaves it orthonormal, and under the second
/// they are rounding noise.
const SOUND_EXTENT: f64 = 1e-2;
const LEAST_EXTENT: f64 = 1e-14;
const MOST_PASSES: usize = 8;

pub(super) struct Locked<'a> {
    pencil: &'a Pencil<'a>,
    /// The constant vector if it is an eigenvector, and then those found, padded with zeros.
    blocks: Vec<Block<f64>>,
    /// How many vectors each of the later blocks has.
    counts: Vec<usize>,
    /// The eigenvalues found.
    pub values: Vec<Estimate>,
    /// The relative residual of each.
    pub tilts: Vec<f64>,
    seed: u64,
}

impl<'a> Locked<'a> {
    pub fn new(pencil: &'a Pencil<'a>) -> Result<Self> {
        let mut blocks = Vec::new();
        if pencil.zeros() > 0 {
            let mut constant = Block::zeroed(pencil.masses.len(), 1)?;
            constant.values.fill(pencil.masses.iter().sum::<f64>().sqrt().recip());
            blocks.push(constant);
        }
        let seed = pencil.settings.seed;
        Ok(Self { pencil, blocks, counts: Vec::new(), values: Vec::new(), tilts: Vec::new(), seed })
    }

    /// Adds the combinations `weights` of the basis to the vectors.
    pub fn add_vectors(&mut self, basis: &[Block<f64>], weights: MatRef<'_, f64>) -> Result<()> {
        let (count, width) = (weights.ncols(), width(weights.ncols()));
        let mut block = [Block::zeroed(self.pencil.masses.len(), width)?];
        let mut padded = Mat::zeros(width + weights.nrows(), width);
        padded.submatrix_mut(width, 0, weights.nrows(), count).copy_from(weights);
        combine(&mut block, &Vec::from_iter(basis), padded.as_ref());
        self.blocks.extend(block);
        self.counts.push(count);
        Ok(())
    }

    pub fn into_modes(self, goal: Goal) -> Modes {
        let mut modes = Modes { values: self.values, vectors: Vec::new() };
        if goal != Goal::Values {
            modes.take_vectors(
                &Vec::from_iter(self.blocks[self.pencil.zeros()..].iter().zip(self.counts)),
                1.0,
            );
        }
        modes
    }

    /// Makes the columns from `first` on random, and of about unit length.
    pub fn scramble(&mut self, block: &mut Block<f64>, first: usize) {
        let masses = &self.pencil.masses;
        self.seed = self.seed.wrapping_add(1);
        block.scramble(first..block.width, self.seed, |row| (3.0 / masses.len() as f64 / masses[row]).sqrt());
    }

    /// Makes `block` orthonormal, and orthogonal to the locked vectors and to `basis`, of which only the
    /// blocks from `coupled` on overlap with it by more than rounding. Returns the weights that give the
    /// old block from the locked vectors, the basis and the new block; `None` after an overflow.
    /// Inner products that are off by under `slack` are let be.
    pub fn orthonormalise(
        &mut self,
        block: &mut Block<f64>,
        basis: &[Block<f64>],
        coupled: usize,
        slack: f64,
    ) -> Option<Mat<f64>> {
        let (pencil, width) = (self.pencil, block.width);
        let locked: usize = self.blocks.iter().map(|block| block.width).sum();
        let known = locked + basis.len() * width;
        let mut weights = Mat::from_fn(known + width, width, |i, j| f64::from(i == known + j));
        for pass in 0..MOST_PASSES {
            let skipped = if pass == 0 { coupled } else { 0 };
            let against: Vec<_> = self.blocks.iter().chain(&basis[skipped..]).collect();
            let all = [&against[..], &[block]].concat();
            let products = gram(&all, &[(block, Some(&pencil.masses))], pencil.settings.simd);
            let (overlap, own) = products.split_at_row(products.nrows() - width);
            // A solve magnifies what is left of the constant, by up to √n.
            let constant = overlap.subrows(0, pencil.zeros()).norm_max() * (block.rows() as f64).sqrt();
            let skew = (own - Mat::<f64>::identity(width, width)).norm_max();
            if skipped == 0 && [constant, skew, overlap.norm_max()].iter().all(|&fault| fault < slack) {
                return Some(weights);
            }
            // What is left after projection has the inner products WᵀW − CᵀC.
            let rest = own - product(overlap.transpose(), overlap);
            let mut axes = Axes::new(rest.as_ref(), |column| own[(column, column)])?;
            let real = axes.extents.partition_point(|&extent| extent > LEAST_EXTENT);
            axes.extents[real..].fill(LEAST_EXTENT);
            let (whitening, so_far) = (axes.whitening(width), weights.subrows(known, width).to_owned());
            let removed = -product(overlap, whitening.as_ref());
            combine(std::slice::from_mut(block), &against, faer::concat![[whitening], [removed]].as_ref());

            for (row, gained) in product(overlap, so_far.as_ref()).row_iter().enumerate() {
                let mut row = weights.row_mut(if row < locked { row } else { row + skipped * width });
                row += gained;
            }
            weights.subrows_mut(known, width).copy_from(product(axes.colouring().as_ref(), so_far.as_ref()));
            if skipped == 0 && axes.extents[width - 1] >= SOUND_EXTENT {
                return Some(weights);
            }
            // Directions that are still missing after three passes weigh nothing: the Krylov space has closed.
            if pass >= 2 && real < width {
                self.scramble(block, real);
                weights.subrows_mut(known + real, width - real).fill(0.0);
            }
        }
        None
    }
}
