//! BIDS's `channels.tsv`, which states each channel's type, unit and status.

use std::sync::Arc;

use delimited::Sheet;
use dsp_core::{ChannelRole, Header};

use crate::bytes::read_all;
use crate::format::to_volts;
use crate::{Bytes, Error};

const MAX_BYTES: u64 = 16 << 20;
/// A name has no more `key-value` parts than this.
const MAX_ENTITIES: usize = 8;

/// The table that describes the channels of `recording`. It may stand in a folder above, and lack
/// parts of the recording's name. The nearest and most specific one counts.
pub(crate) fn find(recording: &Arc<dyn Bytes>) -> Option<Arc<dyn Bytes>> {
    let name = recording.name();
    let (stem, _suffix) = name.rsplit_once('_').filter(|_| name.starts_with("sub-"))?;
    let entities = Vec::from_iter(stem.split('_').take(MAX_ENTITIES));
    let mut subsets = Vec::from_iter(0u32..1 << entities.len());
    subsets.sort_by_key(|subset| subset.count_zeros());
    let name_of = |subset: u32| {
        let kept = entities.iter().zip(0..).filter(|(_, bit)| subset >> bit & 1 == 1);
        String::from_iter(kept.map(|(entity, _)| format!("{entity}_"))) + "channels.tsv"
    };
    let levels_to_root = if stem.contains("_ses-") { 3 } else { 2 };
    (0..=levels_to_root).find_map(|levels| {
        subsets.iter().find_map(|&subset| recording.in_folder_above(levels, &name_of(subset)))
    })
}

/// Gives the channels of `header` what `table` states of them. Returns the factor that brings each
/// one's samples to its new unit.
pub(crate) fn apply(
    table: &Arc<dyn Bytes>,
    header: &mut Header,
    notes: &mut Vec<String>,
) -> Result<Vec<f64>, Error> {
    let in_table = |cause: Error| Error::InSidecar { name: table.name(), cause: cause.into() };
    let text = read_all(table, MAX_BYTES).map_err(in_table)?;
    apply_text(&text, header, notes).map_err(|cause| in_table(cause.into()))
}

fn apply_text(
    bytes: &[u8],
    header: &mut Header,
    notes: &mut Vec<String>,
) -> Result<Vec<f64>, delimited::Error> {
    let expected = ["name", "type", "units", "status"];
    let sheet =
        Sheet::parse(&delimited::with_plain_endings(&delimited::text_of(bytes)), &expected)?;
    let no_header = delimited::Error::NoHeader { expected: expected.join(",") };
    let name = sheet.column(&["name"])?.ok_or(no_header)?;
    let kind = sheet.column(&["type"])?;
    let unit = sheet.column(&["units", "unit"])?;
    let status = sheet.column(&["status"])?;

    let mut factors = vec![1.0; header.channels.len()];
    let mut unknown = Vec::new();
    for row in sheet.rows().iter().take(2 * crate::MAX_CHANNELS as usize) {
        let cell = |column: Option<usize>| column.map_or("", |column| row.known(column));
        let Some(position) = header.find(row.text(name)) else {
            unknown.push(row.text(name));
            continue;
        };
        let channel = &mut header.channels[position];
        channel.role = channel.role.overruled_by(ChannelRole::of_type(cell(kind)));
        // A trigger is often marked bad only so that it is not taken for a signal.
        if cell(status).eq_ignore_ascii_case("bad") && channel.role != ChannelRole::Trigger {
            channel.role = ChannelRole::Bad;
        }
        // A unit in the recording itself belongs with its numbers, and converters write any here.
        if channel.unit.is_empty() && channel.role != ChannelRole::Trigger {
            (factors[position], channel.unit) = to_volts(cell(unit));
        }
    }
    header.states_roles |= kind.is_some();
    if !unknown.is_empty() {
        notes
            .push(format!("its channels.tsv lists channels that it lacks: {}", unknown.join(", ")));
    }
    Ok(factors)
}
