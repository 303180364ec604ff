//! Packets to samples. Symphonia has no decoder for Opus.

use ropus::OpusMSDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::formats::FormatId;
use symphonia::core::formats::well_known::FORMAT_ID_ISOMP4;
use symphonia::core::packet::Packet;

use super::Layout;
use crate::Error;

const OPUS_RATE: u32 = 48_000;
/// A packet of Opus lasts at most 120 ms.
const MAX_OPUS_FRAMES: usize = 5760;

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<Opus>),
}

impl Codec {
    pub(super) fn new(parameters: &AudioCodecParameters, format: FormatId) -> Result<Self, Error> {
        if parameters.codec == CODEC_ID_OPUS {
            let head = parameters.extra_data.as_deref().unwrap_or_default();
            return Opus::new(head, format == FORMAT_ID_ISOMP4).map(|opus| Self::Opus(opus.into()));
        }
        let codecs = symphonia::default::get_codecs();
        let made = codecs.make_audio_decoder(parameters, &AudioDecoderOptions::default());
        made.map(Self::Symphonia).map_err(|_| Error::Unsupported("this file's audio codec".into()))
    }

    /// The seconds at the start of what it gives that are no part of the recording.
    pub(super) fn lead_in(&self) -> f64 {
        match self {
            Self::Symphonia(_) => 0.0,
            Self::Opus(opus) => f64::from(opus.pre_skip) / f64::from(OPUS_RATE),
        }
    }

    /// Replaces the contents of `out` with the packet's frames.
    pub(super) fn decode(&mut self, packet: &Packet, out: &mut Vec<f64>) -> Result<Layout, Error> {
        match self {
            Self::Symphonia(decoder) => {
                let audio = decoder.decode(packet)?;
                audio.copy_to_vec_interleaved(out);
                Layout::new(audio.spec().rate(), audio.num_planes())
            }
            Self::Opus(opus) => opus.decode(packet, out),
        }
    }
}

pub(super) struct Opus {
    decoder: OpusMSDecoder,
    layout: Layout,
    pre_skip: u16,
    /// The size of one step of the decoder's output.
    step: f64,
    buffer: Vec<i16>,
}

impl Opus {
    /// `head` is the identification header of RFC 7845. MP4 has the same fields, but big-endian.
    fn new(head: &[u8], is_big_endian: bool) -> Result<Self, Error> {
        let Some((fixed, table)) = head.split_first_chunk::<19>() else {
            return Err(Error::malformed("its Opus header is too short"));
        };
        let field = |at: usize| {
            let value = u16::from_le_bytes([fixed[at], fixed[at + 1]]);
            if is_big_endian { value.swap_bytes() } else { value }
        };
        let layout = Layout::new(OPUS_RATE, fixed[9].into())?;
        let channels = layout.channels;
        let (streams, coupled, mapping) = match (fixed[18], table) {
            (1.., [streams, coupled, mapping @ ..]) => (*streams, *coupled, mapping),
            _ => (1, u8::from(channels > 1), &[0, 1][..]),
        };
        let wrong = || Error::malformed("its Opus header does not map its channels");
        let mapping = mapping.get(..channels).ok_or_else(wrong)?;
        let decoder = OpusMSDecoder::new(
            OPUS_RATE as i32,
            channels as i32,
            streams.into(),
            coupled.into(),
            mapping,
        );
        let decibels = f64::from(field(16).cast_signed()) / 256.0;
        Ok(Self {
            decoder: decoder.map_err(|_| wrong())?,
            layout,
            pre_skip: field(10),
            step: dsp_core::amplitude_of(decibels) / 32_768.0,
            buffer: vec![0; MAX_OPUS_FRAMES * channels],
        })
    }

    fn decode(&mut self, packet: &Packet, out: &mut Vec<f64>) -> Result<Layout, Error> {
        let length = packet.data.len() as i32;
        let decoded = self.decoder.decode(
            Some(&packet.data),
            length,
            &mut self.buffer,
            MAX_OPUS_FRAMES as i32,
            false,
        );
        let frames =
            decoded.map_err(|_| Error::malformed("a packet of its Opus audio is invalid"))?;
        let frames = (frames as usize).saturating_sub(packet.trim_end.get() as usize);
        let samples = self.buffer.iter().take(frames * self.layout.channels);
        out.clear();
        out.extend(samples.map(|&sample| self.step * f64::from(sample)));
        Ok(self.layout)
    }
}
