use std::cmp::Reverse;
use std::collections::HashSet;

use ctd_bench::{Rating, Ratings, RatingsShape};

use crate::on_threads;

fn pairs(ratings: &[Rating]) -> HashSet<(u32, u32)> {
    ratings.iter().map(|rating| (rating.user, rating.item)).collect()
}

#[test]
fn the_split_is_disjoint_and_leaves_every_user_in_training() {
    let Ratings { train, test } = Ratings::generate(RatingsShape::default(), 1).unwrap();
    assert_eq!(pairs(&train).union(&pairs(&test)).count(), train.len() + test.len());
    assert_eq!(train.chunk_by(|a, b| a.user == b.user).count(), 1000);
    assert!((0.08..0.1).contains(&(test.len() as f64 / (train.len() + test.len()) as f64)));
    assert!(train.iter().all(|rating| rating.item < 1700 && (1..=5).contains(&rating.stars)));
}

#[test]
fn popularity_is_skewed_and_taste_predicts_better() {
    let shape = RatingsShape::default();
    let Ratings { train, test } = Ratings::generate(shape, 1).unwrap();
    let users = || train.chunk_by(|a, b| a.user == b.user);
    let mut together = vec![vec![0.0; shape.items]; shape.items];
    for (a, b) in users().flat_map(|own| own.iter().flat_map(move |a| own.iter().map(move |b| (a, b)))) {
        together[a.item as usize][b.item as usize] += 1.0;
    }
    let popularity: Vec<f64> = (0..shape.items).map(|item| together[item][item]).collect();
    let mut sorted = popularity.clone();
    sorted.sort_by(|a, b| b.total_cmp(a));
    assert!(sorted[..shape.items / 10].iter().sum::<f64>() > 0.35 * train.len() as f64);

    let (seen, held_out) = (pairs(&train), pairs(&test));
    let hits = |score: &dyn Fn(&[Rating], usize) -> f64| {
        let top_ten = |own: &[Rating]| {
            let user = own[0].user;
            let mut unseen: Vec<u32> =
                (0..shape.items as u32).filter(|&item| !seen.contains(&(user, item))).collect();
            unseen.sort_by_cached_key(|&item| Reverse(score(own, item as usize).to_bits()));
            unseen.iter().take(10).filter(|&&item| held_out.contains(&(user, item))).count()
        };
        users().take(200).map(top_ten).sum::<usize>()
    };
    let by_popularity = hits(&|_, item| popularity[item]);
    let by_taste = hits(&|own, item| {
        let cosine =
            |other: usize| together[item][other] / (1.0 + popularity[item] * popularity[other]).sqrt();
        own.iter().map(|rating| cosine(rating.item as usize)).sum()
    });
    assert!(10 * by_taste > 12 * by_popularity, "{by_taste} against {by_popularity}");
}

#[test]
fn only_the_seed_matters() {
    let shape = RatingsShape { users: 10_000, picks: 10, ..RatingsShape::default() };
    let ratings = |threads, seed| on_threads(threads, || Ratings::generate(shape, seed)).unwrap();
    assert!(ratings(1, 7) == ratings(3, 7) && ratings(1, 7) != ratings(1, 8));
}

#[test]
fn impossible_shapes_are_refused() {
    let shape = RatingsShape::default();
    for shape in [
        RatingsShape { users: 0, ..shape },
        RatingsShape { genres: 2000, ..shape },
        RatingsShape { test_share: 1.0, ..shape },
    ] {
        assert!(Ratings::generate(shape, 1).is_err());
    }
}
