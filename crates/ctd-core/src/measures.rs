//! Every measure of the random walk, written once over [`Pseudoinverse`].

use crate::support::batch::{gather, scatter};
use crate::{Error, Estimate, Graph, Job, Mass, Node, Pair, Pseudoinverse, Result};

crate::words! {
    /// A measure of two nodes. Across components distances are infinite and similarities 0.
    pub enum Measure {
        /// Mean steps from u to v and back: vol · R.
        Commute = "commute",
        /// The effective resistance R.
        Resistance = "resistance",
        /// The square root of the commute time.
        Euclidean = "euclidean",
        /// Mean steps from u until v is first reached.
        Hitting = "hitting",
        /// Mean steps from v until u is first reached.
        HittingBack = "hitting_back",
        /// Mean cost of the walk from u until v is first reached.
        Cost = "cost",
        /// Mean cost from u to v and back.
        CommuteCost = "commute_cost",
        /// The similarity L⁺_uv.
        Pinv = "pinv",
        /// The similarity L⁺_uv / √(L⁺_uu L⁺_vv).
        Cosine = "cosine",
        /// R without the part that the two degrees explain.
        Amplified = "amplified",
    }
}

crate::words! {
    /// A measure of one node.
    pub enum NodeMeasure {
        /// The sum of its weights.
        Degree = "degree",
        /// Its component, numbered from 0, largest first.
        Component = "component",
        /// The share of its time that a walk spends there.
        Stationary = "stationary",
        /// Mean steps until a walk from it returns.
        ReturnTime = "return_time",
        /// Mean cost of that walk.
        ReturnCost = "return_cost",
        /// L⁺_uu.
        Pinv = "pinv",
        /// One over its mean resistance to the rest of its component.
        Closeness = "closeness",
    }
}

impl Measure {
    /// Whether larger means closer.
    pub fn is_similarity(self) -> bool {
        matches!(self, Self::Pinv | Self::Cosine)
    }

    /// Whether it is R, scaled or under a root.
    pub fn follows_resistance(self) -> bool {
        matches!(self, Self::Commute | Self::Resistance | Self::Euclidean | Self::CommuteCost)
    }

    /// Whether it is a squared length or the root of one, and so has a relative error under a sketch.
    pub fn is_length(self) -> bool {
        self.follows_resistance() || self == Self::Amplified
    }

    /// Whether the graph must have costs.
    pub fn needs_costs(self) -> bool {
        matches!(self, Self::Cost | Self::CommuteCost)
    }
}

impl NodeMeasure {
    /// Whether it needs L⁺, rather than just the degrees.
    pub fn needs_solver(self) -> bool {
        matches!(self, Self::Pinv | Self::Closeness)
    }
}

/// What the degrees explain of R: 2bᵀy − yᵀLy with y = D⁻¹b. The rest is `amplified`.
pub fn local_resistance(graph: &Graph, [u, v]: Pair) -> f64 {
    local_entry(graph, [u, u]) + local_entry(graph, [v, v]) - 2.0 * local_entry(graph, [u, v])
}

/// An entry of D⁻¹ + D⁻¹WD⁻¹, the matrix whose energy is the [local resistance](local_resistance).
pub fn local_entry(graph: &Graph, [u, v]: Pair) -> f64 {
    let degree = |node: Node| graph.degrees()[node as usize];
    (f64::from(u == v) + graph.adjacency().weight([u, v]) / degree(u)) / degree(v)
}

/// A column of values for each of `measures`, with one for each of `pairs`.
pub fn of_pairs(
    inverse: &dyn Pseudoinverse,
    pairs: &[Pair],
    measures: &[Measure],
    job: &Job,
) -> Result<Vec<Vec<Estimate>>> {
    let (graph, components) = (inverse.graph(), inverse.graph().components());
    graph.check_nodes(pairs.as_flattened())?;
    if graph.weighted_costs().is_none() && measures.iter().any(|measure| measure.needs_costs()) {
        return Err(Error::NoCosts);
    }
    let (proper, plain): (Vec<usize>, Vec<usize>) =
        (0..pairs.len()).partition(|&i| pairs[i][0] != pairs[i][1] && components.connect(pairs[i]));
    let apart = if plain.is_empty() { std::borrow::Cow::from(pairs) } else { gather(pairs, &proper).into() };
    let resistances = match measures.iter().any(|measure| measure.follows_resistance()) {
        true => inverse.resistances(&apart, job)?,
        false => Vec::new(),
    };
    let column = |&measure: &Measure| {
        let found = finite(of_distinct_nodes(inverse, &apart, measure, &resistances, job)?)?;
        if plain.is_empty() {
            return Ok(found);
        }
        let far = if measure.is_similarity() { 0.0 } else { f64::INFINITY };
        let mut values = vec![Estimate::exact(far); pairs.len()];
        scatter(&mut values, &proper, found);
        let (same, nodes): (Vec<usize>, Vec<Node>) =
            plain.iter().filter(|&&i| pairs[i][0] == pairs[i][1]).map(|&i| (i, pairs[i][0])).unzip();
        let own = match measure {
            Measure::Pinv if !nodes.is_empty() => inverse.diagonal(&nodes, Mass::Uniform, job)?,
            _ => vec![Estimate::exact(if measure == Measure::Cosine { 1.0 } else { 0.0 }); nodes.len()],
        };
        scatter(&mut values, &same, own);
        Ok(values)
    };
    measures.iter().map(column).collect()
}

