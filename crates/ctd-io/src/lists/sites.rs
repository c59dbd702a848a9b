//! Sites: names for cells of a grid, by their x and y.

use std::collections::HashSet;
use std::path::Path;

use ctd_core::{Monitor, Node};

use crate::error::{excerpt, in_file};
use crate::ids::{Names, Sites};
use crate::table::roles::ListRoles;
use crate::table::{Reader, Row};
use crate::text::numbers::any_whole;
use crate::{Error, Fault, Message, Place, Result};

struct Site {
    name: String,
    node: Node,
    line: Option<u64>,
}

struct SiteReader<F> {
    id: usize,
    x: usize,
    y: usize,
    node_at: F,
}

impl<F: Fn(f64, f64) -> Result<Node, &'static str> + Sync> Reader for SiteReader<F> {
    type Part = Vec<Site>;

    fn columns(&self) -> Vec<usize> {
        vec![self.id, self.x, self.y]
    }

    fn start(&self) -> Vec<Site> {
        Vec::new()
    }

    fn read(&self, row: &mut impl Row, sites: &mut Vec<Site>) -> Result<(), Fault> {
        let name = str::from_utf8(row.id(self.id)?).map_err(|_| Fault::Encoding)?.to_owned();
        let node = (self.node_at)(row.finite(self.x, "x")?, row.finite(self.y, "y")?);
        let node = node.map_err(|position| Fault::StraySite { id: excerpt(name.as_bytes()), position })?;
        sites.push(Site { name, node, line: row.line() });
        Ok(())
    }
}

/// Reads rows of `id x y`. `node_at` gives the node at a place, or says where that lies instead.
pub(crate) fn read_sites(
    path: &Path,
    node_at: impl Fn(f64, f64) -> Result<Node, &'static str> + Sync,
    notes: &mut Vec<Message>,
) -> Result<Sites> {
    in_file(path, || {
        let mut table = super::open(path, 1, None)?;
        let (schema, ListRoles { id, values }) = (&table.schema, ListRoles::choose(&table.schema, None, 2));
        let named = |words: &[&str]| {
            values
                .iter()
                .copied()
                .find(|&column| words.contains(&schema[column].name.to_lowercase().as_str()))
        };
        let x = named(&["x", "lon", "long", "longitude", "easting"]).unwrap_or(id + 1);
        let y = named(&["y", "lat", "latitude", "northing"]).unwrap_or(id + 2);

        let (mut names, mut nodes, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        table.read_all(&SiteReader { id, x, y, node_at }, &Monitor::default(), |sites, above| {
            for Site { name, node, line } in sites {
                if !seen.insert(name.clone()) {
                    let place = line.map(|line| Place::Line(above + line));
                    return Err(Error { place, ..Fault::RepeatedId { id: excerpt(name.as_bytes()) }.into() });
                }
                names.push(name);
                nodes.push(node);
            }
            Ok(())
        })?;
        notes.extend(super::notes(&table, path));
        Ok(Sites { names: Names::listed(&names, any_whole)?, nodes: nodes.into() })
    })
}
