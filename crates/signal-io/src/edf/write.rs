//! EDF+ files that hold annotations alone, as hypnograms do.

use std::io::{self, Write};

use dsp_core::Annotation;

use crate::predicted_annotation::{PredictedAnnotation, UNFAMILIAR};

/// How such a file begins: its version, and an unknown patient.
pub(crate) const EDF_PREDICTIONS_START: &str = "0       X X X X Predicted_by_bispec";
/// The most samples that the header's eight characters can count.
const MAX_SAMPLES: usize = 99_999_999;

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
    let mut record = format!("{}\x14\x14\0", signed(fraction));
    for PredictedAnnotation { annotation, unfamiliar } in annotations {
        let Annotation { onset, duration, text } = annotation;
        let mut times = signed(onset + fraction);
        if *duration > 0.0 {
            times += &format!("\x15{}", number(*duration));
        }
        record += &format!("{times}\x14{}\x14\0", text.replace(char::is_control, " "));
        if *unfamiliar {
            record += &format!("{times}\x14{UNFAMILIAR}\x14\0");
        }
    }
    let samples = record.len().div_ceil(2);
    if samples > MAX_SAMPLES {
        return Err(io::Error::other("EDF+ cannot hold so many annotations; write a .csv"));
    }

    let moment =
        start.and_then(|seconds| jiff::Timestamp::from_second(seconds.floor() as i64).ok());
    let stamp = |format: &str, unknown: &str| {
        moment.map_or(unknown.into(), |moment| moment.strftime(format).to_string().to_uppercase())
    };
    let fields = [
        (88, EDF_PREDICTIONS_START.into()),
        (80, format!("Startdate {} X X X", stamp("%d-%b-%Y", "X"))),
        (16, stamp("%d.%m.%y%H.%M.%S", "01.01.8500.00.00")),
        // The header's bytes, the format, the records, their duration and the signals.
        (8, "512".into()),
        (44, "EDF+C".into()),
        (8, "1".into()),
        (8, "0".into()),
        (4, "1".into()),
        // The signal's label, with no transducer or unit; its two ranges; and its samples in a record.
        (16 + 80 + 8, "EDF Annotations".into()),
        (8, "-1".into()),
        (8, "1".into()),
        (8, "-32768".into()),
        (8 + 80, "32767".into()),
        (8 + 32, samples.to_string()),
    ];
    for (width, text) in fields {
        write!(out, "{text:width$}")?;
    }
    let mut bytes = record.into_bytes();
    bytes.resize(2 * samples, 0);
    out.write_all(&bytes)
}

/// To the microsecond, and never with an exponent.
fn number(seconds: f64) -> String {
    format!("{seconds:.6}").trim_end_matches('0').trim_end_matches('.').into()
}

fn signed(seconds: f64) -> String {
    format!("{}{}", if seconds < 0.0 { '-' } else { '+' }, number(seconds.abs()))
}
