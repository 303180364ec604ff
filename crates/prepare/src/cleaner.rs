//! Cleaning the stretches of one recording, and keeping account of what was removed.

use std::sync::{Arc, Mutex, PoisonError};

use dsp_core::{Multichannel, Part};

use crate::ica::Stretches;
use crate::{ChannelPlan, Cleaning, Decomposition, Error, IcaSettings};

/// A plan's cleaning, for one recording. Its clones keep one account.
#[derive(Clone)]
pub(crate) struct Cleaner {
    channels: Arc<ChannelPlan>,
    steps: Vec<Arc<Step>>,
}

struct Step {
    cleaning: Cleaning,
    /// The components that serve all the stretches, if the step has such.
    shared: Option<Arc<Decomposition>>,
    /// What it found in the stretches that it took one by one.
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    /// What was found in the first stretch that lost anything, or else in the first of all.
    example: Option<Arc<Decomposition>>,
    stretches: usize,
    changed: usize,
}

impl Cleaner {
    /// A cleaner that takes each stretch on its own.
    pub(crate) fn new(channels: &ChannelPlan, steps: &[Cleaning]) -> Self {
        let steps = steps.iter().map(|cleaning| Step::new(cleaning, None)).collect();
        Self { channels: channels.clone().into(), steps }
    }

    /// A cleaner that has looked for blinks in all these `parts` together. One part may be too short
    /// for that, or hold a single blink.
    pub(crate) fn for_parts(
        channels: &ChannelPlan,
        steps: &[Cleaning],
        samples: &Multichannel,
        parts: &[Part],
    ) -> Result<Self, Error> {
        let mut cleaner = Self::new(channels, &[]);
        let mut have_one_scale = true;
        for cleaning in steps {
            let shared = match cleaning {
                Cleaning::Ica(ica) if ica.finds_blinks() && have_one_scale && !parts.is_empty() => {
                    Some(cleaner.find_blinks(ica, samples, parts)?.into())
                }
                _ => None,
            };
            have_one_scale &= parts.len() == 1 || *cleaning != Cleaning::Normalise {};
            cleaner.steps.push(Step::new(cleaning, shared));
        }
        Ok(cleaner)
    }

    /// Looks for blinks in what the steps so far make of the `parts`.
    fn find_blinks(
        &self,
        ica: &IcaSettings,
        samples: &Multichannel,
        parts: &[Part],
    ) -> Result<Decomposition, Error> {
        let end = samples.seconds()?;
        let seconds = parts.iter().map(|part| part.stored.end.min(end) - part.stored.start).sum();
        // This is a trial, which must not enter the account.
        let steps = self.steps.iter().map(|step| Step::new(&step.cleaning, step.shared.clone()));
        let trial = Self { channels: self.channels.clone(), steps: steps.collect() };
        let clean = |part: &Part| trial.clean(&samples.part(part.stored.clone())?);
        let first = clean(&parts[0])?;
        let channels = first.channels().clone();
        let each = &mut [Ok(first)].into_iter().chain(parts[1..].iter().map(clean));
        ica.find_blinks(Stretches { channels: &channels, seconds, each })
    }

    /// One unbroken stretch, at the working rates and after every step.
    pub(crate) fn clean(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let mut samples = self.channels.condition(samples)?;
        for step in &self.steps {
            samples = step.clean(&samples)?;
        }
        Ok(samples)
    }

    /// For each step `ica` that has run, what it found, and a note of what it removed.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (Arc<Decomposition>, String)> {
        self.steps.iter().filter_map(|step| step.outcome())
    }
}

impl Step {
    fn new(cleaning: &Cleaning, shared: Option<Arc<Decomposition>>) -> Arc<Self> {
        Arc::new(Self { cleaning: cleaning.clone(), shared, account: Mutex::default() })
    }

    fn clean(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let Cleaning::Ica(ica) = &self.cleaning else { return self.cleaning.clean(samples) };
        self.cleaning.check()?;
        if let Some(shared) = &self.shared {
            return ica.remove(shared, samples);
        }
        let found = ica.decompose(samples)?;
        let cleaned = ica.remove(&found, samples)?;
        let is_changed = found.removed().next().is_some();
        let mut account = self.account.lock().unwrap_or_else(PoisonError::into_inner);
        if account.stretches == 0 || is_changed && account.changed == 0 {
            account.example = Some(found.into());
        }
        account.stretches += 1;
        account.changed += usize::from(is_changed);
        Ok(cleaned)
    }

    fn outcome(&self) -> Option<(Arc<Decomposition>, String)> {
        let account = self.account.lock().unwrap_or_else(PoisonError::into_inner);
        let found = self.shared.as_ref().or(account.example.as_ref())?;
        let Account { stretches, changed, .. } = *account;
        let note = if stretches > 1 && changed > 0 {
            format!(
                "{changed} of its {stretches} stretches lost components; in the first, {}",
                found.note
            )
        } else {
            found.note.clone()
        };
        Some((found.clone(), note))
    }
}
