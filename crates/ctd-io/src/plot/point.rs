//! Places in a picture.

/// A node's place in a picture.
pub(super) type Point = [f64; 2];

/// The place of a node that is not drawn.
pub(super) const NOWHERE: Point = [f64::NAN; 2];

/// A graph of up to this many nodes is small: it is drawn with its edges and names.
pub(super) const SMALL: usize = 200;

pub(super) fn cluster_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Seed `number` of a sunflower, with so many `inside` it. Seeds fill a disc evenly, one to an area of π.
pub(super) fn sunflower(number: usize, inside: f64) -> Point {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let (sine, cosine) = (GOLDEN_ANGLE * number as f64).sin_cos();
    [cosine, sine].map(|part| part * inside.sqrt())
}
