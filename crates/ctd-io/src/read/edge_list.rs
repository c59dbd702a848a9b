//! Delimited edge lists, as SNAP, KONECT, Gephi, spreadsheets, pandas, R and NetworkX write them.

use ctd_core::{Duplicates, EdgeRows};

use super::attributes::entries;
use super::draft::{Draft, LineMap, conductance, non_negative};
use super::plan::Plan;
use crate::account::counted;
use crate::ids::{Numbering, Tokens};
use crate::source::Stream;
use crate::table::{Columns, Expected, TextTable};
use crate::text::numbers::{Decimals, float};
use crate::text::{Rows, SampleRow};
use crate::{Account, Fault, ReadOptions, Result, Side, Weights};

/// The edges in a part of a table, text or Parquet.
#[derive(Default)]
pub(super) struct Part {
    pub ids: Tokens,
    pub weights: Vec<f64>,
    pub costs: Vec<f64>,
    /// Whether some row has a `Type` other than `Undirected`.
    pub directed: bool,
}

/// The edges of all parts so far.
pub(super) struct Edges {
    plan: Plan,
    numbering: Numbering,
    rest: Part,
}

impl Edges {
    pub fn new(plan: Plan, two_sided: bool) -> Self {
        Self { plan, numbering: Numbering::new(two_sided), rest: Part::default() }
    }

    pub fn add(&mut self, part: Part) -> Result<(), Fault> {
        self.rest.weights.extend(part.weights);
        self.rest.costs.extend(part.costs);
        self.rest.directed |= part.directed;
        self.numbering.extend(part.ids)
    }

    pub fn finish(self, mut account: Account) -> Result<Draft> {
        let numbered = self.numbering.finish()?;
        if numbered.from_floats {
            account.notes.push("ids in float form were read as whole numbers".into());
        }
        let blanks = ["NA", "N/A", "#N/A", "NULL", "NaN", "nan", "None"].into_iter();
        let nodes = blanks.filter(|blank| numbered.ids.find(blank).is_some());
        account.notes.extend(
            nodes.map(|blank| {
                format!("{blank:?} is a node like any other; drop its rows if it means missing")
            }),
        );
        let rows = EdgeRows {
            ends: numbered.ends,
            weights: self.plan.weight.map(|_| self.rest.weights),
            costs: self.plan.cost.map(|_| self.rest.costs),
            duplicates: (self.plan.direction.is_some() && !self.rest.directed).then_some(Duplicates::Sum),
            ..EdgeRows::default()
        };
        Ok(Draft { account, ..Draft::new(rows, numbered.ids) })
    }
}

/// What parsing a chunk of text finds beside its edges.
#[derive(Default)]
struct Findings {
    lines: LineMap,
    decimals: Decimals,
    comments: usize,
    /// Whether any row gave a weight; NetworkX leaves out those that are 1.
    weighted: bool,
}

/// How to take an edge from a row.
struct RowParser {
    plan: Plan,
    columns: Columns,
    /// The most fields that a row may have.
    width: usize,
    /// Whether the third field holds NetworkX's attributes, whose keys then stand for the later columns.
    attributes: bool,
}

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let table = TextTable::open(stream, Expected { id_columns: 2, header: options.header, ids: None })?;
    let parser = RowParser::new(&table, options)?;
    let mut account = parser.plan.account(&parser.columns);
    account.header = table.columns.names.clone();
    account.separator = Some(table.dialect.separator.word());
    account.notes = table.notes();
    let konect = konect_kind(table.comment.as_deref());

    let mut edges = Edges::new(parser.plan, options.two_sided() || konect == Some("bip"));
    let mut all = Findings::default();
    table.file.parse_all(
        table.dialect,
        &options.monitor,
        |rows| parser.parse(rows),
        |(part, found), lines| {
            all.lines.absorb(found.lines, edges.numbering.rows(), lines);
            all.decimals.absorb(found.decimals, lines);
            all.comments += found.comments;
            all.weighted |= found.weighted;
            Ok(edges.add(part)?)
        },
    )?;
    all.decimals.check(table.dialect.separator)?;
    if !all.weighted {
        (edges.plan.weight, edges.plan.direction, account.weights, account.inverted) =
            (None, None, None, false);
    }
    if all.comments > 0 {
        let lines = counted(all.comments, "comment line");
        account.notes.push(format!("{lines} among the rows; put an id in quotes if it starts with # or %"));
    }

    let mut draft = Draft { lines: all.lines, ..edges.finish(account)? };
    if konect == Some("sym") && all.weighted {
        draft.rows.duplicates = Some(Duplicates::Sum);
    }
    if options.header.is_none() {
        doubt_first_row(&mut draft, table.header.as_ref(), table.body.first(), parser.plan.ids)?;
    }
    Ok(draft)
}

/// `sym`, `asym` or `bip` from KONECT's first line.
fn konect_kind(comment: Option<&str>) -> Option<&str> {
    comment?.strip_prefix('%')?.split_whitespace().next()
}

