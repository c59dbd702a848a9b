//! What a dense array stands for, in a `.npy` file or in memory: points, a matrix, an image or edges.

use ctd_core::Node;
use ctd_core::graph::{MAX_EDGES, Precision};

use super::counted::{Entries, check_claim};
use super::draft::Draft;
use super::fitting::Holding;
use super::image;
use super::matrix::SparseMatrix;
use super::npy::Array;
use super::points::Cloud;
use crate::options::setting::{FORMAT, KNN};
use crate::raster::Image;
use crate::source::Stream;
use crate::{Fault, Format, ReadOptions, Result, message};

/// What an array of numbers holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayKind {
    /// A point in each row.
    Points,
    /// Weights.
    Matrix,
    /// Pixels.
    Image,
}

impl ArrayKind {
    /// What the options say, or else the only thing that fits the `shape`. None if it may hold edges.
    pub fn of(shape: &[usize], options: &ReadOptions) -> Option<Self> {
        match (options.format, shape) {
            (Some(Format::Matrix), _) => Some(Self::Matrix),
            (Some(Format::Pixels), _) => Some(Self::Image),
            (Some(Format::EdgeList), _) => None,
            _ if options.knn.is_some() => Some(Self::Points),
            (_, [_, _, 1..=4]) => Some(Self::Image),
            (_, &[rows, columns]) if rows == columns && rows != 2 => Some(Self::Matrix),
            _ => None,
        }
    }
}

/// An array's values, with the last axis running fastest.
#[derive(Clone, Debug)]
pub struct Dense {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The values.
    pub values: Vec<f64>,
    /// That of the type that they were stored in.
    pub precision: Precision,
    /// The value of white in that type, if it has one and it is not 255.
    pub white: Option<f64>,
}

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let array = Array::open(stream)?;
    let kind = kind_of(&array.shape, options)?;
    let (shape, precision, white) = (array.shape.clone(), array.precision(), array.white());
    Dense { shape, values: array.row_major()?, precision, white }.into_draft(kind, options)
}

pub(super) fn kind_of(shape: &[usize], options: &ReadOptions) -> Result<ArrayKind, Fault> {
    let kind = ArrayKind::of(shape, options).ok_or_else(|| {
        let [matrix, image] = [Format::Matrix, Format::Pixels].map(|format| FORMAT.is(format));
        let remedy = message!("pass {} for points, {} for weights or {} for pixels", KNN, matrix, image);
        Fault::unclear(format!("it is not clear what an array of shape {shape:?} holds"), remedy)
    })?;
    let holding = match kind {
        ArrayKind::Points => Holding::Points,
        ArrayKind::Matrix => Holding::Matrix,
        ArrayKind::Image => Holding::Image,
    };
    holding.check(options).map(|()| kind)
}

impl Dense {
    pub(super) fn into_draft(self, kind: ArrayKind, options: &ReadOptions) -> Result<Draft> {
        let Self { shape, values, precision, white } = self;
        if shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length)) != Some(values.len()) {
            return Err(Fault::malformed("as an array", "its values do not fit its shape").into());
        }
        let misfit =
            |what, needs| Err(Fault::malformed(what, format!("its shape is {shape:?}, but {needs}")).into());
        match (kind, &shape[..]) {
            (ArrayKind::Image, _) => image::draft(Image::of_array(&shape, values, white)?, options),
            (ArrayKind::Points, [_]) => Cloud { coordinates: values, dimensions: 1 }.into_draft(options),
            (ArrayKind::Points, &[_, dimensions]) => {
                Cloud { coordinates: values, dimensions }.into_draft(options)
            }
            (ArrayKind::Points, _) => misfit("as points", "it must have a row for each point; reshape it"),
            (ArrayKind::Matrix, &[rows, columns]) => {
                check_claim(rows.max(columns) as u64, values.len())?;
                let mut entries = Entries::default();
                for (row, values) in values.chunks(columns.max(1)).enumerate() {
                    entries.push_row(row as Node, values);
                    Fault::limit("edges", entries.ends.len() as u64, MAX_EDGES)?;
                }
                drop(values);
                SparseMatrix::new([rows, columns], entries, precision).into_draft(options)
            }
            (ArrayKind::Matrix, _) => misfit("as a matrix", "it must have two dimensions"),
        }
    }
}
