//! Picking items out of a batch and putting their answers back.

/// The items at `indices`.
pub(crate) fn gather<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&i| items[i]).collect()
}

/// Puts `values` at `indices`.
pub(crate) fn scatter<T>(items: &mut [T], indices: &[usize], values: Vec<T>) {
    indices.iter().zip(values).for_each(|(&i, value)| items[i] = value);
}

/// Each of `keys` once, and for every key under `limit` that is among them, its place in that list.
pub(crate) fn distinct<K: Copy + PartialEq + Into<u32>>(
    keys: impl Iterator<Item = K>,
    limit: usize,
) -> (Vec<K>, Vec<u32>) {
    let (mut list, mut slots) = (Vec::new(), vec![0u32; limit]);
    for key in keys {
        let slot = &mut slots[key.into() as usize];
        if list.get(*slot as usize) != Some(&key) {
            *slot = list.len() as u32;
            list.push(key);
        }
    }
    (list, slots)
}
