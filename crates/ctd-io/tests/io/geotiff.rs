use std::io::Cursor;

use ctd_io::{Column, Format, Kind, Loaded, Neighbours, ReadOptions, Result, TableWriter, Weights};
use tiff_core::{Compression, ExtraSample, Tag, TagValue};
use tiff_writer::{ImageBuilder, TiffWriteSample, TiffWriter, WriteOptions};

use crate::{Folder, assert_refused, edges, names, notes, raster, read, read_with, saved};

/// An empty block is left out of the file.
fn tiff<T: TiffWriteSample>(image: ImageBuilder, blocks: &[&[T]]) -> Vec<u8> {
    let mut writer = TiffWriter::new(Cursor::new(Vec::new()), WriteOptions::default()).unwrap();
    let image = writer.add_image(image.sample_type::<T>().compression(Compression::Lzw)).unwrap();
    for (at, block) in blocks.iter().enumerate() {
        if block.is_empty() {
            writer.write_block_sparse(&image, at)
        } else {
            writer.write_block(&image, at, block)
        }
        .unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn text(tag: u16, text: &str) -> Tag {
    Tag::new(tag, TagValue::Ascii(text.into()))
}

/// Cells of `size` from (10, 50), in degrees, by their centres.
fn placed(image: ImageBuilder, [width, height]: [f64; 2]) -> ImageBuilder {
    let keys = vec![1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 2, 2048, 0, 1, 4326];
    image
        .tag(Tag::new(33550, TagValue::Double(vec![width, height, 0.0])))
        .tag(Tag::new(33922, TagValue::Double(vec![0.0, 0.0, 0.0, 10.0, 50.0, 0.0])))
        .tag(Tag::new(34735, TagValue::Short(keys)))
}

fn conductances(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Result<Loaded> {
    read_with("g", bytes, |options| {
        options.weights = Some(Weights::Conductance);
        set(options);
    })
}

#[test]
fn nodata_and_absent_blocks_are_no_nodes() {
    let image = ImageBuilder::new(2, 3).strips(1).tag(text(42113, "-1"));
    let bytes = tiff::<i16>(image, &[&[2, -1], &[], &[4, 6]]);
    let loaded = read_with("g", &bytes, |options| options.weights = Some(Weights::Resistance));
    assert_eq!(names(&loaded.unwrap()), "0:0 2:0 2:1");
    assert_refused(read("g", &bytes), "--weights resistance");
    assert_refused(conductances(&bytes[..bytes.len() - 20], |_| ()), "not valid TIFF");
    assert_refused(
        conductances(tiff::<f32>(ImageBuilder::new(2, 1), &[&[1.0, -3.0]]), |_| ()),
        "the cell 0:1",
    );
    let vast = tiff::<u8>(ImageBuilder::new(20_000, 20_000).strips(20_000), &[&[]]);
    assert_refused(conductances(vast, |_| ()), "cells");
}

#[test]
fn bands_are_picked_scaled_and_masked() {
    let two = |extra| ImageBuilder::new(3, 1).samples_per_pixel(2).extra_samples(vec![extra]);
    let scale =
        text(42112, r#"<GDALMetadata><Item name="SCALE" sample="1" role="scale">0.5</Item></GDALMetadata>"#);
    let bytes = tiff::<u8>(two(ExtraSample::Unspecified).tag(scale), &[&[1, 8, 3, 4, 5, 0]]);
    assert_refused(conductances(&bytes, |_| ()), "2 bands; pick one with --band");
    assert_eq!(edges(conductances(&bytes, |options| options.band = Some(1))), "0:0 0:1 2; 0:1 0:2 4");
    assert_eq!(edges(conductances(&bytes, |options| options.band = Some(2))), "0:0 0:1 3");
    assert_refused(conductances(&bytes, |options| options.band = Some(3)), "no band 3");

    let bytes = tiff::<u8>(two(ExtraSample::UnassociatedAlpha), &[&[1, 255, 3, 255, 5, 0]]);
    assert_eq!(edges(conductances(&bytes, |_| ())), "0:0 0:1 2");
    let image =
        read_with("g", &bytes, |options| (options.format, options.sigma) = (Some(Format::Pixels), Some(2.0)));
    assert_eq!(edges(image), format!("0:0 0:1 {}", (-1f64).exp()));
}

#[test]
fn files_beside_a_tiff_say_what_it_does_not() {
    let folder = Folder::new();
    let path = folder.file("g.tif", tiff::<u8>(ImageBuilder::new(3, 1), &[&[1, 255, 1]]));
    folder.file("g.tif.msk", tiff::<u8>(ImageBuilder::new(3, 1), &[&[255, 255, 0]]));
    folder.file("g.tif.aux.xml", r#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>2.55E+02</NoDataValue></PAMRasterBand></PAMDataset>"#);
    folder.file("g.tfw", "10\r\n0\r\n0\r\n-10\r\n105\r\n495\r\n");
    let loaded = ctd_io::read_graph(path, &ReadOptions::default().weights(Weights::None)).unwrap();
    assert_eq!((names(&loaded), loaded.ids.cell_centre(0)), ("0:0".into(), Some([105.0, 495.0])));
}

#[test]
fn oblong_cells_weigh_their_edges_by_length() {
    let in_text = raster("6 6; 6 6").replace("cellsize 1", "dx 4\ndy 1");
    for bytes in [tiff::<u8>(placed(ImageBuilder::new(2, 2), [4.0, 1.0]), &[&[6; 4]]), in_text.into_bytes()] {
        let graph =
            conductances(bytes, |options| options.neighbours = Some(Neighbours::Eight)).unwrap().graph;
        assert_eq!(
            (&graph.edges()[..3], &graph.weights()[..2]),
            (&[[0, 1], [0, 2], [0, 3]][..], &[3.0, 12.0][..])
        );
        assert!((graph.weights()[2] - 6.0 * 2.0 / 17f64.sqrt()).abs() < 1e-14);
    }
}

#[test]
fn a_map_keeps_its_place_and_projection() {
    let source = conductances(
        tiff::<f64>(placed(ImageBuilder::new(3, 1), [2.0, 1.0]), &[&[1.0, 1.0, f64::NAN]]),
        |_| (),
    );
    let ids = saved(&source.as_ref().unwrap().ids);
    let grid = ids.grid().unwrap();
    assert_eq!([grid.left, grid.top, grid.bottom], [9.0, 50.5, 49.5]);
    assert!(notes(source).contains("the coordinates are degrees"));

    let folder = Folder::new();
    let columns = [("node", Kind::Id), ("one", Kind::Float), ("é<", Kind::Float)];
    let mut map = TableWriter::create(Some(&folder.path("m.tiff")), &ids, &columns).unwrap();
    map.write(&[Column::Nodes(&[0, 1]), Column::Matrix(&[9.0, 0.1, 9.0, 0.4], 2)]).unwrap();
    map.finish().unwrap();
    let again =
        || conductances(std::fs::read(folder.path("m.tiff")).unwrap(), |options| options.band = Some(2));
    assert_eq!(again().unwrap().ids.grid(), Some(grid));
    assert_eq!(edges(again()), format!("0:0 0:1 {}", 0.25 / 2f64.sqrt()));
    assert!(notes(again()).contains("the coordinates are degrees"));

    let text = TableWriter::create(Some(&folder.path("m.asc")), &ids, &columns[..2]).unwrap();
    assert!(text.notes()[0].contains("no .prj"));
    text.finish().unwrap();
    assert!(folder.text("m.asc").contains("xllcorner 9\nyllcorner 49.5\ndx 2\ndy 1\n"));
}

#[test]
fn rows_may_run_from_the_south() {
    let by_matrix = |skew: f64| {
        let matrix = [[1.0, skew, 0.0, 0.0], [0.0, 1.0, 0.0, 20.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        tiff::<u8>(
            ImageBuilder::new(1, 2).tag(Tag::new(34264, TagValue::Double(matrix.concat()))),
            &[&[1, 1]],
        )
    };
    let folder = Folder::new();
    let ids =
        conductances(by_matrix(0.0), |options| options.sites = Some(folder.file("s", "south 0.5 20.2\n")))
            .unwrap()
            .ids;
    assert_eq!(ids.find("south"), Some(0));
    let mut map =
        TableWriter::create(Some(&folder.path("m.asc")), &ids, &[("node", Kind::Id), ("x", Kind::Integer)])
            .unwrap();
    map.write(&[Column::Nodes(&[0, 1]), Column::Integers(&[5, 6])]).unwrap();
    map.finish().unwrap();
    assert!(folder.text("m.asc").ends_with("yllcorner 20\ncellsize 1\nNODATA_value -9999\n6\n5\n"));
    assert_refused(conductances(by_matrix(0.1), |_| ()), "gdalwarp");
}
