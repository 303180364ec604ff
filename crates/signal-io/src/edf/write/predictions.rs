//! EDF+ files that hold annotations alone, as hypnograms do.

use std::io::{self, Write};

use dsp_core::Annotation;

use super::header::{FileHeader, MAX_COUNT, SignalHeader};
use super::lists::{list_of, record_start};
use crate::predicted_annotation::{PredictedAnnotation, UNFAMILIAR};

/// How such a file begins: its version, and an unknown patient.
pub(crate) const EDF_PREDICTIONS_START: &str = "0       X X X X Predicted_by_bispec";

/// Writes predicted `annotations` as EDF+. Viewers line the file up with its recording by `start`,
/// which is in seconds since 1970 on the recording's own clock.
///
/// An unfamiliar one is followed by the annotation `unfamiliar input`, with the same times.
pub fn write_edf_predictions(
    annotations: &[PredictedAnnotation],
    start: Option<f64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // The header has whole seconds, and the first list adds the rest.
    let fraction = start.map_or(0.0, |seconds| seconds - seconds.floor());
    let mut record = record_start(fraction);
    for PredictedAnnotation { annotation, unfamiliar } in annotations {
        record += &list_of(annotation, fraction);
        if *unfamiliar {
            let mark = Annotation { text: UNFAMILIAR.into(), ..*annotation };
            record += &list_of(&mark, fraction);
        }
    }
    let samples = record.len().div_ceil(2);
    if samples > MAX_COUNT {
        return Err(io::Error::other("EDF+ cannot hold so many annotations; write a .csv"));
    }

    let header = FileHeader {
        opening: EDF_PREDICTIONS_START,
        start: start.map(|seconds| seconds.floor() as i64),
        is_dated: true,
        is_continuous: true,
        records: 1,
        record_seconds: "0",
    };
    header.write(&[SignalHeader::of_annotations(samples)], out)?;
    let mut bytes = record.into_bytes();
    bytes.resize(2 * samples, 0);
    out.write_all(&bytes)
}
