#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ctd_fuzz::check_graph(bytes, ctd_io::Format::GeoTiff, None));
