//! How a run went: as lines for people, and as JSON for programs.

use std::path::Path;

use ctd::io::{self, AtomicFile};
use ctd::{Method, Report, Source};
use serde::Serialize;

use crate::failure::{Failure, Result};

#[derive(Default, Serialize)]
pub struct Account {
    pub version: &'static str,
    pub command: &'static str,
    /// How the graph was read; none for a saved index.
    pub input: Option<io::Account>,
    pub nodes: usize,
    pub edges: usize,
    pub components: usize,
    /// Only a directed graph has this count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_components: Option<usize>,
    /// Rows of lists whose ids the graph does not have.
    pub unknown_rows: usize,
    pub methods: Vec<&'static str>,
    pub simd: Option<&'static str>,
    pub dim: Option<usize>,
    pub error: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<Cluster>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modularity: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regularization: Option<f64>,
    pub notes: Vec<String>,
    pub threads: usize,
    /// The seconds that the work was forecast to take, reading aside.
    pub forecast: Option<f64>,
    pub seconds: f64,
}

#[derive(Serialize)]
pub struct Cluster {
    pub size: usize,
    pub conductance: f64,
}

/// The clusters that get a line; the report has them all.
const CLUSTERS_SHOWN: usize = 20;

impl Account {
    pub fn new(command: &'static str, source: &Source) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            command,
            input: source.account.clone(),
            nodes: source.graph.node_count(),
            edges: source.graph.edge_count(),
            components: source.graph.component_count(),
            closed_components: source.graph.closed_count(),
            threads: rayon::current_num_threads(),
            ..Self::default()
        }
    }

    /// Takes in how the answers were found.
    pub fn record(&mut self, report: &Report) {
        self.methods = report.methods.iter().map(|method| method.word()).collect();
        (self.simd, self.dim, self.error) = (Some(report.simd.word()), report.dim, Some(report.error));
    }

    /// What was read from `path`.
    pub fn opening(&self, path: &Path) -> String {
        let sizes = io::sizes(self.nodes, self.edges, self.components, self.closed_components);
        self.input.as_ref().map_or_else(|| format!("opened {}: {sizes}", path.display()), ToString::to_string)
    }

    /// The method, the error reached and the time.
    pub fn closing(&self) -> String {
        let shown = self.clusters.iter().take(CLUSTERS_SHOWN).enumerate();
        let mut lines: Vec<String> = shown
            .map(|(number, Cluster { size, conductance })| {
                format!("cluster {number}: size {size}, conductance {}", two_digits(*conductance))
            })
            .collect();
        if self.clusters.len() > CLUSTERS_SHOWN {
            lines.push(format!("and {} more, which --report lists", self.clusters.len() - CLUSTERS_SHOWN));
        }
        lines.extend(self.modularity.map(|modularity| match self.regularization {
            Some(amount) if amount > 0.0 => {
                format!("modularity {modularity:.3}, with {} added to every degree", two_digits(amount))
            }
            _ => format!("modularity {modularity:.3}"),
        }));
        let facts = [self.method(), self.error_reached(), Some(format!("took {:.2} s", self.seconds))];
        lines.push(facts.into_iter().flatten().collect::<Vec<_>>().join("; "));
        lines.join("\n")
    }

    fn method(&self) -> Option<String> {
        let size = match (self.leading_method()?, self.dim) {
            (Method::LowRank, Some(rank)) => format!(", rank {rank}"),
            (_, Some(dim)) => format!(", {}", io::counted(dim, "column")),
            _ => String::new(),
        };
        Some(format!("method {}{size} ({})", self.methods.join(" and "), self.simd?))
    }

    fn error_reached(&self) -> Option<String> {
        let error = two_digits(self.error?);
        Some(match self.leading_method() {
            Some(Method::Sketch) => format!("relative error {error} (root mean square)"),
            Some(Method::LowRank) => {
                format!("relative error {error} (root mean square; distances fall short)")
            }
            _ => format!("relative error at most {error}"),
        })
    }

    fn leading_method(&self) -> Option<Method> {
        self.methods.first()?.parse().ok()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self).map_err(|cause| Failure::Other(cause.to_string()))?;
        Ok(AtomicFile::save(path, (json + "\n").as_bytes())?)
    }
}

/// Such as 0.048 or 1e-6.
fn two_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.1e}").parse().unwrap_or(value);
    if rounded == 0.0 || rounded >= 1e-3 { rounded.to_string() } else { format!("{rounded:e}") }
}
