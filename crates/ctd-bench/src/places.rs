//! Where held-out items fall in a ranking. A tie counts as if it were broken at random.

/// Where an item is in a ranking: behind so many, and one of so many that are tied.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub before: usize,
    pub tied: usize,
}

impl Place {
    /// The places of the items that are wanted, among those `ranked` with their values, best first.
    pub fn all<T>(ranked: &[(T, f64)], is_wanted: impl Fn(&T) -> bool) -> Vec<Self> {
        let (mut places, mut before) = (Vec::new(), 0);
        for tied in ranked.chunk_by(|a, b| a.1 == b.1) {
            let found = tied.iter().filter(|(item, _)| is_wanted(item));
            places.extend(found.map(|_| Self { before, tied: tied.len() }));
            before += tied.len();
        }
        places
    }

    /// Its mean rank, from 1.
    pub fn rank(self) -> f64 {
        self.before as f64 + (self.tied + 1) as f64 / 2.0
    }

    /// Its chance of being among the first `length`.
    fn chance_within(self, length: usize) -> f64 {
        length.saturating_sub(self.before).min(self.tied) as f64 / self.tied as f64
    }
}

/// How many of the `places` are among the first `length`, on average.
pub(crate) fn within(places: &[Place], length: usize) -> f64 {
    places.iter().map(|place| place.chance_within(length)).sum()
}

/// Of the pairs of one of the `places` and another of the `total` ranked, the share in the right order.
pub(crate) fn agreement(places: &[Place], total: usize) -> f64 {
    let (held, others) = (places.len() as f64, (total - places.len()) as f64);
    // Mann and Whitney: each pair in the wrong order adds one to the sum of the ranks.
    let wrong = places.iter().map(|place| place.rank()).sum::<f64>() - held * (held + 1.0) / 2.0;
    1.0 - wrong / (held * others)
}
