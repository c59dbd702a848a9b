//! Ratings of items by users, with a structure that a recommender can find.
//!
//! Each item has a genre and a popularity. Each user likes a few genres, mostly picks from those by
//! popularity, and rates them higher. Popularity alone is thus a fair guide, and taste a better one.

use ctd::{Error, Result};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::random::{Random, draw, normal, pareto};

/// The share of a user's picks from each liked genre. The rest are from any genre.
const TASTE_SHARES: [f64; 3] = [0.45, 0.25, 0.1];

/// The tail of the users' numbers of picks, whose mean is then twice their least.
const ACTIVITY_SHAPE: f64 = 2.0;

/// The mean stars for an item outside a user's tastes, and for one within.
const MEAN_STARS: [f64; 2] = [2.7, 4.0];

/// The most picks in all, and the most users or items, that may be asked for.
const MAX_SIZE: usize = 1_000_000_000;

/// The size of a set of [`Ratings`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatingsShape {
    /// The number of users.
    pub users: usize,
    /// The number of items; unpopular ones may go unrated.
    pub items: usize,
    /// The number of genres, at most that of items.
    pub genres: usize,
    /// How many items a user picks on average. One picked twice is rated once.
    pub picks: usize,
    /// The share of each user's ratings held out for testing, rounded down; from 0 to below 1.
    pub test_share: f64,
}

impl Default for RatingsShape {
    /// About the size of the film ratings in Fouss et al. (2007).
    fn default() -> Self {
        Self { users: 1000, items: 1700, genres: 12, picks: 130, test_share: 0.1 }
    }
}

/// One user's opinion of one item. Users and items are numbered separately, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    /// Who rated.
    pub user: u32,
    /// What was rated.
    pub item: u32,
    /// From 1 to 5.
    pub stars: u8,
}

/// Ratings in order of user. No user rates an item twice, and each has a rating in `train`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ratings {
    /// The ratings to recommend from.
    pub train: Vec<Rating>,
    /// The ratings held out, to be predicted.
    pub test: Vec<Rating>,
}

impl Ratings {
    /// Generates ratings of the given shape.
    pub fn generate(shape: RatingsShape, seed: u64) -> Result<Self> {
        let RatingsShape { users, items, genres, picks, test_share } = shape;
        let sizes_fit = [users.saturating_mul(picks), items].iter().all(|size| (1..=MAX_SIZE).contains(size));
        if !(sizes_fit && (1..=items).contains(&genres) && (0.0..1.0).contains(&test_share)) {
            return Err(Error::Invalid(format!(
                "cannot generate {shape:?}: sizes and picks in all must be from 1 to {MAX_SIZE}, \
                 genres no more than items, and the test share from 0 to below 1"
            )));
        }
        let random = &mut Random::seed_from_u64(seed);
        let mut catalogue: Vec<u32> = (0..items as u32).collect();
        catalogue.shuffle(random);
        let ratings = draw(users, random, |user, random| {
            let rated = rate(shape, &catalogue, random);
            let held_out = (rated.len() as f64 * test_share) as usize;
            (rated.into_iter().enumerate()).map(move |(place, (item, stars))| {
                (Rating { user: user as u32, item, stars }, place < held_out)
            })
        });
        let part =
            |wanted| ratings.iter().filter(|(_, test)| *test == wanted).map(|&(rating, _)| rating).collect();
        Ok(Self { train: part(false), test: part(true) })
    }
}

/// One user's items and stars, in random order. Genre g is every `genres`-th item of the catalogue
/// from g, most popular first.
fn rate(shape: RatingsShape, catalogue: &[u32], random: &mut Random) -> Vec<(u32, u8)> {
    let RatingsShape { items, genres, picks, .. } = shape;
    let tastes = TASTE_SHARES.map(|_| random.random_range(0..genres));
    let picks = (picks as f64 / 2.0 * pareto(ACTIVITY_SHAPE, random)).ceil() as usize;
    let pick = |_| {
        let mut left: f64 = random.random();
        let taste = TASTE_SHARES.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        let genre = taste.map_or_else(|| random.random_range(0..genres), |taste| tastes[taste]);
        // Zipf's law: a uniform logarithm gives rank r a chance near 1/r.
        let size = (items - genre).div_ceil(genres);
        let rank = ((size + 1) as f64).powf(random.random()) as usize;
        genre + genres * (rank.min(size) - 1)
    };
    let mut places: Vec<usize> = (0..picks.min(items)).map(pick).collect();
    places.sort_unstable();
    places.dedup();
    places.shuffle(random);
    let rating = |place: usize| {
        let mean = MEAN_STARS[usize::from(tastes.contains(&(place % genres)))];
        (catalogue[place], (mean + normal(random)).round().clamp(1.0, 5.0) as u8)
    };
    places.into_iter().map(rating).collect()
}
