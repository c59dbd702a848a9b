//! From a measure's values to places along a bar of colours, and the numbers that mark that bar.

/// Values that choose the range: enough for its quantiles.
const SAMPLE: usize = 100_000;
/// The share of values that may lie beyond each end, where a few would else take most of the colours.
const TAIL: f64 = 0.005;
/// Currents below this share of the greatest are within the solvers' error.
const LEAST_SHARE: f64 = 1e-6;
/// The marks that fit along the bar, and the letters of all their labels.
const MOST_MARKS: usize = 8;
const MOST_LETTERS: usize = 54;

pub(super) struct Scale {
    pub is_logarithmic: bool,
    low: f64,
    high: f64,
    /// The least and the greatest value, which may lie beyond the bar.
    pub extremes: [f64; 2],
}

pub(super) struct Mark {
    /// From 0 to 1 along the bar.
    pub place: f64,
    pub label: String,
}

impl Scale {
    /// The `values` are finite. A logarithmic scale needs some that differ above zero, and is linear without.
    pub fn of(values: &[f64], wants_logarithms: bool) -> Self {
        let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let greatest = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
        let extremes = [least, greatest];
        let mut sample: Vec<f64> = values.iter().copied().step_by(values.len() / SAMPLE + 1).collect();
        sample.sort_unstable_by(f64::total_cmp);
        if wants_logarithms {
            let counted = &sample[sample.partition_point(|&value| value <= LEAST_SHARE * greatest)..];
            if let Some([low, high]) = without_tails(counted).filter(|[low, high]| *high > 2.0 * low) {
                return Self { is_logarithmic: true, low, high, extremes };
            }
        }
        let [low, high] = without_tails(&sample).filter(|[low, high]| low < high).unwrap_or(extremes);
        // An extreme stays on the bar unless that would leave the rest less than half of it.
        let near =
            |extreme: f64, end: f64| if (extreme - end).abs() <= (high - low) / 2.0 { extreme } else { end };
        Self { is_logarithmic: false, low: near(least, low), high: near(greatest, high), extremes }
    }

    /// From 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        match value.clamp(self.low, self.high) {
            _ if self.low == self.high => 0.5,
            value if self.is_logarithmic => (value / self.low).ln() / (self.high / self.low).ln(),
            value => (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0),
        }
    }

    pub fn marks(&self) -> Vec<Mark> {
        let mark = |(value, label)| Mark { place: self.place(value), label };
        let fits = |marks: &Vec<(f64, String)>| {
            marks.len() <= MOST_MARKS
                && marks.iter().map(|(_, label)| label.len() + 2).sum::<usize>() <= MOST_LETTERS
        };
        let finest = match self.is_logarithmic {
            true => [&[1.0, 2.0, 3.0, 5.0, 7.0][..], &[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]]
                .into_iter()
                .map(|leads| self.in_each_decade(leads))
                .find(fits),
            false => (-1..=1)
                .flat_map(|power| [1.0, 2.0, 5.0].map(|lead| (lead, power)))
                .filter_map(|(lead, power)| self.multiples(lead, power))
                .find(fits),
        };
        let ends = || vec![(self.low, short(self.low)), (self.high, short(self.high))];
        finest.filter(|marks| marks.len() > 1).unwrap_or_else(ends).into_iter().map(mark).collect()
    }

    fn in_each_decade(&self, leads: &[f64]) -> Vec<(f64, String)> {
        let decades = self.low.log10().floor() as i32..=self.high.log10().floor() as i32;
        let round = decades.flat_map(|decade| leads.iter().map(move |lead| lead * 10f64.powi(decade)));
        round
            .filter(|value| (self.low..=self.high).contains(value))
            .map(|value| (value, short(value)))
            .collect()
    }

    /// The multiples of `lead` times a power of ten, which is counted from that of the range.
    fn multiples(&self, lead: f64, power: i32) -> Option<Vec<(f64, String)>> {
        let (range, size) = (self.high - self.low, self.low.abs().max(self.high.abs()));
        if !range.is_normal() || range < size * 1e-12 {
            return None;
        }
        let power = power + range.log10().floor() as i32;
        let step = lead * 10f64.powi(power);
        let digits = (size.log10().floor() as i32 - power + 1).max(1) as usize;
        let counts = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        Some(
            counts
                .take(MOST_MARKS + 1)
                .map(|count| count as f64 * step)
                .map(|value| (value, rounded(value, digits)))
                .collect(),
        )
    }
}

/// The ends of ascending values, but for a [`TAIL`] at each.
fn without_tails(values: &[f64]) -> Option<[f64; 2]> {
    let tail = (values.len() as f64 * TAIL) as usize;
    Some([*values.get(tail)?, values[values.len() - 1 - tail]])
}

/// A number to three digits.
pub(super) fn short(value: f64) -> String {
    rounded(value, 3)
}

fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}
