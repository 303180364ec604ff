/// The colours of series. The first seven are Okabe and Ito's, which stay distinct under colour
/// blindness.
const SERIES: [&str; 12] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#b8a900",
    "#6a3d9a", "#8c564b", "#e7298a", "#999999",
];

/// The colours of what counts in no summary.
pub(super) const GREYS: [&str; 2] = ["#5c6470", "#c4c9d1"];

pub(super) const AXIS: &str = "#667085";
pub(super) const GRID: &str = "#e3e7ed";

/// Steps in the scale of a heat map.
pub(super) const HEAT_LEVELS: usize = 32;

pub(super) fn series(index: usize) -> &'static str {
    SERIES[index % SERIES.len()]
}

/// A scale from dark blue to yellow that brightens throughout.
pub(super) fn heat(level: usize) -> String {
    const STOPS: [[f64; 3]; 4] =
        [[22.0, 16.0, 70.0], [45.0, 105.0, 145.0], [70.0, 190.0, 110.0], [252.0, 232.0, 60.0]];
    let position = (STOPS.len() - 1) as f64 * level as f64 / HEAT_LEVELS as f64;
    let from = STOPS[position as usize];
    let to = STOPS[position as usize + 1];
    let [r, g, b] = [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * position.fract()) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}
