//! A dense block of G by forward substitution alone:  G = YᵀD⁻¹Y  with  Y = F⁻¹E.
//!
//! A column of Y lives on one path to the root, so each entry sums over its nodes' common ancestors. No term is negative.

use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::{Cholesky, paths};
use crate::solver::Position;
use crate::support::dense::{multiply, whole};
use crate::{Job, Result};

/// The nodes that climb together, and the side of one task's square.
const BATCH: usize = 192;

/// D^-½ Y in one supernode, for the columns of a batch that pass through it. Those come in a row.
struct Passage {
    /// The supernode's first position.
    position: u32,
    first: usize,
    count: usize,
    values: Vec<f64>,
}

impl Passage {
    fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.values.len() / self.count, self.count)
    }
}

impl Cholesky {
    /// The lower triangle of G on `nodes`, which ascend.
    pub fn block(&self, nodes: &[Position], job: &Job) -> Result<Mat<f64>> {
        let climb = |batch| job.monitor.check().map(|()| self.passages(batch));
        let batches: Vec<Vec<Passage>> =
            nodes.par_chunks(BATCH).with_max_len(1).map(climb).collect::<Result<_>>()?;
        let mut block = Mat::zeros(nodes.len(), nodes.len());
        let (mut rest, mut strips) = (block.as_mut(), Vec::new());
        for batch in nodes.chunks(BATCH) {
            let strip;
            (strip, rest) = rest.split_at_col_mut(batch.len());
            strips.push(strip);
        }
        strips.into_par_iter().with_max_len(1).enumerate().try_for_each(|(column, mut strip)| {
            for (row, left) in batches.iter().enumerate().skip(column) {
                add_common(strip.as_mut().get_mut(row * BATCH.., ..), left, &batches[column]);
            }
            job.monitor.check()
        })?;
        Ok(block)
    }

    fn passages(&self, nodes: &[Position]) -> Vec<Passage> {
        let (ends, mut passages) =
            (nodes.iter().zip(0..).map(|(node, column)| (node.0, column, 1.0)).collect(), Vec::new());
        paths::climb(
            &self.structure,
            &self.panels,
            ends,
            nodes.len(),
            &|_| true,
            |supernode, columns, passed| {
                let mut values = passed.to_vec();
                for (j, row) in values.chunks_exact_mut(columns.len()).enumerate() {
                    let root = self.panels[supernode.panel().start + j * (supernode.front() + 1)].sqrt();
                    row.iter_mut().for_each(|y| *y *= root);
                }
                passages.push(Passage {
                    position: supernode.first,
                    first: columns[0] as usize,
                    count: columns.len(),
                    values,
                });
            },
        );
        passages
    }
}

/// Adds the products of the passages that two batches have in the same supernodes.
fn add_common(mut square: MatMut<'_, f64>, left: &[Passage], right: &[Passage]) {
    for own in left {
        if let Ok(found) = right.binary_search_by_key(&own.position, |passage| passage.position) {
            let other = &right[found];
            let target = square.as_mut().submatrix_mut(own.first, other.first, own.count, other.count);
            multiply(target, Accum::Add, whole(own.matrix().transpose()), whole(other.matrix()));
        }
    }
}
