//! Points, a row each, as the graph of their nearest neighbours.

use ctd_core::memory;
use ctd_core::points::{Points, Weighting};

use super::draft::Draft;
use super::npy::Array;
use crate::source::Stream;
use crate::table::{Columns, Expected, TextTable, vocabulary};
use crate::text::Rows;
use crate::text::numbers::{Decimals, whole};
use crate::{Account, Fault, Ids, ReadOptions, Result};

/// Coordinates, point after point.
pub(super) struct Cloud {
    pub coordinates: Vec<f64>,
    pub dimensions: usize,
    pub account: Account,
}

impl Cloud {
    /// No points yet, and the columns that will give them: those asked for, or all numbers that are not labels.
    pub fn plan(
        columns: &Columns,
        has_numbers: impl Fn(usize) -> bool,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<usize>), Fault> {
        let mut account = Account { header: columns.names.clone(), ..Account::default() };
        let chosen = match &options.columns {
            Some(names) => names.iter().map(|name| columns.find(name)).collect::<Result<_, _>>()?,
            None => {
                let is_coordinate =
                    |&column: &usize| has_numbers(column) && !vocabulary::is_label(columns.name(column));
                let (chosen, others): (Vec<_>, Vec<_>) = columns.all().partition(is_coordinate);
                if !others.is_empty() {
                    account.notes.push(format!(
                        "not taken as coordinates: {}; --columns picks them",
                        columns.labels(others)
                    ));
                }
                chosen
            }
        };
        if chosen.is_empty() {
            return Err(Fault::Empty { what: "columns of numbers" });
        }
        account.columns = chosen.iter().map(|&column| columns.label(column)).collect();
        Ok((Self { coordinates: Vec::new(), dimensions: chosen.len(), account }, chosen))
    }

    pub fn from_text(stream: Stream, options: &ReadOptions) -> Result<Self> {
        let table = TextTable::open(stream, Expected { id_columns: 0, header: options.header, ids: None })?;
        let has_numbers = |column| table.body.iter().any(|row| row.is_number(column));
        let (mut cloud, columns) = Self::plan(&table.columns, has_numbers, options)?;
        cloud.account.separator = Some(table.dialect.separator.word());
        cloud.account.notes.extend(table.notes());
        if let (None, None, [first, rest @ ..]) = (options.header, &table.header, &table.body[..]) {
            // What pandas calls columns that have no names.
            let numbered = first.fields.len() > 1
                && first.fields.iter().zip(0..).all(|(field, at)| whole(field.as_bytes()) == Some(at));
            if numbered && !rest.is_empty() && rest.iter().all(|row| row.field(0).contains(['.', ','])) {
                return Err(Fault::UnclearHeader { row: first.excerpt() }.on_line(first.line));
            }
        }

        let parse = |rows: &mut Rows<'_>| {
            let (mut values, mut decimals) = (Vec::new(), Decimals::default());
            while rows.next_row()? {
                rows.at_most(table.columns.len())?;
                for &column in &columns {
                    values.push(decimals.finite(rows, column, "coordinate")?);
                }
            }
            Ok((values, decimals))
        };
        let mut marks = Decimals::default();
        table.file.parse_all(table.dialect, &options.monitor, parse, |(values, decimals), lines| {
            cloud.coordinates.extend(values);
            marks.absorb(decimals, lines);
            Ok(())
        })?;
        marks.check(table.dialect.separator).map(|()| cloud)
    }

    pub fn from_npy(stream: Stream) -> Result<Self> {
        let array = Array::open(stream)?;
        let (count, dimensions) = match array.shape[..] {
            [count] => (count, 1),
            [count, dimensions] => (count, dimensions),
            _ => {
                return Err(Fault::malformed(
                    "as points",
                    "the array must have a row for each point; reshape it",
                )
                .into());
            }
        };
        let transposed = array.column_major;
        let mut coordinates = array.values(|value| value)?;
        if transposed {
            coordinates = (0..coordinates.len())
                .map(|at| coordinates[at % dimensions * count + at / dimensions])
                .collect();
        }
        Ok(Self { coordinates, dimensions, account: Account::default() })
    }

    pub fn into_draft(self, k: usize, options: &ReadOptions) -> Result<Draft> {
        let Self { coordinates, dimensions, mut account } = self;
        if coordinates.is_empty() {
            return Err(Fault::Empty { what: "points" }.into());
        }
        let points = Points::new(&coordinates, dimensions)?;
        let remedy = "a smaller --knn needs less, or raise --max-memory";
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
            account.notes.push(format!("each point has only {} others to join", knn.k));
        }
        Ok(Draft { account, ..Draft::new(knn.rows, Ids::indices(points.count())) })
    }
}
