//! Sleep stages, which are scored in epochs and so seldom state their times.

use dsp_core::Annotation;
use regex_lite::Regex;

use super::Extent;
use crate::Error;

const USUAL_EPOCH: f64 = 30.0;

/// Makes each last until the next begins, and the last as long as the shortest of the others.
pub(crate) fn last_until_next(stages: &mut [Annotation]) {
    let steps: Vec<f64> =
        stages.array_windows().map(|[stage, next]| next.onset - stage.onset).collect();
    let shortest = steps.iter().copied().filter(|&step| step > 0.0).reduce(f64::min);
    for (stage, step) in
        stages.iter_mut().zip(steps.into_iter().chain([shortest.unwrap_or(USUAL_EPOCH)]))
    {
        stage.duration = step.max(0.0);
    }
}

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
pub(super) fn epochs_in(extent: Extent, stated: Option<f64>) -> f64 {
    extent.seconds / stated.unwrap_or(USUAL_EPOCH)
}

/// Each of `stages` is a number of epochs from the start, and a text.
pub(super) fn in_epochs(
    stages: Vec<(f64, String)>,
    stated: Option<f64>,
    extent: Extent,
) -> Result<Vec<Annotation>, Error> {
    let duration = stated.unwrap_or(USUAL_EPOCH);
    let epochs = stages.iter().map(|(index, _)| index + 1.0).fold(0.0, f64::max);
    // A scorer may stop early, but not so as to fill the recording with epochs of another length.
    let fills = |seconds: f64| (epochs * seconds - extent.seconds).abs() < seconds;
    let is_too_long = (epochs - 2.0) * duration > 1.1 * extent.seconds;
    if stated.is_none() && !fills(duration) && (is_too_long || fills(2.0 * duration)) {
        return Err(Error::EpochLength { epochs, seconds: extent.seconds });
    }
    let annotation = |(index, text)| Annotation { onset: index * duration, duration, text };
    Ok(stages.into_iter().map(annotation).collect())
}
