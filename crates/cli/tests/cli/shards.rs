use crate::workspace::Workspace;

#[test]
fn each_command_takes_shards_for_the_whole_table() {
    let here = Workspace::with_voices();
    let extract = |more: &str| {
        here.ok(&format!(
            "extract voices --recipe paper-entire --pattern {{label}}/{{subject}}_* {more}"
        ))
    };
    for more in
        ["-o all.csv", "--shard 1/3 -o 1.csv", "--shard 2/3 -o 2.npy", "--shard 0/3 -o 3.arff"]
    {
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
    here.fails("evaluate 1.csv 3.arff all.csv", 1, &["--shard"]);
    here.fails("extract voices --shard 4/3 -o t.csv", 2, &["I/N"]);
}
