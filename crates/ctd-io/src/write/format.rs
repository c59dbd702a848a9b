//! The format of a file that is to be written.

use std::path::Path;

use crate::{Error, Fault, Result, source};

ctd_core::words! {
    /// The formats that can be written, each with its extension.
    pub enum OutputFormat {
        /// Tab-separated values.
        Tsv = "tsv",
        /// Comma-separated values.
        Csv = "csv",
        /// JSON Lines.
        JsonLines = "jsonl",
        /// Parquet.
        Parquet = "parquet",
        /// A NumPy array, with the ids beside it.
        Npy = "npy",
        /// A grid's values as an ESRI raster.
        Raster = "asc",
        /// A grid's values as a GeoTIFF, with a band for each measure.
        GeoTiff = "tif",
        /// A grid's values as a picture.
        Png = "png",
        /// Matrix Market, for graphs and their matrices.
        MatrixMarket = "mtx",
        /// A SciPy sparse matrix, for graphs and their matrices.
        Npz = "npz",
        /// METIS, for graphs.
        Metis = "graph",
        /// DIMACS, for graphs.
        Dimacs = "gr",
    }
}

impl OutputFormat {
    /// Whether it holds a value for each cell of a grid.
    pub fn is_map(self) -> bool {
        matches!(self, Self::Raster | Self::GeoTiff | Self::Png)
    }

    /// The format of `path`. Standard output and a name with no extension are TSV.
    pub fn of(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Tsv) };
        let (extension, packing) = source::extensions(path);
        let refusal = match extension.as_str() {
            "" | "txt" | "tab" | "edges" | "edgelist" | "out" => return Ok(Self::Tsv),
            "tiff" if packing.is_none() => return Ok(Self::GeoTiff),
            "ndjson" => return Ok(Self::JsonLines),
            // A pipe or a device may have any name.
            _ if path.metadata().is_ok_and(|found| !found.is_file())
                && extension.parse::<Self>().is_err() =>
            {
                return Ok(Self::Tsv);
            }
            other => match other.parse() {
                Ok(Self::Parquet | Self::Npy | Self::GeoTiff | Self::Png | Self::Npz)
                    if packing.is_some() =>
                {
                    format!("only text can be compressed, and .{other} is not")
                }
                Ok(format) => return Ok(format),
                Err(unknown) => format!("the extension {unknown}"),
            },
        };
        Err(Error::from(Fault::Usage(refusal)).in_file(path))
    }
}
