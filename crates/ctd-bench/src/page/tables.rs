//! A study's figures as tables, for the terminal and for the page.

use std::fmt;

use crate::accuracy::{Errors, Run, Study, Trial, Verdict};

/// Cells under a title, with the header as the first row.
pub struct Table {
    pub title: String,
    pub rows: Vec<Vec<String>>,
}

/// Three significant digits, with k, M or G for large numbers.
pub fn short(value: f64) -> String {
    let (scale, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(scale, _)| value >= scale)
        .unwrap_or((1.0, ""));
    let decimals = (2.0 - (value / scale).log10().floor()).clamp(0.0, 4.0) as usize;
    let digits = format!("{:.decimals$}", value / scale);
    format!(
        "{}{suffix}",
        if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits }
    )
}

pub fn percent(share: f64) -> String {
    short(100.0 * share) + "%"
}

fn table(title: impl Into<String>, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
    Table {
        title: title.into(),
        rows: [header.iter().map(|&name| name.into()).collect()].into_iter().chain(rows).collect(),
    }
}

/// Seconds, or a larger unit.
pub fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= 2.0 * unit).unwrap_or((1.0, "s"));
    format!("{} {name}", short(seconds / unit))
}

/// What ctd does with the random pairs and with the edges.
pub fn verdicts(study: &Study) -> [Table; 2] {
    let of = |title, job: &str, run: fn(&Verdict) -> &Run| {
        let row = |verdict: &Verdict| {
            let Run { methods, seconds, is_projected, error } = run(verdict);
            vec![
                verdict.error.map_or(job.into(), |error| format!("{job} --error {error}")),
                format!("{}{}", if *is_projected { "about " } else { "" }, duration(*seconds)),
                error.map_or("-".into(), percent),
                methods.join(" and "),
            ]
        };
        table(title, &["ctd distance GRAPH", "time", "rms error", "method"], study.verdicts.iter().map(row))
    };
    [
        of(
            format!("What ctd does with {} random pairs", short(study.queries as f64)),
            "--pairs FILE",
            |verdict| &verdict.pairs,
        ),
        of(format!("What ctd does with all {} edges", short(study.edges as f64)), "--edges", |verdict| {
            &verdict.edges
        }),
    ]
}

/// The methods' costs, and their errors on pairs and on edges.
pub fn tables(study: &Study) -> [Table; 3] {
    let cost = |trial: &Trial| {
        let bytes = short(trial.peak_bytes as f64) + "B";
        vec![
            trial.label(),
            short(trial.build_seconds) + " s",
            short(trial.queries_per_second),
            bytes,
            percent(trial.recall),
        ]
    };
    let errors = |title, of: fn(&Trial) -> Errors| {
        let row = |trial: &Trial| {
            let Errors { median, rms, p99, worst, rank_correlation } = of(trial);
            let correlation = rank_correlation.map_or("-".into(), |value| format!("{value:.3}"));
            [vec![trial.label()], [median, rms, p99, worst].map(percent).into(), vec![correlation]].concat()
        };
        table(
            title,
            &["method", "median", "rms", "99th percentile", "worst", "rank correlation"],
            study.trials[1..].iter().map(row),
        )
    };
    [
        table(
            "Cost and recall",
            &["method", "build", "queries a second", "peak memory", "ten nearest found"],
            study.trials.iter().map(cost),
        ),
        errors("Relative error on random pairs", |trial| trial.pairs),
        errors("Relative error on edges", |trial| trial.edges),
    ]
}

impl Table {
    pub fn html(&self) -> String {
        let row = |(number, cells): (usize, &Vec<String>)| {
            let tag = if number == 0 { "th" } else { "td" };
            format!(
                "<tr>{}</tr>\n",
                cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
            )
        };
        format!(
            "<h2>{}</h2>\n<table>\n{}</table>\n",
            escape(&self.title),
            self.rows.iter().enumerate().map(row).collect::<String>()
        )
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &self.rows {
            write!(f, "  {:<1$}", row[0], width(0))?;
            (1..row.len()).try_for_each(|column| write!(f, "  {:>1$}", row[column], width(column)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

/// `text` as it must be written between tags.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
