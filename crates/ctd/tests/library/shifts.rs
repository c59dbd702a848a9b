//! A query that machines share gives one machine's answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use ctd::{
    Currents, Distances, EdgeMeasure, Edges, Error, Flows, Graph, Index, Measure, Method, Monitor, Nearest,
    NodeMeasure, Nodes, Options, Pairs, Part, Per, Query, Sets, Shift,
};

use crate::sketches::{expander, grid, scattered};

/// The part at which a run stops, after a trip through bytes, or else the answer.
fn run<Q: Query>(index: &Index, query: &Q, shift: Shift) -> Result<Q::Answer, Part> {
    let shift = Arc::new(shift);
    match index.with_monitor(Monitor::default().with_crew(shift.clone())).ask(query) {
        Ok(answer) => Ok(answer),
        Err(Error::Cancelled) => Err(Part::from_bytes(&shift.take_part().unwrap().to_bytes()).unwrap()),
        Err(error) => panic!("{error}"),
    }
}

/// A graph with options, the machines that share its queries, and the tasks that they must really share.
struct Cluster<'a> {
    graph: &'a Graph,
    options: Options,
    machines: usize,
    shared: &'a [&'a str],
}

impl Cluster<'_> {
    /// The answers of the cluster and of one machine. A machine is lost in every round, and a fresh one takes over.
    #[track_caller]
    fn both<Q: Query>(&self, query: &Q) -> [Q::Answer; 2] {
        let fresh = || Index::build(self.graph.clone(), &self.options).unwrap();
        let mut indexes: Vec<Index> = (0..self.machines).map(|_| fresh()).collect();
        let (mut known, mut shared) = (Vec::new(), BTreeSet::new());
        loop {
            indexes[known.len() % self.machines] = fresh();
            let run = |number: usize| {
                run(&indexes[number % self.machines], query, Shift::new(self.machines, number, known.clone()))
            };
            let mut whole = match run(0) {
                Ok(answer) => {
                    assert_eq!(Vec::from_iter(shared), self.shared, "{:?}", self.options);
                    return [answer, fresh().ask(query).unwrap()];
                }
                Err(part) => part,
            };
            for number in 1..whole.parts() {
                assert!(whole.join(&run(number).err().expect("all stop at the same round")));
                shared.insert(whole.task().to_owned());
            }
            known.push(whole);
        }
    }
}

/// Each value is within `error` of the other, relative to itself or to the share `floor` of the largest.
#[track_caller]
fn assert_alike(found: &[f64], right: &[f64], error: f64, floor: f64) {
    let largest =
        right.iter().filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most));
    assert!(found.len() == right.len() && largest > 0.0);
    for (row, (found, right)) in found.iter().zip(right).enumerate() {
        let allowed = error * right.abs().max(floor * largest);
        assert!(found == right || (found - right).abs() <= allowed, "row {row}: {found}, not {right}");
    }
}

/// An expander with a tail, beside a triangle.
fn pieces(nodes: u32) -> Graph {
    let main = expander(nodes);
    let rest = [(0, nodes), (nodes + 1, nodes + 2), (nodes + 2, nodes + 3), (nodes + 3, nodes + 1)];
    let ends = main.edges().iter().map(|&[u, v]| (u, v)).chain(rest);
    Graph::from_edges(ends.map(|(u, v)| (u, v, f64::from(1 + (u + v) % 3)))).unwrap()
}

fn by(method: Method) -> Options {
    Options::default().method(method)
}

#[test]
fn exact_pairs_nodes_and_edges() {
    let graph = &pieces(200);
    let pairs = scattered(graph, 1700);
    let measures = Measure::ALL.iter().copied().filter(|measure| measure.form().check(graph).is_ok());
    let distances = Distances::new(Pairs::List(&pairs)).measures(measures);
    for method in [Method::Cg, Method::Cholesky] {
        let cluster = Cluster { graph, options: by(method), machines: 3, shared: &["solving"] };
        let [found, right] = cluster.both(&distances);
        found.columns().zip(right.columns()).for_each(|(found, right)| assert_alike(found, right, 2e-6, 0.1));
        let [found, right] = cluster.both(&Nodes::new([
            NodeMeasure::Degree,
            NodeMeasure::Pinv,
            NodeMeasure::Closeness,
            NodeMeasure::Curvature,
        ]));
        found.columns().zip(right.columns()).for_each(|(found, right)| assert_alike(found, right, 2e-6, 0.1));
        let [found, right] = cluster.both(&Edges::new(EdgeMeasure::ALL.iter().copied()));
        found.columns().zip(right.columns()).for_each(|(found, right)| assert_alike(found, right, 2e-6, 0.1));
    }
}

#[test]
fn exact_betweenness_where_the_flows_from_all_sources_do_not_fit() {
    let options = by(Method::Cholesky).max_memory(12_000_000);
    let cluster = Cluster { graph: &grid(30), options, machines: 2, shared: &["solving"] };
    let [found, right] = cluster.both(&Nodes::new([NodeMeasure::Betweenness]));
    assert_alike(found.values(0), right.values(0), 2e-6, 1.0);
}

