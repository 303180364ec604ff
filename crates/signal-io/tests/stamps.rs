//! Time stamps and sample counters, in files and in pipes. Each sample holds its own true number, so
//! its place on the timeline can be checked.

use std::io::Cursor;

use dsp_core::{Signal, Source};
use rand::Rng;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use signal_io::{Arrival, Channels, InMemory, Piece, Pipe, Recording};

/// 14 November 2023, at 22:13:20 in UTC.
const UNIX: f64 = 1.7e9;

/// A table of the samples with these `numbers`, each after the cells that `clocks` gives.
fn table(
    header: &str,
    numbers: impl Iterator<Item = u32>,
    mut clocks: impl FnMut(u32) -> String,
) -> String {
    // A column that only counted up would be taken for a counter.
    let rows = numbers.map(|number| format!("{},{}\n", clocks(number), 3 * number));
    format!("{header},x\n{}", String::from_iter(rows))
}

fn open(text: &str, rate: Option<f64>) -> Result<Recording, String> {
    let file = InMemory::file("a.csv", text.into());
    Recording::open(file, Channels::Separate, rate).map_err(|error| error.to_string())
}

/// Each sample that is not missing, as its true number and its time in periods.
fn in_file(text: &str, rate: Option<f64>) -> Vec<(f64, f64)> {
    let recording = open(text, rate).unwrap();
    let signal = Signal::collect(&recording.channels[0]).unwrap();
    let mut placed = Vec::new();
    for (index, value) in signal.samples().iter().enumerate() {
        let offset = (index as f64 + 0.25) / signal.rate();
        if !recording.missing[0].iter().any(|span| span.contains(&offset)) {
            placed.push((
                value / 3.0,
                Piece::time_of(&recording.pieces, offset) * signal.rate() - 0.25,
            ));
        }
    }
    placed
}

fn in_pipe(text: &str, rate: Option<f64>) -> Vec<(f64, f64)> {
    let mut pipe = Pipe::open(Cursor::new(text.to_owned()), None, rate).unwrap();
    let mut time = 0.0;
    let mut placed = Vec::new();
    while let Some(arrival) = pipe.read().unwrap() {
        match arrival {
            Arrival::Cue { .. } => {}
            Arrival::Gap(seconds) => time += seconds * pipe.header.channels[0].rate,
            Arrival::Frames(frames) => {
                for value in frames {
                    placed.extend(value.is_finite().then_some((value / 3.0, time)));
                    time += 1.0;
                }
            }
        }
    }
    placed
}

/// Expects this many samples, each within `periods` of its true time, from a file and from a pipe.
#[track_caller]
fn assert_placed(text: &str, rate: Option<f64>, count: usize, periods: f64) {
    for (source, placed) in [("file", in_file(text, rate)), ("pipe", in_pipe(text, rate))] {
        assert_eq!(placed.len(), count, "{source}");
        let wrong = placed.iter().find(|(number, time)| (number - time).abs() > periods);
        assert_eq!(wrong, None, "{source}");
    }
}

#[test]
fn one_garbled_stamp_costs_one_sample() {
    for row in [1, 50, 1080, 2999] {
        for garbled in ["43214321", "-1000"] {
            let stamp = |n: u32| if n == row { garbled.into() } else { (4 * n).to_string() };
            assert_placed(&table("millis", 0..3000, stamp), None, 2999, 1e-6);
        }
    }
    let first = |n: u32| if n == 0 { "43".into() } else { (900_000 + 4 * n).to_string() };
    assert_placed(&table("millis", 0..3000, first), None, 3000, 1e-6);
}

#[test]
fn exact_stamps_show_every_loss() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for rate in [125.0, 250.0, 256.0, 360.0] {
        let is_kept =
            |n: &u32| *n < 2 || *n > 5990 || rng.gen_bool(0.9) && !(2000..3500).contains(n);
        let kept = Vec::from_iter((0..6000).filter(is_kept));
        let text =
            table("time (s)", kept.iter().copied(), |n| format!("{:.3}", f64::from(n) / rate));
        assert_eq!(open(&text, None).unwrap().channels[0].rate(), rate);
        assert_placed(&text, Some(rate), kept.len(), 1.0);
    }
}

