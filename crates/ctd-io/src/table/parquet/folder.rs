//! The parts of a table that is a folder, as Spark, Dask, Hive and pandas write it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::in_file;
use crate::{Fault, Result};

/// What Hive calls the folder of rows whose value is null.
const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

/// A folder called `name=value`. The value is empty if it is null.
#[derive(Clone)]
pub(super) struct Partition {
    pub name: String,
    pub value: String,
}

/// A file, and the partitions that it lies in.
pub(super) struct Listed {
    pub path: PathBuf,
    pub partitions: Vec<Partition>,
}

/// The parts under `folder`, with `part.2` before `part.10`.
pub(super) fn list(folder: &Path) -> Result<Vec<Listed>> {
    // Iceberg keeps its parts in a folder beside its log.
    if folder.file_name().is_some_and(|name| name == "data") {
        refuse_versions(&folder.join(".."))?;
    }
    let mut parts = Vec::new();
    add_parts(folder, &[], &mut parts)?;
    Ok(parts)
}

fn add_parts(folder: &Path, partitions: &[Partition], parts: &mut Vec<Listed>) -> Result<()> {
    refuse_versions(folder)?;
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(|entry| (entry.file_name().len(), entry.file_name()));
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let partition = partition(&name).filter(|_| path.is_dir());
        // Spark's own files start with `_` or a dot.
        if name.starts_with(['_', '.']) && partition.is_none() {
            continue;
        }
        if entry.file_type()?.is_dir() {
            add_parts(&path, &[partitions, partition.as_slice()].concat(), parts)?;
        } else if path.is_file() && in_file(&path, || is_part(&path))? {
            parts.push(Listed { path, partitions: partitions.into() });
        }
    }
    Ok(())
}

fn partition(folder: &str) -> Option<Partition> {
    let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (name, value) = folder.split_once('=')?;
    Some(Partition {
        name: decode(name),
        value: if value == NULL_FOLDER { String::new() } else { decode(value) },
    })
}

fn is_part(path: &Path) -> Result<bool> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["parquet", "pq", "parq"].contains(&extension.as_str()) {
        return Ok(true);
    }
    let mut start = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut start)?;
    let names_a_part = ["", "snappy", "gzip", "gz", "zstd", "lz4", "brotli"].contains(&extension.as_str())
        || extension.trim_start_matches('c').bytes().all(|byte| byte.is_ascii_digit());
    match start == b"PAR1" {
        true if !names_a_part => {
            let doubt = "this file is Parquet, but its name leaves open whether it is a part or a copy";
            Err(Fault::unclear(doubt, "end the name with .parquet, or move it out of the folder".into())
                .into())
        }
        is_parquet => Ok(is_parquet),
    }
}

/// These tables keep the rows of earlier versions among their files, and only a log says which count.
fn refuse_versions(folder: &Path) -> Result<(), Fault> {
    let is_iceberg_log = |entry: fs::DirEntry| entry.file_name().to_string_lossy().contains(".metadata.json");
    let format = if folder.join("_delta_log").is_dir() {
        "a Delta table"
    } else if fs::read_dir(folder.join("metadata")).is_ok_and(|entries| entries.flatten().any(is_iceberg_log))
    {
        "an Iceberg table"
    } else if folder.join(".hoodie").is_dir() {
        "a Hudi table"
    } else {
        return Ok(());
    };
    let export =
        "its files hold deleted rows too, so load it with its own library and write it as plain Parquet";
    Err(Fault::Foreign { format, export })
}
