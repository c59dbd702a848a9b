//! Tells a file's format: by its content where that leaves no doubt, and else by its extension.

use super::networks::gml;
use super::{dimacs, metis};
use crate::signature::{by_signature, foreign, is_raster_start, refuse_binary};
use crate::source::{Input, bytes_of, decoded};
use crate::{Fault, Format};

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
        "tif" | "tiff" => Format::GeoTiff,
        "png" => Format::Image,
        "graphml" => Format::GraphMl,
        "gml" => Format::Gml,
        _ if metis::is_start(&text, input.is_short()) => Format::Metis,
        _ => Format::EdgeList,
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
    Ok(match first[..] {
        ["*vertices" | "*network", ..] => Some(Format::Pajek),
        _ if is_raster_start(text) => Some(Format::Raster),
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
