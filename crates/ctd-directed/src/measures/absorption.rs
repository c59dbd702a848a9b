//! Which set a walk meets first.

use ctd_core::flows::{Absorption, Sets};
use ctd_core::{Error, Estimate, Job, Result};

use crate::chains::Chains;
use crate::solver::Scale;
use crate::sweep::Sweep;

impl Chains {
    /// Each node's chance of reaching each of `sets` before any other, within `job.error` of 1. They must not overlap.
    pub fn absorb(&self, sets: &Sets, job: &Job) -> Result<Absorption> {
        if sets.is_empty() {
            return Err(Error::Invalid("absorption needs at least one set".into()));
        }
        self.check_sets(sets, &[])?;
        let mut sweep = Sweep::new(self.workshop(), sets.len(), Scale::One)?;
        let mut owners = vec![None; self.graph().node_count()];
        for (members, set) in sets.iter().zip(0u32..) {
            for &node in members {
                if let Some(other) = owners[node as usize].replace(set) {
                    return Err(Error::Invalid(format!(
                        "node {node} is in sets {other} and {set}, which must not overlap"
                    )));
                }
                sweep.set(node, set as usize, Estimate::exact(1.0));
            }
        }
        let blocks = sweep.search.components(self.graph().nodes(), |node| owners[node as usize].is_some());
        sweep.solve(&blocks, |_| 0.0, "a chance of absorption", job)?;
        Ok(Absorption::new(sweep.values, sets.len(), job.error))
    }
}
