use crate::workspace::{Workspace, codes};

#[test]
fn shards_together_are_the_whole_table_and_strays_are_refused() {
    let here = Workspace::with_voices();
    let extract = |more: &str| {
        here.ok(&format!(
            "extract voices --recipe paper-entire --pattern {{label}}/{{subject}}_* {more}"
        ))
    };
    for more in [
        "-o all.csv",
        "--shard 1/3 -o 1.csv",
        "--shard 2/3 -o 2.npy",
        "--shard 0/3 -o 3.arff",
        "--shard 2/4 -o quarter.csv",
        "--shard 2/3 --resample 4000 -o slow.csv",
    ] {
        extract(more);
    }
    for (command, more) in [("evaluate", ""), ("cluster", "--classes low"), ("audit", "")] {
        assert_eq!(
            here.json(&format!("{command} 3.arff 1.csv 2.npy {more}")),
            here.json(&format!("{command} all.csv {more}"))
        );
    }
    here.ok("extract 2.npy 1.csv 3.arff -o joined.csv");
    assert_eq!(here.read("joined.csv"), here.read("all.csv"));
    assert!(codes(&here.json("evaluate 2.npy")).contains(&"table"));
    let cases = [
        ("slow.csv", "other settings"),
        ("quarter.csv", "another number"),
        ("1.csv", "twice"),
        ("", "missing: 2/3"),
        ("all.csv", "--shard"),
        ("voices", "manifest"),
    ];
    for (other, expected) in cases {
        here.fails(&format!("evaluate 1.csv 3.arff {other}"), 1, &[expected]);
    }
    here.fails("extract voices --shard 4/3 -o t.csv", 2, &["I/N"]);
    here.fails("extract voices --shard 1/30 -o t.csv", 1, &["24 recordings"]);
}
