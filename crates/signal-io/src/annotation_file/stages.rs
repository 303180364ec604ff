//! Sleep stages, which are scored in epochs and so seldom state their times.

use dsp_core::Annotation;
use regex_lite::Regex;

use super::Target;
use crate::Error;
use crate::marks::USUAL_EPOCH;

/// The seconds in a line such as `Epoch length: 20 s`.
pub(super) fn stated_epoch(line: &str) -> Option<f64> {
    let name = r"epoch[ _-]?(?:length|duration|size|sec[a-z]*)|^\W*(?:rate|duration)";
    let named = format!(r"(?:{name})[^\d]{{0,12}}(\d+(?:[.,]\d+)?)");
    let expression =
        format!(r"(?i){named}|(\d+(?:[.,]\d+)?)[ -]*s[a-z]* epochs|epochs?\W+(?:of )?(\d+) *s");
    let found = Regex::new(&expression).ok()?.captures(line)?;
    crate::decimal::number(found.iter().skip(1).flatten().next()?.as_str())
        .filter(|seconds| (1e-3..1e6).contains(seconds))
}

/// How many epochs the recording has room for.
pub(super) fn epochs_in(target: Target<'_>, stated: Option<f64>) -> f64 {
    target.seconds / stated.unwrap_or(USUAL_EPOCH)
}

/// Each of `stages` is a number of epochs from the start, and a text.
pub(super) fn in_epochs(
    stages: Vec<(f64, String)>,
    stated: Option<f64>,
    target: Target<'_>,
) -> Result<Vec<Annotation>, Error> {
    let duration = stated.unwrap_or(USUAL_EPOCH);
    let epochs = stages.iter().map(|(index, _)| index + 1.0).fold(0.0, f64::max);
    // A scorer may stop early, but not so as to fill the recording with epochs of another length.
    let fills = |seconds: f64| (epochs * seconds - target.seconds).abs() < seconds;
    let is_too_long = (epochs - 2.0) * duration > 1.1 * target.seconds;
    if stated.is_none() && !fills(duration) && (is_too_long || fills(2.0 * duration)) {
        return Err(Error::EpochLength { epochs, seconds: target.seconds });
    }
    let annotation = |(index, text)| Annotation { onset: index * duration, duration, text };
    Ok(stages.into_iter().map(annotation).collect())
}
