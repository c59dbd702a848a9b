//! Every measure of a pair from a dense pseudoinverse: slow, and plainly right on moderate weights.

use ctd::{Graph, Measure, Node};

pub struct Dense<'a> {
    graph: &'a Graph,
    weights: Vec<Vec<f64>>,
    pinv: Vec<Vec<f64>>,
}

impl<'a> Dense<'a> {
    /// L⁺ = (L + J)⁻¹ − J, where J averages over each component.
    pub fn new(graph: &'a Graph) -> Self {
        let (n, components) = (graph.node_count(), graph.components());
        let mut weights = vec![vec![0.0; n]; n];
        for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
            (weights[u as usize][v as usize], weights[v as usize][u as usize]) = (weight, weight);
        }
        let mean = |u: usize, v: usize| {
            let size = components.sizes()[components.of(u as Node)];
            f64::from(components.connect([u as Node, v as Node])) / f64::from(size)
        };
        let entry = |u: usize, v: usize| f64::from(u == v) * graph.degrees()[u] - weights[u][v] + mean(u, v);
        let mut rows: Vec<Vec<f64>> = (0..n).map(|u| (0..n).map(|v| entry(u, v)).collect()).collect();
        // Gauss–Jordan in place.
        for k in 0..n {
            let pivot = std::mem::replace(&mut rows[k][k], 1.0);
            let row: Vec<f64> = rows[k].iter().map(|x| x / pivot).collect();
            for other in &mut rows {
                let factor = std::mem::take(&mut other[k]);
                other.iter_mut().zip(&row).for_each(|(x, y)| *x -= factor * y);
            }
            rows[k] = row;
        }
        let pinv = (0..n).map(|u| (0..n).map(|v| rows[u][v] - mean(u, v)).collect()).collect();
        Self { graph, weights, pinv }
    }

    /// The measure of two different nodes of one component, and the size that its error is relative to.
    pub fn measure(&self, measure: Measure, u: Node, v: Node) -> (f64, f64) {
        let Self { graph, weights: w, pinv: p } = self;
        let members = || graph.nodes().filter(|&k| graph.components().connect([u, k])).map(|k| k as usize);
        let (u, v, d) = (u as usize, v as usize, graph.degrees());
        let passage = |mass: &[f64], u: usize, v: usize| -> f64 {
            members().map(|k| mass[k] * (p[u][k] - p[v][k] - p[u][v] + p[v][v])).sum()
        };
        let (resistance, lengths) = (p[u][u] + p[v][v] - 2.0 * p[u][v], (p[u][u] * p[v][v]).sqrt());
        let round_trip = |mass: &[f64]| passage(mass, u, v) + passage(mass, v, u);
        let own = |u: usize| 1.0 / d[u] + w[u][u] / d[u].powi(2);
        let value = match measure {
            Measure::Resistance => resistance,
            Measure::Commute => round_trip(d),
            Measure::Euclidean => round_trip(d).sqrt(),
            Measure::Hitting => passage(d, u, v),
            Measure::HittingBack => passage(d, v, u),
            Measure::Cost => passage(graph.weighted_costs().unwrap(), u, v),
            Measure::CommuteCost => round_trip(graph.weighted_costs().unwrap()),
            Measure::Biharmonic => members().map(|k| (p[u][k] - p[v][k]).powi(2)).sum::<f64>().sqrt(),
            Measure::Pinv => return (p[u][v], lengths),
            Measure::Cosine => return (p[u][v] / lengths, 1.0),
            Measure::Amplified => {
                return (resistance - own(u) - own(v) + 2.0 * w[u][v] / (d[u] * d[v]), resistance);
            }
            _ => panic!("{measure} has no reference"),
        };
        (value, value)
    }
}
