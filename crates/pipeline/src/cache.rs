//! What a recording's rows depend on, for the cache.

use corpus::Entry;
use store::Cache;

use crate::measure::{Measured, Plan};
use crate::signal::Cause;
use crate::{Error, Extraction, Options};

pub(crate) fn open(extraction: &Extraction, options: &Options) -> Result<Option<Cache>, Error> {
    // Listing every field makes whoever adds one decide whether it belongs in the key.
    let Options {
        cache,
        library,
        classes,
        rate,
        allow_upsample,
        timeline,
        predicting,
        pattern: _,
        resample: _,
        skip_bad: _,
        shard: _,
    } = options;
    let of_segments = extraction.segments.as_ref().map(|_| classes);
    // Instruction sets round differently.
    let settings = (
        extraction,
        of_segments,
        predicting,
        rate,
        allow_upsample,
        timeline,
        features_hos::InstructionSet::best().name(),
    );
    Ok(cache
        .as_ref()
        .map(|folder| Cache::open(folder, library.as_deref(), &settings))
        .transpose()?)
}

/// Measures a recording, unless the cache already holds its rows.
pub(crate) fn measure(
    cache: Option<&Cache>,
    plan: &Plan<'_>,
    entry: &Entry,
) -> Result<Measured, Cause> {
    let Some(cache) = cache else { return plan.measure(entry) };
    let key = || {
        let files =
            [signal_io::files_of(&entry.bytes), Vec::from_iter(entry.annotations.clone())].concat();
        let endings: Vec<String> = files
            .iter()
            .map(|file| file.name().rsplit('.').next().unwrap_or_default().into())
            .collect();
        let settings =
            (endings, entry.rate, plan.own_label(entry) as u8, entry.annotations.is_some());
        cache.key(&settings, files.into_iter().map(|file| Ok(file.open()?.0))).ok()
    };
    let before = key();
    if let Some(found) = before.and_then(|key| cache.get(key)) {
        return Ok(found);
    }
    let mut measured = plan.measure(entry)?;
    // A file that changed while it was being read is not kept.
    if let Some(Err(error)) =
        before.filter(|_| key() == before).map(|key| cache.put(key, &measured))
    {
        measured.notes.push(format!("its entry in the cache {}", error.problem));
    }
    Ok(measured)
}
