//! Finding who speaks when in a job's recordings.

use std::collections::BTreeSet;
use std::path::Path;

use corpus::{Entry, Recordings};
use dsp_core::{Multichannel, Piece};
use signal_io::Recording;
use speakers::{Audio, Voice, Who};
use talk::{Talk, Turn, Utterance};

use super::turns::TurnFiles;
use crate::{Error, Fault};

/// Less sound than this outside the turns is only their rough edges.
const LEAST_UNCLAIMED_SECONDS: f64 = 2.0;
const LEAST_UNCLAIMED_SHARE: f64 = 0.05;
/// A turn may end this many seconds after its recording, since times get rounded.
const TURN_SLACK_SECONDS: f64 = 1.0;

/// The turns or voices of one job, read once.
#[derive(Debug)]
pub(crate) struct Listener {
    turns: Option<TurnFiles>,
    voices: Vec<Voice>,
    /// The checksums of the voices' files.
    voice_checksums: Vec<(String, Option<String>)>,
    has_one_recording: bool,
}

/// What is heard in one recording.
pub(crate) struct Hearing {
    pub(crate) talk: Talk,
    /// The file's channels, which the utterances' positions count.
    pub(crate) channels: Option<Multichannel>,
    pub(crate) notes: Vec<String>,
}

impl Listener {
    /// Reads any `turns`, and each named person's `samples`, for a job on these `recordings`.
    pub(crate) fn new(
        turns: Option<&Path>,
        samples: &[(&str, Vec<&Recordings>)],
        recordings: &[&Recordings],
    ) -> Result<Self, Error> {
        if turns.is_some() && !samples.is_empty() {
            return Err(Error::TurnsAndVoices);
        }
        let mut voices = Vec::new();
        let mut voice_checksums: Vec<(String, Option<String>)> = Vec::new();
        for (name, inputs) in samples {
            let mut sounds = Vec::new();
            for input in inputs {
                for entry in &input.corpus.entries {
                    let opened = input.open(entry, None, false);
                    sounds
                        .push(opened.map_err(|cause| Error::in_file(entry, cause.into()))?.samples);
                    let checksum = input.fingerprint(entry);
                    let is_same = |(other, sum): &&(String, _)| other != name && *sum == checksum;
                    if let Some((other, _)) = voice_checksums.iter().find(is_same) {
                        return Err(Error::SameSample(other.clone(), name.to_string()));
                    }
                    voice_checksums.push((name.to_string(), checksum));
                }
            }
            voices.push(Voice::new(*name, &sounds)?);
        }
        if !voices.is_empty() {
            Voice::check_count(&voices)?;
        }
        let turns = turns.map(TurnFiles::read).transpose()?;
        if let Some(turns) = &turns {
            turns.check_serve_one_file_each(recordings)?;
        }
        let count: usize = recordings.iter().map(|input| input.corpus.entries.len()).sum();
        Ok(Self { turns, voices, voice_checksums, has_one_recording: count == 1 })
    }

    /// All that a recording's utterances depend on besides its own file, for the cache.
    pub(crate) fn fingerprint(&self, entry: &Entry) -> String {
        format!("{:?} {:?}", self.voice_checksums, self.turns_of(entry).ok())
    }

    fn turns_of(&self, entry: &Entry) -> Result<Option<&[Turn]>, Fault> {
        self.turns.as_ref().map(|files| files.of(entry, self.has_one_recording)).transpose()
    }

    /// Who speaks when in `entry`, which is open as `recording`. If it `may_part` the file's channels,
    /// and some of those were chosen, only their speakers are heard.
    pub(crate) fn hear(
        &self,
        (recordings, entry): (&Recordings, &Entry),
        recording: &Recording,
        may_part: bool,
        longest: f64,
    ) -> Result<Hearing, Fault> {
        let channels = if may_part { recordings.open_apart(entry)? } else { None };
        let Recording { samples, pieces, .. } = recording;
        let turns = self.turns_of(entry)?;
        let who = match turns {
            Some(turns) => Who::Turns(turns),
            None if self.voices.is_empty() => Who::Unknown,
            None => Who::Voices(&self.voices),
        };
        let audio = Audio { mix: samples, channels: channels.as_ref(), pieces };
        let mut talk = speakers::listen(audio, who, longest)?;

        let mut notes = Vec::new();
        if let (Some(turns), true) = (turns, entry.span.is_none()) {
            let end = Piece::time_of(pieces, samples.seconds()?);
            notes.extend(notes_on_turns(turns, &talk, end));
        }
        if let Some(channels) = &channels {
            keep_chosen_channels(&mut talk, &chosen_channels(recordings, entry)?);
            if channels.channels().len() == recordings.channels.len() && talk.speakers().is_empty()
            {
                notes.push("its channels are too alike to tell the speakers by".into());
            }
        }
        if let [only] = &recordings.channels[..]
            && (only.theirs.is_some() || recordings.header(entry)?.channels.len() > 1)
        {
            for utterance in &mut talk.utterances {
                utterance.speaker.get_or_insert_with(|| only.ours.clone());
            }
        }
        Ok(Hearing { talk, channels, notes })
    }
}

/// The positions of the channels that the user chose.
fn chosen_channels(recordings: &Recordings, entry: &Entry) -> Result<BTreeSet<usize>, Fault> {
    let header = recordings.header(entry)?;
    let mut positions = BTreeSet::new();
    for channel in recordings.channels.iter().filter(|channel| !channel.ours.ends_with("**")) {
        let name = channel.theirs.as_ref().unwrap_or(&channel.ours).clone();
        let missing = signal_io::Error::NoChannel { name, known: header.names() };
        if !positions.insert(header.find(&channel.ours).ok_or(missing)?) {
            return Err(Fault::ChannelTwice(channel.ours.clone()));
        }
    }
    Ok(positions)
}

fn keep_chosen_channels(talk: &mut Talk, chosen: &BTreeSet<usize>) {
    let is_wanted = |spoken: &Utterance| {
        chosen.is_empty() || spoken.channel.is_none_or(|at| chosen.contains(&at))
    };
    let others =
        talk.utterances.iter().filter(|spoken| !is_wanted(spoken) && spoken.mark.is_none());
    talk.others_starts = others.map(|spoken| spoken.speech.start).collect();
    talk.utterances.retain(is_wanted);
}

/// What suggests that the `turns` are another recording's, or on another clock.
fn notes_on_turns(turns: &[Turn], talk: &Talk, end: f64) -> Vec<String> {
    let mut notes = Vec::new();
    let late = turns.iter().filter(|turn| turn.span.end > end + TURN_SLACK_SECONDS).count();
    if late > 0 {
        notes.push(format!("{late} of its turns run past its end; check that they are its own"));
    }
    let heard = talk.speakers();
    let names = BTreeSet::from_iter(turns.iter().map(|turn| &*turn.speaker));
    if !names.is_subset(&heard) {
        let unheard = learn_core::list(names.difference(&heard));
        notes.push(format!("the turns of {unheard} hold no speech of one person alone"));
    }
    let claimed: f64 = talk.utterances.iter().map(|spoken| spoken.clear_seconds).sum();
    let unclaimed = talk.unclaimed_seconds;
    if unclaimed > LEAST_UNCLAIMED_SECONDS.max(LEAST_UNCLAIMED_SHARE * claimed) {
        notes.push(format!("{unclaimed:.0} s of its sound lie in no turn, and are left out"));
    }
    notes
}
