//! Sleep stages, which are scored in epochs and so seldom state their times.

use dsp_core::Annotation;
use regex_lite::Regex;

use super::Extent;
use crate::Error;

const USUAL_EPOCH: f64 = 30.0;
const STAGES: &str =
    "w wake awake r rem n1 n2 n3 n4 s0 s1 s2 s3 s4 0 1 2 3 4 5 nrem mt m ? light deep";

/// Whether it names a stage, such as `N2`, `Stage 2` or `Sleep stage W`.
pub(crate) fn is_stage(text: &str) -> bool {
    let text = text.to_lowercase();
    let name = text.trim_start_matches("sleep").trim_start_matches([' ', '_', '-']);
    let name = name.trim_start_matches("stage").trim_start_matches([' ', '_', '-']);
    STAGES.split(' ').any(|stage| stage == name)
}

/// Makes each last until the next begins, and the last as long as the shortest of the others.
pub(crate) fn last_until_next(stages: &mut [Annotation]) {
    let steps: Vec<f64> =
        stages.array_windows().map(|[own, next]| next.onset - own.onset).collect();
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
    crate::text::number(found.iter().skip(1).flatten().next()?.as_str())
        .filter(|own| (1e-3..1e6).contains(own))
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
