use std::process::{Command, Stdio};

use serde_json::json;

use crate::workspace::{Workspace, buzz, codes};

/// A table whose labels are markup and a formula.
fn hostile() -> Workspace {
    let here = Workspace::new();
    let label = ["<script>document.title='run'</script>", "=1+1"];
    let row = |i: usize| {
        format!(
            "r{i},{},s{},{},{}\n",
            label[i % 2],
            i / 8,
            (i % 2) as f64 + (i * 7 % 11) as f64 / 20.0,
            i * i % 13
        )
    };
    here.write(
        "t.csv",
        "id,label,subject,<i>x,noise\n".to_owned() + &(0..48).map(row).collect::<String>(),
    );
    here
}

const SECTIONS: [&str; 11] = [
    "UAR 100.0% (95% interval",
    "chance is 50.0%",
    "Protocol (subjects:5)",
    ">Audit<",
    "Confusion matrix",
    ">ROC curves<",
    ">Subjects<",
    ">Feature importance<",
    "Scree plot",
    "PCA scatter",
    "with seed 0",
];

#[test]
fn a_report_is_whole_offline_and_keeps_text_as_text() {
    let here = hostile();
    let result = here.json("evaluate t.csv --report r.html --predictions p.csv --sensitivity 0.9");
    assert_eq!(result["importance"][0]["name"], "<i>x");
    assert_eq!(result["thresholds"]["=1+1"]["specificity"], 1.0);
    assert!(here.read("p.csv").contains(",'=1+1,'=1+1,"));
    here.ok("cluster t.csv --method hierarchical --report c.html");
    assert!(SECTIONS.iter().all(|section| here.read("r.html").contains(section)));
    assert!(here.read("c.html").contains("Dendrogram"));
    for page in ["r.html", "c.html"].map(|name| here.read(name)) {
        assert!(
            ["<script", "<i>", "src=", "href=", "NaN"].iter().all(|banned| !page.contains(banned))
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_draws_the_report() {
    let here = hostile();
    here.ok("evaluate t.csv --report r.html");
    let probe = "<script>document.body.dataset.drawn = \
                 [...document.querySelectorAll('svg')].filter(svg => svg.getBBox().width > 200).length</script>";
    here.write("probe.html", here.read("r.html") + probe);
    let mut browser = Command::new("chromium");
    browser.args(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
            .split(' '),
    );
    browser.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    if tests::output(Command::new("id").arg("-u")) == b"0\n" {
        browser.arg("--no-sandbox");
    }
    browser
        .arg(format!("--user-data-dir={}", here.path("profile").display()))
        .arg(here.path("probe.html"));
    let page = String::from_utf8(tests::output(&mut browser)).unwrap();
    assert!(SECTIONS.iter().all(|section| page.contains(section)));
    let charts = here.read("r.html").matches("<svg").count();
    assert!(
        charts >= 8 && page.contains(&format!("data-drawn=\"{charts}\"")),
        "of {charts} charts"
    );
    assert!(page.contains("<title>default with logistic on t.csv</title>"));
}

#[test]
fn several_classifiers_are_ranked_on_the_same_folds() {
    let result =
        hostile().json("evaluate t.csv --classifier knn:k=30,vote=equal,tree --classifier svm");
    let ranking = result["ranking"].as_array().unwrap();
    assert!(
        ranking.len() == 3 && ranking.is_sorted_by(|a, b| a["uar"].as_f64() >= b["uar"].as_f64())
    );
    assert_eq!(
        (&result["uar"], &ranking[2]["behind_best"]["p_value"].is_f64()),
        (&ranking[0]["uar"], &true)
    );
    assert!(codes(&result).contains(&"best-of-several"));
}

#[test]
fn clusters_follow_the_classes_and_an_odd_file_stands_out() {
    let here = Workspace::with_voices();
    let found = here.json("cluster voices --recipe paper-entire -k 2 -o clusters.csv");
    assert_eq!((&found["sizes"], &found["label_agreement"]), (&json!([12, 12]), &json!(1.0)));
    assert_eq!(here.read("clusters.csv").lines().count(), 25);
    here.wav("voices/low/odd.wav", 8000, &buzz(700.0, 1, 8000));
    assert_eq!(
        here.json("cluster voices --recipe paper-entire")["outliers"][0]["id"],
        "low/odd.wav"
    );
}

#[test]
fn every_kind_of_plot_is_drawn() {
    let here = Workspace::new();
    here.wav("a&b.wav", 8000, &[vec![0.0; 2000], buzz(150.0, 1, 8000)].concat());
    let kinds = [
        ("waveform", ">voiced<"),
        ("spectrum", "Power"),
        ("spectrogram", "dB"),
        ("wavelet", "db4 d1"),
        ("bispectrum", "f2 (Hz)"),
        ("bicoherence", "steady noise"),
    ];
    for (kind, text) in kinds {
        here.ok(&format!("plot a&b.wav --kind {kind} -o p.svg"));
        let svg = here.read("p.svg");
        assert!(
            svg.starts_with("<svg")
                && svg.contains(text)
                && svg.contains("a&amp;b")
                && !svg.contains("NaN"),
            "{kind}"
        );
    }
    here.fails("plot a&b.wav --start 9 -o p.svg", 1, &["nothing to draw"]);
}

#[test]
fn a_closed_pipe_is_a_quiet_success_and_nothing_is_drawn_off_a_terminal() {
    let here = Workspace::with_voices();
    for arguments in ["info voices", "completions zsh", "recipe classic"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            here.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}");
    }
}
