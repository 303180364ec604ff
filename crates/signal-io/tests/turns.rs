//! Files of turns, as diarisers, transcribers and people write them.

use signal_io::{InMemory, read_turns};

fn turns(name: &str, text: &str) -> Result<Vec<String>, String> {
    let listed =
        read_turns(&InMemory::file(name, text.into())).map_err(|cause| cause.to_string())?;
    let tell = |turn: &signal_io::ListedTurn| {
        format!("{} {}-{}", turn.speaker, turn.span.start, turn.span.end)
    };
    Ok(listed.iter().map(tell).collect())
}

fn grid(tiers: &[(&str, &str)]) -> String {
    let tier = |(name, intervals): &(&str, &str)| {
        format!("\"IntervalTier\" \"{name}\" 0 70 {}\n{intervals}\n", intervals.lines().count())
    };
    let body: String = tiers.iter().map(tier).collect();
    format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n0 70 <exists> {}\n{body}",
        tiers.len()
    )
}

#[test]
fn every_format_gives_the_same_turns() {
    let by_tier = grid(&[
        ("Dr Lee", "0 1.5 \"\"\n1.5 4 \"hello\""),
        ("Ann", "61 62.25 \"yes\""),
        ("words", "1 2 \"a\""),
    ]);
    let by_text = grid(&[("said", "1 2 \"a\""), ("Speaker", "1.5 4 \"Dr Lee\"\n61 62.25 \"Ann\"")]);
    let files = [
        (
            "a.rttm",
            ";; a comment\nSPKR-INFO my call 1 <NA> <NA> <NA> adult Ann\nSPEAKER my call 1 1.500 2.500 <NA> <NA> Dr Lee <NA> <NA>\r\n\nSPEAKER\tcall\t1\t61\t1.25\t<NA>\t<NA>\tAnn\t0.9\n",
        ),
        (
            "a.vtt",
            "\u{feff}WEBVTT\n\nNOTE a remark\n\n1\n00:01.500 --> 00:04.000 align:start\n<v.loud Dr Lee>Well: hello</v>\n\n00:00:05.000 --> 00:00:09.000\n[music]\n\n00:01:01.000 --> 00:01:02.250\n<v Ann>Yes\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.500 --> 00:04.000\nDr Lee: hello\nthere\n\n00:05.000 --> 00:09.000\n[music]\n\n01:01.000 --> 01:02.250\n[Ann]: yes\n",
        ),
        ("a.TextGrid", &by_tier),
        ("a.textgrid", &by_text),
        ("a.csv", "start,end,speaker,text\n1.5,4,Dr Lee,\"a, b\"\n61,62.25,Ann,yes\n"),
        ("a.csv", "Speaker;Onset;Duration\nDr Lee;1,5;2,5\nAnn;61;1,25\n"),
        ("a.tsv", "start_ms\tend_ms\tname\n1500\t4000\tDr Lee\n61000\t62250\tAnn\n"),
        ("a.csv", "start time,end time,speaker\n0:01.5,0:04,Dr Lee\n00:01:01,00:01:02.25,Ann\n"),
    ];
    for (name, text) in files {
        assert_eq!(
            turns(name, text),
            Ok(vec!["Dr Lee 1.5-4".into(), "Ann 61-62.25".into()]),
            "{text}"
        );
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let cases = [
        ("a.rttm", "\nSPEAKER call 1 1.5 2.5 <NA> <NA>", "line 2"),
        ("a.rttm", "SPEAKER call 1 1.5 -2 <NA> <NA> Ann <NA> <NA>", "end after it starts"),
        ("a.rttm", "SPEAKER call 1 NaN 2 <NA> <NA> Ann <NA> <NA>", "line 1"),
        ("a.vtt", "WEBVTT\n\n00:01.500 --> soon\n<v Ann>Yes", "line 3"),
        ("a.vtt", "WEBVTT\n\n00:01.500 --> 00:02.000\nYes", "no speaker"),
        ("a.csv", "start,end,speaker\n1,2,Ann\n4,3,Ann\n", "line 3"),
        ("a.csv", "start,end,speaker\n1,2,\n", "no speaker"),
        ("a.csv", "start,end\n1,2\n", "start,end,speaker"),
        (
            "a.srt",
            "1\n00:00:01,0 --> 00:00:02,0\nShe said: no\n\n2\n0:03 --> 0:04\nSo\n\n3\n0:05 --> 0:06\nYes",
            "most",
        ),
        ("a.json", "{}", ".rttm"),
    ];
    for (name, text, phrase) in cases {
        let message = turns(name, text).unwrap_err();
        assert!(message.contains(phrase), "{text}: {message}");
    }
}
