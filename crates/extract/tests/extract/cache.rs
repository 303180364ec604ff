//! Features that are kept between runs.

use std::path::PathBuf;
use std::time::SystemTime;

use extract::{Input, Options};
use recipe::Recipe;
use tests::{Scratch, buzz};

use crate::common::{assert_refused, at_rate, built_in, open, open_with, parsed, with_features};

/// Each entry, with when it was written.
fn entries(here: &Scratch) -> Vec<(PathBuf, SystemTime)> {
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

/// Expects the same table with the cache as without, and then `count` entries.
#[track_caller]
fn check(here: &Scratch, mut input: Input, recipe: &Recipe, count: usize) {
    let plain = input.dataset(recipe).unwrap();
    input.options.cache = Some(here.path("cache"));
    assert!(input.dataset(recipe).unwrap().table == plain.table);
    assert_eq!(entries(here).len(), count);
}

#[test]
fn entries_are_reused_and_never_change_a_result() {
    let here = Scratch::with_voices();
    let voices = || open(&here, "voices");
    let speech = built_in("speech");
    check(&here, voices(), &speech, 24);
    let first = entries(&here);
    std::fs::rename(here.path("voices/low"), here.path("voices/deep")).unwrap();
    check(&here, voices(), &speech.clone().with_classifier("svm").unwrap(), 24);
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
    check(&here, voices(), &speech, 24);
    assert_eq!(entries(&here)[4..], first[4..]);

    here.wav("voices/deep/s1_1.wav", 8000, &buzz(95.0, 1, 8000));
    check(&here, voices(), &speech, 25);
    check(&here, voices(), &with_features(speech, "speech:pitch_floor=70"), 49);
}

#[test]
fn a_record_is_keyed_by_its_signal_file_and_a_text_by_its_rate() {
    let here = Scratch::new();
    let time = with_features(built_in("classic"), "time");
    here.write("r.hea", "r 1 100\nr.dat 80\n");
    here.write("s.txt", "1\n5\n2\n7\n3\n");
    for (count, data) in [(1, "abcdba"), (2, "abcdbz")] {
        here.write("r.dat", data);
        check(&here, open(&here, "r.hea"), &time, count);
    }
    check(&here, open_with(&here, "s.txt", &at_rate(10.0)), &time, 3);
    check(&here, open_with(&here, "s.txt", &at_rate(20.0)), &time, 4);
    let in_a_file = Options { cache: Some(here.path("s.txt")), ..Options::default() };
    assert_refused(
        open_with(&here, "r.hea", &in_a_file).dataset(&time),
        &["s.txt: cannot be written"],
    );
}

#[test]
fn a_trial_is_measured_again_when_its_label_is_corrected() {
    let here = Scratch::new();
    here.wav("trial.wav", 8000, &buzz(100.0, 1, 8000));
    let recipe = parsed(
        "[segments]\nkind = 'events'\nbefore = 0\nafter = 0.25\nlabels = { left = ['1'], right = ['2'] }\n\
         [[features]]\nkind = 'time'",
    );
    for (count, label) in [(1, "1"), (2, "2")] {
        here.write("list.csv", format!("path,label\ntrial.wav,{label}\n"));
        check(&here, open(&here, "list.csv"), &recipe, count);
    }
}