#[test]
fn a_counter_shows_the_losses_that_arrival_times_hide() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let packets = (0..4000).filter(|&packet| packet == 0 || rng.gen_bool(0.75));
    let kept = Vec::from_iter(packets.flat_map(|packet| [2 * packet, 2 * packet + 1]));
    for cycle in [128, 256, 1 << 30] {
        let cells = |n: u32| format!("{},{:.3}", n % cycle, UNIX + f64::from(n / 12 + 1) * 0.06);
        let text =
            table("%Sample Rate = 200 Hz\nSample Index,Timestamp", kept.iter().copied(), cells);
        assert_eq!(
            in_file(&text, None),
            in_file(&table("time (ms)", kept.iter().copied(), |n| (5 * n).to_string()), None)
        );
    }
    let few_lost = (0..3000).filter(|n| n % 101 < 98);
    assert_placed(
        &table("nSeq", few_lost.clone(), |n| (n % 16).to_string()),
        Some(100.0),
        few_lost.count(),
        1e-6,
    );
}

#[test]
fn losses_that_nothing_places_are_refused() {
    let kept = (0..8000).filter(|n| n % 4 != 3);
    let arrival = |n: u32| format!("{:.3}", UNIX + f64::from(n / 12) * 0.06);
    let text = table("%Sample Rate = 200 Hz\nTimestamp", kept, arrival);
    assert!(open(&text, None).unwrap_err().contains("samples were lost"));
}

/// Packets of 12, each stamped back from an arrival that is up to 30 ms late.
fn headband(seed: u64, true_rate: f64, numbers: impl Iterator<Item = u32>) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut delays = Vec::from_iter((0..4000).map(|_| 0.03 * rng.gen_range(0f64..1.0).powi(3)));
    delays[0] = 0.0;
    table("timestamps", numbers, |n| {
        format!("{:.3}", UNIX + f64::from(n) / true_rate + delays[n as usize / 12])
    })
}

#[test]
fn runs_of_one_device_agree_on_its_rate() {
    for (seed, true_rate) in (0..).zip([255.2, 255.9, 256.03, 256.4]) {
        let recording = open(&headband(seed, true_rate, 0..30_000), None).unwrap();
        assert_eq!(recording.channels[0].rate(), 256.0);
        assert!(recording.pieces.len() == 1 && recording.missing[0].is_empty());
    }
    let odd = table("time (s)", 0..9000, |n| format!("{:.5}", f64::from(n) / 173.61));
    assert_eq!(open(&odd, None).unwrap().channels[0].rate(), 173.61);
}

#[test]
fn among_uneven_stamps_a_loss_is_a_gap_and_a_delay_is_none() {
    let kept = (0..9000).filter(|n| !(3000..3024).contains(n) && !(6000..7200).contains(n));
    assert_placed(&headband(5, 256.0, kept.clone()), Some(256.0), kept.count(), 2.0);

    let held_up = |n: u32| if (2000..2750).contains(&n) { 2750 } else { n / 10 * 10 + 10 };
    let text =
        table("timestamp", 0..6000, |n| format!("{:.3}", UNIX + f64::from(held_up(n)) / 250.0));
    assert_placed(&text, Some(250.0), 6000, 1e-6);
}

#[test]
fn a_change_of_zone_or_of_day_is_no_gap_and_a_restart_is_a_splice() {
    let time = |seconds: u32| {
        format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
    };
    assert_placed(&table("time", 0..600, |n| time(86_100 + n)), None, 600, 1e-6);
    let summer_time = |n: u32| match n {
        ..300 => format!("2024-03-31T{}+01:00", time(6900 + n)),
        _ => format!("2024-03-31T{}+02:00", time(10_500 + n)),
    };
    assert_placed(&table("time", 0..600, summer_time), None, 600, 1e-6);

    let restarted = open(&table("millis", 0..2000, |n| (n % 1000 * 4).to_string()), None).unwrap();
    assert_eq!(restarted.pieces[1..], [Piece { start: 4.0, offset: 4.0 }]);
}

fn onsets(mut recording: Recording, events: &str) -> Result<Vec<f64>, String> {
    let file = InMemory::file("events.csv", format!("onset,label\n{events}").into());
    recording.annotate(&file).map_err(|error| error.to_string())?;
    Ok(recording.annotations.iter().map(|event| event.onset).collect())
}

#[test]
fn an_event_falls_on_the_sample_that_was_stamped_with_its_time() {
    let drifting = open(&headband(2, 254.0, 0..40_000), None).unwrap();
    // Sample 38,100 was taken 150 s in.
    for event in ["150,a", "1700000150,a", "2023-11-14T23:15:50+01:00,a", "17:15:50,a"] {
        let sample = 256.0 * onsets(drifting.clone(), event).unwrap()[0];
        assert!((sample - 38_100.0).abs() < 5.0, "{event}: {sample}");
    }
}

