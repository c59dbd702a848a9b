//! A picture of strokes, a colour for each set, on a background that is transparent or of one colour.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::groups::Groups;
use crate::counted;
use crate::raster::Image;
use crate::{Fault, Ids, message};

type Colour = [u8; 3];

const BLACK: Colour = [0; 3];
const WHITE: Colour = [u8::MAX; 3];
/// More sets than anyone paints, and more shades than soft brushes leave. A photograph has more still.
const MAX_SETS: usize = 256;
const MAX_SHADES: usize = 20_000;
/// How far a soft brush blends a stroke into the background, in pixels.
const FRINGE: usize = 3;
/// Colours that touch and differ by no more in any channel are one: resizing a picture makes such shades.
const SHADE: u8 = 24;
/// A stroke that differs less from the background is no paint but a number, such as the grey levels 1, 2 and 3.
const MIN_CONTRAST: f64 = 64.0;
/// How far rounding and resizing may take a blend from the line between its two colours.
const BLEND_SLACK: f64 = 16.0;

/// The pixels of one colour.
struct Paint {
    colour: Colour,
    pixels: Vec<usize>,
}

/// Each pixel's colour, unless it is transparent.
struct Sheet {
    colours: Vec<Option<Colour>>,
    columns: usize,
}

/// Sets in colour are named as `ff0000` is, in order of first appearance. Grey ones are named by their level, ascending.
pub(super) fn read(image: &Image, ids: &Ids) -> Result<Groups, Fault> {
    let mut sheet = Sheet::of(image);
    let mut paints = sheet.paints()?;
    let colours = paints.len();
    let is_grey = paints.iter().all(|paint| paint.colour == [paint.colour[0]; 3]);
    let name = |[red, green, blue]: Colour| {
        if is_grey { red.to_string() } else { format!("{red:02x}{green:02x}{blue:02x}") }
    };
    if is_grey {
        paints.sort_by_key(|paint| paint.colour);
    } else {
        sheet.join_shades(paints);
        paints = sheet.paints()?;
    }

    let mut groups = Groups::default();
    let background = sheet.background(&paints, is_grey);
    if let Some(background) = background {
        paints.retain(|paint| paint.colour != background && !sheet.is_fringe(paint, background));
        groups.notes.push(message!("the colour {} was taken for the background", name(background)));
    }
    if paints.len() > MAX_SETS {
        return Err(too_many_colours());
    }
    if let blends @ 1.. = colours - paints.len() - usize::from(background.is_some()) {
        groups.notes.push(message!(
            "{} taken for the soft edges of {}",
            counted(blends, "shade"),
            counted(paints.len(), "colour")
        ));
    }
    for Paint { colour, pixels } in paints {
        let set = groups.named(name(colour).as_bytes());
        pixels
            .into_iter()
            .filter_map(|pixel| ids.node_at(pixel))
            .for_each(|node| groups.add(set, node, None));
    }
    Ok(groups)
}

fn too_many_colours() -> Fault {
    let cause =
        format!("it has over {MAX_SETS} colours; draw the strokes on a blank layer, and save only that");
    Fault::malformed("as a picture of strokes", cause)
}

impl Sheet {
    fn of(image: &Image) -> Self {
        let pixels = 0..image.rows * image.columns;
        let most_opaque = pixels.clone().map(|pixel| image.opacity(pixel)).fold(0.0, f64::max);
        Self {
            colours: pixels.map(|pixel| image.colour(pixel, most_opaque)).collect(),
            columns: image.columns,
        }
    }

    /// In order of first appearance.
    fn paints(&self) -> Result<Vec<Paint>, Fault> {
        let (mut paints, mut places) = (Vec::<Paint>::new(), HashMap::new());
        for (pixel, colour) in self.colours.iter().enumerate() {
            let Some(colour) = *colour else { continue };
            let place = *places.entry(colour).or_insert(paints.len());
            if place == MAX_SHADES {
                return Err(too_many_colours());
            }
            if place == paints.len() {
                paints.push(Paint { colour, pixels: Vec::new() });
            }
            paints[place].pixels.push(pixel);
        }
        Ok(paints)
    }

    /// The colours within the [`FRINGE`] of a pixel.
    fn around(&self, pixel: usize) -> impl Iterator<Item = Colour> {
        let near = |at: usize, count: usize| at.saturating_sub(FRINGE)..count.min(at + FRINGE + 1);
        let rows = near(pixel / self.columns, self.colours.len() / self.columns);
        rows.flat_map(move |row| {
            &self.colours[row * self.columns..][near(pixel % self.columns, self.columns)]
        })
        .flatten()
        .copied()
    }

    /// Repaints each colour that is a [`SHADE`] of a commoner one beside it.
    fn join_shades(&mut self, mut paints: Vec<Paint>) {
        paints.sort_by_key(|paint| Reverse(paint.pixels.len()));
        let mut settled = HashSet::<Colour>::new();
        for Paint { colour, pixels } in paints {
            let is_alike =
                |other: &Colour| (0..3).all(|channel| other[channel].abs_diff(colour[channel]) <= SHADE);
            let beside = || {
                pixels
                    .iter()
                    .flat_map(|&pixel| self.around(pixel))
                    .find(|other| is_alike(other) && settled.contains(other))
            };
            match settled.iter().any(is_alike).then(beside).flatten() {
                Some(commoner) => pixels.iter().for_each(|&pixel| self.colours[pixel] = Some(commoner)),
                None => _ = settled.insert(colour),
            }
        }
    }

    /// Unless some is transparent: a colour that covers most of a picture in colour, or else the commoner of black and white.
    fn background(&self, paints: &[Paint], is_grey: bool) -> Option<Colour> {
        let prevailing = paints.iter().find(|paint| !is_grey && 2 * paint.pixels.len() > self.colours.len());
        let plain = paints.iter().filter(|paint| [BLACK, WHITE].contains(&paint.colour));
        let paint = prevailing.or(plain.max_by_key(|paint| paint.pixels.len()));
        paint.filter(|_| !self.colours.contains(&None)).map(|paint| paint.colour)
    }

    /// Whether every pixel of `paint` lies at the edge of a stroke, and blends that into the background.
    fn is_fringe(&self, paint: &Paint, background: Colour) -> bool {
        paint
            .pixels
            .iter()
            .all(|&pixel| self.around(pixel).any(|stroke| is_blend(paint.colour, stroke, background)))
    }
}

fn is_blend(colour: Colour, stroke: Colour, background: Colour) -> bool {
    let from_background =
        |colour: Colour| [0, 1, 2].map(|channel| f64::from(colour[channel]) - f64::from(background[channel]));
    let (part, whole) = (from_background(colour), from_background(stroke));
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let share = dot(part, whole) / dot(whole, whole);
    dot(whole, whole).sqrt() >= MIN_CONTRAST
        && (0.0..1.0).contains(&share)
        && (0..3).all(|channel| (part[channel] - share * whole[channel]).abs() <= BLEND_SLACK)
}
