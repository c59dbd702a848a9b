//! The colours of clusters, the same in plots and in pictures.

/// Okabe and Ito's colours, which readers with any colour vision can tell apart.
const FIRST: [[u8; 3]; 8] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [213, 94, 0],
    [204, 121, 167],
    [86, 180, 233],
    [240, 228, 66],
    [60, 60, 60],
];

/// Red, green and blue for a label.
pub(crate) fn colour(label: usize) -> [u8; 3] {
    // Steps of the three-dimensional golden ratio keep later colours far from each other.
    const STEPS: [f64; 3] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9];
    FIRST
        .get(label)
        .copied()
        .unwrap_or_else(|| STEPS.map(|step| (30.0 + 200.0 * (step * label as f64).fract()) as u8))
}
