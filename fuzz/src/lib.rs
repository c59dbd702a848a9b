//! What the fuzz targets share: any bytes must give a sound graph or an error, and never a panic.
//!
//! Run one with `scripts/fuzz 120 edge_list`.

use std::path::Path;
use std::sync::LazyLock;

use ctd_io::{Format, ReadOptions, Weights, read_graph};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a scratch folder"));

/// Calls `read` with a file that holds `bytes`.
pub fn with_file(bytes: &[u8], read: impl FnOnce(&Path)) {
    let path = FOLDER.path().join("input");
    std::fs::write(&path, bytes).expect("the scratch folder is writable");
    read(&path);
}

/// Reads `bytes` as `format`, or as what they seem. Their length picks the options, so that any real file can be a seed.
pub fn check_graph(bytes: &[u8], format: impl Into<Option<Format>>, knn: Option<usize>) {
    let weights = [Some(Weights::Resistance), None, Some(Weights::None), Some(Weights::Conductance)];
    let format = format.into();
    let has_sides =
        matches!(format, Some(Format::EdgeList | Format::Matrix | Format::MatrixMarket | Format::Npz));
    let is_raster = matches!(format, Some(Format::Raster | Format::GeoTiff));
    let mut options = ReadOptions::default()
        .bipartite(has_sides && knn.is_none() && bytes.len() % 7 == 0)
        .largest_component(bytes.len() % 5 == 0);
    (options.format, options.knn, options.weights) = (format, knn, weights[bytes.len() % 4]);
    options.directed = (knn.is_none() && !is_raster && bytes.len() % 3 == 0).then_some(bytes.len() % 2 == 0);
    options.band = (is_raster && bytes.len() % 3 == 0).then_some(1 + bytes.len() % 2);
    with_file(bytes, |path| match read_graph(path, &options) {
        Ok(loaded) => {
            assert_eq!(loaded.ids.len(), loaded.graph.node_count());
            assert!(loaded.graph.weights().iter().all(|weight| weight.is_finite() && *weight > 0.0));
            for node in loaded.graph.nodes().take(100) {
                assert_eq!(loaded.ids.find(&loaded.ids.name(node)), Some(node));
            }
        }
        Err(error) => assert!(error.path.is_some(), "{error} names no file"),
    });
}
