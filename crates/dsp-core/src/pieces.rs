use crate::{Error, Source};

/// The weighted mean of what `measure` gives for each piece of `source`, which bounds the memory of
/// a measure that needs its samples all at once.
///
/// Pieces have `length` samples, and the last takes in a remainder of up to half that. `measure`
/// gives values and their weight. A piece that is [flat](Error::Flat) or [unvoiced](Error::Unvoiced)
/// counts for nothing, and is an error only if all are.
pub fn mean_over_pieces(
    source: &dyn Source,
    length: usize,
    mut measure: impl FnMut(&[f64]) -> Result<(Vec<f64>, f64), Error>,
) -> Result<Vec<f64>, Error> {
    Error::require(length > 0, "a piece's length", length, "at least 1")?;
    let (mut reader, mut buffer, mut more) = (source.open()?, Vec::new(), true);
    let (mut means, mut total, mut fault) = (Vec::new(), 0.0, Error::Flat);
    while more {
        while more && buffer.len() <= length.saturating_add(length / 2) {
            more = reader.read(&mut buffer)?;
        }
        let end = if more { length } else { buffer.len() };
        match measure(&buffer[..end]) {
            Ok((values, weight)) => {
                total += weight;
                means.resize(values.len(), 0.0);
                means
                    .iter_mut()
                    .zip(values)
                    .for_each(|(mean, value)| *mean += weight / total * (value - *mean));
            }
            Err(Error::Flat) => {}
            Err(Error::Unvoiced) => fault = Error::Unvoiced,
            Err(other) => return Err(other),
        }
        buffer.drain(..end);
    }
    match total > 0.0 {
        true if means.iter().all(|mean| mean.is_finite()) => Ok(means),
        true => Err(Error::OutOfRange),
        false => Err(fault),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Signal, mean};

    #[test]
    fn pieces_cover_the_signal_once() {
        for (count, expected) in
            [(7, vec![7]), (15_000, vec![15_000]), (35_001, vec![10_000, 10_000, 10_000, 5001])]
        {
            let (signal, mut lengths) =
                (Signal::new((0..count).map(f64::from).collect(), 1.0).unwrap(), Vec::new());
            let measure = |piece: &[f64]| {
                lengths.push(piece.len());
                Ok((vec![mean(piece)], piece.len() as f64))
            };
            assert!(
                (mean_over_pieces(&signal, 10_000, measure).unwrap()[0]
                    - f64::from(count - 1) / 2.0)
                    .abs()
                    < 1e-9
            );
            assert_eq!(lengths, expected);
        }
    }
}
