use std::collections::BTreeSet;
use std::process::Command;

use ctd::{Graph, Index, Measure, Options};
use ctd_bench::{Rating, Ratings, RatingsShape};

const USERS: u32 = 70;
const ITEMS: u32 = 160;

/// Ratings with every awkward case: a user and an item only in the test set, a rating in both sets,
/// and a user who shares no item with any other.
fn ratings() -> Ratings {
    let shape = RatingsShape { users: 66, items: 150, genres: 5, picks: 24, test_share: 0.25 };
    let Ratings { mut train, mut test } = Ratings::generate(shape, 3).unwrap();
    let rating = |user, item| Rating { user, item, stars: 3 };
    test.extend([rating(69, train[0].item), rating(2, 159), train[5], rating(68, train[0].item)]);
    train.push(rating(68, 158));
    Ratings { train, test }
}

/// Agreement, percentile and the two recalls, by looking at every pair of items. Lower keys come first.
fn brute_force(Ratings { train, test }: &Ratings, keys: impl Fn(u32, &[u32]) -> Vec<f64>) -> Vec<f64> {
    let items_of = |ratings: &[Rating], user| -> BTreeSet<u32> {
        ratings.iter().filter(|rating| rating.user == user).map(|rating| rating.item).collect()
    };
    let catalogue: BTreeSet<u32> = train.iter().chain(test).map(|rating| rating.item).collect();
    let mut rows = Vec::new();
    for user in 0..USERS {
        let (seen, wanted) = (items_of(train, user), items_of(test, user));
        let unseen: Vec<u32> = catalogue.difference(&seen).copied().collect();
        let keys = keys(user, &unseen);
        let (held, others): (Vec<usize>, _) = (0..keys.len()).partition(|&i| wanted.contains(&unseen[i]));
        if seen.is_empty() || held.is_empty() {
            continue;
        }
        let tie = |i: usize, j: usize| keys[i] == keys[j] || (keys[i] - keys[j]).abs() < 1e-9;
        let ahead = |i: usize, j: usize| if tie(i, j) { 0.5 } else { f64::from(keys[i] < keys[j]) };
        let right: f64 = held.iter().flat_map(|&i| others.iter().map(move |&j| ahead(i, j))).sum();
        let rank = |&i: &usize| 0.5 + (0..keys.len()).map(|j| ahead(j, i)).sum::<f64>();
        let mut ranks: Vec<f64> = held.iter().map(rank).collect();
        ranks.sort_by(f64::total_cmp);
        let recall = |length: f64| {
            let chance = |i: &usize| {
                let tied = (0..keys.len()).filter(|&j| tie(*i, j)).count() as f64;
                ((length - rank(i) + 0.5) / tied + 0.5).clamp(0.0, 1.0)
            };
            held.iter().map(chance).sum::<f64>() / held.len() as f64
        };
        let median = (ranks[ranks.len() / 2] + ranks[(ranks.len() - 1) / 2]) / 2.0;
        let pairs = (held.len() * others.len()) as f64;
        rows.push([right / pairs, median / keys.len() as f64, recall(10.0), recall(20.0)]);
    }
    (0..4).map(|score| 100.0 * rows.iter().map(|row| row[score]).sum::<f64>() / rows.len() as f64).collect()
}

#[test]
fn recommend_scores_as_brute_force_does() {
    let (folder, ratings) = (tempfile::tempdir().unwrap(), ratings());
    for (name, rows) in [("u1.base", &ratings.train), ("u1.test", &ratings.test)] {
        let line = |row: &Rating| format!("{}\t{}\t{}\t874965758\n", row.user + 1, row.item + 1, row.stars);
        std::fs::write(folder.path().join(name), rows.iter().map(line).collect::<String>()).unwrap();
    }
    let run = |test| {
        let arguments = ["recommend", "u1.base", test];
        Command::new(env!("CARGO_BIN_EXE_ctd-bench")).args(arguments).current_dir(&folder).output().unwrap()
    };
    let output = run("u1.test");
    assert!(String::from_utf8(output.stderr).unwrap().contains("left out: 2"));
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(table.lines().next(), Some("measure\tagreement\tpercentile\trecall_10\trecall_20"));
    assert_eq!(table.lines().count(), 7);

    let edges = ratings.train.iter().map(|rating| (rating.user, USERS + rating.item, 1.0));
    let graph = Graph::from_edges(edges.chain([(0, USERS + ITEMS, 0.0)])).unwrap();
    let index = Index::build(graph.clone(), &Options::default()).unwrap();
    for row in table.lines().skip(1) {
        let (name, found) = row.split_once('\t').unwrap();
        let right = brute_force(&ratings, |user, items| {
            let pairs: Vec<_> = items.iter().map(|item| [user, USERS + item]).collect();
            let Ok(measure) = name.parse::<Measure>() else {
                return pairs.iter().map(|pair| -graph.degrees()[pair[1] as usize]).collect();
            };
            let key = |(value, pair): (f64, _)| match graph.components().connect(pair) {
                true if measure.is_similarity() => -value,
                true => value,
                false => f64::INFINITY,
            };
            index.distances(&pairs, measure).unwrap().into_iter().zip(pairs).map(key).collect()
        });
        for (found, right) in found.split('\t').zip(right) {
            assert!((found.parse::<f64>().unwrap() - right).abs() < 0.011, "{row}, not {right}");
        }
    }
    assert_eq!(run("u1.base").status.code(), Some(1));
    assert_eq!(run("missing").status.code(), Some(1));
}
