//! Brain–computer interfaces on real recordings.

use std::process::Command;

use crate::clinic::{items, number};
use crate::live::piped;
use crate::real_data::run;
use crate::workspace::Workspace;

#[test]
#[ignore = "needs BISPEC_DATA"]
fn each_interface_is_decoded_from_its_files() {
    let here = Workspace::new();
    let imagery = "@imagery-2b/manifest.csv --recipe imagery --adapt=20";
    let cases = [
        ("@ssvep/manifest.csv --recipe ssvep --cv loso".to_owned(), "/uar", 0.83),
        ("@p300.zip --recipe erp --cv within:5".into(), "/unweighted/roc_area", 0.70),
        (format!("{imagery} --cv loso"), "/uar", 0.72),
        (format!("{imagery} --cv sessions"), "/uar", 0.75),
    ];
    for (arguments, score, least) in cases {
        let result = run(&here, &format!("evaluate {arguments}"));
        let score = number(result.pointer(score).unwrap());
        println!("{arguments}: {score}");
        assert!(score > least, "{arguments}: {score}");
    }
    let speller = run(&here, "evaluate @p300.zip --recipe erp --cv within:5 --average 10");
    assert!(number(&speller["averaged"]["uar"]) > 0.75, "{}", speller["averaged"]);
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_live_oddball_is_decided_as_its_file_is() {
    let here = Workspace::new();
    tests::output(Command::new("unzip").arg(tests::data("p300.zip")).arg("-d").arg(here.path("")));
    here.ok("train s1 --recipe erp -o model.json");
    let (mut cues, mut same) = (0, 0);
    for run in 1..=5 {
        let name = format!("s2/day1-run{run}.csv");
        let file = here.json(&format!("predict model.json {name}"));
        let live = piped(&here, "--rate 256", here.read(&name).as_bytes(), 700);
        let has = |row: &&serde_json::Value| {
            live.iter().any(|ours| ours["time"] == row["time"] && ours["label"] == row["label"])
        };
        cues += items(&file).len();
        same += items(&file).iter().filter(has).count();
    }
    println!("{same} of {cues} agree");
    assert!(cues > 900 && 100 * same >= 99 * cues);
}
