//! Ids that a reader would take for one: they differ only in letter case or Unicode form.

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::table::{TextTable, hash};
use super::{Ids, Names, Scheme};

impl Ids {
    /// Two such ids, if there are any.
    pub(crate) fn near_equals(&self) -> Option<[String; 2]> {
        let sets = match &self.scheme {
            Scheme::Plain(names) => std::slice::from_ref(names),
            Scheme::Sides { sides, .. } => sides,
            Scheme::Cells { .. } => &[],
        };
        sets.iter().find_map(Names::near_equals)
    }
}

impl Names {
    pub fn near_equals(&self) -> Option<[String; 2]> {
        if let Self::Text { table, integers: false } = self { near_equals(table) } else { None }
    }
}

/// Writes the one form that `id` shares with its near equals.
fn fold(id: &[u8], folded: &mut Vec<u8>) {
    folded.clear();
    if id.is_ascii() {
        folded.extend(id.iter().map(u8::to_ascii_lowercase));
    } else {
        // By way of capitals, so that ß is ss.
        let text: String = String::from_utf8_lossy(id).nfkd().collect();
        folded.extend(text.to_uppercase().to_lowercase().bytes());
    }
}

fn near_equals(table: &TextTable) -> Option<[String; 2]> {
    let ids = &table.strings;
    if ids.bytes.is_ascii() && !ids.bytes.iter().any(u8::is_ascii_uppercase) {
        return None;
    }
    let keyed = |folded: &mut Vec<u8>, index: usize| {
        fold(ids.get(index), folded);
        u64::from(hash(folded)) << 32 | index as u64
    };
    let mut keys: Vec<u64> = (0..ids.len()).into_par_iter().map_init(Vec::new, keyed).collect();
    keys.par_sort_unstable();
    for same_hash in keys.chunk_by(|a, b| a >> 32 == b >> 32).filter(|keys| keys.len() > 1) {
        let mut first_with = std::collections::HashMap::new();
        for id in same_hash.iter().map(|&key| ids.get(key as u32 as usize)) {
            let mut folded = Vec::new();
            fold(id, &mut folded);
            if let Some(earlier) = first_with.insert(folded, id) {
                return Some([earlier, id].map(|id| String::from_utf8_lossy(id).into()));
            }
        }
    }
    None
}
