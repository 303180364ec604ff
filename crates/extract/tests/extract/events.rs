//! Cues, gaps and stages, wherever they are kept.

use extract::{NO_PROGRESS, Purpose};
use tests::{EdfSignal, Scratch};

use crate::common::{assert_refused, channel, file, labels, names, open, parsed, summary, windows};

const TIME: &str = "\nfeatures = [{ kind = 'time' }]";
const CUES: &str = "segments = { kind = 'events', before = -0.5, after = 2.5 }";

/// The start and label of each window around a cue.
fn trials(here: &Scratch, name: &str, segments: &str) -> Vec<String> {
    let dataset = open(here, name).dataset(&parsed(&format!("{segments}{TIME}"))).unwrap();
    let starts = dataset.table.spans().iter().flatten().map(|span| span.start);
    starts.zip(labels(&dataset)).map(|(start, label)| format!("{start} {label}")).collect()
}

fn with_status(annotations: &[(f64, f64, &str)]) -> Vec<u8> {
    let mut values = vec![0; 1200];
    values[100..105].fill(7);
    values[500..501].fill(9);
    let status = EdfSignal { name: "Status", unit: "uV", top: 1000.0, values };
    file(&[channel("Cz", 12), status], annotations)
}

#[test]
fn triggers_are_cues_unless_annotations_are_and_the_recipe_can_list_either() {
    let here = Scratch::new();
    here.write("a.edf", with_status(&[]));
    assert_eq!(trials(&here, "a.edf", CUES), ["1.5 7", "5.5 9"]);
    here.write("a.edf", with_status(&[(2.0, 0.0, "left")]));
    assert_eq!(trials(&here, "a.edf", CUES), ["2.5 left"]);
    let listing = CUES.replace('}', ", labels = { foot = ['9'], left = [] } }");
    assert_eq!(trials(&here, "a.edf", &listing), ["2.5 left", "5.5 foot"]);
}

#[test]
fn no_trial_reaches_into_a_bad_span_or_across_a_splice() {
    let cues = [0.0, 4.0, 8.0, 12.0, 16.0].map(|onset| (onset, 0.0, "cue"));
    // The first cue is in a bad span, and its window is not.
    let gaps = [(0.0, 0.4, "BAD_blink"), (6.0, 1.0, "bad movement"), (13.0, 0.0, "EDGE boundary")];
    let here = Scratch::new();
    here.write("own.edf", file(&[channel("Cz", 20)], &[&cues[..], &gaps].concat()));
    here.write("apart.edf", file(&[channel("Cz", 20)], &gaps[..1]));
    let rows = cues
        .iter()
        .chain(&gaps[1..])
        .map(|(onset, duration, text)| format!("{onset},{duration},{text}\n"));
    here.write("apart-events.csv", "onset,duration,label\n".to_owned() + &String::from_iter(rows));
    for name in ["own.edf", "apart.edf"] {
        assert_eq!(trials(&here, name, CUES), ["0.5 cue", "8.5 cue", "16.5 cue"], "{name}");
    }
}

#[test]
fn a_class_may_start_with_the_same_letters_as_a_gap() {
    let here = Scratch::new();
    let classes = [(0.0, 2.0, "good"), (2.0, 2.0, "bad"), (4.0, 2.0, "badminton")];
    here.write("a.edf", file(&[channel("Cz", 6)], &classes));
    assert_eq!(windows(&here, "a.edf", 2), ["0 good", "2 bad", "4 badminton"]);

    // The user's list comes before any guess.
    here.write("b.edf", file(&[channel("Cz", 4)], &[(0.0, 2.0, "centre"), (2.0, 2.0, "edge")]));
    assert_eq!(windows(&here, "b.edf", 2), ["0 centre"]);
    let listing =
        "segments = { kind = 'windows', seconds = 2, labels = { centre = [], edge = [] } }";
    assert_eq!(trials(&here, "b.edf", listing), ["0 centre", "2 edge"]);
}

#[test]
fn stages_with_no_duration_last_until_the_next_and_cues_do_not() {
    let here = Scratch::new();
    here.write(
        "a.edf",
        file(&[channel("Cz", 120)], &[(0.0, 0.0, "W"), (30.0, 0.0, "N2"), (90.0, 0.0, "R")]),
    );
    here.write("b.edf", file(&[channel("Cz", 120)], &[]));
    here.write("b-events.csv", "onset,duration,label\n0,0,W\n30,0,N2\n90,0,R\n");
    for name in ["a.edf", "b.edf"] {
        assert_eq!(windows(&here, name, 30), ["0 W", "30 N2", "60 N2", "90 R"], "{name}");
    }
    let mixed = [(0.0, 0.0, "Wake"), (30.0, 0.0, "Stage 2"), (45.0, 0.0, "1"), (90.0, 0.0, "REM")];
    here.write("a.edf", file(&[channel("Cz", 120)], &mixed));
    assert_eq!(windows(&here, "a.edf", 30), ["0 Wake", "30 Stage 2", "60 Stage 2", "90 REM"]);
    here.write(
        "c.edf",
        file(&[channel("Cz", 12)], &[(1.0, 0.0, "S1"), (5.0, 0.0, "S2"), (9.0, 0.0, "R")]),
    );
    assert_eq!(windows(&here, "c.edf", 6), ["0 ", "6 "]);
}

