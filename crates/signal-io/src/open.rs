//! Telling a file's format, and reading what it states before its samples.

use std::sync::Arc;

use dsp_core::{BlockSource, ChannelInfo, ChannelRole, Header, Lead, Multichannel, Piece};

use crate::brainvision::BrainVision;
use crate::bundle::Eeglab;
use crate::bytes::{LFS_MARK, read_start};
use crate::checked::checked;
use crate::edf::Edf;
use crate::format::{Contents, Format, pick};
use crate::missing::Filled;
use crate::sound::{self, Mix, Sound};
use crate::text::Text;
use crate::wfdb::Wfdb;
use crate::{
    Bytes, Channels, Error, audio, bundle, has_ending, is_bundle_name, is_recording_name,
    is_table_name, leads, names, npy, sidecar, triggers,
};

/// Reads as little of the file as its format allows. `rate` is used if the file states no rate.
pub fn read_header(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Header, Error> {
    Ok(match OpenFile::new(bytes, rate)? {
        OpenFile::Audio((layout, _)) => {
            Header { may_have_gaps: audio::may_be_stamped(bytes), ..layout.header() }
        }
        OpenFile::Biosignal(file) => file.header,
    })
}

/// A recording's samples alone, end to end. Unlike [`Recording::open`](crate::Recording::open), this does not search the
/// file for annotations and gaps, so a [part](Multichannel::part) of it costs only that part.
pub fn open_samples(
    bytes: &Arc<dyn Bytes>,
    channels: Channels<'_>,
    rate: Option<f64>,
) -> Result<Multichannel, Error> {
    match OpenFile::new(bytes, rate)? {
        OpenFile::Audio(audio) => Ok(open_audio(bytes, audio, channels, &mut Vec::new())?.samples),
        OpenFile::Biosignal(file) => {
            let leads = channels.leads(&file.header)?;
            Ok(checked(file.describe(&leads), Arc::new(Filled(file.samples(&leads)?))))
        }
    }
}

/// Lists every file that is read when this one is opened, starting with the file itself.
pub fn files_of(bytes: &Arc<dyn Bytes>) -> Vec<Arc<dyn Bytes>> {
    let mut files = vec![bytes.clone()];
    if has_ending(&bytes.name(), &["hea"])
        && let Ok(record) = Wfdb::open(bytes.clone())
    {
        files.extend(record.files());
    }
    if has_ending(&bytes.name(), &["vhdr"])
        && let Ok(recording) = BrainVision::open(bytes)
    {
        files.extend(recording.files());
    }
    if has_ending(&bytes.name(), &["set"])
        && let Ok(dataset) = Eeglab::open(bytes)
    {
        files.extend(dataset.data_file);
    }
    files.extend(sidecar::find(bytes));
    files
}

/// A file whose format is known, and whose header has been read.
pub(crate) enum OpenFile {
    Audio(audio::Opened),
    Biosignal(Biosignal),
}

impl OpenFile {
    pub(crate) fn new(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        if let Some(decoded) = bytes.clone().decoded() {
            return Ok(Self::Biosignal(Biosignal::new(bytes, Box::new(decoded))?));
        }
        let start = read_start(bytes, 512)?;
        let name = bytes.name();
        let starts_as_edf = start.starts_with(b"0       ") || start.starts_with(b"\xffBIOSEMI");
        let format: Box<dyn Format> = if start.is_empty() {
            return Err(Error::Empty);
        } else if start.starts_with(LFS_MARK) {
            return Err(Error::LfsPointer);
        } else if start.starts_with(b"\x93NUMPY") {
            npy::open(bytes.clone(), rate)?
        } else if let Some(refusal) = names::foreign(&name) {
            return Err(refusal);
        } else if is_bundle_name(&name) {
            Box::new(Arc::new(bundle::open(bytes, rate)?))
        } else if has_ending(&name, &["vhdr"]) {
            Box::new(BrainVision::open(bytes)?)
        } else if has_ending(&name, &["set"]) {
            Box::new(Eeglab::open(bytes)?)
        } else if has_ending(&name, &["hea"]) {
            Box::new(Wfdb::open(bytes.clone())?)
        } else if is_table_name(&name) {
            Box::new(Text::open(bytes.clone(), rate)?)
        } else if starts_as_edf {
            Box::new(Edf::open(bytes.clone())?)
        } else if has_ending(&name, &["dat", "atr"]) {
            return Err(Error::PartOfRecord("hea"));
        } else if has_ending(&name, &["fdt"]) {
            return Err(Error::PartOfRecord("set"));
        } else if has_ending(&name, &["eeg", "vmrk"]) {
            return Err(Error::PartOfRecord("vhdr"));
        } else if has_ending(&name, &["edf", "bdf", "rec"]) {
            return Err(Error::malformed("it does not start as EDF or BDF does"));
        } else {
            let claims_to_be_audio = is_recording_name(&name) || start.starts_with(b"RIF");
            return match audio::open(bytes) {
                Ok(audio) => Ok(Self::Audio(audio)),
                Err(error) if claims_to_be_audio || matches!(error, Error::Io(_)) => Err(error),
                Err(_) => Err(Error::UnknownFormat),
            };
        };
        Ok(Self::Biosignal(Biosignal::new(bytes, format)?))
    }
}

pub(crate) fn open_audio(
    bytes: &Arc<dyn Bytes>,
    audio: audio::Opened,
    channels: Channels<'_>,
    notes: &mut Vec<String>,
) -> Result<Sound, Error> {
    let (layout, _) = audio;
    if channels == Channels::Average {
        let channel = ChannelInfo::new(ChannelInfo::MIX, layout.rate.into());
        let mix = if layout.channels > 1 { sound::safe_mix(bytes)? } else { Mix::Mean };
        if mix != Mix::Mean {
            notes.push(sound::CANCELLING_NOTE.into());
        }
        return sound::samples(bytes, audio, vec![mix], vec![channel]);
    }
    let header = layout.header();
    let leads = channels.leads(&header)?;
    let described = leads.iter().map(|&lead| header.describe(lead)).collect();
    sound::samples(bytes, audio, leads.into_iter().map(Mix::Only).collect(), described)
}

/// A file in a format for biosignals, together with what any sidecar states.
pub(crate) struct Biosignal {
    format: Box<dyn Format>,
    pub(crate) header: Header,
    /// What brings each channel to the unit in the header.
    factors: Vec<f64>,
    notes: Vec<String>,
}

impl Biosignal {
    fn new(bytes: &Arc<dyn Bytes>, format: Box<dyn Format>) -> Result<Self, Error> {
        let mut header = format.header();
        let mut notes = Vec::new();
        let factors = match sidecar::find(bytes) {
            Some(table) => sidecar::apply(&table, &mut header, &mut notes)?,
            None => vec![1.0; header.channels.len()],
        };
        Ok(Self { format, header, factors, notes })
    }

    pub(crate) fn describe(&self, leads: &[Lead]) -> Vec<ChannelInfo> {
        leads.iter().map(|&lead| self.header.describe(lead)).collect()
    }

    pub(crate) fn samples(&self, leads: &[Lead]) -> Result<Arc<dyn BlockSource>, Error> {
        Ok(leads::derived(self.format.samples(&leads::stored_for(leads))?, leads, &self.factors))
    }

    /// The `leads`, together with everything else that the file holds.
    pub(crate) fn contents(&self, leads: &[Lead]) -> Result<Contents, Error> {
        let mut contents = self.format.contents(&leads::stored_for(leads))?;
        contents.samples = leads::derived(contents.samples, leads, &self.factors);
        contents.notes.extend_from_slice(&self.notes);
        self.add_trigger_events(&mut contents)?;
        for &lead in leads.iter().filter(|lead| lead.reference.is_some()) {
            let name = self.header.describe(lead).name;
            contents.notes.push(format!("`{name}` is worked out from its two electrodes"));
        }
        Ok(contents)
    }

    fn add_trigger_events(&self, contents: &mut Contents) -> Result<(), Error> {
        let channels = &self.header.channels;
        let is_trigger = |&position: &usize| channels[position].role == ChannelRole::Trigger;
        let positions = Vec::from_iter((0..channels.len()).filter(is_trigger));
        if positions.is_empty() {
            return Ok(());
        }
        let followed = triggers::follow(self.format.samples(&positions)?, positions.len())?;
        let named = pick(channels, &positions).into_iter().zip(followed).collect();
        let time_of = |channel: &ChannelInfo, sample: usize| {
            Piece::time_of(&contents.pieces, sample as f64 / channel.rate)
        };
        contents.triggers.extend(triggers::events(named, time_of, &mut contents.notes));
        Ok(())
    }
}
