//! The keywords that answer an error or a finding. The libraries know of none.

use pipeline::learn_core::{Code, Finding};
use present::{Blame, Remedy};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::Failure;

/// The findings, each with the keyword that it speaks of.
pub(crate) fn with_keywords(findings: &[Finding]) -> Vec<Finding> {
    let mut findings = findings.to_vec();
    for finding in &mut findings {
        let keyword = match finding.code {
            Code::NoSubjects | Code::AssumedSubjects => "pattern=",
            Code::SubjectOverlap => "cv=",
            Code::SmallClass | Code::UnsplitClass => "classes=",
            Code::Speakers => "help(bispec.conversation)",
            _ => continue,
        };
        finding.message += &format!(" See {keyword}.");
    }
    findings
}

fn keyword(remedy: Remedy) -> String {
    match remedy {
        Remedy::Rate => "rate=".into(),
        Remedy::Resample(rate) => format!("resample={rate}, except in a model's methods"),
        Remedy::Channels => "channels=".into(),
        Remedy::Impute => "reduce=\"impute\"".into(),
        Remedy::AllowUpsample => "allow_upsample=True".into(),
        Remedy::SkipBad => "skip_bad=True".into(),
        Remedy::Pattern(example) => format!("pattern={example:?}"),
        Remedy::OneSpeaker => "one_speaker=True, in predict".into(),
        Remedy::Weights => "weights=, in load_model".into(),
        Remedy::Bins => "bins=3".into(),
        Remedy::Task => "task=\"numbers\" or task=\"classes\"".into(),
        Remedy::Target => "target=".into(),
        Remedy::Whole => "utterances=False or timeline=True".into(),
        Remedy::Map => "map={\"FROM\": \"TO\"}".into(),
        Remedy::RawSamples => "rate=".into(),
        Remedy::TrustFeatures => "trust_features=True, if they are true measurements".into(),
        Remedy::Shard => "shard=, in extract_table".into(),
    }
}

pub(crate) fn exception(failure: Failure) -> PyErr {
    let mut message = failure.to_string();
    let keywords: Vec<String> = present::remedies(&*failure).into_iter().map(keyword).collect();
    if !keywords.is_empty() {
        message += &format!("\nKeywords that may help: {}", keywords.join("; "));
    }
    match present::blame(&*failure) {
        Blame::System => PyOSError::new_err(message),
        Blame::Request | Blame::Data => PyValueError::new_err(message),
    }
}
