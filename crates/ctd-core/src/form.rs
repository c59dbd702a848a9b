//! How each measure of two nodes follows from L⁺.
//!
//! All that depends on a measure's kind matches on its [`Form`], so a new form does not compile until each
//! such place handles it.

use crate::{Estimate, Graph, Mass, Node, Pair, Result};

/// With K_uv = ⟨e_u − μ, e_v − μ⟩ for the [`centre`](Self::centre) μ, every form follows from K_uu, K_vv and K_uv.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The resistance R.
    Resistance {
        /// R is multiplied by the component's total of this.
        times: Option<Mass>,
        /// Whether the root is then taken.
        is_root: bool,
    },
    /// R less its [local part](local_resistance).
    Amplified,
    /// What a walk from u gathers until it reaches v.
    Passage {
        /// What it gathers.
        mass: Mass,
        /// Whether it goes from v to u instead.
        is_back: bool,
    },
    /// L⁺_uv.
    Entry,
    /// L⁺_uv / √(L⁺_uu L⁺_vv).
    Cosine,
    /// ‖L⁺(e_u − e_v)‖: a root of R, but with the square of L⁺ for K.
    Biharmonic,
}

impl Form {
    /// Whether it is the same from either end.
    pub fn is_symmetric(self) -> bool {
        match self {
            Self::Resistance { .. } | Self::Amplified | Self::Entry | Self::Cosine | Self::Biharmonic => true,
            Self::Passage { .. } => false,
        }
    }

    /// Whether larger means closer.
    #[inline]
    pub fn is_similarity(self) -> bool {
        match self {
            Self::Entry | Self::Cosine => true,
            Self::Resistance { .. } | Self::Amplified | Self::Passage { .. } | Self::Biharmonic => false,
        }
    }

    /// Whether it is a squared length under L⁺ or the root of one, and so has a relative error under its sketch.
    pub fn is_length(self) -> bool {
        match self {
            Self::Resistance { .. } | Self::Amplified => true,
            Self::Passage { .. } | Self::Entry | Self::Cosine | Self::Biharmonic => false,
        }
    }

    /// The mass whose total over the component turns resistances into steps or costs.
    pub fn scale(self) -> Option<Mass> {
        match self {
            Self::Resistance { times, .. } => times,
            Self::Passage { mass, .. } => Some(mass),
            Self::Amplified | Self::Entry | Self::Cosine | Self::Biharmonic => None,
        }
    }

    /// The mass μ. A length may take any; with the degrees, nodes that barely hang on do not swamp the rest.
    pub fn centre(self) -> Mass {
        match self {
            Self::Resistance { .. } | Self::Amplified => Mass::Degree,
            Self::Passage { mass, .. } => mass,
            Self::Entry | Self::Cosine | Self::Biharmonic => Mass::Uniform,
        }
    }

    /// Whether it takes K_vv at the target.
    pub fn needs_target_term(self) -> bool {
        match self {
            Self::Resistance { .. } | Self::Amplified | Self::Cosine | Self::Biharmonic => true,
            Self::Passage { is_back, .. } => !is_back,
            Self::Entry => false,
        }
    }

    /// Fails if it needs costs that `graph` lacks.
    pub fn check(self, graph: &Graph) -> Result<()> {
        self.scale().map_or(Ok(()), |mass| mass.of(graph).map(drop))
    }

    /// What it takes from the `diagonal` entry K_vv of `node`.
    pub fn own_term(self, graph: &Graph, node: Node, diagonal: Estimate) -> Estimate {
        match self {
            Self::Cosine => diagonal.sqrt(),
            Self::Amplified => diagonal - Estimate::exact(local_entry(graph, [node; 2])),
            Self::Resistance { .. } | Self::Passage { .. } | Self::Entry | Self::Biharmonic => diagonal,
        }
    }

    /// Its value from the ends' own terms and their `product` K_uv, before any scale, root or
    /// [edge](Self::with_edge).
    #[inline(always)]
    pub fn combine(self, source: Estimate, target: Estimate, product: Estimate) -> Estimate {
        match self {
            Self::Resistance { .. } | Self::Amplified | Self::Biharmonic => source + target - product * 2.0,
            Self::Passage { is_back, .. } => (if is_back { source } else { target }) - product,
            Self::Entry => product,
            // A low-rank form can leave a node at the origin, where it has no direction.
            Self::Cosine if source.value == 0.0 || target.value == 0.0 => Estimate::exact(0.0),
            Self::Cosine => {
                let Estimate { value, error } = product / source / target;
                Estimate { value: value.clamp(-1.0, 1.0), error }
            }
        }
    }

    /// A combined `value` with what an edge between the ends of `pair` adds to it.
    pub fn with_edge(self, graph: &Graph, pair: Pair, value: Estimate) -> Estimate {
        match self {
            Self::Amplified if value.value.is_finite() => {
                Estimate { value: (value.value + 2.0 * local_entry(graph, pair)).max(0.0), ..value }
            }
            Self::Amplified
            | Self::Resistance { .. }
            | Self::Passage { .. }
            | Self::Entry
            | Self::Cosine
            | Self::Biharmonic => value,
        }
    }

    /// A lower bound on what its error is relative to, where that is not the value itself.
    pub fn least_size(self, graph: &Graph, pair: Pair) -> f64 {
        let [u, v] = pair.map(|node| graph.degrees()[node as usize]);
        match self {
            Self::Resistance { .. } | Self::Passage { .. } | Self::Biharmonic => 0.0,
            Self::Amplified => u.min(v).recip(),
            Self::Entry => 0.25 / u.sqrt() / v.sqrt(),
            Self::Cosine => 1.0,
        }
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