/// Now that all ids are known, checks that a header's names are not ids, and that a first row's ids are.
fn doubt_first_row(
    draft: &mut Draft,
    header: Option<&SampleRow>,
    first: Option<&SampleRow>,
    ids: [usize; 2],
) -> Result<()> {
    if let Some(header) = header {
        let sides = Side::BOTH.map(|side| draft.ids.bare(side).unwrap_or_else(|| draft.ids.clone()));
        let is_id = |end: usize| sides[end].find(header.field(ids[end])).is_some();
        if draft.rows.weights.is_none() && !header.field(0).is_empty() && is_id(0) && is_id(1) {
            return Err(Fault::UnclearHeader { row: header.excerpt() }.on_line(header.line));
        }
    } else if let (Some(row), [ends, later @ ..]) = (first, &draft.rows.ends[..])
        && !later.is_empty()
        && !later.as_flattened().iter().any(|node| ends.contains(node))
    {
        let note = format!(
            "the ids on line {} never recur; pass --header if {:?} is a header",
            row.line,
            row.excerpt()
        );
        draft.account.notes.push(note);
    }
    Ok(())
}

impl RowParser {
    fn new(table: &TextTable, options: &ReadOptions) -> Result<Self, Fault> {
        let attributes =
            table.dialect.attributes && table.body.first().is_some_and(|row| row.field(2).starts_with('{'));
        let mut columns = if attributes { attribute_columns(&table.body) } else { table.columns.clone() };
        let mut plan = if table.body.is_empty() {
            Plan::new(&columns, &ReadOptions::default())?
        } else {
            Plan::new(&columns, options)?
        };

        if attributes && plan.weight.is_none() && !options.ignores_weights() {
            // The first rows may all be without one.
            plan.weight = Some(columns.len());
            plan.invert = options.weights == Some(Weights::Resistance);
            columns.names.get_or_insert_default().push("weight".into());
        }
        plan.direction = plan.direction.filter(|_| !attributes);
        let unchecked =
            options.columns.is_some() && (options.ignores_weights() || options.weight_column.is_some());
        let width = if unchecked { usize::MAX } else { table.columns.len() };
        Ok(Self { plan, columns, width, attributes })
    }

    fn parse(&self, rows: &mut Rows<'_>) -> Result<(Part, Findings), Fault> {
        let (mut part, mut found, mut count) = (Part::default(), Findings::default(), 0);
        let Plan { ids: [source, target], weight, invert, cost, direction } = self.plan;
        while rows.next_row()? {
            rows.at_most(self.width)?;
            found.lines.record(count, rows.line);
            count += 1;
            part.ids.push(rows.required(source, "id")?)?;
            part.ids.push(rows.required(target, "id")?)?;
            if let Some(column) = weight {
                let value = self.value(rows, column, "weight", &mut found.decimals)?;
                found.weighted |= value.is_some();
                part.weights.push(conductance(value.unwrap_or(1.0), invert)?);
            }
            if let Some(column) = cost {
                let value = self.value(rows, column, "cost", &mut found.decimals)?;
                part.costs
                    .push(non_negative(value.ok_or(Fault::Missing { what: "cost", column: 3 })?, "cost")?);
            }
            if let Some(column) = direction {
                part.directed |= !rows.field(column).eq_ignore_ascii_case(b"undirected");
            }
        }
        found.comments = rows.comments;
        Ok((part, found))
    }

    /// The number in `column`. Only an attribute may be absent.
    #[inline(always)]
    fn value(
        &self,
        rows: &Rows<'_>,
        column: usize,
        what: &'static str,
        decimals: &mut Decimals,
    ) -> Result<Option<f64>, Fault> {
        if !self.attributes {
            return decimals.column(rows, column, what).map(Some);
        }
        let (key, field) = (self.columns.name(column).as_bytes(), rows.field(2));
        if !(field.starts_with(b"{") && field.ends_with(b"}")) {
            return Err(Fault::malformed("as a NetworkX edge list", "the attributes are not in braces"));
        }
        entries(field)
            .find(|entry| entry.0 == key)
            .map(|(_, value)| decimals.parse(value, rows.line, what))
            .transpose()
    }
}

/// Two columns of ids, and one for each attribute in `rows`.
fn attribute_columns(rows: &[SampleRow]) -> Columns {
    const MAX_KEYS: usize = 100;
    let (mut names, mut numeric) = (vec!["source".to_string(), "target".into()], vec![false; 2]);
    for (key, value) in rows.iter().flat_map(|row| entries(row.field(2).as_bytes())) {
        let key = String::from_utf8_lossy(key).into();
        if names.len() < MAX_KEYS && !names.contains(&key) {
            names.push(key);
            numeric.push(float(value).is_some());
        }
    }
    Columns { names: Some(names), numeric, row_numbers: false }
}
