//! What devices save beside their channels.

use dsp_core::Source;
use signal_io::{Channels, InMemory, Pipe, Recording};

fn open(text: &str, channels: Channels<'_>, rate: Option<f64>) -> Result<Recording, String> {
    Recording::open(InMemory::file("a.txt", text.into()), channels, rate)
        .map_err(|error| error.to_string())
}

fn rows(row: impl Fn(u32, u32) -> String) -> String {
    (0..300).map(|n| row(n, n * n % 97) + "\n").collect()
}

#[track_caller]
fn described(text: &str, rate: Option<f64>) -> String {
    let recording = open(text, Channels::Separate, rate).unwrap();
    let names = Vec::from_iter(recording.channels.iter().map(|channel| &*channel.info().name));
    format!("{} at {}", names.join(" "), recording.channels[0].rate())
}

#[test]
fn only_the_ports_that_a_device_counts_are_channels() {
    let board = "%Number of channels = 2\n%Sample Rate = 250 Hz\nSample Index, EXG0, EXG1, Accel0, Not Used, Not Used\n".to_owned()
        + &rows(|n, x| format!("{},{x},-{x},0.{x},0,0", n % 256));
    assert_eq!(described(&board, None), "EXG0 EXG1 at 250");
    assert!(open(&board, Channels::Named(&["Accel0".into()]), None).is_ok());

    let device = r#"{"sampling rate": 100, "column": ["nSeq", "I1", "O1", "A1"]}"#;
    let two = format!("# {{\"A\": {device}, \"B\": {device}}}\n# EndOfHeader\n")
        + &rows(|n, x| format!("{0}\t0\t0\t{x}\t{0}\t0\t0\t1{x}\t", n % 16));
    assert_eq!(described(&two, None), "A1 A1-2 at 100");

    let packets = "LocalTimestamp,DeviceTimestamp,PacketNumber,DataLength,TypeTag,EA\n".to_owned()
        + &rows(|n, x| {
            format!(
                "{:.6},{:.3},{},2,EA,{x}",
                1.7e9 + f64::from(n) / 15.0,
                f64::from(n) / 0.015,
                n / 2 * 15
            )
        });
    assert_eq!(described(&packets, None), "EA at 15");

    let wristband = "2021-06-01 09:30:00\n4.0\n".to_owned() + &rows(|_, x| format!("2.{x}"));
    assert_eq!(described(&wristband, None), "ch1 at 4");
}

#[test]
fn two_faces_are_not_one_signal() {
    let faces = "frame, face_id, timestamp, confidence, success, AU06_r\n".to_owned()
        + &rows(|n, x| {
            format!("{}, {}, {:.3}, 0.98, 1, {x}", n / 2, n % 2, f64::from(n / 2) / 30.0)
        });
    assert!(open(&faces, Channels::Separate, None).unwrap_err().contains("`face_id`"));
}

#[test]
fn cells_may_name_their_columns() {
    for separator in [",", " ", "\t", ", "] {
        let plotted = rows(|_, x| format!("emg1:{x}{separator}emg 2: -{x}.5"));
        assert_eq!(described(&plotted, Some(200.0)), "emg1 emg 2 at 200");
        let opened_within_a_row = std::io::Cursor::new(plotted[7..].to_owned());
        let pipe = Pipe::open(opened_within_a_row, None, Some(200.0)).unwrap();
        assert_eq!(pipe.header.names(), ["emg1", "emg 2"]);
    }
}

#[test]
fn a_marker_column_gives_an_event_wherever_its_code_rises() {
    let events = |markers: [&str; 8]| {
        let marker = |n: u32| markers.get(n as usize).copied().unwrap_or("");
        let text = "time,Cz,Marker\n".to_owned()
            + &rows(|n, x| format!("{:.2},{x},{}", f64::from(n) / 100.0, marker(n)));
        let found = open(&text, Channels::Separate, None).unwrap().annotations;
        Vec::from_iter(found.iter().map(|event| format!("{} {}", event.onset, event.text)))
    };
    assert_eq!(events(["5", "0", "2", "2", "3.0", "1", "0", "1"]), ["0.02 2", "0.04 3", "0.07 1"]);
    assert_eq!(
        events(["", "left", "left", "", "right", "left", "", ""]),
        ["0.01 left", "0.04 right", "0.05 left"]
    );
    assert_eq!(events(["go", "", "1", "-1", "0", "", "", ""]), ["0 go", "0.02 1", "0.03 -1"]);
    assert_eq!(events(["0", "0.4", "2.5", "0.1", "3.3", "0", "0", "0"]), [""; 0]);
}
