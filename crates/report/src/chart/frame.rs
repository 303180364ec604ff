//! The title, axes, legend and colour scale around a chart's marks.

use super::{Chart, colour};
use crate::SVG_START;
use crate::html::escape;

/// The mean width of a character, in pixels.
const CHARACTER: f64 = 7.0;
/// The height of a line of text.
const LINE: f64 = 18.0;
/// Moving text down by this centres it on a position.
const BASELINE_SHIFT: f64 = 4.0;
const TOP_MARGIN: f64 = 32.0;
const BOTTOM_MARGIN: f64 = 8.0;
const LEAST_LEFT_MARGIN: f64 = 64.0;
/// The room for the y axis's label, left of its ticks.
const Y_LABEL_WIDTH: f64 = 32.0;
const RIGHT_MARGIN: f64 = 22.0;
/// The right margin of a chart that has a colour scale there.
const HEAT_SCALE_MARGIN: f64 = 88.0;
/// The side of a coloured square in the legend.
const SWATCH: f64 = 11.0;

/// SVG elements, and the size that they cover.
struct Drawing {
    body: String,
    width: f64,
    height: f64,
}

fn text(x: f64, y: f64, anchor: &str, degrees: i32, content: &str) -> String {
    let turn = if degrees == 0 { String::new() } else { format!(" rotate({degrees})") };
    let place = format!("translate({x:.1} {y:.1}){turn}");
    let content = escape(content);
    format!("<text transform=\"{place}\" text-anchor=\"{anchor}\">{content}</text>\n")
}

fn filled_box(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!("<path d=\"M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z\" fill=\"{fill}\"/>\n")
}

impl Chart {
    /// The chart as an SVG element, which is also a whole SVG file.
    pub(crate) fn to_svg(&self) -> String {
        svg(&self.title, &self.draw())
    }

    /// Several charts, one above another with their axes in line, as one SVG file.
    pub fn stack(title: &str, charts: &[Self]) -> String {
        let left = charts.iter().map(Self::left_margin).fold(0.0, f64::max);
        let mut stack = Drawing { body: String::new(), width: 0.0, height: 0.0 };
        for chart in charts {
            let Drawing { body, width, height } = chart.draw();
            let x = left - chart.left_margin();
            let y = stack.height;
            stack.body += &format!("<g transform=\"translate({x} {y})\">{body}</g>\n");
            stack.width = stack.width.max(x + width);
            stack.height += height;
        }
        svg(title, &stack)
    }

    fn left_margin(&self) -> f64 {
        (self.y.longest_tick() * CHARACTER + Y_LABEL_WIDTH).max(LEAST_LEFT_MARGIN)
    }

    /// The whole chart. Its parts are placed from the top left corner of the plotting area.
    fn draw(&self) -> Drawing {
        let Self { width, height, .. } = *self;
        let left = self.left_margin();
        let right = if self.heat_scale.is_some() { HEAT_SCALE_MARGIN } else { RIGHT_MARGIN };
        let title = text(0.0, -12.0, "start", 0, &self.title);
        let stroke = colour::AXIS;

        let mut body = format!("<g transform=\"translate({left} {TOP_MARGIN})\">\n");
        body += &format!("<g font-weight=\"600\">{title}</g>");
        self.draw_y_axis(&mut body);
        body += &self.marks;
        body += &format!("<path d=\"M0 0V{height}H{width}\" fill=\"none\" stroke=\"{stroke}\"/>\n");
        self.draw_heat_scale(&mut body);
        if let Some((player, seconds)) = self.player {
            body += &format!(
                "<line class=\"playhead\" y2=\"{height}\"/><rect class=\"moments\" fill=\"none\" width=\"{width}\" \
                 height=\"{height}\" data-player=\"{player}\" data-seconds=\"{seconds}\"/>\n"
            );
        }
        let bottom = self.draw_x_axis(&mut body);
        let bottom = self.draw_legend(&mut body, bottom);
        body += "</g>\n";
        Drawing { body, width: left + width + right, height: TOP_MARGIN + bottom + BOTTOM_MARGIN }
    }

