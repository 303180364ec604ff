//! What a run says of the paper's claim, in a few plain sentences.

use report::percent;

use crate::paper;

/// A recall this near to the paper's counts as reproduced. Other folds move it by a point or two.
const TOLERANCE: f64 = 0.05;
/// With less of the corpus than this share, a run does not test the claim.
const ENOUGH_OF_CORPUS: f64 = 0.95;

/// What was run on.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Synthetic,
    Other,
    Enterface { recordings: usize },
}

/// The scores of voiced frames with KNN, which are what the paper's headline is of.
pub(crate) struct Evidence {
    pub(crate) source: Source,
    /// The recall under the paper's folds.
    pub(crate) recall: f64,
    pub(crate) recall_of_new_speakers: Option<f64>,
    /// The accuracy with a carried-over buffer, if that shows both of the paper's symptoms.
    pub(crate) with_leak: Option<f64>,
}

impl Evidence {
    pub(crate) fn verdict(&self) -> String {
        let claim = paper::TABLE_1[0].1[0] / 100.0;
        let is_near_claim = self.recall >= claim - TOLERANCE;
        let claim = format!("the paper's claim of {}", percent(claim));
        let finding = match self.source {
            Source::Synthetic => {
                return format!(
                    "Verdict: {claim} was not tested, because these voices are synthetic. To test it, get \
                     project2_database.zip from enterface.net and run `cargo xtask reproduce project2_database.zip`."
                );
            }
            Source::Other => {
                format!("{claim} was not tested, because this was not read as eNTERFACE'05")
            }
            Source::Enterface { recordings }
                if (recordings as f64) < ENOUGH_OF_CORPUS * paper::RECORDINGS as f64 =>
            {
                let whole = paper::RECORDINGS;
                format!(
                    "{claim} was not tested, because this is only {recordings} of its {whole} recordings"
                )
            }
            Source::Enterface { .. } if is_near_claim => format!("{claim} is reproduced"),
            Source::Enterface { .. } => format!("{claim} is not reproduced"),
        };

        let mut verdict =
            format!("Verdict: {finding}. Its method has a recall of {} here", percent(self.recall));
        if let Some(recall) = self.recall_of_new_speakers {
            verdict += &format!(", and {} on speakers that it has not heard", percent(recall));
        }
        verdict += ".";
        if let Some(accuracy) = self.with_leak
            && !is_near_claim
        {
            verdict += &format!(
                " A buffer that leaks from file to file gives {}, with the paper's pattern of errors. That is \
                 evidence of a leak in the paper, and not proof.",
                percent(accuracy)
            );
        }
        verdict
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(source: Source, recall: f64) -> String {
        Evidence { source, recall, recall_of_new_speakers: Some(0.25), with_leak: Some(0.99) }
            .verdict()
    }

    #[test]
    fn only_the_papers_whole_corpus_can_confirm_or_refute_it() {
        let whole = Source::Enterface { recordings: 1287 };
        let confirmed = verdict(whole, 0.82);
        assert!(confirmed.contains("84.7% is reproduced") && !confirmed.contains("leak"));
        let refuted = verdict(whole, 0.35);
        for part in ["is not reproduced", "35.0% here", "25.0% on speakers", "gives 99.0%"] {
            assert!(refuted.contains(part), "{refuted}");
        }
        for source in [Source::Synthetic, Source::Other, Source::Enterface { recordings: 600 }] {
            assert!(verdict(source, 0.9).contains("was not tested"));
        }
    }
}
