//! The title, axes, legend and colour scale around a chart's marks.

use super::{Chart, colour};
use crate::html::escape;

/// The mean width of a character, in pixels.
const CHARACTER: f64 = 7.0;
const LINE: f64 = 18.0;
const TOP: f64 = 32.0;

fn text(x: f64, y: f64, anchor: &str, degrees: i32, content: &str) -> String {
    let turn = if degrees == 0 { String::new() } else { format!(" rotate({degrees})") };
    let (place, content) = (format!("translate({x:.1} {y:.1}){turn}"), escape(content));
    format!("<text transform=\"{place}\" text-anchor=\"{anchor}\">{content}</text>\n")
}

fn block(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!("<path d=\"M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z\" fill=\"{fill}\"/>\n")
}

impl Chart {
    /// The chart as an SVG element, which is also a whole SVG file.
    pub(crate) fn to_svg(&self) -> String {
        let (body, width, height) = self.draw();
        svg(&self.title, &body, width, height)
    }

    /// Several charts, one above another with their axes in line, as one SVG file.
    pub fn stack(title: &str, charts: &[Self]) -> String {
        let left = charts.iter().map(Self::left_margin).fold(0.0, f64::max);
        let (mut all, mut width, mut height) = (String::new(), 0.0f64, 0.0);
        for chart in charts {
            let ((body, own_width, own_height), shift) = (chart.draw(), left - chart.left_margin());
            all += &format!("<g transform=\"translate({shift} {height})\">{body}</g>\n");
            (width, height) = (width.max(shift + own_width), height + own_height);
        }
        svg(title, &all, width, height)
    }

    fn left_margin(&self) -> f64 {
        (self.y.longest_tick() * CHARACTER + 32.0).max(64.0)
    }

    /// The drawing, with its width and height.
    fn draw(&self) -> (String, f64, f64) {
        let (width, height) = (self.width, self.height);
        let left = self.left_margin();
        let right = if self.heat_scale.is_some() { 88.0 } else { 22.0 };
        let mut out = format!("<g transform=\"translate({left} {TOP})\">\n<g font-weight=\"600\">");
        out += &text(0.0, -12.0, "start", 0, &self.title);
        out += "</g>";
        for (value, label) in &self.y.ticks {
            let (_, y) = self.place((0.0, *value));
            out += &text(-7.0, y + 4.0, "end", 0, label);
            if !self.y.categorical {
                out += &block(-3.0, y - 0.5, width + 3.0, 1.0, "#e3e7ed");
            }
        }
        out += &text(16.0 - left, height / 2.0, "middle", -90, &self.y.label);
        out += &self.marks;
        out += &format!("<path d=\"M0 0V{height}H{width}\" fill=\"none\" stroke=\"#667085\"/>\n");
        out += &self.draw_heat_scale();
        let bottom = self.draw_x_axis(&mut out);
        let bottom = self.draw_legend(&mut out, bottom);
        (out + "</g>\n", left + width + right, TOP + bottom + 8.0)
    }

    /// Returns how far down it reaches.
    fn draw_x_axis(&self, out: &mut String) -> f64 {
        let longest = self.x.longest_tick() * CHARACTER;
        let upright = self.x.categorical && longest * self.x.ticks.len() as f64 > self.width;
        for (value, label) in &self.x.ticks {
            let (x, _) = self.place((*value, 0.0));
            *out += &block(x - 0.5, self.height, 1.0, 4.0, "#667085");
            *out += &match upright {
                true => text(x + 4.0, self.height + 8.0, "end", -90, label),
                false => text(x, self.height + LINE, "middle", 0, label),
            };
        }
        let bottom = self.height + if upright { longest + 8.0 } else { LINE };
        if self.x.label.is_empty() {
            return bottom;
        }
        *out += &text(self.width / 2.0, bottom + LINE, "middle", 0, &self.x.label);
        bottom + LINE
    }

    /// Returns how far down it reaches.
    fn draw_legend(&self, out: &mut String, mut y: f64) -> f64 {
        let mut x = f64::INFINITY;
        for (name, colour) in &self.legend {
            let length = name.chars().count() as f64 * CHARACTER + 26.0;
            if x + length > self.width + 20.0 {
                (x, y) = (0.0, y + LINE + 2.0);
            }
            *out +=
                &(block(x, y - 10.0, 11.0, 11.0, colour) + &text(x + 15.0, y, "start", 0, name));
            x += length;
        }
        y
    }

    fn draw_heat_scale(&self) -> String {
        let Some(scale) = &self.heat_scale else { return String::new() };
        let (x, step) = (self.width + 14.0, self.height / colour::HEAT_LEVELS as f64);
        let blocks = (0..colour::HEAT_LEVELS).map(|level| {
            block(
                x,
                self.height - (level + 1) as f64 * step,
                12.0,
                step + 0.5,
                &colour::heat(level),
            )
        });
        let ticks = scale.ticks.iter().map(|(value, label)| {
            text(x + 17.0, (1.0 - scale.fraction(*value)) * self.height + 4.0, "start", 0, label)
        });
        let label = text(x + 66.0, self.height / 2.0, "middle", -90, &scale.label);
        blocks.chain(ticks).chain([label]).collect()
    }
}

fn svg(title: &str, body: &str, width: f64, height: f64) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width:.0}\" \
         height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" font-size=\"12\" \
         font-family=\"system-ui, sans-serif\" fill=\"#1c2330\">\n<title>{}</title>\n{}{body}</svg>\n",
        escape(title),
        block(0.0, 0.0, width, height, "#fff"),
    )
}
