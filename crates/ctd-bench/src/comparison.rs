//! How well each measure predicts held-out ratings: the experiment of Fouss et al. (2007).
//!
//! Each user's unseen items are ranked on the graph of the training ratings, and the ranking is judged
//! by where the held-out ones fall. A tie counts as if it were broken at random.

use std::collections::{BTreeMap, HashMap};

use ctd::io::{Loaded, Side};
use ctd::{Error, Graph, Index, Measure, Nearest, Node, Result};

use crate::places::{Place, agreement, within};

/// The lengths of list at which recall is taken.
pub const RECALL_AT: [usize; 2] = [10, 20];

/// A way to rank items for a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scorer {
    /// By a measure from the user to the item.
    Walk(Measure),
    /// By the item's number of ratings, the same for every user.
    Popularity,
}

impl Scorer {
    /// Those that the paper compares. Its "one-way" is `hitting`, and its "return" `hitting_back`.
    pub const ALL: [Self; 6] = [
        Self::Popularity,
        Self::Walk(Measure::Commute),
        Self::Walk(Measure::Hitting),
        Self::Walk(Measure::HittingBack),
        Self::Walk(Measure::Pinv),
        Self::Walk(Measure::Cosine),
    ];

    /// Its name in a table.
    pub fn word(self) -> &'static str {
        match self {
            Self::Walk(measure) => measure.word(),
            Self::Popularity => "popularity",
        }
    }
}

/// A ranking's quality, in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    /// The share of pairs of a held-out and another unseen item that are in the right order.
    pub agreement: f64,
    /// The median rank of the held-out items, as a share of the unseen items. Lower is better.
    pub percentile: f64,
    /// The share of the held-out items among the first so many, for each of [`RECALL_AT`].
    pub recall: [f64; 2],
}

/// Training ratings, and the held-out ratings that can be judged on them.
pub struct Comparison {
    train: Graph,
    items: std::ops::Range<Node>,
    /// The number of items in either set.
    catalogue: usize,
    /// Each user's held-out items; `None` for one that has no training rating.
    held_out: BTreeMap<Node, Vec<Option<Node>>>,
    /// The held-out ratings that are left out: their user has no training rating or no other unseen
    /// item, or they are training ratings too.
    pub skipped: usize,
}

impl Comparison {
    /// Takes two tables that were read as [ratings](ctd::io::ReadOptions::ratings).
    pub fn new(train: Loaded, test: &Loaded) -> Result<Self> {
        let items_of = |loaded: &Loaded| {
            loaded.ids.side(Side::Right).ok_or(Error::Invalid("ratings need users and items".into()))
        };
        let (items, test_items) = (items_of(&train)?, items_of(test)?);
        let in_train: Vec<_> = test.graph.nodes().map(|node| train.ids.find(&test.ids.name(node))).collect();
        let catalogue = items.len() + test_items.filter(|&item| in_train[item as usize].is_none()).count();
        let (adjacency, mut held_out) = (train.graph.undirected()?.adjacency(), BTreeMap::<_, Vec<_>>::new());
        for &[u, v] in test.graph.edges() {
            if let [Some(user), item] = [u.min(v), u.max(v)].map(|node| in_train[node as usize])
                && item.is_none_or(|item| adjacency.weight([user, item]) == 0.0)
            {
                held_out.entry(user).or_default().push(item);
            }
        }
        held_out.retain(|&user, held| held.len() + adjacency.neighbours(user).len() < catalogue);
        if held_out.is_empty() {
            return Err(Error::Invalid(
                "no test rating can be judged: each needs a user with training ratings, an item that is \
                 new to that user, and another unseen item"
                    .into(),
            ));
        }
        let skipped = test.graph.edge_count() - held_out.values().map(Vec::len).sum::<usize>();
        Ok(Self { train: train.graph.undirected()?.clone(), items, catalogue, held_out, skipped })
    }

    /// The number of users judged.
    pub fn users(&self) -> usize {
        self.held_out.len()
    }

    /// The scores of each of `scorers`, averaged over users.
    pub fn scores(&self, scorers: &[Scorer]) -> Result<Vec<Scores>> {
        let (graph, users) = (&self.train, Vec::from_iter(self.held_out.keys().copied()));
        let query = Nearest::recommending(self.items.clone(), self.items.len().max(1));
        let index = Index::build(graph.clone(), &ctd::Options::default())?;
        let mean = |&scorer: &Scorer| {
            let Scorer::Walk(measure) = scorer else { return Ok(average(&self.by_popularity())) };
            let mut judged = HashMap::new();
            index.stream(&query.clone().measure(measure).sources(users.clone()), |rows| {
                let mut ranked = rows.targets.iter().copied().zip(rows.values.iter().copied());
                for own in rows.sources.chunk_by(|a, b| a == b) {
                    judged.insert(own[0], self.judge(own[0], ranked.by_ref().take(own.len())));
                }
                Ok::<(), Error>(())
            })?;
            // A user whose component has no unseen item gets no rows.
            let each = |user: &Node| judged.remove(user).unwrap_or_else(|| self.judge(*user, []));
            Ok(average(&users.iter().map(each).collect::<Vec<_>>()))
        };
        scorers.iter().map(mean).collect()
    }

    fn by_popularity(&self) -> Vec<Scores> {
        let graph = &self.train;
        let mut ranked: Vec<_> =
            self.items.clone().map(|item| (item, graph.degrees()[item as usize])).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let judge = |&user: &Node| {
            let is_unseen = |&(item, _): &(Node, f64)| graph.adjacency().weight([user, item]) == 0.0;
            self.judge(user, ranked.iter().copied().filter(is_unseen))
        };
        self.held_out.keys().map(judge).collect()
    }

    /// Scores the `ranked` unseen items of `user`, best first. Those that are missing share the last place.
    fn judge(&self, user: Node, ranked: impl IntoIterator<Item = (Node, f64)>) -> Scores {
        let mut held = self.held_out[&user].clone();
        held.sort_unstable();
        let ranked: Vec<(Node, f64)> = ranked.into_iter().collect();
        let mut places = Place::all(&ranked, |&item| held.binary_search(&Some(item)).is_ok());
        let unseen = self.catalogue - self.train.adjacency().neighbours(user).len();
        places.resize(held.len(), Place { before: ranked.len(), tied: unseen - ranked.len() });
        Scores::of(&places, unseen)
    }
}

impl Scores {
    /// From the ascending `places` of the held-out items among `unseen` items.
    fn of(places: &[Place], unseen: usize) -> Self {
        let median = (places[(places.len() - 1) / 2].rank() + places[places.len() / 2].rank()) / 2.0;
        Self {
            agreement: 100.0 * agreement(places, unseen),
            percentile: 100.0 * median / unseen as f64,
            recall: RECALL_AT.map(|length| 100.0 * within(places, length) / places.len() as f64),
        }
    }
}

fn average(all: &[Scores]) -> Scores {
    let mean = |score: &dyn Fn(&Scores) -> f64| all.iter().map(score).sum::<f64>() / all.len() as f64;
    Scores {
        agreement: mean(&|scores| scores.agreement),
        percentile: mean(&|scores| scores.percentile),
        recall: [0, 1].map(|length| mean(&|scores| scores.recall[length])),
    }
}
