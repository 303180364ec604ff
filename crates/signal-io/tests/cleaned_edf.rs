//! Recordings that are written as EDF+, and read again.

use signal_io::{
    Annotation, ChannelInfo, ChannelRole, Channels, CleanedEdf, EdfContents, InMemory, Moment,
    Multichannel, Piece, Recording, holds_predictions, read_header,
};

/// A wave of this `size` in each channel, which is given by its name, rate and unit.
fn contents(channels: &[(&str, f64, &str)], size: f64, seconds: f64) -> EdfContents {
    let wave = |&(_, rate, _): &(&str, f64, &str)| {
        (0..(seconds * rate).round() as u32)
            .map(|n| size * (0.3 + (0.7 * f64::from(n)).sin()))
            .collect()
    };
    let info = |&(name, rate, unit): &(&str, f64, &str)| ChannelInfo {
        unit: unit.into(),
        ..ChannelInfo::new(name, rate)
    };
    let infos = Vec::from_iter(channels.iter().map(info));
    EdfContents {
        samples: Multichannel::held(infos, channels.iter().map(wave).collect()).unwrap(),
        states_roles: false,
        pieces: vec![Piece::default()],
        annotations: Vec::new(),
        start: None,
        filters: Vec::new(),
    }
}

fn written(contents: &EdfContents) -> (Vec<u8>, Recording) {
    let mut bytes = Vec::new();
    CleanedEdf::new(contents).unwrap().write(&mut bytes).unwrap();
    let file = InMemory::file("a.edf", bytes.clone());
    assert!(!holds_predictions(&file));
    (bytes, Recording::open(file, Channels::Separate, None).unwrap())
}

/// Each channel of `read` must start with that of `own`, to within a step of 16 bits.
#[track_caller]
fn assert_starts_with(read: &Multichannel, own: &Multichannel, size: f64) {
    for (read, own) in read.signals().unwrap().iter().zip(own.signals().unwrap().iter()) {
        assert!(read.samples().len() >= own.samples().len());
        let gaps = read.samples().iter().zip(own.samples()).map(|(a, b)| (a - b).abs());
        assert!(gaps.fold(0.0, f64::max) <= 2.0 * size / 65_535.0);
    }
}

#[test]
fn values_of_any_size_keep_their_units() {
    for (unit, size) in
        [("V", 1e-4), ("V", 30.0), ("T", 3e-13), ("", 2e9), ("degC", 0.02), ("V", 0.0)]
    {
        let own = contents(&[("a", 100.0, unit)], size, 3.0);
        let (_, read) = written(&own);
        assert_eq!(read.samples.channels(), own.samples.channels());
        assert_starts_with(&read.samples, &own.samples, size);
    }
}

#[test]
fn rates_survive_and_only_a_record_that_must_be_is_filled() {
    let cases: [(&[f64], f64, bool); 7] = [
        (&[128.0], 238.3125, true),
        (&[250.0], 4.028, true),
        (&[256.0, 1.0, 1.0 / 30.0], 90.0, true),
        (&[44_100.0], 1.0, true),
        (&[128.0], 1001.0 / 128.0, false),
        (&[173.61], 4097.0 / 173.61, false),
        (&[600.614_990_234_375], 5.0, false),
    ];
    for (rates, seconds, is_exact) in cases {
        let channels = Vec::from_iter(
            rates.iter().zip(["a", "b", "c"]).map(|(&rate, name)| (name, rate, "V")),
        );
        let own = contents(&channels, 1e-4, seconds);
        let (_, read) = written(&own);
        for (channel, rate) in read.samples.channels().iter().zip(rates) {
            assert!((channel.rate / rate - 1.0).abs() < 1e-7, "{rate}: {}", channel.rate);
        }
        assert_starts_with(&read.samples, &own.samples, 1e-4);
        assert_eq!(
            read.samples.known_lengths() == own.samples.known_lengths(),
            is_exact,
            "{rates:?}"
        );
        let filler = read.unusable().swap_remove(0);
        assert_eq!(filler.is_empty(), is_exact);
        assert!(filler.iter().all(|span| (span.start - seconds).abs() < 1.0 / rates[0]));
    }
}

