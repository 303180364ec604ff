use crate::{Error, Reader, Source};

/// A source with its high frequencies lifted: y(n) = x(n) − c·x(n − 1), taking x(−1) as zero.
pub struct PreEmphasised<'a> {
    source: Box<dyn Source + 'a>,
    coefficient: f64,
}

impl<'a> PreEmphasised<'a> {
    /// Wraps `source`. The coefficient lies between 0 and 1.
    pub fn new(source: Box<dyn Source + 'a>, coefficient: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&coefficient);
        Error::require(valid, "pre_emphasis", coefficient, "between 0 and 1")?;
        Ok(Self { source, coefficient })
    }
}

impl Source for PreEmphasised<'_> {
    fn rate(&self) -> f64 {
        self.source.rate()
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, Error> {
        let input = self.source.open()?;
        Ok(Box::new(Pass { input, coefficient: self.coefficient, previous: 0.0 }))
    }
}

struct Pass<'a> {
    input: Box<dyn Reader + 'a>,
    coefficient: f64,
    previous: f64,
}

impl Reader for Pass<'_> {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        let start = out.len();
        let more = self.input.read(out)?;
        for sample in &mut out[start..] {
            *sample -= self.coefficient * std::mem::replace(&mut self.previous, *sample);
        }
        Ok(more)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Signal;

    #[test]
    fn follows_the_definition_across_blocks() {
        let x: Vec<f64> = (0..20_000).map(|n| f64::from(n % 17 + 1)).collect();
        let signal = Signal::new(x.clone(), 100.0).unwrap();
        let y = Signal::collect(&PreEmphasised::new(Box::new(signal), 0.97).unwrap()).unwrap();
        assert_eq!(y.samples()[0], x[0]);
        assert!((1..x.len()).all(|n| y.samples()[n] == x[n] - 0.97 * x[n - 1]));
    }
}
