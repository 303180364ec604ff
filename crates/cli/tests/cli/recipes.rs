use crate::workspace::Workspace;

#[test]
fn a_mistake_in_a_recipe_is_located_and_corrected() {
    let here = Workspace::with_voices();
    let set = "[[features]]\nkind = 'bispectrum'\n";
    let cases = [
        ("[signl]\n".to_owned(), "line 1, column 2: unknown key `signl`; did you mean `signal`?"),
        (
            format!("{set}  overlapp = 0.5\n"),
            "line 3, column 3: unknown key `overlapp`; did you mean `overlap`?",
        ),
        (
            format!("{set}[features.voicing]\nrange = 3\n"),
            "line 4, column 1: unknown key `range`; did you mean `range_db`?",
        ),
        (
            format!("{set}frames = 'voice'\n"),
            "line 3, column 1: unknown name `voice`; did you mean `voiced`?",
        ),
        (
            "[classifier]\nk = 2\nkind = 'kn'\n".into(),
            "line 3, column 1: unknown name `kn`; did you mean `knn`?",
        ),
        ("[classifier]\nkind = 'knn'\nk = 'two'\n".into(), "line 3, column 1: invalid type"),
        (
            "[search]\nclassifier.cc = [1]\n".into(),
            "line 2, column 12: unknown key `cc`; did you mean `c`?",
        ),
        (
            "[search]\npca.components = [1]\n".into(),
            "line 2, column 1: the recipe has no part `pca`",
        ),
        (format!("a = {}", "[".repeat(10_000)), "recurs"),
        ("#".repeat(2 << 20), "limit of 1048576 bytes"),
        (format!("{set}overlap = 1\n"), "overlap is 1, but must be from 0 to below 1"),
        (format!("{set}frame_seconds = 60\n"), "must be 4 to 16384"),
    ];
    for (text, expected) in cases {
        here.write("r.toml", text);
        here.fails("evaluate voices --recipe r.toml", 1, &["r.toml: ", expected]);
    }
    here.fails("evaluate voices --recipe paper-voice", 2, &["did you mean `paper-voiced`"]);
    here.fails("evaluate voices --classifier knn:kk=3", 2, &["did you mean `k`"]);
}

#[test]
fn a_recipe_saved_by_notepad_is_the_built_in_one() {
    let here = Workspace::with_voices();
    let text = "\u{feff}[[features]]\r\nkind = \"bispectrum\"\r\nframes = \"voiced\"\r\n";
    here.write("r.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    here.ok("extract voices --recipe r.toml -o a.csv");
    here.ok("extract voices --recipe paper-voiced -o b.csv");
    assert_eq!(here.read("a.csv"), here.read("b.csv"));
}

#[test]
fn every_built_in_recipe_prints_as_a_file_that_means_the_same() {
    let here = Workspace::new();
    for recipe in here.json("recipe").as_array().unwrap() {
        let command = format!("recipe {}", recipe["name"].as_str().unwrap());
        here.write("commented.toml", here.ok(&command));
        here.write("spelled-out.toml", here.ok("recipe commented.toml"));
        assert_eq!(here.json("recipe spelled-out.toml"), here.json(&command));
    }
}