#[test]
fn local_times_that_fit_a_recording_in_several_zones_are_refused() {
    let night =
        |header, local: &str| table(header, 0..9000, |n| format!("{}{local}", UNIX + f64::from(n)));
    let in_utc = open(&night("timestamp", ""), None).unwrap();
    assert!(onsets(in_utc.clone(), "23:20:00,a").unwrap_err().contains("several time zones"));
    assert_eq!(onsets(in_utc, "23:20:00+01:00,a").unwrap(), [400.0]);
    let with_local_time = open(&night("timestamp,time (formatted)", ",23:13:20"), None).unwrap();
    assert_eq!(onsets(with_local_time, "23:20:00,a").unwrap(), [400.0]);
}

#[test]
fn bursts_and_pauses_of_any_size_leave_the_rate_and_the_times_right() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for rate in [50, 128, 250] {
        for burst in [1, 3, 12, 73, rate] {
            for (jitter, spacing) in [(0.0, 0.0), (0.003, 0.0), (0.01, 2e-5), (0.005, 3e-4)] {
                for (on, off) in [(120, 0), (10, 5), (20, 30)] {
                    // A pause begins and ends between bursts.
                    let is_on = |n: &u32| n / burst * burst / rate % (on + off) < on;
                    let kept = Vec::from_iter((0..120 * rate).filter(is_on));
                    let delays =
                        Vec::from_iter((0..=120 * rate).map(|_| jitter * rng.gen_range(0.0..1.0)));
                    let stamp = |n: u32| {
                        let arrival = f64::from((n / burst + 1) * burst) / f64::from(rate)
                            + delays[(n / burst) as usize];
                        format!("{:.5}", UNIX + arrival + f64::from(n % burst) * spacing)
                    };
                    let text = table("timestamp", kept.iter().copied(), stamp);
                    let case = format!("{rate} Hz, {burst} at a time, {jitter} s late, {on} s on");
                    for given in [None, Some(f64::from(rate))] {
                        let recording = open(&text, given).expect(&case);
                        assert_eq!(recording.channels[0].rate(), f64::from(rate), "{case}");
                        let gaps = recording.pieces.len() - 1 + recording.missing[0].len();
                        assert_eq!(
                            gaps,
                            kept.array_windows().filter(|[a, b]| b - a > 1).count(),
                            "{case}"
                        );
                        let end = f64::from(kept[kept.len() - 1] + 1) / f64::from(rate);
                        assert!((recording.end().unwrap() - end).abs() < 0.05, "{case}");
                    }
                }
            }
        }
    }
}

#[test]
fn whole_seconds_and_restarts_leave_the_rate_right() {
    let whole_seconds = table("timestamp", 70..30_000, |n| (1_700_000_000 + n / 256).to_string());
    assert_eq!(in_file(&whole_seconds, None).len(), 29_930);
    let recording = open(&whole_seconds, None).unwrap();
    assert!(recording.channels[0].rate() == 256.0 && recording.pieces.len() == 1);

    let restarting = table("millis", 0..20_000, |n| (n % 1000 * 4 + n * n % 7).to_string());
    let recording = open(&restarting, None).unwrap();
    assert_eq!((recording.channels[0].rate(), recording.pieces.len()), (250.0, 20));
}

#[test]
fn a_counter_wraps_at_any_top_and_trials_of_unequal_length_lose_nothing() {
    let kept = (0..3000).filter(|n| !(1240..1260).contains(n));
    assert_placed(
        &table("counter", kept.clone(), |n| (n % 50).to_string()),
        Some(100.0),
        2980,
        1e-6,
    );
    let mut counts = (0..12).flat_map(|trial| 0..256 - 9 * (trial % 5));
    let text = table("sample", 0..2800, |_| counts.next().unwrap().to_string());
    assert_placed(&text, Some(100.0), 2800, 1e-6);
}

#[test]
fn milliseconds_that_waver_lose_nothing_though_the_first_are_nearly_exact() {
    let mut stamp = 0;
    let text = table("time_ms", 0..5000, |number| {
        stamp += match (number % 48, number % 100) {
            (47, _) => 3,
            (_, 20) => 2,
            _ => 1,
        };
        stamp.to_string()
    });
    assert_placed(&text, Some(1000.0), 5000, 0.01);
}
