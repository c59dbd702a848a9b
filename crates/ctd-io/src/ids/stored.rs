//! Ids as named arrays, so that a saved index can hold them as they are.

use ctd_core::graph::MAX_NODES;
use ctd_core::store::{Sections, Store, damaged};

use super::aliases::{Aliases, Unmerged};
use super::table::TextTable;
use super::{Ids, Names, NodeSets, Scheme, Strings};
use crate::projection::Projection;
use crate::{Grid, Result};

impl Ids {
    /// Adds the sections `ids.*`.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        self.scheme.save("ids", sections);
        let Aliases { unmerged, sites, sets } = &*self.aliases;
        if let Some(Unmerged { scheme, nodes }) = unmerged {
            scheme.save("ids.unmerged", sections);
            sections.add("ids.unmerged.nodes", nodes);
        }
        if self.grid().is_some() {
            sites.save("ids.sites", sections);
        }
        if sets.len() > 0 {
            sets.save("ids.sets", sections);
        }
    }

    /// About the bytes that they take.
    pub fn bytes(&self) -> u64 {
        let mut sections = Sections::default();
        self.save(&mut sections);
        sections.0.iter().map(|(_, bytes)| bytes.len() as u64).sum()
    }

    /// Reads saved ids. One pass checks that no use of them can panic.
    pub fn load(store: &dyn Store) -> Result<Self> {
        let ids = load(store).filter(|ids| ids.code_count() <= 4 * MAX_NODES);
        Ok(ids.ok_or_else(|| damaged("ids"))?)
    }
}

fn load(store: &dyn Store) -> Option<Ids> {
    let scheme = Scheme::load("ids", store)?;
    let mut aliases = Aliases {
        unmerged: None,
        sites: NodeSets::load("ids.sites", store, scheme.len())?,
        sets: NodeSets::load("ids.sets", store, scheme.len())?,
    };
    if store.has("ids.unmerged.nodes") {
        let unmerged = Unmerged {
            scheme: Scheme::load("ids.unmerged", store)?,
            nodes: store.array("ids.unmerged.nodes").ok()?,
        };
        let grid = |scheme: &Scheme| if let Scheme::Cells { grid, .. } = scheme { Some(*grid) } else { None };
        let sound = unmerged.nodes.len() == unmerged.scheme.len()
            && grid(&unmerged.scheme) == grid(&scheme)
            && unmerged.nodes.iter().all(|&node| (node as usize) < scheme.len());
        aliases.unmerged = Some(sound.then_some(unmerged)?);
    }
    Some(Ids::with_aliases(scheme, aliases))
}

impl Scheme {
    fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        let part = |suffix| format!("{name}.{suffix}");
        let scheme: Vec<u64> = match self {
            Self::Plain(names) => {
                names.save(&part("main"), sections);
                vec![0]
            }
            Self::Sides { sides: [left, right], .. } => {
                left.save(&part("main"), sections);
                right.save(&part("right"), sections);
                vec![1]
            }
            Self::Cells { grid, cells, projection } => {
                projection.iter().for_each(|projection| projection.save(name, sections));
                cells.save(&part("main"), sections);
                sections.add_copy(part("rows"), &[grid.top, grid.cell_height]);
                let [left, bottom, width] = [grid.left, grid.bottom, grid.cell_width].map(f64::to_bits);
                vec![2, grid.rows.into(), grid.columns.into(), left, bottom, width]
            }
        };
        sections.add_copy(part("scheme"), &scheme);
    }

    fn load(name: &str, store: &dyn Store) -> Option<Self> {
        let part = |suffix| format!("{name}.{suffix}");
        let main = Names::load(&part("main"), store)?;
        match *store.array::<u64>(&part("scheme")).ok()? {
            [0] => Some(Self::Plain(main)),
            [1] => Some(Self::Sides { sides: [main, Names::load(&part("right"), store)?], bare: None }),
            [2, rows @ (1..), columns @ (1..), left, bottom, width] => {
                let [left, bottom, cell_width] = [left, bottom, width].map(f64::from_bits);
                let [top, cell_height] = match store.has(&part("rows")) {
                    true => store.numbers(&part("rows")).ok()?,
                    false => [bottom + rows as f64 * cell_width, cell_width],
                };
                let (rows, columns) = (u32::try_from(rows).ok()?, u32::try_from(columns).ok()?);
                let grid = Grid { rows, columns, left, top, bottom, cell_width, cell_height };
                let cells = u64::from(rows) * u64::from(columns);
                let on_grid = |node| main.integer(node).is_some_and(|cell| (cell as u64) < cells);
                let sound = cells <= MAX_NODES as u64
                    && !matches!(main, Names::Text { .. })
                    && on_grid((main.len() as u32).checked_sub(1)?)
                    && on_grid(0);
                sound.then_some(Self::Cells {
                    grid,
                    cells: main,
                    projection: Projection::load(name, store).ok()?,
                })
            }
            _ => None,
        }
    }
}