#[test]
fn every_sample_and_annotation_keeps_its_time_across_gaps() {
    let mut own = contents(&[("a", 128.0, "V")], 1e-4, 10.0);
    // No record ends with the first piece. The second gap is briefer than the filler would be.
    let offsets = [0.0, 301.0 / 128.0, 602.0 / 128.0, 10.0];
    let starts = [0.0, 60.25, 60.25 + 302.0 / 128.0];
    own.pieces =
        starts.iter().zip(offsets).map(|(&start, offset)| Piece { start, offset }).collect();
    let mark = |n: u32| Annotation {
        onset: 60.5 + f64::from(n) / 100.0,
        duration: 0.25,
        text: format!("é{n}"),
    };
    own.annotations = (0..500).map(mark).collect();
    own.start = Some(Moment::of_unix(1_700_000_000.25));
    let (bytes, read) = written(&own);

    assert_eq!(&bytes[168..184], b"14.11.2322.13.20");
    assert_eq!(&bytes[192..197], b"EDF+D");
    assert_eq!(read.clock.start.unwrap().total_seconds(), 1_700_000_000.25);
    assert_eq!(read.annotations.len(), 500);
    for (read, own) in read.annotations.iter().zip(&own.annotations) {
        assert!((read.onset - own.onset).abs() < 1e-6);
        assert_eq!((read.duration, &read.text), (own.duration, &own.text));
    }
    let parts = Piece::parts(&read.pieces, &read.unusable()[0]);
    for (index, start) in starts.into_iter().enumerate() {
        assert!((parts[index].start - start).abs() < 1e-6, "{parts:?}");
        let part = read.samples.part(parts[index].stored.clone()).unwrap();
        let piece = own.samples.part(offsets[index]..offsets[index + 1]).unwrap();
        assert_eq!(part.known_lengths(), piece.known_lengths());
        assert_starts_with(&part, &piece, 1e-4);
    }
}

#[test]
fn roles_and_codes_survive_and_labels_stay_apart() {
    use ChannelRole::{Bad, Eeg, Eog, Trigger};
    let names = ["a very long name, left", "a very long name, right", "EXG1", "STI 014"];
    let roles = [Eeg, Bad, Eog, Trigger];
    let info = |(name, role)| ChannelInfo { role, ..ChannelInfo::new(name, 4.0) };
    let codes = vec![0.0, 1.0, 0.0, 65_000.0];
    let samples = Multichannel::held(
        Vec::from_iter(names.into_iter().zip(roles).map(info)),
        vec![codes.clone(); 4],
    );
    let own =
        EdfContents { samples: samples.unwrap(), states_roles: true, ..contents(&[], 0.0, 0.0) };
    let (bytes, read) = written(&own);
    let header = read_header(&InMemory::file("a.edf", bytes), None).unwrap();
    assert_eq!(header.names(), ["a very long name", "a very long na-2", "EOG EXG1", "STI 014"]);
    assert!(header.states_roles && header.channels.iter().map(|channel| channel.role).eq(roles));
    assert_eq!(read.samples.signals().unwrap()[3].samples(), codes);
    assert!(CleanedEdf::new(&own).unwrap().notes[0].contains("`EXG1` as `EOG EXG1`"));
}

#[test]
fn what_the_format_cannot_hold_is_refused() {
    let refusal = |own: &EdfContents| CleanedEdf::new(own).unwrap_err().to_string();
    let mut own = contents(&[("a", 100.0, "V"), ("b", 17.361, "V")], 1e-4, 10.0);
    assert!(refusal(&own).contains("rates"));
    own = contents(&[("a", 100.0, "V")], 1e-4, 10.0);
    own.pieces.push(Piece { start: 2.0, offset: 5.0 });
    assert!(refusal(&own).contains("backwards"));
    assert!(refusal(&contents(&[("a", 100.0, "V")], 1e-4, 0.0)).contains("no samples"));
}
