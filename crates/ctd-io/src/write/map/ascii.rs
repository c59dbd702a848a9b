//! A map as an ESRI ASCII raster.

use std::io;

use super::layer::{Content, Layer, nodata};
use crate::text::numbers::{push_float, push_number};
use crate::write::output::Output;
use crate::write::text::end_line;
use crate::{Grid, Ids};

pub(super) fn write(layers: &[Layer], grid: &Grid, ids: &Ids, output: &mut Output) -> io::Result<()> {
    let Grid { rows, columns, left, cell_width, .. } = *grid;
    let south = if grid.cell_height > 0.0 { grid.bottom } else { grid.top };
    let size = match grid.cell_height.abs() {
        height if height == cell_width => format!("cellsize {cell_width}"),
        height => format!("dx {cell_width}\ndy {height}"),
    };
    let (layer, nodata) = (&layers[0], nodata(layers));
    let header = format!(
        "ncols {columns}\nnrows {rows}\nxllcorner {left}\nyllcorner {south}\n{size}\nNODATA_value {nodata}\n"
    );
    output.write(header.as_bytes())?;

    let (cells, width) = (layer.cells(grid, ids, nodata), columns as usize);
    let has_floats = layer.content == Content::Measure;
    output.write_rows(rows as usize, width, |row, out| {
        for &value in &cells[grid.row_from_north(row) * width..][..width] {
            if has_floats && value != nodata {
                push_float(out, value)
            } else {
                push_number(out, value)
            }
            out.push(b' ');
        }
        end_line(out);
    })
}
