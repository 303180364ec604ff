use crate::workspace::{Workspace, buzz};

#[test]
fn mixed_rates_name_the_options_that_settle_them() {
    let here = Workspace::new();
    here.wav("in/a.wav", 48_000, &buzz(150.0, 1, 48_000));
    here.wav("in/slow.wav", 16_000, &buzz(150.0, 3, 16_000));
    let extract = "extract in --recipe paper-entire -o t.csv";
    here.fails(extract, 1, &["--resample 16000"]);
    let result = here.json(&format!("{extract} --resample 22050 --allow-upsample"));
    assert!(result["rows"] == 2 && result["rate"] == 22_050.0, "{result}");
    assert_eq!(result["columns"][0], "amp");
}

#[test]
fn an_input_is_never_overwritten() {
    let here = Workspace::with_voices();
    here.write("list.csv", "path\nvoices/low/s1_1.wav\n");
    here.fails("extract list.csv -o voices/../list.csv", 2, &["is an input"]);
    here.fails("extract list.csv -o table.xlsx", 2, &[".csv, .arff or .npy"]);
}
