use std::path::PathBuf;
use std::time::SystemTime;

use crate::workspace::{Workspace, buzz};

/// Each entry, with when it was written.
fn entries(here: &Workspace) -> Vec<(PathBuf, SystemTime)> {
    let files = here
        .path("cache")
        .read_dir()
        .unwrap()
        .flat_map(|folder| folder.unwrap().path().read_dir().unwrap());
    let mut files: Vec<_> = files
        .flatten()
        .map(|file| (file.path(), file.metadata().unwrap().modified().unwrap()))
        .collect();
    files.sort();
    files
}

#[track_caller]
fn check(here: &Workspace, arguments: &str, count: usize) {
    here.ok(&format!("extract {arguments} -o plain.csv"));
    here.ok(&format!("extract {arguments} -o cached.csv --cache cache"));
    assert!(here.read("plain.csv") == here.read("cached.csv"));
    assert_eq!(entries(here).len(), count);
}

#[test]
fn entries_are_reused_and_never_change_a_result() {
    let here = Workspace::with_voices();
    check(&here, "voices", 24);
    let first = entries(&here);
    std::fs::rename(here.path("voices/low"), here.path("voices/deep")).unwrap();
    check(&here, "voices --classifier svm", 24);
    assert_eq!(entries(&here), first);

    // Missing, as after an interruption; cut off; altered; and another recording's.
    let bytes = |index: usize| std::fs::read(&first[index].0).unwrap();
    std::fs::remove_file(&first[0].0).unwrap();
    let altered =
        [&bytes(2)[..32], String::from_utf8_lossy(&bytes(2)[32..]).replace('3', "4").as_bytes()]
            .concat();
    for (index, contents) in [(1, bytes(1)[..90].to_vec()), (2, altered), (3, bytes(4))] {
        std::fs::write(&first[index].0, contents).unwrap();
    }
    check(&here, "voices", 24);
    assert_eq!(entries(&here)[4..], first[4..]);

    here.wav("voices/deep/s1_1.wav", 8000, &buzz(95.0, 1, 8000));
    check(&here, "voices", 25);
    check(&here, "voices --features speech:pitch_floor=70", 49);
}

#[test]
fn a_record_is_keyed_by_its_signal_file_and_a_text_by_its_rate() {
    let here = Workspace::new();
    here.write("r.hea", "r 1 100\nr.dat 80\n");
    here.write("s.txt", "1\n5\n2\n7\n3\n");
    for (count, data) in [(1, "abcdba"), (2, "abcdbz")] {
        here.write("r.dat", data);
        check(&here, "r.hea --features time", count);
    }
    check(&here, "s.txt --features time --rate 10", 3);
    check(&here, "s.txt --features time --rate 20", 4);
    here.fails("extract r.hea -o t.csv --cache s.txt", 1, &["s.txt: cannot be written"]);
}
