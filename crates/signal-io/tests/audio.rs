//! Audio files as programs write them, whole and damaged.

use dsp_core::Signal;
use signal_io::{Channels, InMemory, Recording};

fn read(bytes: Vec<u8>, channels: Channels<'_>) -> Result<Vec<Vec<f64>>, String> {
    let recording = Recording::open(InMemory::file("a.wav", bytes), channels, None)
        .map_err(|e| e.to_string())?;
    let samples = |c| Ok(Signal::collect(c).map_err(|e| e.to_string())?.samples().to_vec());
    recording.channels.iter().map(|channel| samples(channel)).collect()
}

fn fixture(ending: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/tone.{ending}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn chunk(id: &[u8; 4], size: usize, body: &[u8]) -> Vec<u8> {
    [id, &(size as u32).to_le_bytes(), body].concat()
}

fn format(code: u16, channels: u16, bits: u16) -> Vec<u8> {
    let block = channels.wrapping_mul(bits / 8);
    chunk(b"fmt ", 16, &[code, channels, 8000, 0, 0, 0, block, bits].map(u16::to_le_bytes).concat())
}

fn wav(chunks: &[&[u8]]) -> Vec<u8> {
    let body = [&b"WAVE"[..], &chunks.concat()].concat();
    chunk(b"RIFF", body.len(), &body)
}

fn data(bytes: &[u8]) -> Vec<u8> {
    chunk(b"data", bytes.len(), bytes)
}

#[test]
fn every_wav_form_gives_the_same_samples() {
    let pcm = format(1, 1, 16);
    let samples = [0, 0x40, 0, 0xC0];
    let ds64 = chunk(b"ds64", 28, &[&[0; 8][..], &4u64.to_le_bytes(), &[0; 12]].concat());
    let unknown = chunk(b"data", 0xFFFF_FFFF, &samples);
    let list = chunk(b"LIST", 4, b"INFO");
    let forms = [
        wav(&[&pcm, &data(&samples), &list]),
        wav(&[&format(1, 1, 8), &data(&[192, 64])]),
        wav(&[&format(1, 1, 24), &data(&[0, 0, 0x40, 0, 0, 0xC0])]),
        wav(&[&format(3, 1, 64), &data(&[0.5, -0.5].map(f64::to_le_bytes).concat())]),
        wav(&[&format(1, 2, 16), &data(&[0, 0x60, 0, 0x20, 0, 0x80, 0, 0])]),
        wav(&[&chunk(b"note", 3, b"abc\0"), &pcm, &data(&samples)]),
        wav(&[&chunk(b"note", 3, b"abc"), &pcm, &data(&samples)]),
        wav(&[&pcm, &unknown]),
        wav(&[&pcm, &chunk(b"data", 0, &samples)]),
        wav(&[&pcm, &chunk(b"data", 0x7FFF_F000, &samples)]),
        [b"RF64", &wav(&[&ds64, &pcm, &unknown, &list])[4..]].concat(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert_eq!(read(form, Channels::Average), Ok(vec![vec![0.5, -0.5]]), "form {index}");
    }
}

#[test]
fn compressed_formats_give_the_tone() {
    for ending in ["flac", "aiff", "avi", "mp3", "ogg", "m4a"] {
        let samples = read(fixture(ending), Channels::Average).unwrap().remove(0);
        assert!((4000..4200).contains(&samples.len()), "{ending}: {}", samples.len());
        let tone = |n: usize| 0.5 * (std::f64::consts::TAU * 440.0 * n as f64 / 8000.0).sin();
        assert!((500..3500).all(|n| (samples[n] - tone(n)).abs() < 0.06), "{ending}");
    }
}

#[test]
fn each_fault_is_named() {
    let pcm = format(1, 1, 16);
    let nan = [1.0, f32::NAN].map(f32::to_le_bytes).concat();
    let cases = [
        (Vec::new(), "empty"),
        (wav(&[&pcm, &data(&[])]), "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "git lfs pull"),
        (wav(&[&pcm, &chunk(b"data", 900, &[1, 2, 3, 4])]), "cut off"),
        (fixture("avi")[..9000].to_vec(), "cut off"),
        (fixture("flac")[..1000].to_vec(), "cut off"),
        (wav(&[&format(3, 1, 32), &data(&nan)]), "sample 1 is NaN"),
        (wav(&[&format(1, 60_000, 16), &data(&[1, 2])]), "the limit is 1024"),
        (wav(&[&format(1, 0, 16), &data(&[1, 2])]), "0 channels"),
        ([b"RIFX", &wav(&[])[4..]].concat(), "big-endian WAV (RIFX) is not supported"),
        (b"some notes, saved under the wrong name".to_vec(), "format is not supported"),
    ];
    for (bytes, expected) in cases {
        let message = read(bytes, Channels::Average).unwrap_err();
        assert!(message.contains(expected), "{message}, not {expected}");
    }
}

#[test]
fn a_long_recording_is_streamed_with_its_channels_apart() {
    let value = |n: usize| (n % 30_011) as i16;
    let bytes: Vec<u8> = (0..3 * 400_000).flat_map(|n| value(n).to_le_bytes()).collect();
    let file = wav(&[&format(1, 3, 16), &data(&bytes)]);
    let recording =
        Recording::open(InMemory::file("a.wav", file.clone()), Channels::Separate, None).unwrap();
    assert_eq!(recording.samples.known_lengths(), None);
    assert_eq!(recording.samples.seconds().unwrap(), 50.0);
    assert_eq!(recording.samples.known_lengths(), Some(vec![400_000; 3]));

    let expected = (0..400_000).map(|n| f64::from(value(3 * n + 2)) / 32_768.0);
    assert!(
        read(file.clone(), Channels::Separate).unwrap().remove(2).into_iter().eq(expected.clone())
    );
    assert!(
        read(file, Channels::Named(&["CH3".into()])).unwrap().remove(0).into_iter().eq(expected)
    );
}

#[test]
fn opus_is_read_and_a_tag_at_the_end_is_no_sound() {
    assert_eq!(read(fixture("opus"), Channels::Average).unwrap()[0].len(), 24_000);
    let tagged = [fixture("flac"), b"TAG".into(), vec![0; 125]].concat();
    assert_eq!(read(tagged, Channels::Average), read(fixture("flac"), Channels::Average));
}

#[test]
fn itunes_note_of_the_lead_in_serves_where_no_edit_list_does() {
    let boxed = |kind: &str, body: &[u8]| {
        [&(body.len() as u32 + 8).to_be_bytes(), kind.as_bytes(), body].concat()
    };
    let mut file = fixture("m4a");
    let position =
        |file: &[u8], kind: &[u8]| file.windows(4).position(|bytes| bytes == kind).unwrap();
    let edits = position(&file, b"edts");
    file[edits..edits + 4].copy_from_slice(b"free");
    let untrimmed = read(file.clone(), Channels::Average).unwrap().remove(0);

    let name = boxed("name", b"\0\0\0\0iTunSMPB");
    let counts = boxed("data", b"\0\0\0\x01\0\0\0\0 00000000 00000400 00000000 0000000000000FA0");
    let tag = boxed("----", &[boxed("mean", b"\0\0\0\0com.apple.iTunes"), name, counts].concat());
    let notes = boxed("udta", &boxed("meta", &[&[0; 4][..], &boxed("ilst", &tag)].concat()));
    // The file ends with its movie box, which ends with its own notes.
    file.truncate(position(&file, b"udta") - 4);
    file.extend(notes);
    let movie = position(&file, b"moov") - 4;
    let size = (file.len() - movie) as u32;
    file[movie..movie + 4].copy_from_slice(&size.to_be_bytes());
    assert_eq!(read(file, Channels::Average).unwrap()[0], untrimmed[1024..5024]);
}
