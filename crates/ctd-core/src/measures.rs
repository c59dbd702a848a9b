//! Every measure of the random walk, written once over [`Pseudoinverse`].

pub use crate::form::{Form, local_entry, local_resistance};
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
        /// The length ‖L⁺(e_u − e_v)‖.
        Biharmonic = "biharmonic",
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
        /// Its mean current, over all pairs of other nodes in its component.
        Betweenness = "betweenness",
        /// The resistance curvature 1 − ½ Σ w R over its edges.
        Curvature = "curvature",
    }
}

impl Measure {
    /// How it follows from L⁺.
    pub fn form(self) -> Form {
        match self {
            Self::Commute => Form::Resistance { times: Some(Mass::Degree), is_root: false },
            Self::Resistance => Form::Resistance { times: None, is_root: false },
            Self::Euclidean => Form::Resistance { times: Some(Mass::Degree), is_root: true },
            Self::Hitting => Form::Passage { mass: Mass::Degree, is_back: false },
            Self::HittingBack => Form::Passage { mass: Mass::Degree, is_back: true },
            Self::Cost => Form::Passage { mass: Mass::Cost, is_back: false },
            Self::CommuteCost => Form::Resistance { times: Some(Mass::Cost), is_root: false },
            Self::Pinv => Form::Entry,
            Self::Cosine => Form::Cosine,
            Self::Amplified => Form::Amplified,
            Self::Biharmonic => Form::Biharmonic,
        }
    }

    /// Whether larger means closer.
    pub fn is_similarity(self) -> bool {
        self.form().is_similarity()
    }

    /// Whether it is R, scaled or under a root.
    pub fn follows_resistance(self) -> bool {
        matches!(self.form(), Form::Resistance { .. })
    }
}

impl NodeMeasure {
    /// Whether it follows from the diagonal of L⁺, rather than from the degrees or the [edges](crate::edges).
    pub fn needs_diagonal(self) -> bool {
        match self {
            Self::Pinv | Self::Closeness => true,
            Self::Degree | Self::Component | Self::Stationary | Self::ReturnTime | Self::ReturnCost => false,
            Self::Betweenness | Self::Curvature => false,
        }
    }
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
    measures.iter().try_for_each(|measure| measure.form().check(graph))?;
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
        let each = |value: f64| vec![Estimate::exact(value); nodes.len()];
        let own = match measure.form() {
            Form::Entry if !nodes.is_empty() => inverse.diagonal(&nodes, Mass::Uniform, job)?,
            Form::Cosine => each(1.0),
            Form::Entry
            | Form::Resistance { .. }
            | Form::Amplified
            | Form::Biharmonic
            | Form::Passage { .. } => each(0.0),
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
    Ok(match measure.form() {
        Form::Resistance { times, is_root } => {
            let totals = times.map(|mass| mass.totals(graph)).transpose()?;
            let scaled = |(&resistance, &[u, _]): (&Estimate, &Pair)| {
                let value =
                    resistance * totals.as_ref().map_or(1.0, |totals| totals[graph.components().of(u)]);
                if is_root { value.sqrt() } else { value }
            };
            resistances.iter().zip(pairs).map(scaled).collect()
        }
        Form::Biharmonic => inverse.biharmonic(pairs, job)?,
        Form::Amplified => inverse.amplified(pairs, job)?,
        Form::Passage { mass, is_back: false } => inverse.passages(pairs, mass, job)?,
        Form::Passage { mass, is_back: true } => {
            inverse.passages(&pairs.iter().map(|&[u, v]| [v, u]).collect::<Vec<_>>(), mass, job)?
        }
        Form::Entry => inverse.entries(pairs, job)?,
        Form::Cosine => {
            let job = &job.tightened(0.5);
            let entries = inverse.entries(pairs, job)?;
            // Ends are asked for as often as they occur, which is how a sketch must weigh their errors.
            let diagonal = inverse.diagonal(pairs.as_flattened(), Mass::Uniform, job)?;
            (entries.into_iter().zip(diagonal.as_chunks().0))
                .map(|(entry, [u, v])| Form::Cosine.combine(u.sqrt(), v.sqrt(), entry))
                .collect()
        }
    })
}

/// The share of its time that a long walk in its component spends at `node`.
pub(crate) fn stationary(graph: &Graph, node: Node) -> f64 {
    let (degree, components) = (graph.degrees()[node as usize], graph.components());
    if degree > 0.0 { degree / components.volumes()[components.of(node)] } else { 1.0 }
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
            graph.nodes().map(|node| Estimate::exact(stationary(graph, node))).collect()
        }
        NodeMeasure::ReturnTime => returns(Mass::Degree.totals(graph)?),
        NodeMeasure::ReturnCost => returns(Mass::Cost.totals(graph)?),
        NodeMeasure::Betweenness | NodeMeasure::Curvature => {
            return Err(Error::Invalid(format!("{measure} follows from the edges, not from the diagonal")));
        }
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
