//! What each column of a table is for. A reading is taken only if it is the only sensible one; else the user is asked.
//!
//! Everything here works from a [`Schema`](super::Schema), and so is the same for every kind of table.

mod edges;
mod ends;
mod lists;
mod matrix;
mod points;

pub(crate) use edges::{EdgeRoles, ValueRoles, unclear_times};
pub(crate) use lists::{ListRoles, pair_columns};
pub(crate) use matrix::{MatrixRoles, labels_both_ways};
pub(crate) use points::PointRoles;

use super::Schema;
use crate::{Fault, ReadOptions};

/// What a table that stands for a graph holds.
#[derive(Clone, Debug)]
pub(crate) enum Roles {
    Edges(EdgeRoles),
    Matrix(MatrixRoles),
    Points(PointRoles),
}

impl Roles {
    pub fn choose(schema: &Schema, options: &ReadOptions) -> Result<Self, Fault> {
        if schema.rows == Some(0) {
            return Err(Fault::Empty { what: if options.knn.is_some() { "points" } else { "edges" } });
        }
        if options.knn.is_some() {
            return PointRoles::choose(schema, options).map(Self::Points);
        }
        match MatrixRoles::choose(schema, options)? {
            Some(matrix) => Ok(Self::Matrix(matrix)),
            None => EdgeRoles::choose(schema, options).map(Self::Edges),
        }
    }
}
