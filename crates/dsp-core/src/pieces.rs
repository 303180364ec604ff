use crate::{Error, Source};

/// The weighted mean of what `measure` gives for each piece of `source`, which bounds the memory of
/// a measure that needs its samples all at once.
///
/// Pieces have `length` samples, and the last takes in a remainder of up to half that. `measure`
/// gives values and their weight. A piece that is [flat](Error::Flat) or
/// [unvoiced](Error::Unvoiced) counts for nothing, and is an error only if all are.
pub fn mean_over_pieces(
    source: &dyn Source,
    length: usize,
    mut measure: impl FnMut(&[f64]) -> Result<(Vec<f64>, f64), Error>,
) -> Result<Vec<f64>, Error> {
    Error::require(length > 0, "a piece's length", length, "at least 1")?;
    let longest_piece = length.saturating_add(length / 2);
    let mut reader = source.open()?;
    let mut buffer = Vec::new();
    let mut has_more = true;
    let mut means = Vec::new();
    let mut total_weight = 0.0;
    let mut error_if_none_counts = Error::Flat;
    while has_more {
        while has_more && buffer.len() <= longest_piece {
            has_more = reader.read(&mut buffer)?;
        }
        let end = if has_more { length } else { buffer.len() };
        match measure(&buffer[..end]) {
            Ok((values, weight)) => {
                total_weight += weight;
                means.resize(values.len(), 0.0);
                for (mean, value) in means.iter_mut().zip(values) {
                    *mean += weight / total_weight * (value - *mean);
                }
            }
            Err(Error::Flat) => {}
            Err(Error::Unvoiced) => error_if_none_counts = Error::Unvoiced,
            Err(other) => return Err(other),
        }
        buffer.drain(..end);
    }
    if total_weight > 0.0 {
        let all_finite = means.iter().all(|mean| mean.is_finite());
        if all_finite { Ok(means) } else { Err(Error::OutOfRange) }
    } else {
        Err(error_if_none_counts)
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
            let signal = Signal::new((0..count).map(f64::from).collect(), 1.0).unwrap();
            let mut lengths = Vec::new();
            let measure = |piece: &[f64]| {
                lengths.push(piece.len());
                Ok((vec![mean(piece)], piece.len() as f64))
            };
            let means = mean_over_pieces(&signal, 10_000, measure).unwrap();
            assert!((means[0] - f64::from(count - 1) / 2.0).abs() < 1e-9);
            assert_eq!(lengths, expected);
        }
    }
}
