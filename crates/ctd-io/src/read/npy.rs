//! NumPy arrays of real numbers.

use std::io::Read;

use ctd_core::graph::Precision;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use crate::{Fault, Result};

/// NumPy's own reader refuses longer headers too.
const MAX_HEADER_BYTES: u32 = 10_000;
/// A plain array's header opens two. The parser's time is exponential in their depth.
const MAX_BRACKETS: usize = 6;
/// The most values in an array: 32 GB of them.
const MAX_VALUES: usize = 4_000_000_000;
/// Bytes converted at a time, so that a claimed size costs nothing until the data is there.
const BLOCK_BYTES: usize = 1 << 18;

fn malformed(cause: impl ToString) -> Fault {
    Fault::malformed("as a NumPy array", cause)
}

/// An array whose header has been read.
pub(super) struct Array<R> {
    reader: R,
    dtype: TypeStr,
    pub shape: Vec<usize>,
    pub column_major: bool,
    count: usize,
}

impl<R: Read> Array<R> {
    pub fn open(mut reader: R) -> Result<Self, Fault> {
        let mut start = [0; 12];
        reader.read_exact(&mut start).map_err(malformed)?;
        let length = match start {
            [0x93, .., 1, _, a, b, _, _] => u64::from(u16::from_le_bytes([a, b])).saturating_sub(2),
            [0x93, .., 2 | 3, _, a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => 0,
        };
        Fault::limit("bytes of header", length, MAX_HEADER_BYTES as usize)?;
        let mut text = start.to_vec();
        reader.by_ref().take(length).read_to_end(&mut text).map_err(malformed)?;
        if text.iter().filter(|byte| b"{[(".contains(byte)).count() > MAX_BRACKETS {
            return Err(malformed("it must hold plain numbers, not records"));
        }
        let header = NpyHeader::from_reader(text.as_slice()).map_err(malformed)?;
        let DType::Plain(dtype) = header.dtype() else {
            return Err(malformed("it must hold plain numbers, not records"));
        };
        let count = header.shape().iter().fold(1u64, |count, &length| count.saturating_mul(length));
        let count = Fault::limit("values", count, MAX_VALUES)?;
        let shape = header.shape().iter().map(|&length| length as usize).collect();
        Ok(Self { reader, dtype, shape, column_major: header.order() == Order::Fortran, count })
    }

    pub fn precision(&self) -> Precision {
        let is_float = self.dtype.type_char() == TypeChar::Float;
        if is_float { Precision::of_float(self.dtype.size_field() as usize) } else { Precision::Double }
    }

    /// The value of white, if the type has one as an image's does.
    pub fn white(&self) -> Option<f64> {
        match (self.dtype.type_char(), self.dtype.size_field()) {
            (TypeChar::Bool, _) => Some(1.0),
            (TypeChar::Uint, 2) => Some(u16::MAX.into()),
            _ => None,
        }
    }

    /// Every value, with the last axis running fastest.
    pub fn row_major(self) -> Result<Vec<f64>, Fault> {
        let (shape, is_transposed) = (self.shape.clone(), self.column_major);
        let values = self.values(|value| value)?;
        if !is_transposed {
            return Ok(values);
        }
        let stored_at = |place: usize| {
            let (mut rest, mut stored) = (place, 0);
            for &length in shape.iter().rev() {
                (rest, stored) = (rest / length, stored * length + rest % length);
            }
            stored
        };
        Ok((0..values.len()).map(|place| values[stored_at(place)]).collect())
    }

    /// Every value as it is stored, through `convert`.
    pub fn values<T>(self, convert: impl Fn(f64) -> T) -> Result<Vec<T>, Fault> {
        match (self.dtype.type_char(), self.dtype.size_field()) {
            (TypeChar::Float, 8) => self.decode(|bytes| convert(f64::from_le_bytes(bytes))),
            (TypeChar::Float, 4) => self.decode(|bytes| convert(f32::from_le_bytes(bytes).into())),
            (TypeChar::Float, 2) => self.decode(|bytes| convert(half::f16::from_le_bytes(bytes).into())),
            (TypeChar::Int, 8) => self.decode(|bytes| convert(i64::from_le_bytes(bytes) as f64)),
            (TypeChar::Int, 4) => self.decode(|bytes| convert(i32::from_le_bytes(bytes).into())),
            (TypeChar::Int, 2) => self.decode(|bytes| convert(i16::from_le_bytes(bytes).into())),
            (TypeChar::Int, 1) => self.decode(|bytes| convert(i8::from_le_bytes(bytes).into())),
            (TypeChar::Uint, 8) => self.decode(|bytes| convert(u64::from_le_bytes(bytes) as f64)),
            (TypeChar::Uint, 4) => self.decode(|bytes| convert(u32::from_le_bytes(bytes).into())),
            (TypeChar::Uint, 2) => self.decode(|bytes| convert(u16::from_le_bytes(bytes).into())),
            (TypeChar::Uint | TypeChar::Bool, 1) => self.decode(|[byte]| convert(byte.into())),
            _ => Err(malformed(format!("its type is {}; save it as float64", self.dtype))),
        }
    }

    fn decode<T, const SIZE: usize>(mut self, convert: impl Fn([u8; SIZE]) -> T) -> Result<Vec<T>, Fault> {
        let (mut values, mut block) = (Vec::new(), vec![[0; SIZE]; BLOCK_BYTES / SIZE]);
        while values.len() < self.count {
            block.truncate(self.count - values.len());
            let cut_short =
                |error| malformed(format!("its {} values cannot all be read ({error})", self.count));
            self.reader.read_exact(block.as_flattened_mut()).map_err(cut_short)?;
            if self.dtype.endianness() == Endianness::Big {
                block.iter_mut().for_each(|bytes| bytes.reverse());
            }
            values.extend(block.iter().copied().map(&convert));
        }
        // An archive checks its sum on reaching the end.
        self.reader.read(&mut [0]).map(|_| values).map_err(malformed)
    }

    /// The letters of a short string.
    pub fn word(self) -> Result<String, Fault> {
        let mut bytes = Vec::new();
        self.reader.take(64).read_to_end(&mut bytes)?;
        Ok(bytes.into_iter().filter(u8::is_ascii_alphabetic).map(char::from).collect())
    }
}
