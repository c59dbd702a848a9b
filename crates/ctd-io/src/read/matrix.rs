//! A sparse matrix as a graph: adjacency, a Laplacian, or the two sides of a bipartite graph.

use ctd_core::graph::Precision;
use ctd_core::{EdgeRows, Node};

use super::chain;
use super::counted::Entries;
use super::direction::{Claims, Direction};
use super::draft::{Draft, LineMap};
use crate::ids::{Names, Scheme};
use crate::options::setting::{BIPARTITE, WEIGHTS};
use crate::weight::edge_conductance;
use crate::{Fault, Ids, Place, ReadOptions, Result, Weights, message};

pub(super) struct SparseMatrix {
    pub shape: [usize; 2],
    /// With no values if the matrix is only a pattern.
    pub entries: Entries,
    /// The id of the first row, where the rows have no labels.
    pub first: i64,
    /// Those of the rows, and of the columns.
    pub labels: Option<[Names; 2]>,
    /// Whether the format says so, and lists only one triangle.
    pub symmetric: bool,
    pub precision: Precision,
    pub lines: LineMap,
}

impl SparseMatrix {
    pub fn new(shape: [usize; 2], entries: Entries, precision: Precision) -> Self {
        Self {
            shape,
            entries,
            first: 0,
            labels: None,
            symmetric: false,
            precision,
            lines: LineMap::default(),
        }
    }

    pub fn into_draft(mut self, options: &ReadOptions) -> Result<Draft> {
        let ([rows, columns], two_sided) = (self.shape, options.two_sided());
        if rows != columns && !two_sided {
            let remedy = message!("pass {} if its rows and columns are different nodes", BIPARTITE);
            return Err(Fault::unclear(format!("the matrix is {rows} × {columns}"), remedy).into());
        }
        let laplacian = !two_sided && self.undo_laplacian();
        let invert = options.weights == Some(Weights::Resistance);
        if laplacian && invert {
            let refusal =
                message!("a Laplacian holds conductances; leave out {}", WEIGHTS.is(Weights::Resistance));
            return Err(Fault::Conflict(refusal).into());
        }
        let weighted = !self.entries.values.is_empty() && !options.ignores_weights();
        let may_be_chain = !two_sided && !laplacian && !self.symmetric;
        let is_chain = may_be_chain && chain::is_stochastic(&self.entries, rows);
        let mut note = None;
        if may_be_chain && weighted && options.directed == Some(true) {
            note = chain::check(&self.entries, rows, options.transpose)?;
        } else if laplacian && options.directed == Some(true) {
            note = Some("a Laplacian has no loops, so the walk never waits; if this is I − P, give P".into());
        }
        if weighted {
            if !two_sided {
                self.refuse_grounded()?;
            }
            self.check_weights(invert, two_sided)?
        } else {
            self.drop_zeros()
        }

        let direction = match self.symmetric {
            false if is_chain => Direction::Transitions,
            false if !two_sided && self.has_both_triangles() => {
                Direction::Arcs("the matrix has entries on both sides of its diagonal")
            }
            // A Laplacian's triangle is known for one only by standing for both.
            false if !laplacian => Direction::Triangle,
            _ => Direction::Symmetric,
        };
        let claims = Claims {
            direction,
            precision: self.precision,
            is_mirrored: !self.symmetric,
            ..Claims::default()
        };
        let counted = self.shape.map(|count| Names::Counted { first: self.first, count: count as u32 });
        let sides = self.labels.take().unwrap_or(counted);
        let ids = if two_sided { self.split_sides(sides) } else { Ids::new(Scheme::Plain(sides[0].clone())) };
        let source = if laplacian { "the Laplacian's entries" } else { "the matrix's entries" };
        let mut draft = self.entries.into_draft(ids, weighted.then_some(source), invert)?;
        draft.account.notes.extend(note);
        Ok(Draft { lines: self.lines, claims, ..draft })
    }

