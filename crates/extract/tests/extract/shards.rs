//! A corpus that is extracted in parts.

use extract::{Input, Options};
use learn_core::Code;
use tests::Scratch;

use crate::common::{assert_refused, built_in, open, open_with};

fn options(shard: Option<&str>) -> Options {
    Options {
        pattern: Some("{label}/{subject}_*".parse().unwrap()),
        shard: shard.map(|text| text.parse().unwrap()),
        ..Options::default()
    }
}

#[test]
fn shards_together_are_the_whole_table_and_strays_are_refused() {
    let here = Scratch::with_voices();
    let recipe = built_in("paper-entire");
    let extract = |options: &Options| open_with(&here, "voices", options).dataset(&recipe);
    for (name, options) in [
        ("all.csv", options(None)),
        ("1.csv", options(Some("1/3"))),
        ("2.npy", options(Some("2/3"))),
        ("3.arff", options(Some("0/3"))),
        ("quarter.csv", options(Some("2/4"))),
        ("slow.csv", Options { resample: Some(4000.0), ..options(Some("2/3")) }),
    ] {
        extract(&options).unwrap().save(here.path(name)).unwrap();
    }
    let join = |names: &[&str]| {
        let paths = Vec::from_iter(names.iter().map(|name| here.path(name)));
        Input::open_all(&paths, &Options::default())?.dataset(&recipe)
    };
    let joined = join(&["2.npy", "1.csv", "3.arff"]).unwrap();
    let whole = join(&["all.csv"]).unwrap();
    assert_eq!((&joined.table, &joined.origin), (&whole.table, &whole.origin));
    joined.save(here.path("joined.csv")).unwrap();
    assert_eq!(here.read("joined.csv"), here.read("all.csv"));

    let alone = open(&here, "2.npy").dataset(&recipe).unwrap();
    assert!(alone.notes().iter().any(|note| note.code == Code::Table));
    for (other, expected) in [
        ("slow.csv", "other settings"),
        ("quarter.csv", "another number"),
        ("1.csv", "twice"),
        ("all.csv", "must all be shards"),
        ("voices", "manifest"),
    ] {
        assert_refused(join(&["1.csv", "3.arff", other]), &[expected]);
    }
    assert_refused(join(&["1.csv", "3.arff"]), &["missing: 2/3"]);
    assert_refused(extract(&options(Some("1/30"))), &["24 recordings"]);
}
