//! Tells a file's format: by its content where that leaves no doubt, and else by its extension.

use super::networks::gml;
use super::{dimacs, metis};
use crate::source::{Input, bytes_of, decoded};
use crate::{Fault, Format};

/// The first bytes of binary formats.
const SIGNATURES: [(&[u8], Format); 5] = [
    (b"PAR1\x15", Format::Parquet),
    (b"PK\x03\x04", Format::Npz),
    (b"\x93NUMPY", Format::Npy),
    (b"\x89PNG", Format::Image),
    (b"\xff\xd8\xff", Format::Jpeg),
];

const fn foreign(format: &'static str, export: &'static str) -> Fault {
    Fault::Foreign { format, export }
}

/// The format of a graph's file, unless the user has `told` it.
pub(crate) fn of_graph(input: &Input, told: Option<Format>) -> Result<Format, Fault> {
    match told {
        // These say what the numbers are, and leave open what they are kept in.
        None | Some(Format::Matrix | Format::Pixels) => {}
        Some(Format::EdgeList) if by_signature(input) == Some(Format::Parquet) => return Ok(Format::Parquet),
        Some(format) => return Ok(format),
    }
    if let Some(format) = by_signature(input) {
        return Ok(format);
    }
    refuse_binary(&input.head)?;
    let text = bytes_of(decoded(&input.head[..]))?;
    let text = String::from_utf8_lossy(&text);
    if let Some(format) = by_first_words(text.trim_start())? {
        return Ok(format);
    }
    Ok(match input.extension.as_str() {
        _ if told.is_some() => Format::EdgeList,
        "graph" | "metis" => Format::Metis,
        "gr" | "dimacs" => Format::Dimacs,
        "pq" | "parquet" => Format::Parquet,
        "jpg" | "jpeg" => Format::Jpeg,
        "mtx" => Format::MatrixMarket,
        "npz" => Format::Npz,
        "npy" => Format::Npy,
        "asc" => Format::Raster,
        "png" => Format::Image,
        "graphml" => Format::GraphMl,
        "gml" => Format::Gml,
        _ if metis::is_start(&text, input.is_short()) => Format::Metis,
        _ => Format::EdgeList,
    })
}

/// The format of a list of ids: Parquet, or else text.
pub(crate) fn of_list(input: &Input) -> Result<Format, Fault> {
    refuse_binary(&input.head)?;
    match by_signature(input) {
        None if !["parquet", "pq"].contains(&input.extension.as_str()) => Ok(Format::EdgeList),
        None | Some(Format::Parquet) => Ok(Format::Parquet),
        Some(other) => {
            Err(Fault::malformed("as a list", format!("it is a .{other} file; write it as text or Parquet")))
        }
    }
}

fn by_signature(input: &Input) -> Option<Format> {
    let signed = SIGNATURES.iter().find(|(signature, _)| input.head.starts_with(signature));
    if input.path.is_dir() { Some(Format::Parquet) } else { signed.map(|&(_, format)| format) }
}

/// Names the binary formats that people bring and ctd does not read.
fn refuse_binary(head: &[u8]) -> Result<(), Fault> {
    const AS_PNG: &str = "save it as PNG";
    const UNPACK: &str = "unpack it first";
    Err(match head {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Fault::EXCEL,
        _ if head.starts_with(b"MATLAB 5.0 MAT") || head.starts_with(b"MATLAB 7.3 MAT") => foreign(
            "a MATLAB file",
            "export the matrix with writematrix, or with scipy.io.loadmat and scipy.io.mmwrite",
        ),
        [0x89, b'H', b'D', b'F', ..] => foreign(
            "an HDF5 file",
            "load it with h5py or pandas, and export it with scipy.sparse.save_npz, numpy.save or to_parquet",
        ),
        _ if head.starts_with(b"ARROW1\0") => foreign("an Arrow or Feather file", "export it as Parquet"),
        _ if head.starts_with(b"SQLite format 3\0") => {
            foreign("an SQLite database", "export the table as CSV")
        }
        [0x80, 2..=5, ..] => {
            foreign("a Python pickle", "load it in Python, and hand the object to commute_time.Index")
        }
        [b'R', b'D', b'X', b'2' | b'3', b'\n', ..] | [b'X', b'\n', 0, 0, ..] => {
            foreign("an R data file", "export it with write.csv, Matrix::writeMM or igraph's write_graph")
        }
        [_, _, _, _, 0, 0, 0, 0, b'{', b'"', ..] => {
            foreign("a safetensors file", "export the array with numpy.save")
        }
        [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => {
            foreign("a TIFF file", "export a raster with gdal_translate -of AAIGrid, or a picture as PNG")
        }
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if head.contains(&0) => {
            foreign("a GIF image", AS_PNG)
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => foreign("a WebP image", AS_PNG),
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => foreign("a BMP image", AS_PNG),
        [0, 0, 0, _, b'f', b't', b'y', b'p', ..] => foreign("an HEIF image or a video", AS_PNG),
        [b'7', b'z', 0xbc, 0xaf, ..] => foreign("a 7z archive", UNPACK),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => foreign("a RAR archive", UNPACK),
        [0x04, 0x22, 0x4d, 0x18, ..] => foreign("an LZ4 archive", UNPACK),
        _ => return Ok(()),
    })
}

/// The text formats that say at their start what they are.
fn by_first_words(text: &str) -> Result<Option<Format>, Fault> {
    const AS_GRAPHML: &str = "export it as GraphML from Gephi, or with NetworkX's write_graphml";
    let lower = text.to_lowercase();
    let opens_with = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
    if opens_with(&["%%matrixmarket", "%matrixmarket"]) {
        return Ok(Some(Format::MatrixMarket));
    }
    if opens_with(&["<?xml", "<!--", "<!doctype", "<graphml", "<gexf"]) {
        return match (lower.contains("<gexf"), lower.contains("<graphml") || lower.contains(":graphml")) {
            (true, _) => Err(foreign("a GEXF file", AS_GRAPHML)),
            (_, true) => Ok(Some(Format::GraphMl)),
            _ => Err(foreign("XML other than GraphML", "export a graph as GraphML, or a table as CSV")),
        };
    }
    let solid: String = lower.chars().filter(|letter| !letter.is_whitespace()).take(3).collect();
    if solid.starts_with("{\"")
        || ["[{\"", "[[\""].contains(&solid.as_str())
        || is_list_of_numbers(&solid, text)
    {
        return Err(foreign("JSON", "load it with NetworkX or pandas, and export it as GraphML or CSV"));
    }

    let mut lines = lower
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['%', '#']));
    let first: Vec<&str> = lines.next().unwrap_or_default().split_whitespace().collect();
    let second = lines.next().unwrap_or_default();
    Ok(match first[..] {
        ["*vertices" | "*network", ..] => Some(Format::Pajek),
        ["ncols", _] => Some(Format::Raster),
        ["nrows", _] if second.starts_with("ncols") => Some(Format::Raster),
        ["graph" | "digraph" | "strict", .., "{"] | ["graph{" | "digraph{"] => {
            return Err(foreign("a Graphviz DOT file", "convert it with gv2gml or NetworkX"));
        }
        _ if gml::is_start(text) => Some(Format::Gml),
        _ => dimacs::is_start(text).then_some(Format::Dimacs),
    })
}

/// Whether `text`, whose first letters are `solid`, opens as `[[0, 1], …` does rather than as a wiki's link.
fn is_list_of_numbers(solid: &str, text: &str) -> bool {
    solid.starts_with("[[")
        && text.chars().all(|letter| letter.is_whitespace() || "[],.-+eE0123456789".contains(letter))
}
