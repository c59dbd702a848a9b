//! Parquet files, and folders of them, as one table.

mod decode;
mod folder;
mod part;
mod store;

use std::collections::HashMap;

use ctd_core::Monitor;
use part::{Group, ParquetFile};
use rayon::prelude::*;
use store::Location;

use super::{Origin, Profile, Reader, Schema, Stored, sample_rows};
use crate::error::in_file;
use crate::source::{Input, bytes_of};
use crate::{Fault, Result};

/// A row group, as its part and its number there.
#[derive(Clone, Copy)]
struct GroupAt {
    part: usize,
    group: usize,
}

pub(super) struct ParquetTable {
    parts: Vec<ParquetFile>,
    /// The row groups that are not yet open, last first.
    groups: Vec<GroupAt>,
    /// The one that batches are being read from.
    current: Option<Group>,
}

impl ParquetTable {
    pub fn open(input: Input, with_sample: bool) -> Result<(Self, Schema)> {
        let mut parts = open_parts(input)?;
        // The columns of all parts, by name and by how often that has come before in their part.
        let (mut numbers, mut firsts, mut places) = (HashMap::new(), Vec::new(), Vec::new());
        for part in &parts {
            let (mut own, mut repeats) = (vec![None; firsts.len()], HashMap::new());
            for (at, column) in part.columns.iter().enumerate() {
                let repeat: usize = *repeats.entry(&column.name).and_modify(|count| *count += 1).or_default();
                let number = *numbers.entry((&column.name, repeat)).or_insert_with(|| {
                    firsts.push((column.name.clone(), column.origin));
                    own.push(None);
                    firsts.len() - 1
                });
                own[number] = Some(at);
            }
            places.push(own);
        }
        for (part, mut own) in parts.iter_mut().zip(places) {
            own.resize(firsts.len(), None);
            part.places = own;
        }

        let groups_of = |(part, found): (usize, &ParquetFile)| {
            (0..found.groups()).map(move |group| GroupAt { part, group })
        };
        let groups = parts.iter().enumerate().flat_map(groups_of).rev().collect();
        let table = Self { parts, groups, current: None };
        let schema = table.schema(firsts, with_sample)?;
        Ok((table, schema))
    }

    fn schema(&self, columns: Vec<(String, Origin)>, with_sample: bool) -> Result<Schema> {
        let rows = self.parts.iter().map(ParquetFile::rows).fold(0, u64::saturating_add) as usize;
        let types: Vec<Stored> = (0..columns.len()).map(|column| self.stored(column)).collect();
        let mut samples = vec![Vec::new(); columns.len()];
        if with_sample {
            self.take_samples(&types, &mut samples)?;
        }
        let profile = |(((name, origin), stored), sample): (((String, Origin), Stored), Vec<String>)| {
            let is_blank = sample.len() == rows && sample.iter().all(String::is_empty);
            Profile::typed(&name, if is_blank { Stored::Blank } else { stored }, origin, &sample)
        };
        Ok(Schema::new(columns.into_iter().zip(types).zip(samples).map(profile).collect(), true, Some(rows)))
    }

    /// The type that holds a column's values in every part.
    fn stored(&self, column: usize) -> Stored {
        let filled = self.parts.iter().filter_map(|part| {
            part.places[column].filter(|&at| !part.is_all_null(at)).map(|at| part.columns[at].stored)
        });
        let wider = |one, other| match (one, other) {
            _ if one == other => one,
            (Stored::Floats(one), Stored::Floats(other)) => Stored::Floats(one.min(other)),
            (Stored::Floats(_), Stored::Integers) => one,
            (Stored::Integers, Stored::Floats(_)) => other,
            (Stored::Integers | Stored::Unsigned, Stored::Integers | Stored::Unsigned) => Stored::Unsigned,
            (Stored::Lists | Stored::Nested, _) | (_, Stored::Lists | Stored::Nested) => Stored::Nested,
            _ => Stored::Text,
        };
        filled.reduce(wider).unwrap_or(Stored::Blank)
    }

    fn take_samples(&self, types: &[Stored], samples: &mut [Vec<String>]) -> Result<()> {
        let has_text =
            |&column: &usize| !matches!(types[column], Stored::Lists | Stored::Nested | Stored::Blank);
        let columns: Vec<usize> = (0..types.len()).filter(has_text).collect();
        let (mut wanted, mut scratch) = (sample_rows(types.len()), Vec::new());
        for &at in self.groups.iter().rev() {
            let slice = self.parts[at.part].group(at.group, &columns)?.slice(wanted)?;
            for &column in &columns {
                samples[column].extend((0..slice.rows).map(|row| match &slice.columns[column] {
                    Some(values) => String::from_utf8_lossy(values.cell(row, &mut scratch)).into_owned(),
                    None => String::new(),
                }));
            }
            wanted -= slice.rows;
            if wanted == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Reads a row group to a task, while the wave before is handed over.
    pub fn read_all<R: Reader>(
        &self,
        reader: &R,
        monitor: &Monitor,
        mut consume: impl FnMut(R::Chunk) -> Result<()> + Send,
    ) -> Result<()> {
        let (files, columns) = (&self.parts, reader.columns());
        let read_group = |&at: &GroupAt| {
            let (mut group, mut parts) = (files[at.part].group(at.group, &columns)?, Vec::new());
            while let Some((part, _)) = group.read(reader)? {
                monitor.check()?;
                parts.push(part);
            }
            Ok(parts)
        };
        let mut ready = Vec::<Result<Vec<R::Chunk>>>::new();
        for wave in self.groups.rchunks(rayon::current_num_threads()).chain([&[][..]]) {
            let hand_over =
                || ready.into_iter().try_for_each(|parts| parts?.into_iter().try_for_each(&mut consume));
            let (handed, fresh) = rayon::join(hand_over, || wave.par_iter().rev().map(read_group).collect());
            ready = handed.map(|()| fresh)?;
        }
        Ok(())
    }

    pub fn read_batch<R: Reader>(
        &mut self,
        reader: &R,
        wanted: usize,
        mut consume: impl FnMut(R::Chunk) -> Result<()>,
    ) -> Result<bool> {
        let mut rows = 0;
        while rows < wanted.max(1) {
            if let Some((part, count)) =
                self.current.as_mut().map(|group| group.read(reader)).transpose()?.flatten()
            {
                consume(part)?;
                rows += count;
            } else if let Some(next) = self.groups.pop() {
                self.current = Some(self.parts[next.part].group(next.group, &reader.columns())?);
            } else {
                break;
            }
        }
        Ok(rows > 0)
    }
}

fn open_parts(input: Input) -> Result<Vec<ParquetFile>> {
    if !input.path.is_dir() {
        let location = match input.is_plain_file {
            true => Location::of_file(&input.path)?,
            false => Location::Memory(bytes_of(input.stream)?.into()),
        };
        return Ok(vec![ParquetFile::open(input.path, location, Vec::new())?]);
    }
    let open = |folder::Listed { path, partitions }| {
        in_file(&path, || Ok(ParquetFile::open(path.clone(), Location::of_file(&path)?, partitions)?))
    };
    let parts = folder::list(&input.path)?.into_iter().map(open).collect::<Result<Vec<_>>>()?;
    if parts.is_empty() {
        Err(Fault::Empty { what: "Parquet files in this folder" }.into())
    } else {
        Ok(parts)
    }
}