    fn has_both_triangles(&self) -> bool {
        let Entries { ends, values } = &self.entries;
        let has = |is_there: fn(&Node, &Node) -> bool| {
            ends.iter().enumerate().any(|(entry, [u, v])| is_there(u, v) && values.get(entry) != Some(&0.0))
        };
        has(Node::lt) && has(Node::gt)
    }

    fn undo_laplacian(&mut self) -> bool {
        let Entries { ends, values } = std::mem::take(&mut self.entries);
        let mut rows = EdgeRows { ends, weights: Some(values), ..EdgeRows::default() };
        let laplacian = rows.undo_laplacian();
        self.entries = Entries { ends: rows.ends, values: rows.weights.unwrap_or_default() };
        if laplacian {
            self.drop_zeros();
        }
        laplacian
    }

    /// Fails if the matrix is L + Γ: a Laplacian with conductances to ground on its diagonal.
    fn refuse_grounded(&self) -> Result<(), Fault> {
        /// A row's sum may be off by this share of its diagonal: rounding in a file's digits.
        const SLACK: f64 = 1e-5;
        let Entries { ends, values } = &self.entries;
        if !values.iter().any(|&value| value < 0.0) {
            return Ok(());
        }
        let is_triangle = !self.has_both_triangles();
        let (mut diagonal, mut sums) = (vec![0.0; self.shape[0]], vec![0.0; self.shape[0]]);
        for (&[row, column], &value) in ends.iter().zip(values) {
            sums[row as usize] += value;
            if row == column {
                diagonal[row as usize] += value;
            } else if value > 0.0 {
                return Ok(());
            } else if is_triangle {
                sums[column as usize] += value;
            }
        }
        let is_dominant = sums.iter().zip(&diagonal).all(|(sum, entry)| *sum >= -SLACK * entry);
        let excess = |row: usize| sums[row] / diagonal[row];
        match (0..sums.len()).filter(|&row| sums[row] > 0.0).max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
        {
            Some(row) if is_dominant => {
                Err(Fault::GroundedMatrix { row: row as i64 + self.first, sum: sums[row] })
            }
            _ => Ok(()),
        }
    }

    /// A stored zero is no edge, even where the other values are ignored.
    fn drop_zeros(&mut self) {
        let Entries { ends, values } = &mut self.entries;
        if values.contains(&0.0) {
            let mut kept = values.iter();
            ends.retain(|_| kept.next() != Some(&0.0));
            values.retain(|&value| value != 0.0);
            self.lines = LineMap::default();
        }
    }

    fn check_weights(&mut self, invert: bool, two_sided: bool) -> Result<()> {
        let Entries { ends, values } = &mut self.entries;
        for (entry, value) in values.iter_mut().enumerate() {
            let is_loop = || ends[entry][0] == ends[entry][1] && !two_sided;
            *value = edge_conductance(*value, invert, is_loop).map_err(|fault| {
                let [row, column] = ends[entry].map(|index| i64::from(index) + self.first);
                let fault =
                    if *value < 0.0 { Fault::NegativeEntry { row, column, value: *value } } else { fault };
                fault
                    .at(self.lines.line(entry).map_or(Place::Row(u64::from(ends[entry][0]) + 1), Place::Line))
            })?;
        }
        Ok(())
    }

    /// Makes the rows the left nodes and the columns the right ones.
    fn split_sides(&mut self, sides: [Names; 2]) -> Ids {
        let Entries { ends, values } = &mut self.entries;
        for entry in 0..if self.symmetric { ends.len() } else { 0 } {
            let [row, column] = ends[entry];
            if row != column {
                ends.push([column, row]);
                values.extend(values.get(entry).copied());
            }
        }
        ends.iter_mut().for_each(|[_, column]| *column += self.shape[0] as Node);
        Ids::new(Scheme::Sides { sides, bare: None })
    }
}