#[test]
fn sketches_have_the_same_columns_and_errors() {
    for (graph, options) in [
        (&pieces(3000), by(Method::Sketch).error(0.04)),
        (&grid(50), by(Method::Sketch).error(0.04).seed(5)),
        (&pieces(700), by(Method::Sketch).dim(100)),
    ] {
        let pairs = scattered(graph, 600);
        let cluster = Cluster { graph, options, machines: 3, shared: &["sketching"] };
        for measure in [Measure::Commute, Measure::Amplified, Measure::Biharmonic] {
            let query = Distances::new(Pairs::List(&pairs)).measures([measure]).with_error(true);
            let [found, right] = cluster.both(&query).map(|answers| answers.into_vec());
            assert_alike(&found, &right, 1e-9, 0.0);
        }
        for measure in [NodeMeasure::Closeness, NodeMeasure::Pinv, NodeMeasure::Curvature] {
            let [found, right] = cluster.both(&Nodes::new([measure]).with_error(true));
            assert_alike(&found.into_vec(), &right.into_vec(), 1e-9, 1e-3);
        }
    }
}

#[test]
fn sampled_betweenness_and_criticality() {
    let (graph, options) = (&pieces(1500), by(Method::Sketch).dim(200));
    let cluster = Cluster { graph, options, machines: 2, shared: &["sampling sources", "solving"] };
    let [found, right] = cluster.both(&Edges::new([EdgeMeasure::Betweenness]).with_error(true));
    assert_alike(&found.into_vec(), &right.into_vec(), 1e-6, 0.1);

    let cluster = Cluster { shared: &["sketching", "solving"], graph: &grid(30), ..cluster };
    let [found, right] = cluster.both(&Edges::new([EdgeMeasure::Criticality]).with_error(true));
    assert_alike(found.values(0), right.values(0), 1e-6, 0.0);
}

#[test]
fn rankings() {
    let graph = &pieces(400);
    let cases: [(Options, Nearest, &[&str]); 5] = [
        (by(Method::Cholesky), Nearest::new(4), &["ranking", "solving"]),
        (by(Method::Cg), Nearest::new(1).sources([7, 402, 3]), &["ranking"]),
        (by(Method::Cg), Nearest::recommending(250..400, 3), &["ranking", "solving"]),
        (by(Method::Sketch), Nearest::new(4).refine(false), &["ranking"]),
        (by(Method::Sketch), Nearest::recommending(0..300, 3).refine(true), &["ranking", "sketching"]),
    ];
    for (options, query, shared) in cases {
        let [found, right] = Cluster { graph, options, machines: 2, shared }.both(&query);
        assert_eq!((&found.sources, &found.ranks), (&right.sources, &right.ranks));
        assert_eq!(found.targets, right.targets);
        assert_alike(&found.values, &right.values, 2e-6, 0.0);
    }
}

#[test]
fn currents_and_pairs_of_sets() {
    let graph = &pieces(300);
    let sites = Sets::new((0..40).map(|site| [7 * site]).chain([[302], [303]])).unwrap();
    let mixed = (0..9).map(|set| Vec::from_iter((0..=set % 3).map(|member| 30 * set + member)));
    let (mixed, pairs) = (Sets::new(mixed).unwrap(), Vec::from_iter((0..30).map(|i| [i % 9, i * 5 % 7])));
    let listed = Pairs::List(&pairs);
    let cases = [
        (Flows::Among(&sites), 7),
        (Flows::Among(&mixed), 2),
        (Flows::Pairs(&mixed, listed), 3),
        (Flows::OneToAll(&mixed), 2),
        (Flows::AllToOne(&mixed), 12),
    ];
    for ((flows, machines), per) in cases.into_iter().flat_map(|case| [(case, Per::Node), (case, Per::Edge)])
    {
        let cluster = Cluster { graph, options: by(Method::Cg), machines, shared: &["solving"] };
        let [found, right] = cluster.both(&Currents::new(flows).per(per));
        assert_alike(&found.concat(), &right.concat(), 2e-6, 1.0);
    }
    let cluster = Cluster { graph, options: Options::default(), machines: 2, shared: &["solving"] };
    let [found, right] = cluster.both(&Distances::new(listed).sets(&mixed));
    assert_alike(found.values(0), right.values(0), 2e-6, 0.0);
}

#[test]
fn parts_of_other_rounds_do_not_join() {
    let graph = grid(20);
    let (pairs, fresh) =
        (scattered(&graph, 50), || Index::build(graph.clone(), &by(Method::Sketch)).unwrap());
    let part = |pairs: &[_], number| {
        run(&fresh(), &Distances::new(Pairs::List(pairs)), Shift::new(2, number, Vec::new())).unwrap_err()
    };
    let mut first = part(&pairs, 0);
    assert!(!first.join(&part(&pairs[..49], 1)) && !first.join(&part(&pairs, 0)));
    // Half of a round is not taken for the whole.
    assert!(
        run(&fresh(), &Distances::new(Pairs::List(&pairs)), Shift::new(2, 0, vec![first.clone()])).is_err()
    );
    assert!(first.join(&part(&pairs, 1)));
    assert!(Part::from_bytes(&first.to_bytes()[..100]).is_err());
}
