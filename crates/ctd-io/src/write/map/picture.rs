//! A map as a picture, with a legend below it.
//!
//! Clusters, and the sets of coloured strokes, need none. They are drawn a pixel for a cell, so that they can serve as a mask.

use std::collections::HashMap;
use std::io;

use rayon::prelude::*;

use super::canvas::{Canvas, Colour, INK, LETTER_HEIGHT, LETTER_WIDTH};
use super::layer::{Content, Layer};
use super::scale::{Scale, short};
use crate::write::output::Output;
use crate::{Grid, Ids, palette};

/// The measures that span decades.
const LOGARITHMIC: [&str; 2] = ["current", "max_current"];

const PAPER: Colour = [u8::MAX; 4];
const NO_DATA: Colour = [224, 224, 224, u8::MAX];
const CLEAR: Colour = [0; 4];

/// A small grid is enlarged up to this many pixels a side, and the legend grows with a larger one.
const USUAL_SIDE: usize = 1000;
/// Cells are drawn in their shape, up to this ratio of their sides.
const MOST_STRETCH: f64 = 8.0;
/// The legend's measures, in pixels.
const LEGEND_WIDTH: usize = 720;
const MARGIN: usize = 16;
const LINE: usize = LETTER_HEIGHT + 6;
const BAR_INSET: usize = 40;
const MARK_HEIGHT: usize = 5;
/// The sets that a legend lists, three to a line, and the letters of each name.
const MOST_SETS: usize = 30;
const NAME_LETTERS: usize = 19;

pub(super) fn write(layers: &[Layer], grid: &Grid, ids: &Ids, output: &mut Output) -> io::Result<()> {
    let layer = &layers[0];
    let cells = layer.cells(grid, ids, f64::NAN);
    let picture = match &layer.content {
        Content::Labels => {
            mask(&cells, grid, |label| (label >= 0.0).then(|| palette::colour(label as usize)))
        }
        Content::Sets(sets) => {
            let painted: Option<Vec<[u8; 3]>> = sets.iter().map(|(name, _)| named_colour(name)).collect();
            let colours = painted.clone().unwrap_or_else(|| (0..sets.len()).map(palette::colour).collect());
            let by_number: HashMap<u64, [u8; 3]> =
                sets.iter().map(|(_, number)| number.to_bits()).zip(colours.iter().copied()).collect();
            let colour = |number: f64| by_number.get(&number.to_bits()).copied();
            match painted {
                Some(_) => mask(&cells, grid, colour),
                None => page(&cells, grid, colour, &key(&layer.name, sets, &colours)),
            }
        }
        Content::Measure => {
            let is_current = LOGARITHMIC.contains(&layer.name.as_str());
            let scale = Scale::of(&layer.finite_values().collect::<Vec<_>>(), is_current);
            let gradient = if is_current { colorous::INFERNO } else { colorous::VIRIDIS };
            let colour_at = |place: f64| gradient.eval_continuous(place).into_array();
            let colour = |value: f64| (!value.is_nan()).then(|| colour_at(scale.place(value)));
            page(&cells, grid, colour, &bar(&layer.name, &scale, colour_at))
        }
    };
    output.write(&picture.to_png()?)
}

/// The colour that a name such as `ff0000` stands for.
fn named_colour(name: &str) -> Option<[u8; 3]> {
    let is_code = name.len() == 6 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, red, green, blue] = u32::from_str_radix(name, 16).ok().filter(|_| is_code)?.to_be_bytes();
    Some([red, green, blue])
}

fn opaque([red, green, blue]: [u8; 3]) -> Colour {
    [red, green, blue, u8::MAX]
}

fn mask(cells: &[f64], grid: &Grid, colour: impl Fn(f64) -> Option<[u8; 3]>) -> Canvas {
    let pixels = cells.iter().map(|&value| colour(value).map_or(CLEAR, opaque)).collect();
    Canvas { width: grid.columns as usize, pixels }
}

