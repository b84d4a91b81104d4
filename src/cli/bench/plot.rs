//! Speed-up against threads, beside the ideal.

use plotters::prelude::*;

use crate::bench::{Measurement, Report};
use crate::cli::output::Output;
use crate::cli::svg::{self, FAINT, INK, font};

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [RGBColor; 4] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];
const IDEAL: RGBColor = RGBColor(150, 150, 150);

pub fn write(out: Output, report: &Report) -> anyhow::Result<()> {
    let point = |result: &Measurement| (result.threads as f64, report.speed_up(result));
    let (right, high) = report
        .results
        .iter()
        .map(point)
        .fold((2f64, 2f64), |(right, high), (x, y)| {
            (right.max(x), high.max(x).max(y))
        });
    let whole = |threads: &f64| {
        if threads.fract() == 0.0 {
            threads.to_string()
        } else {
            String::new()
        }
    };
    svg::write(out, (760, 520), |canvas| {
        canvas.draw_text("Scaling", &font(20), (24, 16))?;
        canvas.draw_text(&super::table::describe(report), &font(14), (24, 44))?;
        let area = canvas.margin(76, 8, 8, 32);
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(50)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..1.03 * right, 0.0..1.03 * high)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(FAINT)
            .axis_style(INK)
            .label_style(font(14));
        mesh.x_labels(right.min(10.0) as usize + 1)
            .x_label_formatter(&whole)
            .x_desc("threads")
            .y_desc("speed-up")
            .draw()?;

        let key = |colour: RGBColor| {
            move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
        };
        chart
            .draw_series(DashedLineSeries::new(
                [(0.0, 0.0), (right, right)],
                6,
                5,
                IDEAL.stroke_width(2),
            ))?
            .label("ideal")
            .legend(key(IDEAL));
        for (results, colour) in report
            .results
            .chunk_by(|a, b| a.workload == b.workload)
            .zip(COLOURS.into_iter().cycle())
        {
            chart
                .draw_series(LineSeries::new(
                    results.iter().map(point),
                    colour.stroke_width(2),
                ))?
                .label(&results[0].workload)
                .legend(key(colour));
            chart.draw_series(
                results
                    .iter()
                    .map(|result| Circle::new(point(result), 4, colour.filled())),
            )?;
        }
        let mut legend = chart.configure_series_labels();
        Ok(legend
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE)
            .border_style(FAINT)
            .label_font(font(14))
            .draw()?)
    })
}
