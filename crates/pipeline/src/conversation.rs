//! Recordings of talk, to each speaker's part in them.

use std::collections::BTreeMap;

use extract::{Input, NamedFile, Progress};
use learn_core::{Code, Finding, Skipped, tidied};
use reduce::Normalise;
use serde::Deserialize;
use talk::{Conversation, People};

use crate::{Error, Model, PredictRequest, Predictor};

/// What is asked of a conversation. The inputs' options say who speaks.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConversationRequest {
    /// Whether a name such as `ch1` is one person's in every recording.
    pub same_speakers: bool,
    /// Some speakers' calm speech, which is the zero of their arousal.
    pub calm: Vec<NamedFile>,
    /// The model's class of calm speech. If set, the model is adapted to each of those speakers.
    pub baseline: Option<String>,
}

/// What [`ConversationRequest::follow`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Followed {
    /// The utterances and the summaries.
    pub conversation: Conversation,
    /// What the user should know.
    pub findings: Vec<Finding>,
    /// The recordings and utterances that could not be used.
    pub skipped: Vec<Skipped>,
}

impl ConversationRequest {
    /// Finds who speaks in `inputs`, and rates each utterance. A `model` also classifies each.
    pub fn follow(
        &self,
        inputs: &[&Input],
        model: Option<&Model>,
        progress: Progress<'_>,
    ) -> Result<Followed, Error> {
        let options = &inputs.first().ok_or(extract::Error::NoInput)?.options;
        if self.baseline.is_some() && (model.is_none() || self.calm.is_empty()) {
            return Err(Error::NothingForBaseline);
        }
        let calm_inputs = Input::open_named(&self.calm, options)?;
        let are_same_throughout = self.same_speakers || !Input::names_may_be_local(inputs);
        let mut people = People { are_same_throughout, ..People::default() };
        let mut findings = Vec::new();
        let mut personal = BTreeMap::new();
        for (name, calm) in &calm_inputs {
            let calm = Vec::from_iter(calm);
            people.calm.insert(name.clone(), extract::calm_speech(name, &calm)?);
            if let (Some(model), Some(class)) = (model, &self.baseline) {
                let adapted = model.adapt_to_baseline(&calm, class, progress)?;
                findings.extend(adapted.findings);
                personal.insert(name.clone(), adapted.model.trained);
            }
        }

        let (heard, skipped) = if let Some(model) = model {
            if model.recipe.normalise == Normalise::PerSpeaker {
                return Err(Error::ErasesMoods);
            }
            let request = PredictRequest { utterances: Some(true), ..PredictRequest::default() };
            let predictor =
                Predictor { personal, lists_noises: false, ..Predictor::with(model, request)? };
            let predicted = predictor.predict(inputs, progress)?;
            let mut heard = extract::heard_in_order(inputs, &predicted.recordings);
            predicted.decisions.give_opinions(&mut heard);
            findings.extend(predicted.findings);
            (heard, predicted.skipped)
        } else {
            let provenance = extract::hear_all(inputs, progress)?;
            findings.extend(provenance.findings);
            (extract::heard_in_order(inputs, &provenance.recordings), provenance.skipped)
        };
        let classes = model.map_or(&[][..], |model| &model.trained.classes);
        let conversation = Conversation::of(&heard, classes, &people);
        for name in calm_inputs.into_keys() {
            conversation.check_is_one_person(&name).map_err(|all| Error::WhoseCalm(name, all))?;
        }
        let caveats = conversation.caveats().into_iter();
        findings.extend(caveats.map(|message| Finding::new(Code::Speakers, message)));
        Ok(Followed { conversation, findings: tidied(findings), skipped })
    }
}
