//! The options that answer an error or a finding. The libraries know of none.

use corpus::Fault;
use corpus::signal_io::Error as ReadError;
use pipeline::Remedy;
use pipeline::learn_core::{Code, Finding};

/// A line that names the options that could mend `error`, if any could.
pub(crate) fn for_error(error: &pipeline::Error) -> Option<String> {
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
        Remedy::Whole => "--whole or --timeline".into(),
        Remedy::Map => "--map FROM=TO".into(),
        Remedy::Shard => "extract --shard I/N".into(),
    };
    if matches!(error, pipeline::Error::Stream(Fault::Read(ReadError::UnknownPipe))) {
        return Some("Options that may help: --pcm s16le --rate HZ".into());
    }
    let options: Vec<String> = error.remedies().into_iter().map(option).collect();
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
            _ => continue,
        };
        finding.message += &format!(" See {option}.");
    }
    findings
}
