use std::collections::HashMap;
use std::ops::Range;

use ctd_core::Array;
use ctd_core::store::{Sections, Store};
use ctd_io::{Ids, Weights};
use proptest::prelude::*;

use crate::{Folder, assert_refused, read_with};

struct Saved(HashMap<String, Vec<u8>>);

impl Store for Saved {
    fn length(&self, name: &str) -> Option<usize> {
        self.0.get(name).map(Vec::len)
    }

    fn read(&self, name: &str, range: Range<usize>) -> ctd_core::Result<Array<u8>> {
        let bytes = &self.0.get(name).ok_or_else(|| ctd_core::store::damaged(name))?[range];
        Array::filled(bytes.len(), |copy| {
            copy.copy_from_slice(bytes);
            Ok(())
        })
    }
}

fn save(ids: &Ids) -> Saved {
    let mut sections = Sections::default();
    ids.save(&mut sections);
    Saved(sections.0.into_iter().map(|(name, bytes)| (name, bytes.into())).collect())
}

fn every_kind() -> Vec<Ids> {
    let folder = Folder::new();
    let raster = read_with(
        "g.asc",
        "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 -9999 1\n",
        |options| {
            (options.weights, options.sites) =
                (Some(Weights::None), Some(folder.file("s", "well 2.5 0.5\n")));
        },
    );
    vec![
        Ids::indices(3),
        Ids::from_integers([i64::MIN, -2, 0, 1, 5, i64::MAX]).unwrap(),
        Ids::from_integers([5, 3]).unwrap(),
        Ids::from_strings(["é", "", "a longer id"]).unwrap(),
        read_with("g.txt", "a 1\nb 1\n", |options| options.bipartite = true).unwrap().ids,
        raster.unwrap().ids,
    ]
}

#[test]
fn saved_ids_are_the_same_ids() {
    for ids in every_kind() {
        let again = Ids::load(&save(&ids)).unwrap();
        assert_eq!(
            (again.len(), again.grid(), again.find("well")),
            (ids.len(), ids.grid(), ids.find("well"))
        );
        for node in 0..ids.len() as u32 {
            assert_eq!((again.find(&ids.name(node)), again.integer(node)), (Some(node), ids.integer(node)));
        }
        assert_eq!((again.find("4"), again.find("0:1")), (None, None));
    }
    assert_refused(Ids::from_strings(["a", "a"]), "listed twice");
}

#[test]
fn damaged_parts_are_refused_or_harmless() {
    let mut refused = 0;
    for ids in every_kind() {
        for (name, bytes) in save(&ids).0 {
            for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0xff)]) {
                let mut saved = save(&ids);
                saved.0.get_mut(&name).unwrap()[at] ^= flip;
                match Ids::load(&saved) {
                    Err(_) => refused += 1,
                    Ok(damaged) => {
                        let names = (0..damaged.len().min(9) as u32).map(|node| damaged.name(node));
                        let mut found = names.chain(["well".into()]).filter_map(|id| damaged.find(&id));
                        assert!(found.all(|node| (node as usize) < damaged.len()));
                    }
                }
            }
        }
    }
    assert!(refused > 0);
}

proptest! {
    #![proptest_config(crate::round_trip::seeded(64))]

    #[test]
    fn integers_are_found_by_their_text(values in prop::collection::btree_set(prop_oneof![-20..20i64, 0..200_000_000i64, any::<i64>()], 1..30), other in -20..20i64) {
        let ids = Ids::from_integers(values.iter().copied()).unwrap();
        for id in values.iter().chain([&other]) {
            prop_assert_eq!(ids.find(&id.to_string()), values.iter().position(|value| value == id).map(|node| node as u32));
        }
    }
}
