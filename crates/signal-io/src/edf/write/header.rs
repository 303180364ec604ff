//! The header of an EDF+ file.

use std::io::{self, Write};

use crate::edf::{FIELD_WIDTHS, HEADER_BYTES};

/// The most that a field of eight characters can count.
pub(super) const MAX_COUNT: usize = 99_999_999;

/// What the header says of the whole file.
pub(super) struct FileHeader<'a> {
    /// The version and the patient, which also mark the file's kind.
    pub(super) opening: &'a str,
    /// The whole second in which it starts, counted from 1970.
    pub(super) start: Option<i64>,
    /// Whether the day of `start` is known, and not only its time.
    pub(super) is_dated: bool,
    pub(super) is_continuous: bool,
    pub(super) records: usize,
    pub(super) record_seconds: &'a str,
}

/// What the header says of one signal. Its digital range is all of 16 bits.
#[derive(Debug, Default)]
pub(super) struct SignalHeader {
    pub(super) label: String,
    pub(super) transducer: String,
    pub(super) unit: String,
    pub(super) physical_range: [String; 2],
    pub(super) prefiltering: String,
    pub(super) samples_in_record: usize,
}

impl SignalHeader {
    pub(super) fn of_annotations(samples_in_record: usize) -> Self {
        Self {
            label: "EDF Annotations".into(),
            physical_range: ["-1".into(), "1".into()],
            samples_in_record,
            ..Self::default()
        }
    }

    fn fields(&self) -> [String; FIELD_WIDTHS.len()] {
        let [minimum, maximum] = self.physical_range.clone();
        [
            self.label.clone(),
            self.transducer.clone(),
            self.unit.clone(),
            minimum,
            maximum,
            i16::MIN.to_string(),
            i16::MAX.to_string(),
            self.prefiltering.clone(),
            self.samples_in_record.to_string(),
            String::new(),
        ]
    }
}

impl FileHeader<'_> {
    /// Writes the whole header. Its texts must be ASCII, and are cut to their fields' widths.
    pub(super) fn write(&self, signals: &[SignalHeader], out: &mut dyn Write) -> io::Result<()> {
        let time = self.start.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
        let day = time.filter(|_| self.is_dated);
        let stamp = |moment: Option<jiff::Timestamp>, format: &str, unknown: &str| {
            moment.map_or(unknown.into(), |known| known.strftime(format).to_string().to_uppercase())
        };
        let mut fields = vec![
            (8 + 80, self.opening.into()),
            (80, format!("Startdate {} X X X", stamp(day, "%d-%b-%Y", "X"))),
            (8, stamp(day, "%d.%m.%y", "01.01.85")),
            (8, stamp(time, "%H.%M.%S", "00.00.00")),
            (8, (HEADER_BYTES * (signals.len() + 1)).to_string()),
            (44, if self.is_continuous { "EDF+C" } else { "EDF+D" }.into()),
            (8, self.records.to_string()),
            (8, self.record_seconds.into()),
            (4, signals.len().to_string()),
        ];
        // Each field is stored for every signal before the next field is.
        let of_signals = Vec::from_iter(signals.iter().map(SignalHeader::fields));
        for (index, width) in FIELD_WIDTHS.into_iter().enumerate() {
            fields.extend(of_signals.iter().map(|signal| (width, signal[index].clone())));
        }
        for (width, text) in fields {
            write!(out, "{text:width$.width$}")?;
        }
        Ok(())
    }
}
