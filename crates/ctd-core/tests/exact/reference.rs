//! Plain dense references: exact fractions for tiny graphs, and elimination by sums for larger ones.

use ctd_core::{Graph, Measure, Node, Pair};
use num_rational::BigRational as Fraction;
use num_traits::{One, ToPrimitive, Zero};

fn fraction(value: f64) -> Fraction {
    Fraction::from_float(value).unwrap()
}

/// L⁺ in exact fractions, and the measures by their definitions.
pub struct Fractions<'a> {
    graph: &'a Graph,
    pinv: Vec<Vec<Fraction>>,
}

impl<'a> Fractions<'a> {
    /// L⁺ = (L + J)⁻¹ − J by Gauss–Jordan, where J averages over each component.
    pub fn new(graph: &'a Graph) -> Self {
        let (n, components) = (graph.node_count(), graph.components());
        let mean = |u: usize, v: usize| match components.connect([u as Node, v as Node]) {
            true => fraction(components.sizes()[components.of(u as Node)].into()).recip(),
            false => Fraction::zero(),
        };
        let identity = |u: usize, v: usize| fraction(f64::from(u8::from(u == v)));
        let mut rows: Vec<Vec<Fraction>> = (0..n)
            .map(|u| (0..n).map(|v| mean(u, v)).chain((0..n).map(|v| identity(u, v))).collect())
            .collect();
        for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
            for [a, b] in [[u, v], [v, u]] {
                rows[a as usize][a as usize] += fraction(weight);
                rows[a as usize][b as usize] -= fraction(weight);
            }
        }
        for k in 0..n {
            let pivot_row: Vec<Fraction> = rows[k].iter().map(|entry| entry / &rows[k][k]).collect();
            for row in rows.iter_mut().filter(|row| !row[k].is_zero()) {
                let factor = row[k].clone();
                row.iter_mut()
                    .zip(&pivot_row)
                    .filter(|(_, pivot)| !pivot.is_zero())
                    .for_each(|(entry, pivot)| *entry -= &factor * pivot);
            }
            rows[k] = pivot_row;
        }
        Self { graph, pinv: (0..n).map(|u| (0..n).map(|v| &rows[u][n + v] - mean(u, v)).collect()).collect() }
    }

    pub fn pinv(&self, [u, v]: Pair) -> f64 {
        self.pinv[u as usize][v as usize].to_f64().unwrap()
    }

    /// The potential at `node` of a unit current between a pair.
    fn potential(&self, [u, v]: Pair, node: Node) -> Fraction {
        &self.pinv[node as usize][u as usize] - &self.pinv[node as usize][v as usize]
    }

    /// The fall in potential along `edge` of a unit current between `pair`.
    pub fn fall(&self, pair: Pair, edge: Pair) -> f64 {
        (self.potential(pair, edge[0]) - self.potential(pair, edge[1])).to_f64().unwrap()
    }

    pub fn biharmonic(&self, pair: Pair) -> f64 {
        let resistance = self.potential(pair, pair[0]) - self.potential(pair, pair[1]);
        let square: Fraction =
            self.graph.nodes().map(|node| (self.potential(pair, node) / &resistance).pow(2)).sum();
        square.to_f64().unwrap().sqrt() * resistance.to_f64().unwrap()
    }

    /// How far tr L⁺ is above that of `other`.
    pub fn trace_above(&self, other: &Fractions<'_>) -> f64 {
        (0..self.pinv.len()).map(|u| &self.pinv[u][u] - &other.pinv[u][u]).sum::<Fraction>().to_f64().unwrap()
    }

    pub fn potentials(&self, currents: &[f64]) -> Vec<f64> {
        let dot = |row: &Vec<Fraction>| {
            row.iter().zip(currents).map(|(entry, &b)| entry * fraction(b)).sum::<Fraction>()
        };
        self.pinv.iter().map(|row| dot(row).to_f64().unwrap()).collect()
    }

    /// The value of `measure`, and what its error is relative to.
    pub fn measure(&self, pair: Pair, measure: Measure) -> (f64, f64) {
        let [u, v] = pair.map(|node| node as usize);
        let lengths = self.pinv([pair[0]; 2]).sqrt() * self.pinv([pair[1]; 2]).sqrt();
        match measure {
            Measure::Pinv => return (self.pinv(pair), lengths),
            Measure::Cosine if u == v => return (1.0, 0.0),
            Measure::Cosine => return (if lengths == 0.0 { 0.0 } else { self.pinv(pair) / lengths }, 1.0),
            Measure::HittingBack => return self.measure([pair[1], pair[0]], Measure::Hitting),
            _ if u == v => return (0.0, 0.0),
            _ if !self.graph.components().connect(pair) => return (f64::INFINITY, 0.0),
            Measure::Biharmonic => return (self.biharmonic(pair), self.biharmonic(pair)),
            _ => {}
        }
        let x = |k: usize| &self.pinv[k][u] - &self.pinv[k][v];
        let resistance = x(u) - x(v);
        let members = || {
            self.graph.nodes().filter(|&k| self.graph.components().connect([k, pair[0]])).map(|k| k as usize)
        };
        let total = |mass: &[f64]| members().map(|k| fraction(mass[k])).sum::<Fraction>();
        let passage = |mass: &[f64]| members().map(|k| fraction(mass[k]) * (x(k) - x(v))).sum::<Fraction>();
        let (degrees, costs) = (self.graph.degrees(), self.graph.weighted_costs().unwrap());
        let value = match measure {
            Measure::Commute | Measure::Euclidean => total(degrees) * &resistance,
            Measure::CommuteCost => total(costs) * &resistance,
            Measure::Hitting => passage(degrees),
            Measure::Cost => passage(costs),
            Measure::Amplified => {
                let w = |a: usize, b: usize| fraction(self.graph.adjacency().weight([a as Node, b as Node]));
                let (du, dv) = (fraction(degrees[u]), fraction(degrees[v]));
                let own = |k: usize, d: &Fraction| (Fraction::one() + w(k, k) / d) / d;
                &resistance - own(u, &du) - own(v, &dv) + fraction(2.0) * w(u, v) / (du * dv)
            }
            _ => resistance.clone(),
        };
        let value = value.to_f64().unwrap();
        match measure {
            Measure::Euclidean => (value.sqrt(), value.sqrt()),
            Measure::Amplified => (value, resistance.to_f64().unwrap()),
            _ => (value, value),
        }
    }
}

/// The resistance and the hitting time of a pair in one component, to nearly every digit.
///
/// All other nodes are removed by star–mesh transforms, which only add, multiply and divide.
pub fn by_star_mesh(graph: &Graph, [u, v]: Pair) -> (f64, f64) {
    let n = graph.node_count();
    let mut weights = vec![vec![0.0; n]; n];
    for (&[a, b], &weight) in graph.edges().iter().zip(graph.weights()) {
        (weights[a as usize][b as usize], weights[b as usize][a as usize]) = (weight, weight);
    }
    let mut masses = graph.degrees().to_vec();
    let mut alive = vec![true; n];
    for k in (0..n).filter(|&k| k != u as usize && k != v as usize) {
        alive[k] = false;
        let star: Vec<(usize, f64)> =
            weights[k].iter().copied().enumerate().filter(|&(j, w)| alive[j] && w > 0.0).collect();
        let total: f64 = star.iter().map(|&(_, weight)| weight).sum();
        for &(i, weight) in &star {
            masses[i] += masses[k] * (weight / total);
            star.iter().for_each(|&(j, other)| weights[i][j] += other * (weight / total));
        }
    }
    let conductance = weights[u as usize][v as usize];
    (conductance.recip(), masses[u as usize] / conductance)
}