/// The map with north at the top, above its `legend`.
fn page(
    cells: &[f64],
    grid: &Grid,
    colour: impl Fn(f64) -> Option<[u8; 3]> + Sync,
    legend: &Canvas,
) -> Canvas {
    let (rows, columns) = (grid.rows as usize, grid.columns as usize);
    let aspect = (grid.cell_width / grid.cell_height.abs()).clamp(MOST_STRETCH.recip(), MOST_STRETCH);
    let stretched = |count: usize, ratio: f64| (count as f64 * ratio.max(1.0)).round() as usize;
    let (width, height) = (stretched(columns, aspect), stretched(rows, aspect.recip()));
    let enlargement = (USUAL_SIDE / width.max(height)).max(1);
    let (width, height) = (width * enlargement, height * enlargement);

    let zoom = (((width * height).isqrt() + USUAL_SIDE / 2) / USUAL_SIDE).max(1);
    let margin = MARGIN * zoom;
    let page_width = (width + 2 * margin).max(legend.width * zoom);
    let mut page = Canvas::new(page_width, margin + height + legend.height() * zoom, PAPER);
    let lines = page.pixels[margin * page_width..].par_chunks_mut(page_width).take(height);
    lines.enumerate().for_each(|(down, line)| {
        let row = &cells[grid.row_from_north(down * rows / height) * columns..][..columns];
        for (across, pixel) in line[(page_width - width) / 2..][..width].iter_mut().enumerate() {
            *pixel = colour(row[across * columns / width]).map_or(NO_DATA, opaque);
        }
    });
    page.paste([(page_width - legend.width * zoom) / 2, margin + height], legend, zoom);
    page
}

/// A legend with room for so many `lines` below its title.
fn titled(title: &str, lines: usize) -> Canvas {
    let mut legend = Canvas::new(LEGEND_WIDTH, 2 * MARGIN + (1 + lines) * LINE, PAPER);
    write_centred(&mut legend, [LEGEND_WIDTH / 2, MARGIN], title);
    legend
}

fn write_centred(legend: &mut Canvas, [middle, top]: [usize; 2], text: &str) {
    let width = text.chars().count() * LETTER_WIDTH;
    legend.write([middle.saturating_sub(width / 2).min(LEGEND_WIDTH.saturating_sub(width)), top], text);
}

fn bar(name: &str, scale: &Scale, colour_at: impl Fn(f64) -> [u8; 3]) -> Canvas {
    let [least, greatest] = scale.extremes.map(short);
    let kind = if scale.is_logarithmic { ", logarithmic scale" } else { "" };
    let mut legend = titled(&format!("{name}, from {least} to {greatest}{kind}"), 2);
    let (top, last) = (MARGIN + LINE, LEGEND_WIDTH - 2 * BAR_INSET);
    for step in 0..=last {
        legend.fill(
            [BAR_INSET + step, top],
            [1, LETTER_HEIGHT],
            opaque(colour_at(step as f64 / last as f64)),
        );
    }
    for mark in scale.marks() {
        let across = BAR_INSET + (mark.place * last as f64).round() as usize;
        legend.fill([across, top + LETTER_HEIGHT], [1, MARK_HEIGHT], INK);
        write_centred(&mut legend, [across, top + LINE], &mark.label);
    }
    legend
}

fn key(name: &str, sets: &[(String, f64)], colours: &[[u8; 3]]) -> Canvas {
    const IN_LINE: usize = 3;
    let shown = sets.len().min(MOST_SETS);
    let title = if shown < sets.len() {
        format!("{name}: the first {shown} of {} sets", sets.len())
    } else {
        name.into()
    };
    let mut legend = titled(&title, shown.div_ceil(IN_LINE));
    for (at, ((set, _), &colour)) in sets.iter().zip(colours).take(shown).enumerate() {
        let (left, top) =
            (MARGIN + at % IN_LINE * (LEGEND_WIDTH - MARGIN) / IN_LINE, MARGIN + (1 + at / IN_LINE) * LINE);
        legend.fill([left, top], [LETTER_HEIGHT; 2], opaque(colour));
        legend.write([left + LINE, top], &set.chars().take(NAME_LETTERS).collect::<String>());
    }
    legend
}
