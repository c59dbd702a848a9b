//! Ids as named arrays, so that a saved index can hold them as they are.

use ctd_core::graph::MAX_NODES;
use ctd_core::store::{Sections, Store, damaged};

use super::table::TextTable;
use super::{Grid, Ids, Names, Scheme, Sites, Strings};
use crate::Result;

impl Ids {
    /// Adds the sections `ids.*`.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        let scheme: Vec<u64> = match &self.0 {
            Scheme::Plain(names) => {
                names.save("ids.main", sections);
                vec![0]
            }
            Scheme::Sides { sides: [left, right], .. } => {
                left.save("ids.main", sections);
                right.save("ids.right", sections);
                vec![1]
            }
            Scheme::Cells { grid, cells, sites, projection } => {
                if let Some(projection) = projection {
                    sections.add("ids.projection", projection);
                }
                cells.save("ids.main", sections);
                sites.names.save("ids.sites", sections);
                sections.add("ids.sites.nodes", &sites.nodes);
                let [left, bottom, size] = [grid.left, grid.bottom, grid.cell_size].map(f64::to_bits);
                vec![2, grid.rows.into(), grid.columns.into(), left, bottom, size]
            }
        };
        sections.add_copy("ids.scheme", &scheme);
    }

    /// Reads saved ids. One pass checks that no use of them can panic.
    pub fn load(store: &dyn Store) -> Result<Self> {
        let ids = load(store).map(Self).filter(|ids| ids.code_count() <= 2 * MAX_NODES);
        Ok(ids.ok_or_else(|| damaged("ids"))?)
    }
}

fn load(store: &dyn Store) -> Option<Scheme> {
    let main = Names::load("ids.main", store)?;
    match *store.array::<u64>("ids.scheme").ok()? {
        [0] => Some(Scheme::Plain(main)),
        [1] => Some(Scheme::Sides { sides: [main, Names::load("ids.right", store)?], bare: None }),
        [2, rows @ (1..), columns @ (1..), left, bottom, size] => {
            let [left, bottom, cell_size] = [left, bottom, size].map(f64::from_bits);
            let grid = Grid {
                rows: rows.try_into().ok()?,
                columns: columns.try_into().ok()?,
                left,
                bottom,
                cell_size,
            };
            let sites = Sites {
                names: Names::load("ids.sites", store)?,
                nodes: store.array("ids.sites.nodes").ok()?,
            };
            let on_grid = |node| main.integer(node).is_some_and(|cell| (cell as u64) < rows * columns);
            let sound = rows * columns <= MAX_NODES as u64
                && !matches!(main, Names::Text { .. })
                && on_grid((main.len() as u32).checked_sub(1)?)
                && on_grid(0)
                && sites.names.len() == sites.nodes.len()
                && sites.nodes.iter().all(|&node| (node as usize) < main.len());
            let projection = store.has("ids.projection").then(|| store.array("ids.projection"));
            sound.then_some(Scheme::Cells {
                grid,
                cells: main,
                sites,
                projection: projection.transpose().ok()?,
            })
        }
        _ => None,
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