#[test]
fn a_lack_of_labels_is_told_by_its_cause() {
    let here = Scratch::new();
    here.write("none.edf", file(&[channel("Cz", 12)], &[]));
    here.write("short.edf", file(&[channel("Cz", 12)], &[(0.0, 3.0, "a"), (6.0, 3.0, "b")]));
    here.write("instants.edf", with_status(&[]));
    let windows = "segments = { kind = 'windows', seconds = 5 }";
    for (name, segments, cause) in [
        ("none.edf", CUES, "no cues"),
        ("short.edf", windows, "no window of 5 s fits"),
        ("instants.edf", windows, "no duration"),
    ] {
        let recipe = parsed(&format!("{segments}{TIME}"));
        assert_refused(
            open(&here, name).dataset_for(Purpose::Learn, &recipe, NO_PROGRESS),
            &[name, cause],
        );
    }
}

#[test]
fn bids_has_its_class_in_trial_type_and_an_event_needs_an_onset() {
    let here = Scratch::new();
    here.write("sub-1_eeg.edf", file(&[channel("Cz", 4)], &[]));
    let events = "onset\tduration\ttrial_type\tlabel\n0\t2\tgo\tcat\nn/a\t2\tstop\tdog\n";
    here.write("sub-1_events.tsv", events);
    assert_eq!(windows(&here, "sub-1_eeg.edf", 2), ["0 go"]);
    here.write("sub-1_events.tsv", events.replace("n/a", ""));
    assert!(
        summary(&here, "sub-1_eeg.edf").unreadable[0].cause.contains("line 3, column 1 (onset)")
    );
}

#[test]
fn a_text_grid_labels_its_recording_in_either_form() {
    let here = Scratch::new();
    here.write("a.edf", file(&[channel("Cz", 6)], &[]));
    let start = "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n";
    let long = "xmin = 0\nxmax = 6\ntiers? <exists>\nsize = 1\nitem []:\n item [1]:\n class = \"IntervalTier\"\n \
        name = \"mood\"\n xmin = 0\n xmax = 6\n intervals: size = 2\n intervals [1]:\n xmin = 0\n xmax = 4\n \
        text = \"\"\n intervals [2]:\n xmin = 4\n xmax = 6\n text = \"a \"\"b\"\"\"\n";
    let short = "0 6 <exists> 2 ! 2 tiers\n\"TextTier\" \"taps\" 0 6 1 1.5 \"tap\"\n\"IntervalTier\" \"Label\" 0 6 1 4 6 \"a \"\"b\"\"\"";
    for form in [long, short] {
        here.write("a.TextGrid", format!("{start}{form}"));
        assert_eq!(windows(&here, "a.edf", 2), ["4 a \"b\""]);
    }
    here.write("a.TextGrid", format!("{start}{}", short.replace("Label", "words")));
    let recipe = parsed(&format!("segments = {{ kind = 'windows' }}{TIME}"));
    assert_refused(open(&here, "a.edf").dataset(&recipe), &["a.TextGrid", "taps, words"]);
}

#[test]
fn nsrr_annotations_are_found_in_their_own_folder() {
    let event = |concept: &str, start: u32, duration: u32| {
        format!(
            "<ScoredEvent><EventType/><EventConcept>{concept}</EventConcept><Start>{start}.0</Start><Duration>{duration}</Duration></ScoredEvent>"
        )
    };
    let events = [
        event("Recording Start Time", 0, 90),
        event("Wake|0", 0, 30),
        event("Stage 2 sleep|2", 30, 60),
    ];
    let nsrr = format!(
        "<?xml version=\"1.0\"?>\n<PSGAnnotation><ScoredEvents>{}</ScoredEvents></PSGAnnotation>",
        events.concat()
    );
    let stages = [0, 2, 2].map(|code| format!("<SleepStage>{code}</SleepStage>")).concat();
    let profusion = format!(
        "<CMPStudyConfig><EpochLength>30</EpochLength><SleepStages>{stages}</SleepStages></CMPStudyConfig>"
    );
    for (ending, xml) in [("nsrr", nsrr), ("profusion", profusion)] {
        let here = Scratch::new();
        here.write("in/edfs/night-1.edf", file(&[channel("Cz", 90)], &[]));
        here.write(&format!("in/annotations/night-1-{ending}.xml"), xml);
        assert_eq!(windows(&here, "in", 30), ["0 Wake", "30 Stage 2 sleep", "60 Stage 2 sleep"]);
        assert_eq!(names(&summary(&here, "in").annotations), ["Stage 2 sleep", "Wake"]);
    }
}

