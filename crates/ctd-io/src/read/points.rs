//! Points, a row each, as the graph of their nearest neighbours.

use ctd_core::memory;
use ctd_points::{Points, Weighting};

use super::draft::Draft;
use crate::options::setting::KNN;
use crate::table::roles::PointRoles;
use crate::table::{Reader, Row, Table};
use crate::text::numbers::finite;
use crate::{Account, Fault, Ids, ReadOptions, Result, message};

/// Coordinates, point after point.
#[derive(Default)]
pub(crate) struct Cloud {
    pub coordinates: Vec<f64>,
    pub dimensions: usize,
}

impl Reader for PointRoles {
    type Chunk = Cloud;

    fn columns(&self) -> Vec<usize> {
        self.columns.clone()
    }

    fn start(&self) -> Cloud {
        Cloud::default()
    }

    #[inline(always)]
    fn read(&self, row: &mut impl Row, cloud: &mut Cloud) -> Result<(), Fault> {
        let start = cloud.coordinates.len();
        for &column in &self.columns {
            match row.list(column) {
                Some(list) => {
                    list.iter().try_for_each(|&value| finite(value, "coordinate").map(drop))?;
                    cloud.coordinates.extend_from_slice(list);
                }
                None => cloud.coordinates.push(row.finite(column, "coordinate")?),
            }
        }
        cloud.expect(cloud.coordinates.len() - start)
    }
}

pub(super) fn read(table: &mut Table, roles: &PointRoles, options: &ReadOptions) -> Result<Draft> {
    let mut cloud = Cloud::default();
    table.read_all(roles, &options.monitor, |part, _| {
        if !part.coordinates.is_empty() {
            cloud.expect(part.dimensions)?;
            cloud.coordinates.extend(part.coordinates);
        }
        Ok(())
    })?;
    let mut draft = cloud.into_draft(options)?;
    draft.account.columns = roles.columns.iter().map(|&column| table.schema.label(column)).collect();
    draft.account.notes.splice(..0, roles.note.clone());
    Ok(draft)
}

impl Cloud {
    /// Fails unless all points have so many `dimensions`.
    #[inline(always)]
    fn expect(&mut self, dimensions: usize) -> Result<(), Fault> {
        if self.dimensions != dimensions && self.dimensions != 0 {
            let cause = format!("one has {dimensions} coordinates, and an earlier one {}", self.dimensions);
            return Err(Fault::malformed("as points", cause));
        }
        self.dimensions = dimensions;
        Ok(())
    }

    pub(super) fn into_draft(self, options: &ReadOptions) -> Result<Draft> {
        let (Self { coordinates, dimensions }, mut account) = (self, Account::default());
        let k = options.knn.ok_or_else(|| Fault::Conflict(message!("points need {}", KNN)))?;
        if coordinates.is_empty() {
            return Err(Fault::Empty { what: "points" }.into());
        }
        let points = Points::new(&coordinates, dimensions)?;
        let remedy = crate::message!("a smaller {} needs less", crate::options::setting::KNN);
        memory::check("the search for nearest points", points.knn_memory(k), options.max_memory, remedy)?;
        let weighting = if options.ignores_weights() {
            Weighting::None
        } else {
            Weighting::Gaussian { sigma: options.sigma }
        };
        let knn = points.knn_graph(k, weighting, &options.monitor)?;
        account.dimensions = Some(dimensions);
        account.plane = (dimensions == 2).then(|| coordinates.as_chunks().0.into());
        (account.sigma, account.weights) = (knn.sigma, knn.sigma.map(|_| "the points' distances".into()));
        if knn.k < k {
            account.notes.push(message!("each point has only {} others to join", knn.k));
        }
        Ok(Draft { account, ..Draft::new(knn.rows, Ids::indices(points.count())) })
    }
}
