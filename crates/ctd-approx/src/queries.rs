//! What a sketch can estimate: sums of squared lengths, each a local part plus a mean over columns.

use ctd_core::{BLOCK, Graph, Mass, Node, Pair, Result};

use crate::columns::Columns;
use crate::local;

type Lanes = [f64; BLOCK];

/// Coordinates under this may have underflowed.
pub(crate) const LEAST_COORDINATE: f64 = 1e-30;

/// One block's estimates of one query's remainder, in squared coordinates.
#[derive(Clone, Copy, Default)]
pub(crate) struct Squares {
    /// One for each column, and zeros after the last.
    pub each: Lanes,
    /// The sum of the squares of all the coordinates that were subtracted, which rounding is relative to.
    pub magnitude: f64,
}

impl Squares {
    #[inline(always)]
    pub fn between<B: Copy + Into<f64>>(a: &[f32], b: &[B]) -> Self {
        let (mut each, mut sizes) = ([0.0; BLOCK], [0.0; BLOCK]);
        for ((square, size), (&a, &b)) in each.iter_mut().zip(&mut sizes).zip(a.iter().zip(b)) {
            let (a, b) = (f64::from(a), b.into());
            (*square, *size) = ((a - b) * (a - b), a * a + b * b);
        }
        Self { each, magnitude: total(sizes) + LEAST_COORDINATE * LEAST_COORDINATE }
    }

    fn plus(mut self, other: Self, factor: f64) -> Self {
        self.each.iter_mut().zip(other.each).for_each(|(own, other)| *own += factor * other);
        Self { each: self.each, magnitude: self.magnitude + factor * other.magnitude }
    }
}

/// The sum by halves, which vectorises.
#[inline(always)]
pub(crate) fn total(mut lanes: Lanes) -> f64 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
    }
    lanes[0]
}

/// A batch of one kind of query. μ is a mass scaled to sum to 1 over a component.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Kind<'a> {
    /// R of pairs.
    Resistances(&'a [Pair]),
    /// Their remainders alone.
    Amplified(&'a [Pair]),
    /// The energy of e_u − μ for some nodes.
    Diagonal(&'a [Node], Mass),
    /// Each node's mean resistance to its component: L⁺_uu + tr L⁺ / n.
    Farness,
    /// The mean of the diagonal by mass, as one query.
    MeanDiagonal(Mass),
}

/// Queries with their local parts.
pub(crate) struct Queries<'a> {
    pub graph: &'a Graph,
    pub kind: Kind<'a>,
    pub locals: Vec<f64>,
    /// μ at each node, unless the queries are pairs.
    pub shares: Vec<f64>,
    /// Each component's share of all the mass.
    pub portions: Vec<f64>,
}

impl<'a> Queries<'a> {
    /// `locals` gives the local parts of pairs.
    pub fn new(
        graph: &'a Graph,
        kind: Kind<'a>,
        locals: impl FnOnce(&[Pair]) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let mass = match kind {
            Kind::Resistances(pairs) | Kind::Amplified(pairs) => {
                let locals = locals(pairs)?;
                return Ok(Self { graph, kind, locals, shares: Vec::new(), portions: Vec::new() });
            }
            Kind::Diagonal(_, mass) | Kind::MeanDiagonal(mass) => mass,
            Kind::Farness => Mass::Uniform,
        };
        let (components, weight, totals) = (graph.components(), mass.of(graph)?, mass.totals(graph)?);
        let share = |part: f64, whole: f64| if part > 0.0 { part / whole } else { 0.0 };
        let shares: Vec<f64> = graph.nodes().map(|u| share(weight(u), totals[components.of(u)])).collect();
        let whole = totals.iter().sum();
        let portions: Vec<f64> = totals.iter().map(|&total| share(total, whole)).collect();
        let own = local::centred(graph, &shares);
        let means = components.sums(own.iter().zip(&shares).map(|(own, share)| own * share));
        let locals = match kind {
            Kind::Diagonal(nodes, _) => nodes.iter().map(|&u| own[u as usize]).collect(),
            Kind::Farness => graph.nodes().map(|u| own[u as usize] + means[components.of(u)]).collect(),
            _ => vec![means.iter().zip(&portions).map(|(mean, portion)| mean * portion).sum()],
        };
        Ok(Self { graph, kind, locals, shares, portions })
    }

    pub fn len(&self) -> usize {
        self.locals.len()
    }

    /// The part of a query's value that is not estimated.
    pub fn exact_part(&self, query: usize) -> f64 {
        if matches!(self.kind, Kind::Amplified(_)) { 0.0 } else { self.locals[query] }
    }

    pub fn pairs(&self) -> Option<&'a [Pair]> {
        match self.kind {
            Kind::Resistances(pairs) | Kind::Amplified(pairs) => Some(pairs),
            _ => None,
        }
    }

    /// The squares in one `block` of each query, by its number, unless the queries are pairs.
    pub fn centred(&self, block: Columns<'a>) -> impl Fn(usize) -> Squares + Sync {
        let (graph, components) = (self.graph, self.graph.components());
        // An isolated node is its own centre, and needs no room here.
        let joined = components.sizes().partition_point(|&size| size > 1);
        let members = || graph.nodes().map(|u| (u, components.of(u))).filter(|&(_, own)| own < joined);
        let mut centres = vec![[0.0; BLOCK]; joined];
        for (u, own) in members() {
            let share = self.shares[u as usize];
            centres[own].iter_mut().zip(block.row(u)).for_each(|(sum, &z)| *sum += share * f64::from(z));
        }
        let of_node = move |u: Node| match centres.get(components.of(u)) {
            Some(centre) => Squares::between(block.row(u), centre),
            None => Squares::default(),
        };
        let mut means = Vec::new();
        if !matches!(self.kind, Kind::Diagonal(..)) {
            means.resize(joined, Squares::default());
            members().for_each(|(u, own)| means[own] = means[own].plus(of_node(u), self.shares[u as usize]));
        }
        move |query| match self.kind {
            Kind::Diagonal(nodes, _) => of_node(nodes[query]),
            Kind::Farness => {
                let mean = means.get(components.of(query as Node)).copied().unwrap_or_default();
                of_node(query as Node).plus(mean, 1.0)
            }
            _ => (means.iter().zip(&self.portions))
                .fold(Squares::default(), |sum, (&mean, &portion)| sum.plus(mean, portion)),
        }
    }
}
