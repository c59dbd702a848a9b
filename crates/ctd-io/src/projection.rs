//! A raster's coordinate system. ctd never converts coordinates: it carries this from a raster to its maps.

use ctd_core::Array;

/// GeoTIFF's keys, and their values.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC_MODEL: u16 = 2;
const GEOGRAPHIC_CODE: u16 = 2048;
const PROJECTED_CODE: u16 = 3072;
pub(crate) const USER_DEFINED: u16 = 32767;

/// How ArcGIS and GDAL put well-known text among GeoTIFF's keys.
pub(crate) const TEXT_MARK: &str = "ESRI PE String = ";

#[derive(Clone, Debug)]
pub(crate) enum Projection {
    /// The text of a `.prj` file.
    Text(Array<u8>),
    /// GeoTIFF's directory of keys, and the numbers and the text that it points into.
    Keys { directory: Array<u16>, numbers: Array<f64>, text: Array<u8> },
}

impl Projection {
    /// The text for a `.prj` file, if it has any. Making it from keys would take a database of codes.
    pub fn text(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text),
            Self::Keys { text, .. } => {
                text.split(|&byte| byte == b'|').find_map(|value| value.strip_prefix(TEXT_MARK.as_bytes()))
            }
        }
    }

    pub fn is_in_degrees(&self) -> bool {
        let text = String::from_utf8_lossy(self.text().unwrap_or_default()).to_uppercase();
        let words: Vec<&str> = text.split_whitespace().take(2).collect();
        self.key(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL)
            || matches!(words[..], ["PROJECTION", "GEOGRAPHIC"])
            || words.first().is_some_and(|word| word.trim_start_matches('\u{feff}').starts_with("GEOGC"))
    }

    /// Its number in the EPSG's register.
    pub fn code(&self) -> Option<u16> {
        let key = if self.is_in_degrees() { GEOGRAPHIC_CODE } else { PROJECTED_CODE };
        self.key(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    /// The value of a key that holds one number.
    pub fn key(&self, key: u16) -> Option<u16> {
        let Self::Keys { directory, .. } = self else { return None };
        let mut entries = directory.as_chunks().0.iter().skip(1);
        entries.find_map(|&[id, location, _, value]| (id == key && location == 0).then_some(value))
    }
}
