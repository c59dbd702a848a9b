//! How the rows of one pair make its edge: the one place that knows the rules for repeats and costs.

use super::{Duplicates, EdgeRows, Node, Pair};
use crate::{Error, Result};

/// The floats that weights were kept in, which says how far rounding may have set two equal ones apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// 16 bits.
    Half,
    /// 32 bits.
    Single,
    /// 64 bits, or integers.
    #[default]
    Double,
}

impl Precision {
    /// The precision of a float of so many bytes.
    pub fn of_float(bytes: usize) -> Self {
        match bytes {
            2 => Self::Half,
            4 => Self::Single,
            _ => Self::Double,
        }
    }

    /// Whether two weights differ by no more than rounding.
    #[inline]
    pub fn are_equal(self, one: f64, other: f64) -> bool {
        // A unit in the last place, four of them, and what a long sum may lose.
        let slack = match self {
            Self::Half => 1.0 / 1024.0,
            Self::Single => 4.0 * f64::from(f32::EPSILON),
            Self::Double => 1e-10,
        };
        (one - other).abs() <= slack * one.max(other)
    }
}

/// What became of the rows, and which ways they run. A loop runs neither one way nor two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Merged {
    /// Rows that joined an earlier row of the same pair.
    pub repeats: usize,
    /// Those of the repeats whose weight was added.
    pub added: usize,
    /// Rows of weight zero.
    pub zeros: usize,
    /// Pairs that have rows in both directions.
    pub two_way: usize,
    /// A pair that has rows in this direction only.
    pub one_way: Option<Pair>,
    /// A pair that has rows in one direction beside those that it has in both. Equal opposite rows
    /// made one edge, and the others were added to it.
    pub uneven: Option<Uneven>,
}

/// A pair whose two directions differ in weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uneven {
    /// Where its first row starts.
    pub from: Node,
    /// Where its first row ends.
    pub to: Node,
    /// The weight of all rows that way.
    pub forward: f64,
    /// The weight of all rows the other way.
    pub backward: f64,
}

impl From<Uneven> for Error {
    fn from(Uneven { from, to, forward, backward }: Uneven) -> Self {
        Self::UnequalDirections { from, to, forward, backward }
    }
}

/// The rows of a pair that run in one direction.
#[derive(Clone, Copy, Default)]
struct Direction {
    rows: usize,
    sum: f64,
    max: f64,
    /// The mean cost of a step this way, and the weight of the rows that it is the mean of.
    cost: f64,
    cost_weight: f64,
}

impl Direction {
    fn add_cost(&mut self, cost: f64, weight: f64) {
        self.cost_weight += weight;
        self.cost += (cost - self.cost) * (weight / self.cost_weight);
    }
}

/// The edge that one pair's rows make.
pub(super) struct Combined {
    pub weight: f64,
    /// Along the first row, and back.
    pub costs: [f64; 2],
    /// The rows, beyond one, whose weights were added.
    pub added: usize,
    pub is_two_way: bool,
    pub uneven: Option<Uneven>,
}

impl Combined {
    /// `rows` are those of one pair in `all`, and there is at least one.
    #[inline]
    pub fn of(
        all: &EdgeRows,
        rows: impl Iterator<Item = usize> + Clone,
        weights: &[f64],
        weighted: bool,
        precision: Precision,
    ) -> Result<Self> {
        let [from, to] = all.ends[rows.clone().next().unwrap_or(0)];
        let way_of = |row: usize| usize::from(all.ends[row][0] != from);
        let mut directions = [Direction::default(); 2];
        for row in rows.clone() {
            let (weight, way) = (weights[row], way_of(row));
            let direction = &mut directions[way];
            direction.rows += 1;
            direction.sum += weight;
            direction.max = direction.max.max(weight);
            if let Some(costs) = &all.costs {
                direction.add_cost(costs[row], weight);
            }
            if let Some(costs) = &all.back_costs {
                directions[1 - way].add_cost(costs[row], weight);
            }
        }

        let [forward, backward] = directions;
        let count = forward.rows + backward.rows;
        let mut uneven = None;
        let (weight, added) = match all.duplicates {
            Some(Duplicates::Sum) => (forward.sum + backward.sum, count - 1),
            Some(Duplicates::Max) => (forward.max.max(backward.max), 0),
            Some(Duplicates::Mean) => ((forward.sum + backward.sum) / count as f64, 0),
            None if !weighted => (1.0, 0),
            None if backward.rows == 0 || precision.are_equal(forward.sum, backward.sum) => {
                (forward.sum, forward.rows - 1)
            }
            None => {
                let pair = Uneven { from, to, forward: forward.sum, backward: backward.sum };
                let heavier = usize::from(backward.sum > forward.sum);
                let weights_of =
                    |way| rows.clone().filter(|&row| way_of(row) == way).map(|row| weights[row]).collect();
                if !all_have_an_equal(weights_of(1 - heavier), weights_of(heavier), precision) {
                    return Err(pair.into());
                }
                uneven = Some(pair);
                (directions[heavier].sum, directions[heavier].rows - 1)
            }
        };
        let back_cost = if backward.cost_weight > 0.0 { backward.cost } else { forward.cost };
        Ok(Self { weight, costs: [forward.cost, back_cost], added, is_two_way: backward.rows > 0, uneven })
    }
}

/// Whether each of `few` has an equal of its own among `many`.
#[cold]
fn all_have_an_equal(mut few: Vec<f64>, mut many: Vec<f64>, precision: Precision) -> bool {
    few.sort_by(f64::total_cmp);
    many.sort_by(f64::total_cmp);
    let mut unused = many.into_iter();
    few.into_iter().all(|weight| unused.any(|other| precision.are_equal(weight, other)))
}
