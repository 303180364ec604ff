//! Where a row holds each channel's waveform.

use ndarray::{Array2, ArrayView1};

/// The columns of the `shape` set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waves {
    /// Each channel's name, and the position of its first point.
    pub channels: Vec<(String, usize)>,
    /// The number of points in each.
    pub points: usize,
}

impl Waves {
    /// Finds them by the `names` of a table's columns, such as `Cz.shape.1`.
    pub fn among(names: &[String]) -> Option<Self> {
        let mut channels = Vec::new();
        let mut points = usize::MAX;
        for (start, name) in names.iter().enumerate() {
            let Some(prefix) = name.strip_suffix("shape.1") else { continue };
            let is_next =
                |&(name, number): &(&String, usize)| *name == format!("{prefix}shape.{number}");
            points = points.min(names[start..].iter().zip(1..).take_while(is_next).count());
            channels.push((prefix.strip_suffix('.').unwrap_or(prefix).to_owned(), start));
        }
        (!channels.is_empty()).then_some(Self { channels, points })
    }

    /// The waves in `row`, as channels by points. It must have all the columns that they were found among.
    pub fn of(&self, row: ArrayView1<'_, f64>) -> Array2<f64> {
        Array2::from_shape_fn((self.channels.len(), self.points), |(channel, point)| {
            row[self.channels[channel].1 + point]
        })
    }
}
