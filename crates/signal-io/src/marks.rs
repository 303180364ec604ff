//! What an annotation's text says of its meaning, in every format.

use std::collections::HashSet;

use dsp_core::Annotation;

/// A scorer's epochs last a whole number of these many seconds.
const EPOCH_STEP: f64 = 10.0;
pub(crate) const USUAL_EPOCH: f64 = 30.0;
/// Some formats give an instant the length of one sample, which is below this many seconds.
const INSTANT: f64 = 0.1;

/// What EEGLAB and BrainVision call a splice. Any duration is that of what was cut out.
const SPLICES: [&str; 3] = ["boundary", "New Segment/", "New Segment"];

/// `text` without the type that BrainVision puts before a comment.
fn without_type(text: &str) -> &str {
    text.strip_prefix("Comment/").unwrap_or(text)
}

/// Whether an annotation is a splice, whatever duration it states.
pub(crate) fn is_splice(annotation: &Annotation) -> bool {
    SPLICES.contains(&without_type(&annotation.text))
}

fn first_word(annotation: &Annotation) -> &str {
    without_type(&annotation.text).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

/// Removes and gives the annotations that mark a recording as unusable, or as spliced.
///
/// Their first word is `BAD` or `EDGE`. In a biosignal it may be in any case, as MNE has it, unless
/// `bad_posture` is the class beside `good_posture`. In sound it could be a spoken word.
pub(crate) fn take_gaps(annotations: &mut Vec<Annotation>, is_audio: bool) -> Vec<Annotation> {
    let texts = HashSet::<String>::from_iter(
        annotations.iter().map(|annotation| without_type(&annotation.text).to_lowercase()),
    );
    let is_gap = |annotation: &mut Annotation| {
        let word = first_word(annotation).to_owned();
        let as_good = without_type(&annotation.text).to_lowercase().replacen("bad", "good", 1);
        if word.eq_ignore_ascii_case("bad") && texts.contains(&as_good) {
            return false;
        }
        let capitals = word.split(char::is_lowercase).next().unwrap_or_default();
        let is_marked =
            |mark: &&str| capitals == *mark || !is_audio && word.eq_ignore_ascii_case(mark);
        ["BAD", "EDGE"].iter().any(is_marked) || !is_audio && is_splice(annotation)
    };
    annotations.extract_if(.., is_gap).collect()
}

/// Makes the sleep stages that have no duration last until the next one.
///
/// Names such as `R` or `S1` could be cues. They are stages if they say so, or come in whole epochs.
pub(crate) fn make_stages_last(annotations: &mut Vec<Annotation>) {
    let is_bare_stage = |annotation: &Annotation| {
        annotation.duration < INSTANT && is_score(without_type(&annotation.text))
    };
    let says_stage = |annotation: &Annotation| annotation.text.to_lowercase().contains("stage");
    let candidates = Vec::from_iter(annotations.iter().filter(|mark| is_bare_stage(mark)));
    let some_say_so = candidates.iter().any(|mark| says_stage(mark));
    if !some_say_so && !come_in_epochs(&candidates) {
        return;
    }
    // Beside stages that say so, a bare number or letter is some other mark.
    let is_stage = |mark: &mut Annotation| {
        is_bare_stage(mark) && !(some_say_so && without_type(&mark.text).len() == 1)
    };
    let mut stages = Vec::from_iter(annotations.extract_if(.., is_stage));
    stages.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    last_until_next(&mut stages);
    for stage in &mut stages {
        stage.text = without_type(&stage.text).into();
    }
    annotations.extend(stages);
    annotations.sort_by(|a, b| a.onset.total_cmp(&b.onset));
}

/// Movement time is no stage, but ends the one before it.
fn is_score(text: &str) -> bool {
    sleep_stage::is_score(text) || text.eq_ignore_ascii_case("movement time")
}

fn come_in_epochs(marks: &[&Annotation]) -> bool {
    let is_whole_epochs = |[mark, next]: &[&Annotation; 2]| {
        let steps = (next.onset - mark.onset).abs() / EPOCH_STEP;
        steps > 1.5 && (steps - steps.round()).abs() * EPOCH_STEP < INSTANT
    };
    let is_named = |mark: &&Annotation| !sleep_stage::is_number(without_type(&mark.text));
    marks.len() > 1 && marks.iter().any(is_named) && marks.array_windows().all(is_whole_epochs)
}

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
