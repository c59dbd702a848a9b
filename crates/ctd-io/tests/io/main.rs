//! The readers and writers, through the public API.

mod arcs;
mod columns;
mod damage;
mod direction;
mod edge_lists;
mod edits;
mod formats;
mod geotiff;
mod ids;
mod layouts;
mod lists;
mod maps;
mod matrices;
mod networks;
mod output;
#[cfg(feature = "plot")]
mod plots;
mod round_trip;
mod sets;
mod sources;

use std::path::PathBuf;

use ctd_core::store::Sections;
use ctd_io::{Ids, IndexFile, Loaded, ReadOptions, Result, read_graph};

/// A scratch folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Result<Loaded> {
    let mut options = ReadOptions::default();
    set(&mut options);
    read_graph(Folder::new().file(name, bytes), &options)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    read_with(name, bytes, |_| ())
}

/// The edges as `a b 2; b c 1`, or else the error's message.
fn edges(loaded: Result<Loaded>) -> String {
    let Loaded { graph, ids, .. } = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return error.to_string(),
    };
    let edge = |(&[u, v], weight): (&[u32; 2], _)| format!("{} {} {weight}", ids.name(u), ids.name(v));
    graph.edges().iter().zip(graph.weights()).map(edge).collect::<Vec<_>>().join("; ")
}

fn names(loaded: &Loaded) -> String {
    loaded.graph.nodes().map(|node| loaded.ids.name(node)).collect::<Vec<_>>().join(" ")
}

fn notes(loaded: Result<Loaded>) -> String {
    loaded.unwrap().account.notes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// Fails with every file that does not give `expected`, and what it gave.
#[track_caller]
fn assert_all_give(expected: &str, files: &[&str]) {
    let results = files.iter().map(|file| (file, edges(read("g.txt", file))));
    let wrong: Vec<_> = results.filter(|(_, found)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Fails with every file that is not refused in these `words`.
#[track_caller]
fn assert_all_refused(words: &str, files: &[&str]) {
    let results = files.iter().map(|file| (file, edges(read("g.txt", file))));
    let wrong: Vec<_> = results.filter(|(_, found)| !found.contains(words)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// An ESRI raster of unit cells with its corner at the origin, whose rows end at `;`. A dot is NODATA.
fn raster(cells: &str) -> String {
    let rows: Vec<String> = cells.split(';').map(|row| row.replace(" .", " -9999")).collect();
    let columns = rows[0].split_whitespace().count();
    format!(
        "ncols {columns}\nnrows {}\nxllcorner 0\nyllcorner 0\ncellsize 1\n{}\n",
        rows.len(),
        rows.join("\n")
    )
}

fn png(columns: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns, pixels.len() as u32 / columns);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

/// The ids after a trip through an index file.
fn saved(ids: &Ids) -> Ids {
    let (mut sections, mut bytes) = (Sections::default(), Vec::new());
    ids.save(&mut sections);
    IndexFile::write_to(&mut bytes, &sections).unwrap();
    Ids::load(&IndexFile::from_bytes(&bytes).unwrap()).unwrap()
}

/// A version 1 `.npy` file.
fn npy(header: &str, values: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values].concat()
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().map_or("no error".into(), |error| error.to_string());
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
