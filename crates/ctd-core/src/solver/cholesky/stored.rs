//! A factor in an index file.

use super::Cholesky;
use super::elimination_tree::ROOT;
use super::symbolic::{self, Structure};
use crate::support::store::{Sections, Store, ensure};
use crate::{Result, Settings};

impl Cholesky {
    /// Adds sections whose names start with `name`.
    pub fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        sections.add(format!("{name}.supernodes"), &self.structure.supernodes);
        sections.add(format!("{name}.rows"), &self.structure.rows);
        sections.add(format!("{name}.places"), &self.structure.places);
        sections.add(format!("{name}.panels"), &self.panels);
    }

    /// Reads the factor of `nodes` nodes that was saved under `name`.
    pub fn load(name: &str, nodes: usize, store: &dyn Store, settings: &Settings) -> Result<Self> {
        let mut structure = Structure {
            supernodes: store.array(&format!("{name}.supernodes"))?,
            rows: store.array(&format!("{name}.rows"))?,
            places: store.array(&format!("{name}.places"))?,
            owners: Vec::new().into(),
        };
        let panels = store.array(&format!("{name}.panels"))?;
        ensure(is_tiled(&structure, nodes, panels.len()) && is_nested(&structure), name)?;
        structure.owners = symbolic::owners(&structure.supernodes).into();
        let prices = symbolic::prices(&structure.supernodes);
        Ok(Self::assemble(structure, panels, prices, settings))
    }
}

/// Whether the supernodes cover the nodes, the rows and the panels exactly, in order.
fn is_tiled(structure: &Structure, nodes: usize, entries: usize) -> bool {
    let mut next = (0, 0, 0);
    for supernode in structure.supernodes.iter() {
        let starts =
            (supernode.first as usize, supernode.rows_start as usize, supernode.panel_start as usize);
        if starts != next || supernode.width == 0 || supernode.first as usize + supernode.front() > nodes {
            return false;
        }
        next = (supernode.columns().end, supernode.rows().end, supernode.panel().end);
    }
    nodes > 0
        && next == (nodes, structure.rows.len(), entries)
        && structure.places.len() == structure.rows.len()
}

/// Whether the tree is in postorder, and each supernode's rows stand in its parent's front where it says.
fn is_nested(structure: &Structure) -> bool {
    let mut awaited: Vec<u32> = Vec::new();
    structure.supernodes.iter().zip(0..).all(|(supernode, number)| {
        awaited.pop_if(|&mut parent| parent == number);
        let in_order = awaited.last().is_none_or(|&above| supernode.parent <= above);
        let Some(parent) = structure.supernodes.get(supernode.parent as usize) else {
            return in_order && supernode.parent == ROOT && supernode.below == 0;
        };
        if awaited.last() != Some(&supernode.parent) {
            awaited.push(supernode.parent);
        }
        let at = |place: u32| match place.checked_sub(parent.width) {
            None => Some(parent.first + place),
            Some(later) => structure.rows[parent.rows()].get(later as usize).copied(),
        };
        let (rows, places) = (&structure.rows[supernode.rows()], &structure.places[supernode.rows()]);
        in_order
            && supernode.parent > number
            && !rows.is_empty()
            && places.is_sorted_by(|a, b| a < b)
            && rows.iter().zip(places).all(|(&row, &place)| at(place) == Some(row))
    })
}
