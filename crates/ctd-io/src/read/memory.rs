//! Graphs from data that is in memory already, under the files' rules and options.
//!
//! A table is read in two steps, so that only the columns that matter need be handed over: [`Layout`] chooses
//! them from a [`Heading`] for each, and then reads their [`Values`].

pub use ctd_core::graph::Precision;
use ctd_core::{EdgeRows, Pair};

pub use super::array::{ArrayKind, Dense};
use super::counted::{Entries, check_claim};
use super::direction::Direction;
use super::draft::Draft;
use super::fitting::Holding;
use super::matrix::SparseMatrix;
use super::networks::check_values;
use super::{Loaded, array, edge_list, read_table};
use crate::ids::Strings;
use crate::options::setting::COLUMNS;
use crate::table::roles::{self, EdgeRoles, Roles};
use crate::table::{Data, Naming, Profile, Schema, Slice, Table};
pub use crate::table::{Origin, Stored, Values, sample_rows};
use crate::{Error, Fault, Format, Ids, ReadOptions, Result, message};

/// What is known of a column before it is read.
#[derive(Clone, Debug)]
pub struct Heading {
    /// Empty if it has none.
    pub name: String,
    /// Its type.
    pub stored: Stored,
    /// Where it is kept.
    pub origin: Origin,
    /// Its first [`sample_rows`] values as text, with an empty string for a blank.
    pub sample: Vec<String>,
}

fn schema_of(headings: &[Heading], rows: usize) -> Schema {
    let profile =
        |heading: &Heading| Profile::typed(&heading.name, heading.stored, heading.origin, &heading.sample);
    Schema::new(headings.iter().map(profile).collect(), true, Some(rows))
}

/// What a graph object says of its edges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// Whether they are arcs, if it says.
    pub is_directed: Option<bool>,
    /// Whether parallel edges count even without weights.
    pub is_multigraph: bool,
}

impl Traits {
    fn apply(self, draft: &mut Draft) {
        if self.is_directed.is_some() {
            draft.claims.direction = Direction::stated(self.is_directed);
        }
        draft.claims.is_multigraph = self.is_multigraph;
    }
}

/// What each column of a table holds.
#[derive(Clone, Debug)]
pub struct Layout {
    schema: Schema,
    roles: Roles,
}

impl Layout {
    /// For a table of edges, a matrix or, with `knn`, points.
    pub fn of_table(headings: &[Heading], rows: usize, options: &ReadOptions) -> Result<Self> {
        Holding::of(Format::EdgeList, options).map_or(Ok(()), |holding| holding.check(options))?;
        let schema = schema_of(headings, rows);
        Ok(Self { roles: Roles::choose(&schema, options)?, schema })
    }

    /// For edges whose ends are the first two columns. Unless the others `are_named`, the third is the weight.
    pub fn of_edges(
        headings: &[Heading],
        rows: usize,
        are_named: bool,
        options: &ReadOptions,
    ) -> Result<Self> {
        Holding::Edges.check(options)?;
        if options.columns.is_some() || headings.len() < 2 {
            return Err(Fault::Conflict(message!(
                "{} does not apply to edges whose ends are given",
                COLUMNS
            ))
            .into());
        }
        let naming = if are_named { Naming::Header } else { Naming::None };
        let schema = Schema { naming, ..schema_of(headings, rows) };
        Ok(Self { roles: Roles::Edges(EdgeRoles::with_ids(&schema, [0, 1], options)?), schema })
    }

    /// The columns of ids: a source and a target, or the names of a matrix's rows.
    pub fn id_columns(&self) -> Vec<usize> {
        match &self.roles {
            Roles::Edges(edges) => edges.ids.into(),
            Roles::Matrix(matrix) => Vec::from_iter(matrix.labels),
            Roles::Points(_) => Vec::new(),
        }
    }

    /// The columns of numbers. For edges, the weights come before the costs.
    pub fn number_columns(&self) -> Vec<usize> {
        match &self.roles {
            Roles::Edges(edges) => edges.values.weight.into_iter().chain(edges.values.cost).collect(),
            Roles::Matrix(matrix) => matrix.cells.clone(),
            Roles::Points(points) => points.columns.clone(),
        }
    }

    /// The column of weights, in a table of edges.
    pub fn weight_column(&self) -> Option<usize> {
        if let Roles::Edges(edges) = &self.roles { edges.values.weight } else { None }
    }

    /// The column of text that says whether each edge is directed.
    pub fn direction_column(&self) -> Option<usize> {
        if let Roles::Edges(edges) = &self.roles { edges.direction } else { None }
    }