/// BrainVision with a pause of 30 s after its first 4 s. Each sample holds its own second.
fn write_paused(here: &Scratch) {
    let header = "[Common Infos]\nDataFile=p.eeg\nMarkerFile=p.vmrk\nNumberOfChannels=1\nSamplingInterval=10000\n[Channel Infos]\nCh1=Cz,,1,uV";
    here.write("p.vhdr", header);
    here.write(
        "p.eeg",
        Vec::from_iter(channel("Cz", 8).values.iter().flat_map(|x| x.to_le_bytes())),
    );
    here.write("p.vmrk", "[Marker Infos]\nMk1=New Segment,,1,1,0,20200101100000000000\nMk2=New Segment,,401,1,0,20200101100034000000");
}

#[test]
fn a_brainvision_pause_is_a_splice_that_only_times_of_day_count() {
    let here = Scratch::new();
    write_paused(&here);
    assert_eq!(windows(&here, "p.vhdr", 3), ["0 ", "4 "]);
    for events in ["start,end,label\n6,8,a", "start,end,label\n10:00:36,10:00:38,a"] {
        here.write("p-events.csv", events);
        assert_eq!(windows(&here, "p.vhdr", 2), ["6 a"], "{events}");
    }
}

/// Forty seconds at 10 Hz, whose values are the seconds since 10:00 in UTC on the first of 2020.
fn stamped(stamp: impl Fn(f64) -> String) -> String {
    let row =
        |tenths: u32| format!("{},{}\n", stamp(f64::from(tenths) / 10.0), f64::from(tenths) / 10.0);
    "time,x\n".to_owned() + &String::from_iter((0..400).map(row))
}

const FUSED: &str = "segments = { kind = 'windows', seconds = 2 }
    modalities.a.features = [{ kind = 'time' }]
    modalities.b.features = [{ kind = 'time' }]";

#[test]
fn modalities_keep_step_across_pauses_and_zones() {
    let here = Scratch::new();
    write_paused(&here);
    here.write("utc.csv", stamped(|seconds| format!("{:.1}", 1_577_872_800.0 + seconds)));
    here.write("zoned.csv", stamped(|seconds| format!("2020-01-01T11:00:{seconds:04.1}+01:00")));
    let means_of_b = |files: &str| {
        here.write("study.csv", format!("a,b\n{files}\n"));
        let table = open(&here, "study.csv").dataset(&parsed(FUSED)).unwrap().table;
        let column = |start: &str| {
            table
                .columns()
                .iter()
                .position(|name| name.starts_with(start) && name.ends_with("time.mean"))
                .unwrap()
        };
        let values = table.values();
        let shared = values
            .rows()
            .into_iter()
            .filter(|row| row[column("a:")].is_finite())
            .map(|row| row[column("b:")].round());
        Vec::from_iter(shared)
    };
    assert_eq!(means_of_b("p.vhdr,utc.csv"), [1.0, 3.0, 35.0, 37.0]);
    assert_eq!(means_of_b("zoned.csv,utc.csv").len(), 20);
}

#[test]
fn a_delay_that_could_be_a_time_zone_is_refused_until_the_manifest_settles_it() {
    let here = Scratch::new();
    let two_hours = |stamp: &dyn Fn(u32) -> String| {
        "time,x\n".to_owned()
            + &String::from_iter((0..7200).map(|n| format!("{},{}\n", stamp(n), n * n % 97)))
    };
    here.write("utc.csv", two_hours(&|n| (1_577_872_800 + n).to_string()));
    here.write(
        "local.csv",
        two_hours(&|n| format!("2020-01-01 {}:{:02}:{:02}", 11 + n / 3600, n / 60 % 60, n % 60)),
    );
    let recipe = parsed(&FUSED.replace("seconds = 2", "seconds = 600"));
    here.write("study.csv", "a,b\nutc.csv,local.csv\n");
    assert_refused(open(&here, "study.csv").dataset(&recipe), &["60 minutes", "utc_offset"]);
    here.write("study.csv", "a,b,utc_offset\nutc.csv,local.csv,+01:00\n");
    assert_eq!(open(&here, "study.csv").dataset(&recipe).unwrap().table.ids().len(), 12);
}
