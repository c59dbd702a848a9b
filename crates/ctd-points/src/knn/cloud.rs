//! A working copy of the points, which a search rearranges so that near ones lie together.

use ctd_core::Node;

/// Points by rows, each with its original id.
pub(super) struct Cloud {
    pub coordinates: Vec<f64>,
    pub ids: Vec<Node>,
    pub dimensions: usize,
}

/// A run of a cloud's points.
pub(super) struct Patch<'a> {
    pub coordinates: &'a mut [f64],
    pub ids: &'a mut [Node],
    pub dimensions: usize,
}

impl Cloud {
    pub fn gather(points: &[f64], dimensions: usize, ids: Vec<Node>, scale: f64) -> Self {
        let mut coordinates = Vec::with_capacity(ids.len() * dimensions);
        for &id in &ids {
            coordinates.extend(points[id as usize * dimensions..][..dimensions].iter().map(|x| x * scale));
        }
        Self { coordinates, ids, dimensions }
    }

    pub fn whole(&mut self) -> Patch<'_> {
        Patch { coordinates: &mut self.coordinates, ids: &mut self.ids, dimensions: self.dimensions }
    }
}

impl Patch<'_> {
    #[inline(always)]
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.coordinates.chunks_exact(self.dimensions)
    }

    /// Each point's key and place.
    pub fn keyed(&self, key: impl Fn(&[f64]) -> f64) -> Vec<(f64, u32)> {
        self.rows().map(key).zip(0..).collect()
    }

    /// Splits into the points whose places `first` lists, and the rest.
    pub fn split(self, first: &[(f64, u32)]) -> (Self, Self) {
        let Self { coordinates, ids, dimensions } = self;
        let (low, high) = coordinates.split_at_mut(first.len() * dimensions);
        let mut stays = vec![false; ids.len()];
        first.iter().for_each(|&(_, place)| stays[place as usize] = true);
        let leaving = (0..first.len()).filter(|&place| !stays[place]);
        let arriving = (first.len()..ids.len()).filter(|&place| stays[place]);
        for (a, b) in leaving.zip(arriving) {
            ids.swap(a, b);
            let b = b - first.len();
            low[a * dimensions..][..dimensions].swap_with_slice(&mut high[b * dimensions..][..dimensions]);
        }
        let (low_ids, high_ids) = ids.split_at_mut(first.len());
        (
            Self { coordinates: low, ids: low_ids, dimensions },
            Self { coordinates: high, ids: high_ids, dimensions },
        )
    }
}
