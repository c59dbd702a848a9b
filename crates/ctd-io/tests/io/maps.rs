use std::collections::HashSet;
use std::io::Cursor;

use ctd_io::{Column, Ids, Kind, TableWriter, Weights};

use crate::{Folder, assert_refused, raster, read_with};

/// A row of four cells, whose ends are one node.
fn ids() -> Ids {
    let loaded =
        read_with("g.asc", raster("1 1 1 1"), |options| options.weights = Some(Weights::None)).unwrap();
    ctd_io::merge(&loaded.graph, &loaded.ids, &[[0, 3]]).unwrap().1
}

fn write(name: &str, ids: &Ids, heads: &[(&str, Kind)], values: &[Column<'_>]) -> Vec<u8> {
    let folder = Folder::new();
    let heads = [&[("node", Kind::Id)], heads].concat();
    let mut map = TableWriter::create(Some(&folder.path(name)), ids, &heads).unwrap();
    map.write(&[&[Column::Nodes(&[0, 1, 2])], values].concat()).unwrap();
    map.finish().unwrap();
    std::fs::read(folder.path(name)).unwrap()
}

/// The rows of a picture.
fn decode(bytes: Vec<u8>) -> Vec<Vec<[u8; 4]>> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    pixels.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()
}

#[test]
fn currents_are_drawn_on_a_logarithmic_scale() {
    let middle_cell = |name, values: [f64; 3]| {
        let rows = decode(write("m.png", &ids(), &[(name, Kind::Float)], &[Column::Floats(&values)]));
        let shades_below = rows[300..].iter().flatten().collect::<HashSet<_>>().len();
        assert!(shades_below > 200, "there is no bar of colours");
        assert_eq!(rows[100][100], rows[100][900], "a merged node is on all its cells");
        rows[100][400][..3].to_vec()
    };
    assert_eq!(middle_cell("current", [0.01, 1.0, 100.0]), colorous::INFERNO.eval_continuous(0.5).as_array());
    assert_eq!(
        middle_cell("potential", [-1.0, 0.0, 3.0]),
        colorous::VIRIDIS.eval_continuous(0.25).as_array()
    );
    for values in [
        [0.0; 3],
        [f64::NAN; 3],
        [f64::MIN, f64::MAX, 0.0],
        [5e-324, 0.0, f64::INFINITY],
        [1.0, 1.0 + 1e-15, 1.0],
    ] {
        middle_cell("current", values);
    }
}

#[test]
fn a_column_of_sets_is_mapped_before_their_chances() {
    let heads = [("likeliest", Kind::Text), ("p", Kind::Float)];
    let map = |file, [one, other]: [&str; 2]| {
        let ids = ids().with_sets([(one, [0]), (other, [1])]).unwrap();
        write(file, &ids, &heads, &[Column::Text(&[one, other, ""]), Column::Floats(&[0.5; 3])])
    };
    assert!(map("m.asc", ["west", "east"]).ends_with(b"\n1 2 -9999 1\n"));
    assert!(map("m.asc", ["8", "3"]).ends_with(b"\n8 3 -9999 8\n"));
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    assert_eq!(decode(map("m.png", ["ff0000", "0000ff"])), [[red, blue, [0; 4], red]]);
    let rows = decode(map("m.png", ["west", "east"]));
    assert!(
        [100, 400].iter().all(|&across| rows[300..].concat().contains(&rows[100][across])),
        "a set is not in the key"
    );

    let two = [("node", Kind::Id), ("a", Kind::Float), ("b", Kind::Float)];
    assert_refused(TableWriter::create(Some(&Folder::new().path("m.png")), &ids(), &two), "write .tif");
}
