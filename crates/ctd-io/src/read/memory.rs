//! Graphs from data that is in memory already, under the files' rules and options.

use ctd_core::{EdgeRows, Node, Pair};

use super::counted::{Entries, check_claim};
use super::draft::{Draft, LineMap, conductance};
use super::edge_list::{Edges, Part};
use super::matrix::SparseMatrix;
use super::plan::Plan;
use super::points::Cloud;
use super::{Loaded, check_options};
use crate::ids::{Strings, Tokens};
use crate::table::{Columns, vocabulary};
use crate::{Account, Fault, Format, Ids, ReadOptions, Result};

/// The id of each row in one column of a table.
#[derive(Clone, Debug)]
pub enum IdColumn {
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Text, which stays text even if it is all digits.
    Text(Vec<String>),
}

impl IdColumn {
    fn len(&self) -> usize {
        match self {
            Self::Integers(ids) => ids.len(),
            Self::Text(ids) => ids.len(),
        }
    }

    fn push(&self, row: usize, tokens: &mut Tokens) -> Result<(), Fault> {
        match (self, tokens) {
            (Self::Integers(ids), Tokens::Small(small)) if u32::try_from(ids[row]).is_ok() => {
                small.push(ids[row] as u32);
                Ok(())
            }
            (Self::Integers(ids), tokens) => tokens.push(itoa::Buffer::new().format(ids[row]).as_bytes()),
            (Self::Text(ids), tokens) => tokens.push(ids[row].as_bytes()),
        }
    }
}

/// What the columns of a table of edges hold, judged by their names as in a file's header.
#[derive(Clone, Debug)]
pub struct EdgeColumns {
    plan: Plan,
    account: Account,
}

impl EdgeColumns {
    /// `numeric` tells whether each column holds numbers. Without `names`, the third is the weight.
    pub fn choose(names: Option<Vec<String>>, numeric: Vec<bool>, options: &ReadOptions) -> Result<Self> {
        check_options(Format::EdgeList, options)?;
        let first = names.iter().flatten().next().filter(|name| !name.is_empty());
        let row_numbers = first.is_some_and(|name| vocabulary::is_unnamed(name));
        let columns = Columns { names, numeric, row_numbers };
        let plan = Plan { direction: None, ..Plan::new(&columns, options)? };
        if plan.ids.iter().any(|&column| column >= columns.len()) {
            return Err(Fault::Usage("a table of edges needs two columns of ids".into()).into());
        }
        Ok(Self { plan, account: plan.account(&columns) })
    }

    /// The columns of the sources and of the targets, counted from 0.
    pub fn ids(&self) -> [usize; 2] {
        self.plan.ids
    }

    /// The column of weights.
    pub fn weight(&self) -> Option<usize> {
        self.plan.weight
    }

    /// The column of costs.
    pub fn cost(&self) -> Option<usize> {
        self.plan.cost
    }

    /// The graph of the chosen columns. `nodes` fixes the set of nodes and their order.
    pub fn read_ids(
        &self,
        ids: &[IdColumn; 2],
        [weights, costs]: [Option<Vec<f64>>; 2],
        nodes: Option<&[String]>,
        options: &ReadOptions,
    ) -> Result<Loaded> {
        if ids[0].len() != ids[1].len() {
            return Err(Fault::Usage("the two columns of ids differ in length".into()).into());
        }
        let mut part = Part::default();
        for row in 0..ids[0].len() {
            ids.iter().try_for_each(|column| column.push(row, &mut part.ids))?;
        }
        let mut edges = Edges::new(self.plan, options.two_sided());
        edges.add(part)?;
        let mut draft = edges.finish(self.account.clone())?;
        (draft.rows.weights, draft.rows.costs) = (weights, costs);
        if let Some(nodes) = nodes {
            let mut listed: Strings = Strings::default();
            nodes.iter().for_each(|id| listed.push(id.as_bytes()));
            draft.relist(draft.listed_ids(&listed)?)?;
        }
        if draft.ids.are_integers() && ids.iter().all(|column| matches!(column, IdColumn::Text(_))) {
            draft.ids = Ids::from_strings((0..draft.ids.len() as Node).map(|node| draft.ids.name(node)))?;
        }
        self.finish(draft, options)
    }

    /// The same where the ends are numbered already, as nodes of `ids`.
    pub fn read_nodes(
        &self,
        ends: Vec<Pair>,
        [weights, costs]: [Option<Vec<f64>>; 2],
        ids: Ids,
        options: &ReadOptions,
    ) -> Result<Loaded> {
        if options.two_sided() || options.nodes.is_some() {
            return Err(Fault::Usage("--bipartite and --nodes do not apply to this graph".into()).into());
        }
        check_claim(ids.len() as u64, ends.len())?;
        let rows = EdgeRows { ends, weights, costs, ..EdgeRows::default() };
        self.finish(Draft { account: self.account.clone(), ..Draft::new(rows, ids) }, options)
    }

    fn finish(&self, mut draft: Draft, options: &ReadOptions) -> Result<Loaded> {
        let EdgeRows { ends, weights, .. } = &mut draft.rows;
        for (weight, ends) in weights.iter_mut().flatten().zip(&*ends) {
            *weight = conductance(*weight, self.plan.invert).map_err(|fault| {
                let known = ends.iter().filter(|&&node| (node as usize) < draft.ids.len());
                let names: Vec<_> = known.map(|&node| format!("{:?}", draft.ids.name(node))).collect();
                Fault::Usage(format!("the edge from {}: {fault}", names.join(" to ")))
            })?;
        }
        draft.finish(options)
    }
}

/// The graph of a sparse matrix's entries: adjacency, a Laplacian, or the two sides of a bipartite graph.
pub fn read_matrix(
    shape: [usize; 2],
    ends: Vec<Pair>,
    values: Vec<f64>,
    options: &ReadOptions,
) -> Result<Loaded> {
    check_options(Format::Npz, options)?;
    check_claim(shape[0].max(shape[1]) as u64, ends.len())?;
    let is_outside = |&[row, column]: &Pair| row as usize >= shape[0] || column as usize >= shape[1];
    if ends.len() != values.len() || ends.iter().any(is_outside) {
        return Err(Fault::malformed("as a matrix", "its entries do not fit its shape").into());
    }
    let entries = Entries { ends, values };
    let matrix = SparseMatrix { shape, entries, first: 0, symmetric: false, lines: LineMap::default() };
    // The rows of a place count from 1, which would mislead here.
    let draft = matrix.into_draft(options).map_err(|error| crate::Error { place: None, ..error })?;
    draft.finish(options)
}

/// The graph that joins each point, a row of `dimensions` coordinates, to its `options.knn` nearest.
pub fn read_points(coordinates: Vec<f64>, dimensions: usize, options: &ReadOptions) -> Result<Loaded> {
    check_options(Format::Npy, options)?;
    let k = options.knn.ok_or_else(|| Fault::Usage("points need --knn".into()))?;
    Cloud { coordinates, dimensions, account: Account::default() }.into_draft(k, options)?.finish(options)
}
