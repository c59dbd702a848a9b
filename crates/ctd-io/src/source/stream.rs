//! A stream of bytes, whatever it comes from.

use std::io::{self, Read};

pub(crate) type Stream = Box<dyn Read + Send>;

/// The rest of a stream.
pub(crate) fn bytes_of(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map(|_| bytes)
}

/// Text as UTF-8, which it is already unless a byte-order mark says UTF-16.
pub(crate) fn decoded<R: Read>(stream: R) -> impl Read + use<R> {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}
