//! Which columns of an edge list hold the ids, the weight and the cost.

use std::collections::HashMap;

use super::ends::{self, Rivals};
use crate::options::setting::{COLUMNS, FORMAT, KNN, WEIGHT_COLUMN, no_weights};
use crate::table::vocabulary::Role;
use crate::table::{Content, Naming, Schema};
use crate::{Account, ColumnName, Fault, Format, ReadOptions, Weights, message};

#[derive(Clone, Debug)]
pub(crate) struct EdgeRoles {
    pub ids: [usize; 2],
    pub values: ValueRoles,
    /// Gephi's `Type`, which says whether a row is directed.
    pub direction: Option<usize>,
}

/// The columns of numbers that an edge has.
#[derive(Clone, Debug, Default)]
pub(crate) struct ValueRoles {
    pub weight: Option<usize>,
    /// Whether the weights are resistances.
    pub invert: bool,
    /// Whether nothing but its place says that the column holds weights.
    pub is_presumed: bool,
    pub cost: Option<usize>,
    /// Columns whose first rows are empty, and where a number would change the choice of the weight.
    pub unseen: Vec<usize>,
}

impl EdgeRoles {
    pub fn choose(schema: &Schema, options: &ReadOptions) -> Result<Self, Fault> {
        let ids = match options.columns.as_deref() {
            None => find_ids(schema, options)?,
            Some([source, target]) if schema.find(source)? != schema.find(target)? => {
                [schema.find(source)?, schema.find(target)?]
            }
            Some(_) => {
                let example = COLUMNS.numbers([1, 2]);
                return Err(Fault::Conflict(message!(
                    "{} takes two different columns, as in {}",
                    COLUMNS,
                    example
                )));
            }
        };
        Self::with_ids(schema, ids, options)
    }

    pub fn with_ids(schema: &Schema, ids: [usize; 2], options: &ReadOptions) -> Result<Self, Fault> {
        let says_direction = |&column: &usize| {
            let is_word =
                |value: &str| ["directed", "undirected"].iter().any(|word| value.eq_ignore_ascii_case(word));
            schema[column].name.eq_ignore_ascii_case("type") && schema[column].filled().any(is_word)
        };
        let direction = (0..schema.len()).filter(|column| !ids.contains(column)).find(says_direction);
        Ok(Self { ids, values: ValueRoles::choose(schema, &ids, options)?, direction })
    }
}

fn find_column(schema: &Schema, name: Option<&ColumnName>) -> Result<Option<usize>, Fault> {
    name.map(|name| schema.find(name)).transpose()
}

fn find_ids(schema: &Schema, options: &ReadOptions) -> Result<[usize; 2], Fault> {
    if schema.present().len() < 2 {
        let cause = "it needs two columns of ids, set apart by tabs, semicolons, commas or spaces";
        return Err(Fault::malformed("as a table of edges", cause));
    }
    let ask = |Rivals(columns)| {
        let doubt =
            format!("it is not clear which two of the columns {} hold the ids", schema.labels(columns));
        Fault::unclear(doubt, message!("pass {} with the source and the target", COLUMNS))
    };
    let weight = find_column(schema, options.weight_column.as_ref())?;
    let taken: Vec<usize> =
        weight.into_iter().chain(find_column(schema, options.cost_column.as_ref())?).collect();
    let candidates = ends::candidates(schema, &taken);
    if let Some(ids) = ends::by_name(schema, &candidates).map_err(ask)? {
        return Ok(ids);
    }
    // A weight that is mistyped is an error on its own line.
    let third = third_column(schema);
    let is_numbers =
        |column| schema[column].is_numbers() || (Some(column) == third && schema[column].has_a_number());
    let ids = ends::by_position(schema, candidates, is_numbers).map_err(ask)?;
    if let Some(&column) = ids.iter().find(|&&column| schema[column].content == Content::Fractions)
        && !schema[ids[0]].shares_with(&schema[ids[1]])
    {
        let doubt = format!("column {} has fractions, which are unlikely ids", schema.label(column));
        let remedy =
            message!("pass {} with the ids, {} for points, or {}", COLUMNS, KNN, FORMAT.is(Format::Matrix));
        return Err(Fault::unclear(doubt, remedy));
    }
    if let Some(column) = ends::with_notation(schema, ids) {
        let doubt = format!("column {} seems to hold marks around or between the ids", schema.label(column));
        let remedy = message!("write two bare ids in each row, or pass {} with the columns of ids", COLUMNS);
        return Err(Fault::unclear(doubt, remedy));
    }
    Ok(ids)
}

/// The column that is the weight by its place, if no header says more.
fn third_column(schema: &Schema) -> Option<usize> {
    let counts = schema.columns.get(2).filter(|column| column.is_optional).map(|_| 2);
    counts.or_else(|| schema.data().get(2).copied()).filter(|_| schema.naming != Naming::Header)
}

impl ValueRoles {
    /// Chooses among the columns other than `ids`.
    pub fn choose(schema: &Schema, ids: &[usize], options: &ReadOptions) -> Result<Self, Fault> {
        let cost = find_column(schema, options.cost_column.as_ref())?;
        let others: Vec<usize> = schema.data().into_iter().filter(|column| !ids.contains(column)).collect();
        let mut roles = Self { cost, ..Self::default() };
        if options.weight_column.is_some() {
            roles.weight = find_column(schema, options.weight_column.as_ref())?;
        } else if schema.naming != Naming::Header {
            roles.weight = roles.weight_by_position(schema, ids, &others, options)?;
            roles.is_presumed = roles.weight.is_some() && options.weights.is_none();
            roles.watch_empty_columns(schema, options);
        } else if !options.ignores_weights() {
            roles.weight = roles.weight_by_name(schema, &others)?;
            roles.watch_empty_columns(schema, options);
        }
        roles.invert = roles.weight.is_some_and(|column| match options.weights {
            Some(meaning) => meaning == Weights::Resistance,
            None => schema[column].role == Role::Resistance,
        });
        if let (true, Some(weight), &[source, target]) = (roles.is_presumed, roles.weight, ids)
            && are_keys(schema, [source, target], weight)
        {
            return Err(unclear_weight(
                schema,
                weight,
                "numbers each pair's rows from 0, as a multigraph's keys do",
            ));
        }
        Ok(roles)
    }

