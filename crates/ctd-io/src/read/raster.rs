//! A raster as a graph, its cells joined as Circuitscape joins them.

use ctd_core::EdgeRows;

use super::cells::Cells;
use super::draft::Draft;
use crate::counted;
use crate::options::setting::{BAND, FORMAT, WEIGHTS};
use crate::raster::{Band, read_band};
use crate::source::Input;
use crate::weight::conductance;
use crate::{
    Account, Average, Fault, Format, Grid, Message, Neighbours, ReadOptions, Result, Weights, message,
};

pub(super) fn read(input: Input, format: Format, options: &ReadOptions) -> Result<Draft> {
    let as_picture = match format {
        Format::GeoTiff => message!(", or {} for a picture", FORMAT.is(Format::Pixels)),
        _ => message!(""),
    };
    let meaning = options.weights.ok_or_else(|| {
        let [resistance, conductance] =
            [Weights::Resistance, Weights::Conductance].map(|meaning| WEIGHTS.is(meaning));
        let remedy = message!("pass {} or {}{}", resistance, conductance, as_picture.clone());
        Fault::unclear("a raster's cells may be either", remedy)
    })?;
    let cell_conductance = |value| match meaning {
        Weights::None => Ok(1.0),
        Weights::Resistance if value == f64::INFINITY => Ok(0.0),
        _ => conductance(value, meaning == Weights::Resistance),
    };
    let remedy = message!("pick one with {}{}", BAND, as_picture);
    let band = read_band(input, format, options.band, remedy, cell_conductance, &options.monitor)?;
    let (grid, values) = (band.grid, &band.values);

    let cells = Cells::new(grid, |cell| values[cell] > 0.0);
    let (neighbours, average) =
        (options.neighbours.unwrap_or(Neighbours::Eight), options.average.unwrap_or(Average::Conductance));
    let lengths = step_lengths(&grid);
    let (ends, weights) = cells.edges(neighbours, |pair, step| {
        let [a, b] = pair.map(|cell| values[cell]);
        let mean = match average {
            Average::Conductance => a.midpoint(b),
            Average::Resistance => a.recip().midpoint(b.recip()).recip(),
        };
        mean / lengths[step as usize]
    });
    let rows =
        EdgeRows { ends, weights: (meaning != Weights::None).then_some(weights), ..EdgeRows::default() };
    let shape = match grid.cell_width == grid.cell_height.abs() {
        true => "the cells".into(),
        false => format!("cells of {} by {}", grid.cell_width, grid.cell_height.abs()),
    };
    let source = format!("{shape}, with {neighbours} neighbours and the average {average}");
    let mut account = Account {
        weights: (meaning != Weights::None).then_some(source),
        inverted: meaning == Weights::Resistance,
        notes: band.notes.iter().cloned().chain(note_on_degrees(&band)).collect(),
        ..Account::default()
    };
    if let barriers @ 1.. = values.iter().filter(|&&value| value == 0.0).count() {
        let barrier = if account.inverted { "infinite resistance" } else { "zero conductance" };
        account.notes.push(message!("{} of {} taken as NODATA", counted(barriers, "cell"), barrier));
    }
    // Without a place on the map, y counts down from the top as in an image.
    let locate = |x, y: f64| grid.cell_at(x, if band.is_placed { y } else { grid.top - y.floor() - 0.5 });
    let ids = cells.into_ids(band.projection.clone(), options, &mut account.notes, &locate)?;
    Ok(Draft { account, ..Draft::new(rows, ids) })
}

/// The length of a step across, down and along a diagonal, in units of √(dx·dy).
fn step_lengths(grid: &Grid) -> [f64; 3] {
    let aspect = grid.cell_width / grid.cell_height.abs();
    [aspect, aspect.recip(), aspect + aspect.recip()].map(f64::sqrt)
}

fn note_on_degrees(band: &Band) -> Option<Message> {
    let (verb, are_degrees) = match &band.projection {
        Some(projection) => ("are", projection.is_in_degrees()),
        None => ("seem to be", band.grid.may_be_in_degrees()),
    };
    are_degrees.then(|| {
        message!(
            "the coordinates {} degrees, whose length from east to west shrinks towards the poles; \
             that is not corrected for, so project the raster first if it matters",
            verb
        )
    })
}
