//! Ids as named arrays, so that a saved index can map them from its file.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use ctd_core::Array;
use ctd_core::graph::MAX_NODES;

use super::table::TextTable;
use super::{Grid, Ids, Names, Scheme, Sites, Strings};
use crate::{Fault, Result};

/// Where [`Ids::from_parts`] finds the arrays that [`Ids::parts`] gave.
pub trait PartSource {
    /// The part called `name`, or none if it is missing or does not fit `T`. Eight-byte alignment suits all.
    fn array<T: Pod + Send + Sync>(&self, name: &str) -> Option<Array<T>>;
}

type Parts<'a> = Vec<(String, Cow<'a, [u8]>)>;

impl Ids {
    /// The arrays that hold these ids, in native byte order. Each name starts with `ids.`.
    pub fn parts(&self) -> Vec<(String, Cow<'_, [u8]>)> {
        let mut parts = Parts::new();
        let scheme = match &self.0 {
            Scheme::Plain(names) => {
                names.save("ids.main", &mut parts);
                vec![0]
            }
            Scheme::Sides { sides: [left, right], .. } => {
                left.save("ids.main", &mut parts);
                right.save("ids.right", &mut parts);
                vec![1]
            }
            Scheme::Cells { grid, cells, sites } => {
                cells.save("ids.main", &mut parts);
                sites.names.save("ids.sites", &mut parts);
                parts.push(("ids.sites.nodes".into(), cast_slice(&sites.nodes).into()));
                let [left, bottom, size] = [grid.left, grid.bottom, grid.cell_size].map(f64::to_bits);
                vec![2, grid.rows.into(), grid.columns.into(), left, bottom, size]
            }
        };
        parts.push(("ids.scheme".into(), cast_slice::<u64, u8>(&scheme).to_vec().into()));
        parts
    }

    /// Takes back the [`parts`](Self::parts) without copying. One pass checks that no use of them can panic.
    pub fn from_parts(source: &impl PartSource) -> Result<Self> {
        let ids = load(source).map(Self).filter(|ids| ids.code_count() <= 2 * MAX_NODES);
        Ok(ids.ok_or_else(|| Fault::malformed("as a saved index", "its node ids are damaged"))?)
    }
}

fn load(source: &impl PartSource) -> Option<Scheme> {
    let main = Names::load("ids.main", source)?;
    match *source.array::<u64>("ids.scheme")? {
        [0] => Some(Scheme::Plain(main)),
        [1] => Some(Scheme::Sides { sides: [main, Names::load("ids.right", source)?], bare: None }),
        [2, rows @ (1..), columns @ (1..), left, bottom, size] => {
            let [left, bottom, cell_size] = [left, bottom, size].map(f64::from_bits);
            let grid = Grid {
                rows: rows.try_into().ok()?,
                columns: columns.try_into().ok()?,
                left,
                bottom,
                cell_size,
            };
            let sites =
                Sites { names: Names::load("ids.sites", source)?, nodes: source.array("ids.sites.nodes")? };
            let on_grid = |node| main.integer(node).is_some_and(|cell| (cell as u64) < rows * columns);
            let sound = rows * columns <= MAX_NODES as u64
                && !matches!(main, Names::Text { .. })
                && on_grid((main.len() as u32).checked_sub(1)?)
                && on_grid(0)
                && sites.names.len() == sites.nodes.len()
                && sites.nodes.iter().all(|&node| (node as usize) < main.len());
            sound.then_some(Scheme::Cells { grid, cells: main, sites })
        }
        _ => None,
    }
}

impl Names {
    fn save<'a>(&'a self, name: &str, parts: &mut Parts<'a>) {
        let mut add = |suffix: &str, bytes| parts.push((format!("{name}.{suffix}"), bytes));
        let kind = match self {
            Self::Counted { first, count } => vec![0, *first, (*count).into()],
            Self::Ascending(values) => {
                add("values", cast_slice(values).into());
                vec![1]
            }
            Self::Text { table, integers } => {
                add("bytes", Cow::Borrowed(&table.strings.bytes));
                add("ends", cast_slice(&table.strings.ends).into());
                add("slots", cast_slice(&table.slots).into());
                vec![2, (*integers).into()]
            }
        };
        add("kind", cast_slice::<i64, u8>(&kind).to_vec().into());
    }

    fn load(name: &str, source: &impl PartSource) -> Option<Self> {
        let part = |suffix| format!("{name}.{suffix}");
        match *source.array::<i64>(&part("kind"))? {
            [0, first, count] => {
                first.checked_add((count.max(1)) - 1)?;
                Some(Self::Counted { first, count: count.try_into().ok()? })
            }
            [1] => source
                .array(&part("values"))
                .filter(|values| values.is_sorted_by(|a, b| a < b))
                .map(Self::Ascending),
            [2, integers] => {
                let (bytes, ends) =
                    (source.array::<u8>(&part("bytes"))?, source.array::<u64>(&part("ends"))?);
                let text = str::from_utf8(&bytes).ok()?;
                let sound = ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end as usize));
                let table =
                    TextTable { strings: Strings { bytes, ends }, slots: source.array(&part("slots"))? };
                sound.then_some(Self::Text { table, integers: integers != 0 })
            }
            _ => None,
        }
    }
}
