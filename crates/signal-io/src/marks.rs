//! What an annotation's text says of its meaning, in every format.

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

/// Removes and gives the annotations that mark a recording as unusable, or as spliced.
///
/// Those start with `BAD` or `EDGE`. In a biosignal the word may be in any
/// case, as MNE has it, unless it is the class beside `good`. In sound it could be a spoken one.
pub(crate) fn take_gaps(annotations: &mut Vec<Annotation>, is_audio: bool) -> Vec<Annotation> {
    let has_good =
        annotations.iter().any(|annotation| annotation.text.eq_ignore_ascii_case("good"));
    let is_splice =
        |annotation: &Annotation| !is_audio && SPLICES.contains(&without_type(&annotation.text));
    let is_gap = |annotation: &mut Annotation| {
        let text = without_type(&annotation.text);
        let first_word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_class = has_good && text.eq_ignore_ascii_case("bad");
        let is_marked = |mark: &&str| {
            text.starts_with(mark) || !is_audio && first_word.eq_ignore_ascii_case(mark)
        };
        ["BAD", "EDGE"].iter().any(is_marked) && !is_class || is_splice(annotation)
    };
    let mut gaps = Vec::from_iter(annotations.extract_if(.., is_gap));
    for splice in gaps.iter_mut().filter(|gap| is_splice(gap)) {
        splice.duration = 0.0;
    }
    gaps
}

/// Makes the sleep stages that have no duration last until the next one.
///
/// Names such as `R` or `S1` could be cues. They are stages if they say so, or come in whole epochs.
pub(crate) fn make_stages_last(annotations: &mut Vec<Annotation>) {
    let is_bare_stage = |annotation: &Annotation| {
        annotation.duration < INSTANT && sleep_stage::is_score(without_type(&annotation.text))
    };
    let says_stage = |annotation: &Annotation| annotation.text.to_lowercase().contains("stage");
    let candidates = Vec::from_iter(annotations.iter().filter(|mark| is_bare_stage(mark)));
    // Beside stages that say so, a bare number or letter is some other mark.
    let must_say_so = candidates.iter().any(|mark| says_stage(mark));
    if !must_say_so && !come_in_epochs(&candidates) {
        return;
    }
    let is_stage =
        |mark: &mut Annotation| is_bare_stage(mark) && (!must_say_so || says_stage(mark));
    let mut stages = Vec::from_iter(annotations.extract_if(.., is_stage));
    stages.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    last_until_next(&mut stages);
    for stage in &mut stages {
        stage.text = without_type(&stage.text).into();
    }
    annotations.extend(stages);
    annotations.sort_by(|a, b| a.onset.total_cmp(&b.onset));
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
