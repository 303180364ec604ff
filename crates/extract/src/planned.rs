//! A plan's extractors, kept from one call to the next.
//!
//! Planning takes longer than measuring a short signal does, and a program may measure thousands in turn.

use std::cell::RefCell;
use std::sync::Arc;

use dsp_core::{Extractors, SegmentExtractor};
use learn_core::distinct_names;
use recipe::{ModalityPlan, Problem};

thread_local! {
    static LAST: RefCell<Option<(ModalityPlan, Planned)>> = RefCell::default();
}

#[derive(Clone)]
pub(crate) struct Planned {
    pub(crate) extractors: Arc<Extractors>,
    /// The extractors' column names, then the context's.
    pub(crate) columns: Vec<String>,
}

impl Planned {
    pub(crate) fn of(settings: &ModalityPlan) -> Result<Self, Problem> {
        let if_alike = |last: &Option<(ModalityPlan, Self)>| {
            let (last_settings, planned) = last.as_ref()?;
            (last_settings == settings).then(|| planned.clone())
        };
        if let Some(planned) = LAST.with_borrow(if_alike) {
            return Ok(planned);
        }
        let extractors = settings.extractors()?;
        let columns = distinct_names(settings.plan.columns(&extractors.columns())?);
        let planned = Self { extractors: extractors.into(), columns };
        // Weights are large, and their file may change.
        if planned.extractors.fingerprints().is_empty() {
            LAST.set(Some((settings.clone(), planned.clone())));
        }
        Ok(planned)
    }
}
