//! The seconds that one core takes for a unit of each task.
//!
//! Every prediction is a sum of counts times these, never a reading of the clock, so that choices repeat.
//! A module's constants predict one task, and scale together.

/// The task "ordering": choosing an elimination order, and finding the shape of its factor.
pub mod ordering {
    /// For each edge that peeling leaves.
    pub const EDGE: f64 = 3.2e-7;
    /// The same at worst: on an expander of five million edges.
    pub const WORST_EDGE: f64 = 1.2e-5;
}

/// The task "dissecting": the same by cuts that are searched for.
pub mod dissecting {
    /// For each edge that peeling leaves.
    pub const EDGE: f64 = 1.5e-6;
}

/// The task "factoring".
pub mod factoring {
    /// For each operation of a dense product.
    pub const FLOP: f64 = 3.6e-11;
    /// For each entry of the fill that a supernode hands to its parent.
    pub const FILL_ENTRY: f64 = 1.2e-9;
    /// For each entry of the factor.
    pub const ENTRY: f64 = 4e-9;
    /// For each supernode.
    pub const SUPERNODE: f64 = 2e-7;
    /// For each node, where the shape of the factor is only guessed.
    pub const GUESSED_NODE: f64 = 1e-7;
    /// For each edge that peeling leaves, likewise.
    pub const GUESSED_EDGE: f64 = 5e-7;
}

/// The task "inverting": the selected inverse of a factor.
pub mod inverting {
    /// For each operation that factoring took. Its other costs grow in the same ratio.
    pub const FLOP: f64 = 5.4e-11;
}

/// The task "solving", for pairs on a factor: their currents climb the elimination tree.
pub mod climbing {
    /// For each pair.
    pub const PAIR: f64 = 2e-7;
    /// For each entry of the factor on a current's path.
    pub const ENTRY: f64 = 5e-11;
    /// For each row of a supernode on that path.
    pub const ROW: f64 = 4e-10;
    /// For each supernode on that path.
    pub const SUPERNODE: f64 = 4e-8;
    /// For each pair below the widest separator, where the shape of the factor is only guessed.
    pub const GUESSED_PAIR: f64 = 2e-6;
}

/// The task "solving", for columns on a factor.
pub mod substituting {
    /// For each entry of the factor, and column.
    pub const ENTRY: f64 = 4e-10;
    /// For each node, and column.
    pub const NODE: f64 = 8e-9;
    /// For each entry read from the inverse of the factor's root.
    pub const ROOT_ENTRY: f64 = 7e-10;
}

/// The task "solving", for very many pairs on a factor: by the labels of their ends.
pub mod labelling {
    /// For each entry of the factor, and depth that a pair shares.
    pub const ENTRY: f64 = 3e-10;
    /// For each node, and depth that a pair shares.
    pub const NODE: f64 = 3e-9;
    /// For each pair.
    pub const PAIR: f64 = 5e-7;
    /// For each pair, and depth that it shares.
    pub const PRODUCT: f64 = 1e-9;
}

/// The task "sketching", on a factor.
pub mod drawing {
    /// For each entry of the factor, and column.
    pub const ENTRY: f64 = 2.4e-10;
    /// For each node, and column.
    pub const NODE: f64 = 4.8e-9;
}

/// The task "preconditioning".
pub mod preconditioning {
    /// For each edge that peeling leaves.
    pub const EDGE: f64 = 3e-7;
}

/// The tasks "solving" and "sketching", by conjugate gradients.
pub mod iterating {
    /// For each system.
    pub const SYSTEM: f64 = 1e-6;
    /// For each edge that peeling leaves, iteration and system, while the vectors fit in the cache.
    pub const CACHED_EDGE: f64 = 0.9e-9;
    /// The same once they do not.
    pub const EDGE: f64 = 1.6e-9;
    /// For each node, and system whose potentials are all wanted.
    pub const NODE: f64 = 1e-8;
}

/// The tasks of a directed chain, as multiples of the same on its undirected pattern.
pub mod directed {
    /// For all work on a factor, which has two sides.
    pub const FACTOR: f64 = 2.0;
    /// For the preconditioner, with the stationary shares that come before it.
    pub const PRECONDITIONING: f64 = 8.0;
    /// For iteration.
    pub const ITERATING: f64 = 4.0;
    /// For a whole column by iteration, on top of that: it is solved in f64, and proven.
    pub const COLUMN: f64 = 4.0;
}

/// The task "finding eigenvalues", beside its solves.
pub mod eigenvalues {
    /// For each node, vector and step.
    pub const NODE: f64 = 1e-8;
    /// For each edge of a rough solve, where there is no solver to ask.
    pub const EDGE: f64 = 1e-8;
    /// For the cube of the nodes, where a component is solved densely.
    pub const DENSE: f64 = 5e-10;
}

/// The task "finding neighbours".
pub mod neighbours {
    /// For each point of a search tree.
    pub const POINT: f64 = 1e-6;
    /// For each visit of a point's search to that tree.
    pub const VISIT: f64 = 5e-8;
    /// For each product of two coordinates, where all pairs are screened.
    pub const PRODUCT: f64 = 3.3e-11;
}

/// The task "clustering".
pub mod clustering {
    /// For each point, cluster and dimension, in a whole run of k-means.
    pub const TERM: f64 = 6.6e-9;
}

/// The task "adding currents".
pub mod adding {
    /// For each edge and flow, or each edge and site where all pairs are sorted.
    pub const EDGE: f64 = 3e-9;
}

/// The task "walking".
pub mod walking {
    /// For each step on a large graph.
    pub const STEP: f64 = 2e-8;
}

/// The part of the task "sketching" that is not solves: adding columns to the sums of the values.
pub mod tallying {
    /// For each value, and column.
    pub const VALUE: f64 = 3e-9;
}

/// The task "ranking", beside its solves.
pub mod ranking {
    /// For each target in a source's column.
    pub const IN_COLUMN: f64 = 4e-9;
    /// For each target that is screened by a product of coordinates.
    pub const IN_PRODUCT: f64 = 4e-9;
    /// For each target on a source's list.
    pub const IN_LIST: f64 = 2e-7;
}

/// The task "sorting currents", for betweenness.
pub mod sorting {
    /// For each edge, and source whose current in it is sorted.
    pub const CURRENT: f64 = 1.2e-8;
}

/// The task "choosing edges".
pub mod augmenting {
    /// For each pair in the table, and step.
    pub const PAIR: f64 = 2e-9;
    /// For each column of a sketch, where a pair is scored from that instead.
    pub const COORDINATE: f64 = 1e-9;
}

/// Listing pairs or visits, gathering their answers and writing them out.
pub mod listing {
    /// For each row, and each value in it.
    pub const VALUE: f64 = 6e-8;
}