    fn weight_by_name(&self, schema: &Schema, others: &[usize]) -> Result<Option<usize>, Fault> {
        let among =
            |test: &dyn Fn(usize) -> bool| others.iter().copied().filter(|&column| test(column)).collect();
        let named: Vec<usize> = among(&|column| schema[column].role.is_weight());
        let plainest: Vec<usize> = among(&|column| schema[column].name.eq_ignore_ascii_case("weight"));
        let is_unknown = |column| schema[column].role == Role::Other && Some(column) != self.cost;
        let unclear = match (&plainest[..], &named[..]) {
            (&[column], _) | (_, &[column]) => return Ok(Some(column)),
            (_, []) => among(&|column| is_unknown(column) && schema[column].is_numbers()),
            _ => named,
        };
        let (place, setting) = match unclear[..] {
            [] => {
                return Ok(schema
                    .columns
                    .iter()
                    .position(|column| column.is_optional && column.role.is_weight()));
            }
            [column] if !schema[column].name.is_empty() => ("column", WEIGHT_COLUMN.is(&schema[column].name)),
            [_] => ("column", WEIGHT_COLUMN),
            _ => ("one of the columns", WEIGHT_COLUMN),
        };
        let doubt = format!("it is not clear whether a weight is in {place} {}", schema.labels(unclear));
        Err(Fault::unclear(doubt, message!("pass {}, or {}", setting, no_weights())))
    }

    /// The third column, if every other number is a time or the cost.
    fn weight_by_position(
        &self,
        schema: &Schema,
        ids: &[usize],
        others: &[usize],
        options: &ReadOptions,
    ) -> Result<Option<usize>, Fault> {
        let third = third_column(schema).filter(|column| !ids.contains(column));
        let is_unknown = |&column: &usize| {
            let is_time = schema[column].role == Role::Time || schema[column].is_unix_times();
            schema[column].is_numbers() && !is_time && Some(column) != third && Some(column) != self.cost
        };
        let mut unknown: Vec<usize> = others.iter().copied().filter(is_unknown).collect();
        if options.ignores_weights() {
            // What is left to doubt is whether they are more neighbours, as in an adjacency list.
            let are_ids = |&column: &usize| ids.iter().any(|&end| schema[column].shares_with(&schema[end]));
            unknown.retain(|column| options.columns.is_none() && are_ids(column));
        }
        if !unknown.is_empty() {
            let doubt = format!("there is no header to say what column {} holds", schema.labels(unknown));
            let remedy = message!(
                "pass {} with the ids and either {} or {}, or else {} for a matrix",
                COLUMNS,
                WEIGHT_COLUMN,
                no_weights(),
                FORMAT.is(Format::Matrix)
            );
            return Err(Fault::unclear(doubt, remedy));
        }
        let holds_weights = |&column: &usize| schema[column].is_optional || schema[column].has_a_number();
        Ok(third.filter(|column| holds_weights(column) && !options.ignores_weights()))
    }

    fn watch_empty_columns(&mut self, schema: &Schema, options: &ReadOptions) {
        let could_be_weight = |column: usize| {
            let role = schema[column].role;
            let is_open = self.weight.is_none() || schema.naming != Naming::Header;
            role.is_weight() || (role == Role::Other && is_open)
        };
        let is_unseen = |&column: &usize| {
            let profile = &schema[column];
            !profile.is_present()
                && !profile.is_optional
                && profile.stored.is_none()
                && could_be_weight(column)
        };
        if !options.ignores_weights() {
            self.unseen = (0..schema.len()).filter(is_unseen).collect();
        }
    }

    pub fn account(&self, schema: &Schema) -> Account {
        let source = |column| format!("column {}", schema.label(column));
        Account {
            weights: self.weight.map(source),
            inverted: self.invert,
            costs: self.cost.map(source),
            ..Account::default()
        }
    }
}

/// The question about a third column whose values all look like Unix times.
pub(crate) fn unclear_times(schema: &Schema, column: usize) -> Fault {
    unclear_weight(schema, column, "looks like Unix times")
}

fn unclear_weight(schema: &Schema, column: usize, looks: &str) -> Fault {
    let name =
        if schema[column].name.is_empty() { (column + 1).to_string() } else { schema[column].name.clone() };
    let remedy = message!("pass {}, or {} if it does hold weights", no_weights(), WEIGHT_COLUMN.is(name));
    Fault::unclear(format!("column {} {looks}", schema.label(column)), remedy)
}

/// Whether `column` counts the earlier rows of the same pair. As weights, that would drop each pair's first edge.
fn are_keys(schema: &Schema, [source, target]: [usize; 2], column: usize) -> bool {
    let (keys, mut earlier) = (&schema[column].sample, HashMap::new());
    let pairs = schema[source].sample.iter().zip(&schema[target].sample);
    let is_telling =
        schema.rows == Some(keys.len()) || schema[column].numbers().iter().any(|&key| key != 0.0);
    keys.len() > 1
        && is_telling
        && pairs.zip(keys).all(|(pair, key)| {
            let count: &mut usize = earlier.entry(pair).or_default();
            *count += 1;
            key.parse() == Ok((*count - 1) as f64)
        })
}
