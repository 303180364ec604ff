//! Charts as SVG. This file places marks; `frame` draws what surrounds them.

mod axis;
mod colour;
mod frame;

pub use axis::Axis;

/// The most series that the legend names.
const MAX_LEGEND: usize = 24;
/// The share of a category's width that its group of bars takes.
const BAR_GROUP_WIDTH: f64 = 0.8;
/// The share of its own place in that group that a bar fills.
const BAR_FILL: f64 = 0.92;
/// The share of a category's height that a horizontal bar takes.
const HORIZONTAL_BAR_HEIGHT: f64 = 0.76;

/// A chart with two axes. Marks beyond an axis are held at its edge.
#[derive(Debug, Clone)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    /// The size of the plotting area.
    width: f64,
    height: f64,
    /// The SVG of everything inside the plotting area.
    marks: String,
    /// The number of series so far, which picks the next colour.
    series: usize,
    legend: Vec<(String, &'static str)>,
    heat_scale: Option<Axis>,
    /// The number of the player that a click starts, and the seconds that the x axis spans.
    player: Option<(usize, f64)>,
}

impl Chart {
    /// An empty chart, about half a page wide.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            width: 380.0,
            height: 260.0,
            marks: String::new(),
            series: 0,
            legend: Vec::new(),
            heat_scale: None,
            player: None,
        }
    }

    /// Like [`new`](Self::new), with the plotting area's width and height in pixels.
    pub fn sized(title: impl Into<String>, x: Axis, y: Axis, (width, height): (f64, f64)) -> Self {
        Self { width, height, ..Self::new(title, x, y) }
    }

    /// A point's position in pixels, from the top left corner of the plotting area.
    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.fraction(x) * self.width, (1.0 - self.y.fraction(y)) * self.height)
    }

    /// SVG path data for a line through `points`.
    fn path(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let placed = points.into_iter().map(|point| self.place(point));
        let mut points: Vec<String> = placed.map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        points.dedup();
        if points.is_empty() { String::new() } else { format!("M{}", points.join(" ")) }
    }

    fn rectangle(&self, (x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> String {
        self.path([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) + "z"
    }

    /// The next colour. A series with a name enters the legend.
    fn next_series(&mut self, name: &str) -> &'static str {
        let colour = colour::series(self.series);
        self.series += 1;
        if !name.is_empty() && self.legend.len() < MAX_LEGEND {
            self.legend.push((axis::shorten(name), colour));
        }
        colour
    }

    fn mark(mut self, path: &str, style: &str) -> Self {
        self.marks += &format!("<path d=\"{path}\" {style}/>\n");
        self
    }

    /// Adds a line.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.lines(name, [points])
    }

    /// Adds separate lines of one colour.
    pub fn lines<L: IntoIterator<Item = (f64, f64)>>(
        mut self,
        name: &str,
        lines: impl IntoIterator<Item = L>,
    ) -> Self {
        let colour = self.next_series(name);
        let path: String = lines.into_iter().map(|line| self.path(line)).collect();
        let style = format!(
            "fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.4\" stroke-linejoin=\"round\""
        );
        self.mark(&path, &style)
    }

    /// Tints the area between two lines, in the colour that the next series will have.
    pub(crate) fn band(self, lower: &[(f64, f64)], upper: &[(f64, f64)]) -> Self {
        let outline = self.path(lower.iter().chain(upper.iter().rev()).copied()) + "z";
        let style = format!("fill=\"{}\" opacity=\".18\"", colour::series(self.series));
        self.mark(&outline, &style)
    }

    /// Adds dots.
    pub fn points(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let colour = self.next_series(name);
        // A dot is a line of no length with round ends.
        let path: String = points.into_iter().map(|point| self.path([point]) + "h0").collect();
        let style = format!(
            "stroke=\"{colour}\" stroke-width=\"5\" stroke-linecap=\"round\" opacity=\".7\""
        );
        self.mark(&path, &style)
    }

    /// Rings one point.
    pub(crate) fn ring(mut self, name: &str, point: (f64, f64)) -> Self {
        const INK: &str = "#000";
        self.legend.push((name.into(), INK));
        let (x, y) = self.place(point);
        self.marks += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5\" fill=\"none\" stroke=\"{INK}\" stroke-width=\"2\"/>\n"
        );
        self
    }

    /// Adds a line with a dot at each point.
    pub(crate) fn marked_line(
        self,
        name: &str,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = Vec::from_iter(points);
        let mut chart = self.line(name, points.clone());
        // The dots take the line's colour.
        chart.series -= 1;
        chart.points("", points)
    }

    /// Adds a bar from zero for each category of the y axis.
    pub(crate) fn horizontal_bars(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        let colour = self.next_series("");
        let bar = |(category, value): (usize, f64)| {
            let bottom = category as f64 - HORIZONTAL_BAR_HEIGHT / 2.0;
            let top = category as f64 + HORIZONTAL_BAR_HEIGHT / 2.0;
            self.rectangle((0.0, bottom), (value, top))
        };
        let path: String = values.into_iter().enumerate().map(bar).collect();
        self.mark(&path, &format!("fill=\"{colour}\""))
    }

    /// Passes over the first `count` colours, which stand for something else on the page.
    pub(crate) fn after_colours(mut self, count: usize) -> Self {
        self.series += count;
        self
    }

    /// Adds bands that lie on each other. Each series has a height for each of the `columns` of the x axis.
    /// Where all are 0, nothing is drawn. The last `uncounted` series, of which there may be two, are grey.
    pub(crate) fn stacked(
        mut self,
        columns: &[(f64, f64)],
        series: &[(&str, Vec<f64>)],
        uncounted: usize,
    ) -> Self {
        let mut floors = vec![0.0; columns.len()];
        for (index, (name, heights)) in series.iter().enumerate() {
            let colour = match (index + uncounted).checked_sub(series.len()) {
                Some(grey) => {
                    self.legend.push(((*name).into(), colour::GREYS[grey % 2]));
                    colour::GREYS[grey % 2]
                }
                None => self.next_series(name),
            };
            let tops =
                Vec::from_iter(floors.iter().zip(heights).map(|(floor, height)| floor + height));
            let edge = |levels: &[f64]| {
                let steps = columns.iter().zip(levels);
                Vec::from_iter(steps.flat_map(|(&(from, to), &level)| [(from, level), (to, level)]))
            };
            let outline = self.path(edge(&tops).into_iter().chain(edge(&floors).into_iter().rev()));
            self = self.mark(&(outline + "z"), &format!("fill=\"{colour}\" opacity=\".85\""));
            floors = tops;
        }
        self
    }

    /// Makes a click play that moment in the page's `player` with this number. The x axis must run from 0
    /// to these `seconds`.
    pub(crate) fn playing(self, player: usize, seconds: f64) -> Self {
        Self { player: Some((player, seconds)), ..self }
    }

    /// Adds a dashed line to compare against, such as chance.
    pub fn guide(self, from: (f64, f64), to: (f64, f64)) -> Self {
        let path = self.path([from, to]);
        self.mark(&path, "stroke=\"#555\" stroke-dasharray=\"4 4\"")
    }

    /// Adds a waveform. With many samples to a pixel, each pixel shows their range.
    pub fn waveform(self, name: &str, samples: &[f64], start: f64, rate: f64) -> Self {
        let pixels = self.width.max(1.0) as usize;
        let samples_per_pixel = samples.len().div_ceil(pixels).max(1);
        let mut points = Vec::new();
        for (pixel, chunk) in samples.chunks(samples_per_pixel).enumerate() {
            let time = start + (pixel * samples_per_pixel) as f64 / rate;
            let lowest = chunk.iter().copied().fold(chunk[0], f64::min);
            let highest = chunk.iter().copied().fold(chunk[0], f64::max);
            points.extend([(time, lowest), (time, highest)]);
        }
        self.line(name, points)
    }

    /// Tints stretches of the x axis.
    pub fn spans(mut self, name: &str, spans: impl IntoIterator<Item = (f64, f64)>) -> Self {
        const TINT: &str = "#fbe0b0";
        self.legend.push((name.into(), TINT));
        let span = |(from, to)| self.rectangle((from, self.y.min), (to, self.y.max));
        let path: String = spans.into_iter().map(span).collect();
        self.mark(&path, &format!("fill=\"{TINT}\""))
    }

    /// Adds groups of bars over a categorical x axis: one value for each category in each series.
    pub fn bars(mut self, series: &[(&str, Vec<f64>)]) -> Self {
        let thickness = BAR_GROUP_WIDTH / series.len() as f64;
        for (index, (name, values)) in series.iter().enumerate() {
            let colour = self.next_series(name);
            let bar = |(category, &value): (usize, &f64)| {
                let start = category as f64 - BAR_GROUP_WIDTH / 2.0 + index as f64 * thickness;
                self.rectangle((start, 0.0), (start + BAR_FILL * thickness, value))
            };
            let path: String = values.iter().enumerate().map(bar).collect();
            self = self.mark(&path, &format!("fill=\"{colour}\""));
        }
        self
    }

    /// Fills the chart with a grid of colours. `value(column, row)` counts from the lower left,
    /// and a cell with no value stays blank.
    pub fn heat(
        mut self,
        scale: Axis,
        (columns, rows): (usize, usize),
        value: impl Fn(usize, usize) -> Option<f64>,
    ) -> Self {
        let level = |value: f64| {
            let level = (scale.fraction(value) * colour::HEAT_LEVELS as f64) as usize;
            level.min(colour::HEAT_LEVELS - 1)
        };
        // Each colour has one path, in units of cells. A run of equal cells is one rectangle.
        let mut paths = vec![String::new(); colour::HEAT_LEVELS];
        for row in 0..rows {
            let levels: Vec<_> = (0..columns).map(|column| value(column, row).map(level)).collect();
            let y = rows - 1 - row;
            let mut x = 0;
            for run in levels.chunk_by(|a, b| a == b) {
                let length = run.len();
                if let Some(level) = run[0] {
                    paths[level] += &format!("M{x} {y}h{length}v1H{x}z");
                }
                x += length;
            }
        }
        let cell_width = self.width / columns.max(1) as f64;
        let cell_height = self.height / rows.max(1) as f64;
        let transform = format!("scale({cell_width} {cell_height})");
        self.marks += &format!("<g transform=\"{transform}\" shape-rendering=\"crispEdges\">");
        for (level, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
            self = self.mark(path, &format!("fill=\"{}\"", colour::heat(level)));
        }
        self.marks += "</g>\n";
        self.heat_scale = Some(scale);
        self
    }
}
