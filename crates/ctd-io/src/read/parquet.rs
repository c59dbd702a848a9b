//! Edge lists and points from Parquet, a row group to a task.

use rayon::prelude::*;

use super::draft::{Draft, conductance, non_negative};
use super::edge_list::{Edges, Part};
use super::plan::Plan;
use super::points::Cloud;
use crate::ids::Tokens;
use crate::table::parquet::{ParquetTable, Values};
use crate::{Fault, Ids, ReadOptions, Result};

pub(super) fn read(table: &ParquetTable, options: &ReadOptions) -> Result<Draft> {
    match options.knn {
        Some(k) => read_points(table, options)?.into_draft(k, options),
        None => read_edges(table, options),
    }
}

fn read_edges(table: &ParquetTable, options: &ReadOptions) -> Result<Draft> {
    let plan = Plan { direction: None, ..Plan::new(&table.columns, options)? };
    let values = [plan.weight.map(|column| (column, "weight")), plan.cost.map(|column| (column, "cost"))];
    let wanted: Vec<_> =
        plan.ids.map(|column| (column, "id")).into_iter().chain(values.into_iter().flatten()).collect();
    let read_group = |&group: &(usize, usize)| {
        let (mut group, mut parts, mut scratch) = (table.group(group, &wanted)?, Vec::new(), Vec::new());
        loop {
            options.monitor.check()?;
            let mut part = Part::default();
            let rows = group.visit_slice(|columns, row| {
                push_id(&mut part.ids, &columns[0], row, &mut scratch)?;
                push_id(&mut part.ids, &columns[1], row, &mut scratch)?;
                if plan.weight.is_some() {
                    part.weights.push(conductance(columns[2].number(row, "weight")?, plan.invert)?);
                }
                if plan.cost.is_some() {
                    part.costs.push(non_negative(columns[columns.len() - 1].number(row, "cost")?, "cost")?);
                }
                Ok(())
            })?;
            if rows == 0 {
                return Ok(parts);
            }
            parts.push(part);
        }
    };
    let (mut edges, mut ready) = (Edges::new(plan, options.two_sided()), Vec::<Result<Vec<Part>>>::new());
    for wave in table.groups.chunks(rayon::current_num_threads()).chain([&[][..]]) {
        let add = || {
            ready.into_iter().try_for_each(|parts| {
                parts?.into_iter().try_for_each(|part| edges.add(part).map_err(crate::Error::from))
            })
        };
        let (added, fresh) = rayon::join(add, || wave.par_iter().map(read_group).collect());
        ready = added.map(|()| fresh)?;
    }

    let mut draft = edges.finish(plan.account(&table.columns))?;
    if draft.ids.are_integers()
        && plan.ids.iter().all(|&column| table.columns.numeric.get(column) == Some(&false))
    {
        // Strings of digits stay strings, so that the output joins with the input.
        draft.ids = Ids::from_strings((0..draft.ids.len() as u32).map(|node| draft.ids.name(node)))?;
    }
    Ok(draft)
}

#[inline(always)]
fn push_id(tokens: &mut Tokens, values: &Values, row: usize, scratch: &mut Vec<u8>) -> Result<(), Fault> {
    if let (Tokens::Small(small), Values::Integers(values)) = (&mut *tokens, values)
        && let Ok(id) = values[row].try_into()
    {
        small.push(id);
        return Ok(());
    }
    match values.text(row, scratch)? {
        [] => Err(Fault::malformed("as an edge list", "an id is an empty string")),
        id => tokens.push(id),
    }
}

fn read_points(table: &ParquetTable, options: &ReadOptions) -> Result<Cloud> {
    let (mut cloud, columns) = Cloud::plan(&table.columns, |column| table.columns.numeric[column], options)?;
    let wanted: Vec<_> = columns.into_iter().map(|column| (column, "coordinate")).collect();
    let mut add = |columns: &[Values], row| {
        columns.iter().try_for_each(|values| {
            values.number(row, "coordinate").map(|value| cloud.coordinates.push(value))
        })
    };
    for &group in &table.groups {
        let mut group = table.group(group, &wanted)?;
        while group.visit_slice(&mut add)? > 0 {
            options.monitor.check()?;
        }
    }
    Ok(cloud)
}