impl Projection {
    fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        match self {
            Self::Text(text) => sections.add(format!("{name}.projection"), text),
            Self::Keys { directory, numbers, text } => {
                sections.add(format!("{name}.geokeys"), directory);
                sections.add(format!("{name}.geokeys.numbers"), numbers);
                sections.add(format!("{name}.geokeys.text"), text);
            }
        }
    }

    fn load(name: &str, store: &dyn Store) -> ctd_core::Result<Option<Self>> {
        let part = |suffix| format!("{name}.{suffix}");
        if !store.has(&part("geokeys")) {
            return store
                .has(&part("projection"))
                .then(|| store.array(&part("projection")).map(Self::Text))
                .transpose();
        }
        Ok(Some(Self::Keys {
            directory: store.array(&part("geokeys"))?,
            numbers: store.array(&part("geokeys.numbers"))?,
            text: store.array(&part("geokeys.text"))?,
        }))
    }
}

impl NodeSets {
    fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        self.names.save(name, sections);
        sections.add(format!("{name}.nodes"), &self.nodes);
        if self.nodes.len() > self.len() {
            sections.add(format!("{name}.nodes.ends"), &self.ends);
        }
    }

    fn load(name: &str, store: &dyn Store, node_count: usize) -> Option<Self> {
        let part = |suffix| format!("{name}.{suffix}");
        if !store.has(&part("kind")) {
            return Some(Self::default());
        }
        let nodes = store.array::<u32>(&part("nodes")).ok()?;
        let ends = match store.has(&part("nodes.ends")) {
            true => store.array(&part("nodes.ends")).ok()?,
            false => (1..=nodes.len() as u64).collect(),
        };
        let sets = Self { names: Names::load(name, store)?, ends, nodes, ..Self::default() };
        let sound = sets.names.len() == sets.len()
            && sets.ends.first() != Some(&0)
            && sets.ends.is_sorted_by(|a, b| a < b)
            && sets.ends.last().map_or(0, |&end| end) == sets.nodes.len() as u64
            && sets.nodes.iter().all(|&node| (node as usize) < node_count)
            && (0..sets.len() as u32).all(|set| sets.members(set).is_sorted_by(|a, b| a < b));
        sound.then_some(sets)
    }
}

impl Names {
    fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        let part = |suffix| format!("{name}.{suffix}");
        let kind: Vec<i64> = match self {
            Self::Counted { first, count } => vec![0, *first, (*count).into()],
            Self::Ascending(values) => {
                sections.add(part("values"), values);
                vec![1]
            }
            Self::Text { table, integers } => {
                sections.add(part("bytes"), &table.strings.bytes);
                sections.add(part("ends"), &table.strings.ends);
                sections.add(part("slots"), &table.slots);
                vec![2, (*integers).into()]
            }
        };
        sections.add_copy(part("kind"), &kind);
    }

    fn load(name: &str, store: &dyn Store) -> Option<Self> {
        let part = |suffix| format!("{name}.{suffix}");
        match *store.array::<i64>(&part("kind")).ok()? {
            [0, first, count] => {
                first.checked_add((count.max(1)) - 1)?;
                Some(Self::Counted { first, count: count.try_into().ok()? })
            }
            [1] => store
                .array(&part("values"))
                .ok()
                .filter(|values| values.is_sorted_by(|a, b| a < b))
                .map(Self::Ascending),
            [2, integers] => {
                let (bytes, ends) =
                    (store.array::<u8>(&part("bytes")).ok()?, store.array::<u64>(&part("ends")).ok()?);
                let text = str::from_utf8(&bytes).ok()?;
                let sound = ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end as usize));
                let table =
                    TextTable { strings: Strings { bytes, ends }, slots: store.array(&part("slots")).ok()? };
                sound.then_some(Self::Text { table, integers: integers != 0 })
            }
            _ => None,
        }
    }
}
