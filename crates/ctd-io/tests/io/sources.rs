//! Encodings, packing and archives, and files that change.

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use ctd_core::Monitor;
use ctd_io::{ReadOptions, read_graph, write_graph};

use crate::{Folder, assert_refused, edges, read};

const TEXT: &str = "é b 2\r\nb c 1\r\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn encodings_and_packing() {
    let text = TEXT.as_bytes();
    let utf16: Vec<u8> = format!("\u{feff}{TEXT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(text).unwrap();
    let mut long_window = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long_window.window_log(30).unwrap();
    long_window.write_all(text).unwrap();
    let packed = [
        gzip(text),
        zstd::encode_all(text, 0).unwrap(),
        bzip2.finish().unwrap(),
        long_window.finish().unwrap(),
    ];
    let padded = [gzip(&text[..5]), vec![0; 9], gzip(&text[5..]), vec![0; 100_000]].concat();
    for bytes in packed.iter().chain([&utf16, &padded]) {
        assert_eq!(edges(read("g", bytes)), "é b 2; b c 1");
    }
    for archive in packed {
        assert_refused(read("g", &archive[..archive.len() - 3]), "damaged or cut short");
    }
    assert_refused(read("g.xz", b"\xfd7zXZ\0\0\x04"), "xz data is damaged or cut short");
}

#[test]
fn archives_of_one_file() {
    let one = [("__MACOSX/._g.txt", &b"junk"[..]), ("data/g.txt", TEXT.as_bytes())];
    for bytes in [zip(&one), tar(&one), gzip(&tar(&one)), zip(&[("g.gz", &gzip(TEXT.as_bytes()))])] {
        assert_eq!(edges(read("g", bytes)), "é b 2; b c 1");
    }
    // Only its name says that this one is METIS.
    assert_eq!(edges(read("g.zip", zip(&[("g.graph", b"2 1\n2\n1\n")]))), "1 2 1");
    let two = [("README", &b"Edges of a graph"[..]), ("out.g", TEXT.as_bytes())];
    for bytes in [zip(&two), tar(&two)] {
        assert_refused(read("g", bytes), "several files (\"README\", \"out.g\")");
    }
    assert_refused(read("g.tar", &tar(&one)[..1540]), "tar data is damaged or cut short");
    assert_refused(read("g.xlsx", zip(&[("[Content_Types].xml", b""), ("xl/workbook.xml", b"")])), "Excel");
}

#[test]
fn an_endless_line_is_refused() {
    let megabyte = zstd::encode_all(&vec![b'x'; 1 << 20][..], 0).unwrap();
    assert_refused(read("g.zst", megabyte.repeat(300)), "bytes in a line are more than the limit");
    assert_refused(read("g.csv", "1,".repeat(1_100_000)), "fields in a line are more than the limit");
}

#[test]
fn a_file_that_changes_while_it_is_read_is_refused() {
    let loaded =
        read("g.txt", (0..1_200_000).map(|node| format!("{node} {}\n", node + 1)).collect::<String>())
            .unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let folder = Folder::new();
    for name in [
        "g.tsv",
        #[cfg(feature = "parquet")]
        "g.parquet",
    ] {
        let path = folder.path(name);
        write_graph(Some(&path), &loaded.graph, &loaded.ids).unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        let monitor = Monitor::new(move |_| {
            file.set_len(1000).unwrap();
            ControlFlow::Continue(())
        });
        let options = ReadOptions::default().monitor(monitor);
        assert_refused(
            one_thread.install(|| read_graph(&path, &options)),
            "the file changed while it was being read",
        );
    }
}
