//! What a reader of a conversation's summaries could mistake.

use crate::{Conversation, Mark, Shares, Summary};

/// Overlap of more than this share of the rest of the talk is seldom real.
const USUAL_OVERLAP: f64 = 0.35;

impl Conversation {
    /// What was assumed about who is who, and which summaries cannot be trusted.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if let Some(first) = self.untold.first() {
            caveats.push(format!(
                "Nothing tells the speakers apart in {}, so all speech there is taken as one person's. If \
                 several people speak, give their turns or a sample of each voice.",
                one_and_more(first, self.untold.len())
            ));
        }
        let is_local = |summary: &Summary| {
            summary.person == format!("{}/{}", summary.recording, summary.speaker)
        };
        if let Some(summary) = self.summaries.iter().find(|summary| is_local(summary))
            && self.recordings.len() > 1
        {
            caveats.push(format!(
                "`{}` may be another person in each recording, so arousal is taken within each, and cannot be \
                 compared between them. To follow one person, name the speakers, or say that they are the same.",
                summary.speaker
            ));
        }
        let talk: f64 = self.summaries.iter().map(|summary| summary.seconds).sum();
        let overlap = self.marked_seconds(Mark::Overlap);
        if overlap > USUAL_OVERLAP * talk {
            caveats.push(format!(
                "People speak at once for {overlap:.0} s, against {talk:.0} s alone, and that time is left out. \
                 Check that no speaker is an echo or a copy of another."
            ));
        }
        let is_doubtful =
            |summary: &&Summary| summary.shares.as_ref().is_some_and(Shares::are_doubtful);
        let doubtful = Vec::from_iter(self.summaries.iter().filter(is_doubtful));
        if let Some(first) = doubtful.first() {
            let name = format!("{} in {}", first.speaker, first.recording);
            caveats.push(format!(
                "Most of the speech of {} is unlike the training data, so do not trust those shares.",
                one_and_more(&name, doubtful.len())
            ));
        }
        caveats
    }
}

fn one_and_more(first: &str, count: usize) -> String {
    if count == 1 { first.into() } else { format!("{first} and {} more", count - 1) }
}
