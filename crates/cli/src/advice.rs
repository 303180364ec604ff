//! The options that answer an error or a finding. The libraries know of none.

use std::error::Error;

use learn_core::{Code, Finding};
use present::Remedy;

/// A line that names the options that could mend `error`, if any could.
pub(crate) fn for_error(error: &(dyn Error + 'static)) -> Option<String> {
    let option = |remedy: Remedy| match remedy {
        Remedy::Rate => "--rate HZ".into(),
        Remedy::Resample(rate) => format!("--resample {rate}, unless a model is given"),
        Remedy::Channels => "--channels A,B or --channels OURS=THEIRS".into(),
        Remedy::Impute => "--reduce impute".into(),
        Remedy::AllowUpsample => "--allow-upsample".into(),
        Remedy::SkipBad => "--skip-bad".into(),
        Remedy::Pattern(example) => format!("--pattern '{example}'"),
        Remedy::OneSpeaker => "predict --one-speaker".into(),
        Remedy::Weights => "--weights FOLDER".into(),
        Remedy::Bins => "--bins 3 or --bins at:10,20".into(),
        Remedy::Task => "--task numbers or --task classes".into(),
        Remedy::Target => "--target COLUMN".into(),
        Remedy::Whole => "predict --whole, predict --timeline".into(),
        Remedy::Map => "--map FROM=TO".into(),
        Remedy::RawSamples => "--pcm s16le --rate HZ".into(),
        Remedy::TrustFeatures => "--trust-features, if they are true measurements".into(),
        Remedy::Shard => "extract --shard I/N".into(),
    };
    let options: Vec<String> = present::remedies(error).into_iter().map(option).collect();
    (!options.is_empty()).then(|| format!("Options that may help: {}", options.join(", ")))
}

/// The findings, as people are shown them: each with the option that it speaks of.
pub(crate) fn with_options(findings: &[Finding]) -> Vec<Finding> {
    let mut findings = findings.to_vec();
    for finding in &mut findings {
        let option = match finding.code {
            Code::NoSubjects | Code::AssumedSubjects => "--pattern",
            Code::SubjectOverlap => "--cv",
            Code::SmallClass | Code::UnsplitClass => "--classes",
            Code::Speakers => "`bispec conversation --help`",
            _ => continue,
        };
        finding.message += &format!(" See {option}.");
    }
    findings
}
