//! The gate to the formats whose libraries take long to compile.

/// The result of `$work`, which needs the feature `formats` to handle `$what`.
#[cfg(feature = "formats")]
macro_rules! with_formats {
    ($what:expr, $work:expr) => {
        $work
    };
}

#[cfg(not(feature = "formats"))]
macro_rules! with_formats {
    ($what:expr, $work:expr) => {
        Err($crate::Fault::NoFormats { what: $what }.into())
    };
}

pub(crate) use with_formats;
