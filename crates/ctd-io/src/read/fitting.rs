//! Refuses options that would have no effect on what a file holds.

use crate::options::setting::*;
use crate::{Fault, Format, ReadOptions, Setting, Weights, message};

/// What an input holds, as far as that decides which options apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holding {
    Edges,
    /// Edges with attributes, between nodes that are listed.
    Network,
    /// Edges between numbered nodes.
    Numbered,
    MatrixTable,
    Matrix,
    PointTable,
    Points,
    Raster,
    Image,
}

impl Holding {
    /// None for an array, whose shape must tell.
    pub fn of(format: Format, options: &ReadOptions) -> Option<Self> {
        let is_table = matches!(format, Format::EdgeList | Format::Parquet | Format::Matrix);
        Some(match format {
            Format::Npy => return None,
            _ if options.format == Some(Format::Pixels) => Self::Image,
            _ if is_table && options.format == Some(Format::Matrix) => Self::MatrixTable,
            _ if is_table && options.knn.is_some() => Self::PointTable,
            Format::EdgeList | Format::Parquet | Format::Matrix => Self::Edges,
            Format::MatrixMarket | Format::Npz => Self::Matrix,
            Format::Metis | Format::Dimacs => Self::Numbered,
            Format::GraphMl | Format::Gml | Format::Pajek => Self::Network,
            Format::Raster | Format::GeoTiff => Self::Raster,
            Format::Image | Format::Jpeg | Format::Pixels => Self::Image,
        })
    }

    fn what(self) -> &'static str {
        match self {
            Self::Edges => "an edge list",
            Self::Network => "a graph that lists its nodes",
            Self::Numbered => "a METIS or DIMACS file",
            Self::MatrixTable | Self::Matrix => "a matrix",
            Self::PointTable => "points",
            Self::Points => "an array of points",
            Self::Raster => "a raster",
            Self::Image => "an image",
        }
    }

    fn takes(self, setting: &Setting) -> bool {
        use Holding::*;
        let is = |settings: &[Setting]| settings.contains(setting);
        is(&[FORMAT, WEIGHTS, LARGEST_COMPONENT])
            || (is(&[HEADER, NO_HEADER]) && matches!(self, Edges | MatrixTable | PointTable))
            || (is(&[COLUMNS]) && matches!(self, Edges | PointTable))
            || (is(&[WEIGHT_COLUMN, COST_COLUMN]) && matches!(self, Edges | Network))
            || (is(&[UNDIRECTED, DIRECTED, TRANSPOSE, NO_TRANSPOSE, DUPLICATES, NODES])
                && matches!(self, Edges | Network | Numbered | MatrixTable | Matrix))
            || (is(&[BIPARTITE]) && matches!(self, Edges | MatrixTable | Matrix))
            || (is(&[KNN]) && matches!(self, PointTable | Points))
            || (is(&[SIGMA]) && matches!(self, PointTable | Points | Image))
            || (is(&[SITES, NEIGHBOURS]) && matches!(self, Raster | Image))
            || (is(&[AVERAGE, BAND]) && self == Raster)
    }

    pub fn check(self, options: &ReadOptions) -> Result<(), Fault> {
        let refusal = match options.settings().into_iter().find(|setting| !self.takes(setting)) {
            Some(setting) => message!("{} does not apply to {}", setting, self.what()),
            None if options.ratings && !self.takes(&BIPARTITE) => {
                message!("ratings cannot be read from {}", self.what())
            }
            None if self.takes(&SIGMA) && options.weights == Some(Weights::Resistance) => {
                message!("{} does not apply to {}", WEIGHTS.is(Weights::Resistance), self.what())
            }
            None if options.weight_column.is_some() && options.ignores_weights() => {
                message!("{} does not go with {}", WEIGHT_COLUMN, no_weights())
            }
            None if options.transpose == Some(true) && options.directed != Some(true) => {
                message!("{} reverses arcs, and so needs {}", TRANSPOSE, DIRECTED)
            }
            None => return Ok(()),
        };
        Err(Fault::Conflict(refusal))
    }
}
