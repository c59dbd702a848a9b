//! A study as text, and as one self-contained page.

mod charts;
mod tables;

use charts::Chart;
use tables::{Table, duration, escape, percent, short, tables, verdicts};

use crate::accuracy::{CANDIDATES, Estimator, Study};

/// An error is worth allowing if the job is then this many times quicker.
const WORTHWHILE: f64 = 2.0;

const STYLE: &str = "
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.6em; overflow-wrap: anywhere } h2 { font-size: 1.15em; margin-top: 1.8em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em 1em; text-align: right; border-bottom: 1px solid #ddd } th { border-color: #888 }
tr > :first-child { text-align: left; padding-left: 0 }
.plots { display: flex; flex-wrap: wrap; gap: 0 2em } figure { margin: 0 } svg { max-width: 100%; height: auto }
figcaption { text-align: center; font-size: .9em } figcaption span { margin: 0 .4em; white-space: nowrap }
";

impl Study {
    /// The least error that gets the pairs nearly as soon as any.
    fn advice(&self) -> String {
        let quickest = self.verdicts.iter().map(|verdict| verdict.pairs.seconds).fold(f64::MAX, f64::min);
        let best = self.verdicts.iter().find(|verdict| verdict.pairs.seconds <= WORTHWHILE * quickest);
        let (exact, pairs) = (duration(self.verdicts[0].pairs.seconds), short(self.queries as f64));
        match best.and_then(|best| Some((best.error?, best.pairs.seconds))) {
            None => format!(
                "For {pairs} pairs keep the default: exact answers take {exact}, and no error halves that."
            ),
            Some((error, seconds)) => format!(
                "For {pairs} pairs use --error {error} if {} will do: it takes {}, and exact answers {exact}.",
                percent(error),
                duration(seconds)
            ),
        }
    }

    /// What was measured, and how.
    fn notes(&self) -> Vec<String> {
        let Self { nodes, edges, threads, .. } = self;
        let among = match self.recall_over_all {
            true => "all nodes".into(),
            false => format!(
                "each source's {CANDIDATES} closest nodes in hops and the {CANDIDATES} of highest degree"
            ),
        };
        let sample = self.trials[0].values.len();
        let notes = [
            format!(
                "Effective resistances on the largest component: {nodes} nodes, {edges} edges. Threads: {threads}."
            ),
            format!(
                "Errors are against exact answers for {sample} random pairs and as many edges. The ten nearest are sought among {among}."
            ),
        ];
        let methods = Estimator::ALL.map(|method| format!("{}: {}.", method.name(), method.explanation()));
        notes
            .into_iter()
            .chain(methods)
            .chain(self.skipped.iter().map(|reason| format!("Not run: {reason}.")))
            .collect()
    }

    /// The tables, for a terminal.
    pub fn text(&self) -> String {
        format!(
            "{}\n{}\n\n{}\n{}\n\n{}",
            self.graph,
            self.advice(),
            verdicts(self).map(|table| table.to_string()).join("\n"),
            self.notes().join("\n"),
            tables(self).map(|table| table.to_string()).join("\n")
        )
    }

    /// A page with the plots and the tables, which loads nothing else.
    pub fn html(&self) -> String {
        let title = format!("Exact against approximate: {}", escape(&self.graph));
        let notes: String = self.notes().iter().map(|note| format!("<p>{}</p>\n", escape(note))).collect();
        let plots = [
            ("Error against time", Chart::error_against_time(self)),
            ("Error against dimension", Chart::error_against_dimension(self)),
            ("Approximate against exact", Chart::approximate_against_exact(self)),
        ];
        let plots = plots
            .map(|(title, chart)| format!("<section><h2>{title}</h2>\n{}</section>\n", chart.html()))
            .concat();
        let (advice, verdicts) =
            (escape(&self.advice()), verdicts(self).each_ref().map(Table::html).concat());
        let tables = tables(self).each_ref().map(Table::html).concat();
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n\
             <h1>{title}</h1>\n<p><strong>{advice}</strong></p>\n{verdicts}<h2>The methods</h2>\n{notes}<div class=\"plots\">\n{plots}</div>\n{tables}</html>\n"
        )
    }
}
