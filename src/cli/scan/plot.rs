//! A map of where the matches lie: a panel for each input, shaded by matches per bin.

use indicatif::HumanCount;
use loshu::scan::{Density, Summary};
use plotters::prelude::*;

use crate::cli::output::Output;
use crate::cli::render::{plural, printable};
use crate::cli::svg::{self, Canvas, FAINT, INK, font};

const PANEL: (u32, u32) = (860, 640);
const LEGEND_WIDTH: u32 = 210;
/// From few to many. Even the lightest stands out on white.
const SHADES: [RGBColor; 5] = [
    RGBColor(253, 174, 97),
    RGBColor(241, 105, 60),
    RGBColor(200, 45, 85),
    RGBColor(125, 30, 110),
    RGBColor(45, 15, 85),
];

pub fn write(out: Output, inputs: &[(String, Summary)]) -> anyhow::Result<()> {
    svg::write(out, (PANEL.0, PANEL.1 * inputs.len() as u32), |canvas| {
        for (panel, (name, summary)) in canvas.split_evenly((inputs.len(), 1)).iter().zip(inputs) {
            draw_panel(
                panel,
                name,
                summary,
                summary.density.as_ref().unwrap_or(&Density::default()),
            )?;
        }
        Ok(())
    })
}

fn draw_panel(
    panel: &Canvas<'_>,
    name: &str,
    summary: &Summary,
    density: &Density,
) -> anyhow::Result<()> {
    let (rows, columns, count) = (summary.rows, summary.columns, summary.count());
    let name: Vec<_> = printable(name).chars().collect();
    let name = format!(
        "{}{}",
        if name.len() > 70 { "…" } else { "" },
        String::from_iter(&name[name.len().saturating_sub(70)..])
    );
    panel.draw_text(&name, &font(20), (24, 16))?;
    let matches =
        plural(count, "match").replacen(&count.to_string(), &HumanCount(count).to_string(), 1);
    panel.draw_text(
        &format!(
            "{matches} in {} × {} cells, marked at their top left cells",
            HumanCount(rows),
            HumanCount(columns)
        ),
        &font(15),
        (24, 44),
    )?;

    let (map, legend) = panel
        .margin(76, 8, 8, 0)
        .split_horizontally(PANEL.0 - LEGEND_WIDTH);
    // Row 0 is at the top, so the vertical axis is negated.
    let mut chart = ChartBuilder::on(&map)
        .margin_right(24)
        .x_label_area_size(50)
        .y_label_area_size(50 + 9 * rows.max(1).ilog10())
        .build_cartesian_2d(0..columns as i64, -(rows as i64)..0)?;
    chart
        .configure_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(FAINT)
        .axis_style(INK)
        .label_style(font(14))
        .x_labels(if columns < 100_000 { 10 } else { 5 })
        .x_label_formatter(&|column| HumanCount(column.unsigned_abs()).to_string())
        .y_label_formatter(&|row| HumanCount(row.unsigned_abs()).to_string())
        .x_desc("column")
        .y_desc("row")
        .draw()?;

    let (height, width) = density.bin_size();
    let classes = classes(density.bins().map(|(_, _, count)| count));
    let shade = |class: usize| SHADES[SHADES.len() - classes.len() + class].filled();
    chart.draw_series(density.bins().map(|(row, column, count)| {
        let corners = [
            (column as i64, -(row as i64)),
            (
                columns.min(column + width) as i64,
                -(rows.min(row + height) as i64),
            ),
        ];
        Rectangle::new(
            corners,
            shade(classes.partition_point(|&(_, most)| most < count)),
        )
    }))?;

    legend.draw_text("Matches in each bin of", &font(14), (0, 0))?;
    legend.draw_text(
        &format!("{} × {} cells", HumanCount(height), HumanCount(width)),
        &font(14),
        (0, 18),
    )?;
    for (class, &(least, most)) in classes.iter().enumerate() {
        let top = 48 + 24 * class as i32;
        legend.draw(&Rectangle::new([(0, top), (16, top + 16)], shade(class)))?;
        let label = if least == most {
            HumanCount(most).to_string()
        } else {
            format!("{} to {}", HumanCount(least), HumanCount(most))
        };
        legend.draw_text(&label, &font(13), (24, top + 2))?;
    }
    Ok(())
}

/// Ranges of counts that grow geometrically from the least to the greatest, one for each shade at most.
fn classes(counts: impl Iterator<Item = u64>) -> Vec<(u64, u64)> {
    let Some((least, most)) = counts
        .map(|count| (count, count))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return Vec::new();
    };
    // Bins at the edge hold a little less, which should not look like a pattern.
    let least = least.min(most / 32).max(1);
    let bound = |step: usize| {
        (least as f64 * (most as f64 / least as f64).powf(step as f64 / SHADES.len() as f64)) as u64
    };
    let mut ends: Vec<_> = (1..SHADES.len())
        .map(|step| bound(step).clamp(least, most))
        .chain([most])
        .collect();
    ends.dedup();
    ends.iter()
        .scan(least, |start, &end| {
            Some((std::mem::replace(start, end + 1), end))
        })
        .collect()
}