    /// Draws the y axis's ticks, grid lines and label.
    fn draw_y_axis(&self, out: &mut String) {
        for (value, label) in &self.y.ticks {
            let (_, y) = self.place((0.0, *value));
            *out += &text(-7.0, y + BASELINE_SHIFT, "end", 0, label);
            if !self.y.categorical {
                *out += &filled_box(-3.0, y - 0.5, self.width + 3.0, 1.0, colour::GRID);
            }
        }
        let label_x = Y_LABEL_WIDTH / 2.0 - self.left_margin();
        *out += &text(label_x, self.height / 2.0, "middle", -90, &self.y.label);
    }

    /// Draws the x axis's ticks and label, and returns how far down they reach.
    fn draw_x_axis(&self, out: &mut String) -> f64 {
        let longest = self.x.longest_tick() * CHARACTER;
        // Names that would overlap side by side are turned to run vertically.
        let is_turned = self.x.categorical && longest * self.x.ticks.len() as f64 > self.width;
        for (value, label) in &self.x.ticks {
            let (x, _) = self.place((*value, 0.0));
            *out += &filled_box(x - 0.5, self.height, 1.0, 4.0, colour::AXIS);
            if is_turned {
                *out += &text(x + BASELINE_SHIFT, self.height + 8.0, "end", -90, label);
            } else {
                *out += &text(x, self.height + LINE, "middle", 0, label);
            }
        }
        let ticks_height = if is_turned { longest + 8.0 } else { LINE };
        let bottom = self.height + ticks_height;
        if self.x.label.is_empty() {
            return bottom;
        }
        *out += &text(self.width / 2.0, bottom + LINE, "middle", 0, &self.x.label);
        bottom + LINE
    }

    /// Draws the legend in rows below `top`, and returns how far down it reaches.
    fn draw_legend(&self, out: &mut String, top: f64) -> f64 {
        // Starting beyond the right edge makes the first entry open a row.
        let mut x = f64::INFINITY;
        let mut y = top;
        for (name, colour) in &self.legend {
            let entry_width = name.chars().count() as f64 * CHARACTER + 26.0;
            if x + entry_width > self.width + 20.0 {
                x = 0.0;
                y = y + LINE + 2.0;
            }
            *out += &filled_box(x, y - 10.0, SWATCH, SWATCH, colour);
            *out += &text(x + 15.0, y, "start", 0, name);
            x += entry_width;
        }
        y
    }

    /// Draws a heat map's colour scale, right of the plotting area.
    fn draw_heat_scale(&self, out: &mut String) {
        let Some(scale) = &self.heat_scale else { return };
        let x = self.width + 14.0;
        let step = self.height / colour::HEAT_LEVELS as f64;
        for level in 0..colour::HEAT_LEVELS {
            let y = self.height - (level + 1) as f64 * step;
            // Half a pixel of overlap leaves no seam between levels.
            *out += &filled_box(x, y, 12.0, step + 0.5, &colour::heat(level));
        }
        for (value, label) in &scale.ticks {
            let y = (1.0 - scale.fraction(*value)) * self.height;
            *out += &text(x + 17.0, y + BASELINE_SHIFT, "start", 0, label);
        }
        *out += &text(x + 66.0, self.height / 2.0, "middle", -90, &scale.label);
    }
}

fn svg(title: &str, drawing: &Drawing) -> String {
    let Drawing { body, width, height } = drawing;
    let title = escape(title);
    let background = filled_box(0.0, 0.0, *width, *height, "#fff");
    format!(
        "{SVG_START} width=\"{width:.0}\" \
         height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" font-size=\"12\" \
         font-family=\"system-ui, sans-serif\" fill=\"#1c2330\">\n\
         <title>{title}</title>\n{background}{body}</svg>\n"
    )
}
