//! What each channel is, as the user, the file and its sidecar say.

use extract::Options;
use tests::{EdfSignal, Scratch, assert_close};

use crate::common::{
    assert_refused, built_in, channel, file, measure, names, open, open_with, parsed, summary,
    values, with_channels,
};

fn measured_channels(here: &Scratch, input: &str, options: &Options) -> Vec<String> {
    let dataset = measure(&open_with(here, input, options), "time");
    let columns = dataset.table.columns().iter();
    let mut channels = Vec::from_iter(columns.map(|name| name.split('.').next().unwrap().into()));
    channels.dedup();
    channels
}

fn study(tables: &[(&str, &str)]) -> Scratch {
    let here = Scratch::new();
    let channels = ["C3", "Cz", "C4", "EXG1", "EXG2"].map(|name| channel(name, 4));
    for subject in ["sub-1", "sub-2"] {
        here.write(
            &format!("in/{subject}/eeg/{subject}_task-a_run-1_eeg.edf"),
            file(&channels, &[]),
        );
    }
    for (path, rows) in tables {
        here.write(&format!("in/{path}"), format!("name\ttype\tunits\tstatus\n{rows}"));
    }
    here
}

const TYPES: &str = "C3\tEEG\tuV\tgood\nCz\tEEG\tuV\tgood\nC4\tEEG\tuV\tn/a\nEXG1\tEMG\tuV\tgood\nEXG2\tTRIG\tn/a\tgood\n";

#[test]
fn a_sidecars_types_and_bad_marks_choose_the_channels_unless_the_user_does() {
    let own = TYPES.replace("Cz\tEEG\tuV\tgood", "Cz\tEEG\tuV\tbad");
    let here =
        study(&[("task-a_channels.tsv", TYPES), ("sub-2/eeg/sub-2_task-a_channels.tsv", &own)]);
    assert_eq!(measured_channels(&here, "in", &Options::default()), ["C3", "C4"]);
    assert_eq!(measured_channels(&here, "in", &with_channels(&["C**"])), ["C3", "C4"]);
    assert_eq!(measured_channels(&here, "in", &with_channels(&["Cz", "EXG1"])), ["Cz", "EXG1"]);
    let first = "in/sub-1/eeg/sub-1_task-a_run-1_eeg.edf";
    assert_eq!(measured_channels(&here, first, &Options::default()), ["C3", "Cz", "C4"]);
}

#[test]
fn a_channel_that_a_step_names_is_read_whatever_its_type() {
    let here = study(&[("task-a_channels.tsv", TYPES)]);
    let recipe =
        "prepare = [{ kind = 'reference', to = ['EXG1'] }]\nfeatures = [{ kind = 'time' }]";
    assert_eq!(open(&here, "in").dataset(&parsed(recipe)).unwrap().table.ids().len(), 2);
}

#[test]
fn a_study_with_no_channel_that_is_always_good_is_refused() {
    let here =
        study(&[("task-a_channels.tsv", &TYPES.replace("good", "bad").replace("n/a\n", "bad\n"))]);
    let outcome = open(&here, "in").dataset(&parsed("features = [{ kind = 'time' }]"));
    assert_refused(outcome, &["no channel is a good signal", "C3 (bad)"]);
}

#[test]
fn a_sidecar_gives_the_unit_that_a_file_lacks() {
    let here = Scratch::new();
    here.write("stated.edf", file(&[channel("Cz", 4)], &[]));
    here.write("sub-1_eeg.edf", file(&[EdfSignal { unit: "", ..channel("Cz", 4) }], &[]));
    here.write("sub-1_channels.tsv", "name\ttype\tunits\nCz\tEEG\tµV\n");
    assert_eq!(names(&summary(&here, "sub-1_eeg.edf").channel_names), ["Cz (100 Hz, V)"]);
    let [ours, stated] =
        ["sub-1_eeg.edf", "stated.edf"].map(|name| values(&measure(&open(&here, name), "time")));
    assert_close("features", ours.concat(), stated.concat(), 1e-9);
}

#[test]
fn a_derivation_is_worked_out_from_its_electrodes() {
    let here = Scratch::new();
    let [electrode, mastoid] = [channel("C3", 4), channel("EEG M2", 4)];
    let values_less = electrode.values.iter().zip(&mastoid.values).map(|(a, b)| a - b).collect();
    here.write(
        "stored.edf",
        file(&[EdfSignal { values: values_less, ..channel("C3-M2", 4) }], &[]),
    );
    here.write("apart.edf", file(&[mastoid, electrode], &[]));
    let of = |name| values(&measure(&open_with(&here, name, &with_channels(&["C3-M2"])), "time"));
    assert_close("features", of("apart.edf").concat(), of("stored.edf").concat(), 1e-9);
}

#[test]
fn a_recipe_may_ask_for_another_type_than_eeg() {
    let here = study(&[("task-a_channels.tsv", TYPES)]);
    let table = open(&here, "in").dataset(&built_in("emg")).unwrap().table;
    assert!(
        table.columns().iter().all(|name| name.contains("EXG1") || name == "balance.level"),
        "{:?}",
        table.columns()
    );
}
