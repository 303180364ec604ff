use crate::{Error, Stage};

/// Lifts the high frequencies: y(n) = x(n) − c·x(n − 1), taking x(−1) as zero.
#[derive(Debug, Clone)]
pub struct PreEmphasis {
    coefficient: f64,
    previous: f64,
}

impl PreEmphasis {
    /// The coefficient lies between 0 and 1.
    pub fn new(coefficient: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&coefficient);
        Error::require(valid, "pre_emphasis", coefficient, "between 0 and 1")?;
        Ok(Self { coefficient, previous: 0.0 })
    }
}

impl Stage for PreEmphasis {
    fn push(&mut self, samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        out.reserve(samples.len());
        for &sample in samples {
            out.push(sample - self.coefficient * self.previous);
            self.previous = sample;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_definition_across_blocks() {
        let x: Vec<f64> = (0..20_000).map(|n| f64::from(n % 17 + 1)).collect();
        let mut emphasis = PreEmphasis::new(0.97).unwrap();
        let mut y = Vec::new();
        for block in x.chunks(777) {
            emphasis.push(block, &mut y).unwrap();
        }
        assert_eq!(y[0], x[0]);
        assert!((1..x.len()).all(|n| y[n] == x[n] - 0.97 * x[n - 1]));
    }
}
