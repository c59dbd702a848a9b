//! A sparse matrix as a graph: adjacency, a Laplacian, or the two sides of a bipartite graph.

use ctd_core::{EdgeRows, Node};

use super::counted::Entries;
use super::draft::{Draft, LineMap, conductance};
use crate::ids::{Names, Scheme};
use crate::{Fault, Ids, Place, ReadOptions, Result, Weights};

pub(super) struct SparseMatrix {
    pub shape: [usize; 2],
    /// With no values if the matrix is only a pattern.
    pub entries: Entries,
    /// The id of the first row.
    pub first: i64,
    /// Whether only one triangle is listed.
    pub symmetric: bool,
    pub lines: LineMap,
}

impl SparseMatrix {
    pub fn into_draft(mut self, options: &ReadOptions) -> Result<Draft> {
        let [rows, columns] = self.shape;
        if rows != columns && !options.two_sided() {
            let cause = format!(
                "the matrix is {rows} × {columns}; pass --bipartite if its rows and columns are different nodes"
            );
            return Err(Fault::malformed("as a graph", cause).into());
        }
        let laplacian = !options.two_sided() && self.undo_laplacian();
        let invert = options.weights == Some(Weights::Resistance);
        if laplacian && invert {
            return Err(Fault::Usage(
                "a Laplacian holds conductances; leave out --weights resistance".into(),
            )
            .into());
        }
        let weighted = !self.entries.values.is_empty() && !options.ignores_weights();
        if weighted {
            self.check_weights(invert)?
        } else {
            self.drop_zeros()
        }

        let ids = if options.two_sided() { self.split_sides() } else { Ids::counted(self.first, rows) };
        let source = if laplacian { "the Laplacian's entries" } else { "the matrix's entries" };
        let mut draft = self.entries.into_draft(ids, weighted.then_some(source), invert)?;
        (draft.lines, draft.mirrored) = (self.lines, !self.symmetric);
        Ok(draft)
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

    fn check_weights(&mut self, invert: bool) -> Result<()> {
        for (entry, value) in self.entries.values.iter_mut().enumerate() {
            *value = conductance(*value, invert).map_err(|fault| {
                let [row, column] = self.entries.ends[entry].map(|index| i64::from(index) + self.first);
                let fault =
                    if *value < 0.0 { Fault::NegativeEntry { row, column, value: *value } } else { fault };
                fault.at(self
                    .lines
                    .line(entry)
                    .map_or(Place::Row(row as u64 + 1 - self.first as u64), Place::Line))
            })?;
        }
        Ok(())
    }

    /// Makes the rows the left nodes and the columns the right ones.
    fn split_sides(&mut self) -> Ids {
        let Entries { ends, values } = &mut self.entries;
        for entry in 0..if self.symmetric { ends.len() } else { 0 } {
            let [row, column] = ends[entry];
            if row != column {
                ends.push([column, row]);
                values.extend(values.get(entry).copied());
            }
        }
        ends.iter_mut().for_each(|[_, column]| *column += self.shape[0] as Node);
        let sides = self.shape.map(|count| Names::Counted { first: self.first, count: count as u32 });
        Ids(Scheme::Sides { sides, bare: None })
    }
}
