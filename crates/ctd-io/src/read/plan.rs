//! Which columns of an edge list hold the ids, the weight and the cost.

use crate::table::Columns;
use crate::table::vocabulary::Role;
use crate::{Account, Fault, ReadOptions, Weights};

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub ids: [usize; 2],
    pub weight: Option<usize>,
    pub invert: bool,
    pub cost: Option<usize>,
    /// Gephi's `Type`, which says whether a row is undirected.
    pub direction: Option<usize>,
}

impl Plan {
    pub fn new(columns: &Columns, options: &ReadOptions) -> Result<Self, Fault> {
        let ids = match options.columns.as_deref() {
            None => columns.id_pair(),
            Some([source, target]) if columns.find(source)? != columns.find(target)? => {
                [columns.find(source)?, columns.find(target)?]
            }
            Some(_) => {
                return Err(Fault::Usage(
                    "--columns takes two different columns, as in --columns 1,2".into(),
                ));
            }
        };
        let cost = options.cost_column.as_ref().map(|name| columns.find(name)).transpose()?;
        let weight = match &options.weight_column {
            _ if options.ignores_weights() => None,
            Some(name) => Some(columns.find(name)?),
            None => find_weight(columns, ids, cost)?,
        };
        let invert = weight.is_some_and(|column| match options.weights {
            Some(meaning) => meaning == Weights::Resistance,
            None => columns.role(column) == Role::Resistance,
        });
        let direction = columns.all().find(|&column| columns.name(column).eq_ignore_ascii_case("type"));
        Ok(Self { ids, weight, invert, cost, direction: direction.filter(|_| weight.is_some()) })
    }

    pub fn account(&self, columns: &Columns) -> Account {
        let source = |column| format!("column {}", columns.label(column));
        Account {
            header: columns.names.clone(),
            columns: self.ids.map(|column| columns.label(column)).into(),
            weights: self.weight.map(source),
            inverted: self.invert,
            costs: self.cost.map(source),
            ..Account::default()
        }
    }
}

fn find_weight(columns: &Columns, ids: [usize; 2], cost: Option<usize>) -> Result<Option<usize>, Fault> {
    if columns.names.is_none() && columns.len() > 2 && !ids.contains(&2) {
        return Ok(Some(2));
    }
    let others = || columns.all().filter(|column| !ids.contains(column));
    let with = |role| others().filter(|&column| columns.role(column) == role).collect::<Vec<_>>();
    let named = [with(Role::Conductance), with(Role::Resistance)].concat();
    let plainest = named.iter().find(|&&column| columns.name(column).eq_ignore_ascii_case("weight"));
    let unclear = match (plainest, &named[..]) {
        (Some(&column), _) | (None, &[column]) => return Ok(Some(column)),
        (None, []) => with(Role::Other)
            .into_iter()
            .filter(|&column| columns.numeric[column] && Some(column) != cost)
            .collect(),
        (None, _) => named,
    };
    match unclear.len() {
        0 => Ok(None),
        1 => Err(Fault::UnclearWeight { columns: format!("column {}", columns.labels(unclear)) }),
        _ => Err(Fault::UnclearWeight { columns: format!("one of the columns {}", columns.labels(unclear)) }),
    }
}
