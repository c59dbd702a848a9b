//! Commutes and Kemeny's constant from a sketch, and from solves where it cannot serve.

use ctd_approx::{Reached, Sampled, Size};
use ctd_core::{Error, Estimate, Job, Measure, Pair, Result, Workload};

use super::pairs::{Way, finish, route};
use super::passages::settled;
use crate::accuracy::{fill, product};
use crate::chains::Chains;
use crate::solver::runs::Run;
use crate::solver::{Sample, Sketching, Tolls};
use crate::toll::Toll;
use crate::work;

impl Chains {
    /// `measure` of each of `pairs`, with its standard error. It must be a commute's time, its cost or its root.
    pub fn sketch(&self, pairs: &[Pair], measure: Measure, size: Size, job: &Job) -> Result<Sampled> {
        let (Way::Both, toll) = route(measure)? else {
            return Err(Error::Invalid(format!("{measure} comes from solves, never from a sketch")));
        };
        size.validate()
            .and(self.graph().check_nodes(pairs.as_flattened()))
            .and(toll.on(self.graph()).map(drop))?;
        let (groups, local) = self.by_component(pairs, self.recurring(pairs));
        let (mut values, mut reached) = (settled(pairs), None);
        for Run { hub: component, places } in groups {
            fill(&mut values, &places, &local, |pairs| {
                if self.is_minor(component as usize) {
                    return Ok(vec![Estimate::UNKNOWN; pairs.len()]);
                }
                let draw =
                    Draw { component: component as usize, toll, size, work: work::sketch(pairs.len(), size) };
                self.draw(draw, pairs, |pairs| Sample::Commutes(pairs), &mut reached, job)
            })?;
        }
        let open: Vec<usize> = (0..pairs.len()).filter(|&place| values[place] == Estimate::UNKNOWN).collect();
        fill(&mut values, &open, pairs, |open| self.commutes(open, toll, job))?;
        Ok(Sampled { values: finish(measure, values), reached })
    }

    /// Kemeny's constant, with its standard error.
    pub fn sketch_kemeny(&self, size: Size, job: &Job) -> Result<Sampled> {
        size.validate()?;
        let (draw, mut reached) =
            (Draw { component: 0, toll: Toll::Time, size, work: work::sketch_kemeny(size) }, None);
        let value = match self.plain_kemeny() {
            Some(plain) => plain,
            None => self.draw(draw, &[[0; 2]], |_| Sample::Kemeny, &mut reached, job)?[0],
        };
        Ok(Sampled {
            values: vec![if value == Estimate::UNKNOWN { self.kemeny(job)? } else { value }],
            reached,
        })
    }

    /// The estimates of one closed component's `sample`. What they have `reached` counts where it is the worst so far.
    fn draw(
        &self,
        Draw { component, toll, size, work }: Draw,
        queries: &[Pair],
        sample: impl Fn(&[Pair]) -> Sample<'_>,
        reached: &mut Option<Reached>,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let ((closed, job), toll_at) = (&self.closed(component, job), toll.on(self.graph())?);
        let how = Sketching { size, branch: component as u64, settings: &self.workshop().settings, job };
        // A few unknowns are no failure of the iteration: they are left to solves.
        let is_served = std::cell::Cell::new(false);
        let is_good = |_| is_served.get();
        closed.answer_until(queries, work, job, is_good, |solver, queries| {
            let (mut values, own) = solver.sketch(closed.chain(), sample(queries), how)?;
            if let Some(Reached { dim, error }) = own {
                let before = reached.unwrap_or(Reached { dim, error });
                *reached = Some(Reached { dim: dim.max(before.dim), error: error.max(before.error) });
            }
            is_served.set(true);
            if toll == Toll::Cost {
                let mean = solver
                    .mean_toll(Tolls { kind: toll, at: &|node| toll_at(closed.members()[node as usize]) });
                values
                    .iter_mut()
                    .filter(|time| **time != Estimate::UNKNOWN)
                    .for_each(|time| *time = product(*time, mean));
            }
            Ok(values)
        })
    }
}

/// One closed component's sketch.
#[derive(Clone, Copy)]
struct Draw {
    component: usize,
    toll: Toll,
    size: Size,
    work: Workload,
}
