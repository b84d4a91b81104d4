//! Speed-up against threads, beside the ideal. Both axes double at each step.

use plotters::prelude::*;

use crate::bench::{Measurement, Report};
use crate::cli::output::Output;
use crate::cli::svg::{self, FAINT, INK, font};

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const IDEAL: RGBColor = RGBColor(150, 150, 150);

pub fn write(out: Output, report: &Report) -> anyhow::Result<()> {
    let point = |result: &Measurement| ((result.threads as f64).log2(), report.speed_up(result).log2());
    let (right, low, high) =
        report.results.iter().map(point).fold((1f64, 0f64, 1f64), |(right, low, high), (x, y)| {
            (right.max(x), low.min(y), high.max(x).max(y))
        });
    // Only whole powers of two get a label.
    let label = |power: &f64| {
        if (power - power.round()).abs() < 1e-9 { power.round().exp2().to_string() } else { String::new() }
    };
    svg::write(out, (760, 520), |canvas| {
        canvas.draw_text("Scaling", &font(20), (24, 16))?;
        canvas.draw_text(&super::table::describe(report), &font(14), (24, 44))?;
        let area = canvas.margin(76, 8, 8, 32);
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(50)
            .y_label_area_size(64)
            .build_cartesian_2d(-0.05..right + 0.05, low - 0.05..high + 0.05)?;
        let speed_up = |power: &f64| if high < 2.5 { format!("{:.2}", power.exp2()) } else { label(power) };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(FAINT).axis_style(INK).label_style(font(14));
        mesh.x_labels(14)
            .y_labels(14)
            .x_label_formatter(&label)
            .y_label_formatter(&speed_up)
            .x_desc("threads")
            .y_desc("speed-up")
            .draw()?;

        let key =
            |colour: RGBColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        chart
            .draw_series(DashedLineSeries::new([(0.0, 0.0), (right, right)], 6, 5, IDEAL.stroke_width(2)))?
            .label("ideal")
            .legend(key(IDEAL));
        for (results, colour) in
            report.results.chunk_by(|a, b| a.workload == b.workload).zip(COLOURS.into_iter().cycle())
        {
            chart
                .draw_series(LineSeries::new(results.iter().map(point), colour.stroke_width(2)))?
                .label(&results[0].workload)
                .legend(key(colour));
            chart.draw_series(results.iter().map(|result| Circle::new(point(result), 4, colour.filled())))?;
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