    /// The graph of the chosen `columns`, each at its place. `nodes` fixes the set of nodes and their order.
    pub fn read(
        &self,
        columns: Vec<Option<Values>>,
        nodes: Option<&[String]>,
        traits: Traits,
        options: &ReadOptions,
    ) -> Result<Loaded> {
        let rows = self.schema.rows.unwrap_or(0);
        if let Some(other) = columns.iter().flatten().map(Values::len).find(|&length| length != rows) {
            return Err(
                Fault::Usage(format!("there are {rows} rows but {other} values in one column")).into()
            );
        }
        let mut schema = self.schema.clone();
        for column in self.id_columns() {
            // Ids that come as text stay text, whatever they were described as.
            if let Some(Some(Values { data: Data::Text(_), .. })) = columns.get(column) {
                schema.columns[column].stored = Some(Stored::Text);
            }
        }
        let table = Table::in_memory(schema, Slice { columns, rows });
        let mut draft = read_table(table, &self.roles, options).map_err(without_place)?;
        traits.apply(&mut draft);
        if let Some(nodes) = nodes {
            let (mut listed, were_integers) = (Strings::default(), draft.ids.are_integers());
            nodes.iter().for_each(|id| listed.push(id.as_bytes()));
            draft.relist(draft.listed_ids(&listed)?)?;
            if !were_integers {
                draft.ids = draft.ids.into_strings()?;
            }
        }
        draft.finish(options)
    }

    /// The same for edges whose `ends` are numbered already: as nodes of `ids`, or else as indices from 0.
    pub fn read_numbered(
        &self,
        ends: Vec<Pair>,
        ids: Option<Ids>,
        mut columns: Vec<Option<Values>>,
        traits: Traits,
        options: &ReadOptions,
    ) -> Result<Loaded> {
        let Roles::Edges(roles) = &self.roles else {
            return Err(Fault::Usage("these are no edges".into()).into());
        };
        Holding::Network.check(options)?;
        let mut numbers = |column: Option<usize>, is_last_use: bool| {
            let values = columns.get_mut(column?)?;
            match if is_last_use { values.take() } else { values.clone() }?.data {
                Data::Floats(values) => Some(values),
                Data::Integers(values) => Some(values.into_iter().map(|value| value as f64).collect()),
                Data::Text(_) | Data::Lists(..) => None,
            }
        };
        let (weights, costs) =
            (numbers(roles.values.weight, roles.values.cost.is_none()), numbers(roles.values.cost, true));
        if weights.is_some() != roles.values.weight.is_some()
            || costs.is_some() != roles.values.cost.is_some()
        {
            return Err(Fault::Usage("weights and costs are a number for each edge".into()).into());
        }

        let mut account = roles.values.account(&self.schema);
        let ids = ids.unwrap_or_else(|| {
            let nodes = ends.as_flattened();
            if nodes.iter().min() == Some(&1) {
                account.notes.push(message!(
                    "integers are indices from 0, so node 0 is there with no edges; subtract 1, or list the ids as {}",
                    crate::options::setting::NODES
                ));
            }
            Ids::indices(nodes.iter().max().map_or(0, |&last| last as usize + 1))
        });
        check_claim(ids.len() as u64, ends.len())?;
        edge_list::check_weights(&self.schema, roles, weights.as_deref().unwrap_or_default())?;
        let mut rows = EdgeRows { ends, weights, costs, ..EdgeRows::default() };
        check_values(&mut rows, roles.values.invert, &ids)?;
        let mut draft = Draft { account, ..Draft::new(rows, ids) };
        draft.claims.precision =
            roles.values.weight.and_then(|at| self.schema[at].precision()).unwrap_or_default();
        traits.apply(&mut draft);
        draft.finish(options)
    }
}

/// The rows of a place count from 1, which would mislead where they count from 0.
fn without_place(error: Error) -> Error {
    Error { place: None, ..error }
}

/// The sources and the targets in a table of pairs of nodes that have these `ids`.
pub fn pair_columns(headings: &[Heading], rows: usize, ids: &Ids) -> Result<[usize; 2]> {
    if headings.len() < 2 {
        return Err(Fault::Usage("a table of pairs needs two columns of ids".into()).into());
    }
    Ok(roles::pair_columns(&schema_of(headings, rows), Some(ids))?)
}

/// The graph of a sparse matrix's entries: adjacency, a Laplacian, or the two sides of a bipartite graph.
pub fn read_matrix(
    shape: [usize; 2],
    ends: Vec<Pair>,
    values: Vec<f64>,
    precision: Precision,
    options: &ReadOptions,
) -> Result<Loaded> {
    Holding::Matrix.check(options)?;
    check_claim(shape[0].max(shape[1]) as u64, ends.len())?;
    let is_outside = |&[row, column]: &Pair| row as usize >= shape[0] || column as usize >= shape[1];
    if ends.len() != values.len() || ends.iter().any(is_outside) {
        return Err(Fault::malformed("as a matrix", "its entries do not fit its shape").into());
    }
    let matrix = SparseMatrix::new(shape, Entries { ends, values }, precision);
    matrix.into_draft(options).map_err(without_place)?.finish(options)
}

/// The graph of a dense array, as of a `.npy` file: points with `knn`, a matrix or an image.
pub fn read_array(array: Dense, options: &ReadOptions) -> Result<Loaded> {
    let kind = array::kind_of(&array.shape, options)?;
    array.into_draft(kind, options).map_err(without_place)?.finish(options)
}
