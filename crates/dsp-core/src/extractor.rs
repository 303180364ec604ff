use crate::{Error, Source};

/// A feature set, planned for one sample rate and shared between threads.
///
/// The values depend on the signal alone: an extractor keeps nothing from one call to the next.
pub trait Extractor: Send + Sync {
    /// The names of the values, in order.
    fn columns(&self) -> Vec<String>;

    /// One finite value for each column. The signal must be at the planned rate.
    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error>;

    /// Identifies anything besides its settings that the values depend on, such as trained weights.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

impl<E: Extractor + ?Sized> Extractor for Box<E> {
    fn columns(&self) -> Vec<String> {
        (**self).columns()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        (**self).extract(signal)
    }

    fn fingerprint(&self) -> Option<String> {
        (**self).fingerprint()
    }
}