fn of_distinct_nodes(
    inverse: &dyn Pseudoinverse,
    pairs: &[Pair],
    measure: Measure,
    resistances: &[Estimate],
    job: &Job,
) -> Result<Vec<Estimate>> {
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let graph = inverse.graph();
    let round_trips = |totals: &[f64]| -> Vec<Estimate> {
        resistances
            .iter()
            .zip(pairs)
            .map(|(&resistance, pair)| resistance * totals[graph.components().of(pair[0])])
            .collect()
    };
    Ok(match measure {
        Measure::Resistance => resistances.to_vec(),
        Measure::Commute => round_trips(graph.components().volumes()),
        Measure::Euclidean => {
            round_trips(graph.components().volumes()).into_iter().map(Estimate::sqrt).collect()
        }
        Measure::CommuteCost => round_trips(&Mass::Cost.totals(graph)?),
        Measure::Hitting => inverse.passages(pairs, Mass::Degree, job)?,
        Measure::HittingBack => {
            inverse.passages(&pairs.iter().map(|&[u, v]| [v, u]).collect::<Vec<_>>(), Mass::Degree, job)?
        }
        Measure::Cost => inverse.passages(pairs, Mass::Cost, job)?,
        Measure::Amplified => inverse.amplified(pairs, job)?,
        Measure::Pinv => inverse.entries(pairs, job)?,
        Measure::Cosine => {
            let job = &job.tightened(0.5);
            let entries = inverse.entries(pairs, job)?;
            // Ends are asked for as often as they occur, which is how a sketch must weigh their errors.
            let diagonal = inverse.diagonal(pairs.as_flattened(), Mass::Uniform, job)?;
            (entries.into_iter().zip(diagonal.as_chunks().0))
                .map(|(entry, [u, v])| cosine(entry, u.sqrt(), v.sqrt()))
                .collect()
        }
    })
}

/// The cosine from L⁺_uv and the square roots of L⁺_uu and L⁺_vv.
pub fn cosine(entry: Estimate, length: Estimate, other_length: Estimate) -> Estimate {
    // A low-rank form can leave a node at the origin, where it has no direction.
    if length.value == 0.0 || other_length.value == 0.0 {
        return Estimate::exact(0.0);
    }
    let Estimate { value, error } = entry / length / other_length;
    Estimate { value: value.clamp(-1.0, 1.0), error }
}

/// A measure of every node. `diagonal` gives L⁺_uu of every node, and is called only if need be.
pub fn of_nodes(
    graph: &Graph,
    measure: NodeMeasure,
    diagonal: impl FnOnce() -> Result<Vec<Estimate>>,
) -> Result<Vec<Estimate>> {
    let components = graph.components();
    let each = |value: &dyn Fn(f64, usize) -> f64| -> Vec<Estimate> {
        (graph.degrees().iter().zip(components.labels()))
            .map(|(&degree, &label)| Estimate::exact(value(degree, label as usize)))
            .collect()
    };
    let returns = |totals: Vec<f64>| {
        each(&|degree, own| if degree > 0.0 { totals[own] / degree } else { f64::INFINITY })
    };
    Ok(match measure {
        NodeMeasure::Degree => each(&|degree, _| degree),
        NodeMeasure::Component => each(&|_, own| own as f64),
        NodeMeasure::Stationary => {
            each(&|degree, own| if degree > 0.0 { degree / components.volumes()[own] } else { 1.0 })
        }
        NodeMeasure::ReturnTime => returns(Mass::Degree.totals(graph)?),
        NodeMeasure::ReturnCost => returns(Mass::Cost.totals(graph)?),
        NodeMeasure::Pinv => finite(diagonal()?)?,
        NodeMeasure::Closeness => {
            let diagonal = finite(diagonal()?)?;
            let mut traces = vec![Estimate::default(); components.count()];
            diagonal
                .iter()
                .zip(components.labels())
                .for_each(|(&own, &label)| traces[label as usize] = traces[label as usize] + own);
            // Σ_v R(u, v) = n L⁺_uu + tr L⁺
            let closeness =
                |(own, &label): (Estimate, &u32)| match f64::from(components.sizes()[label as usize]) {
                    1.0 => Estimate::exact(0.0),
                    size => Estimate::exact(size - 1.0) / (own * size + traces[label as usize]),
                };
            diagonal.into_iter().zip(components.labels()).map(closeness).collect()
        }
    })
}

/// The Kirchhoff index n · tr L⁺: the sum of R over all pairs. `trace` gives tr L⁺ if need be.
pub fn kirchhoff(graph: &Graph, trace: impl FnOnce() -> Result<Estimate>) -> Result<Estimate> {
    if_connected(graph, || Ok(trace()? * graph.node_count() as f64))
}

/// The Kemeny constant: mean steps to a node drawn from the stationary distribution. It is the
/// [`trace`](Pseudoinverse::trace) by degree, which `trace` gives if need be.
pub fn kemeny(graph: &Graph, trace: impl FnOnce() -> Result<Estimate>) -> Result<Estimate> {
    if_connected(graph, trace)
}

fn if_connected(graph: &Graph, value: impl FnOnce() -> Result<Estimate>) -> Result<Estimate> {
    match graph.components().count() {
        0 | 1 => Ok(finite(vec![value()?])?[0]),
        _ => Ok(Estimate::exact(f64::INFINITY)),
    }
}

fn finite(values: Vec<Estimate>) -> Result<Vec<Estimate>> {
    match values.iter().all(|estimate| estimate.value.is_finite()) {
        true => Ok(values),
        false => Err(Error::Overflow { what: "an answer" }),
    }
}
