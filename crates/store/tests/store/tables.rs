//! Our tables read back exactly, and other tools' tables are understood.

use learn_core::{Categories, FeatureTable};
use ndarray::array;
use store::{StoredTable, read_table, write_table};

fn awkward() -> FeatureTable {
    let ids = ["a b/é,\"1\".wav", "=cmd|x;=2", "back\\slash's 100%"].map(String::from).to_vec();
    let values = array![[0.1 + 0.2, -1e-300], [1.675e15, 0.0], [-0.0, f64::MIN_POSITIVE]];
    FeatureTable::new(ids, vec!["amp".into(), "+a {b}".into()], values)
        .and_then(|table| table.with_labels(Categories::new(["<b>x</b>", "=1+1", "'@a"])))
        .and_then(|table| table.with_subjects(Categories::new(["01", "", "-2"])))
        .unwrap()
}

fn read(name: &str, text: &str) -> Result<StoredTable<()>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    read_table(folder.path().join(name)).map_err(|error| error.to_string())
}

#[test]
fn every_format_reads_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.csv", "t.ARFF", "t.npy"] {
        let path = folder.path().join(name);
        write_table(&path, &awkward(), &7).unwrap();
        let stored = read_table(&path).unwrap();
        assert_eq!((stored.table, stored.origin, stored.notes), (awkward(), Some(7), vec![]));
    }
    assert!(std::fs::read_to_string(folder.path().join("t.csv")).unwrap().contains("'=1+1"));
}

#[test]
fn a_companion_never_describes_other_values() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.csv", "t.npy"] {
        let path = folder.path().join(name);
        let other = folder.path().join("other").join(name);
        write_table(&path, &awkward(), &7).unwrap();
        write_table(&other, &awkward().filter(|row| row > 0), &8).unwrap();
        std::fs::copy(&other, &path).unwrap();
        match read_table::<i32>(&path) {
            Ok(stored) => {
                assert!(stored.origin.is_none() && stored.notes[0].message.contains("changed"))
            }
            Err(error) => assert!(name == "t.npy" && error.to_string().contains("other values")),
        }
    }
}

#[test]
fn other_tools_tables_keep_bookkeeping_out_of_the_features() {
    let arff = "@RELATION x\n@attribute name string\n@attribute frameTime numeric\n\
                @attribute 'f [0]' REAL % note\n@attribute kind {a,b}\n@data\n";
    let cases = [
        (
            "pandas.csv",
            ",file,start,f [0],sex,Class\n0,x,0 days,1.5,f,a\n1,y,0 days,0,m,b\n".into(),
        ),
        ("smile.csv", "name;frameTime;f [0];class\n'x';0;1.5e+00;a\n'y';0;0;b\n".into()),
        ("dense.arff", format!("{arff}'x',0,1.5,a\n\n\"y\" 0 0 b\n")),
        ("sparse.arff", format!("{arff}{{0 x, 2 1.5}}\n{{0 y,3 b}}\n")),
    ];
    for (name, text) in cases {
        let StoredTable { table, notes, .. } = read(name, &text).unwrap();
        assert_eq!(table.values(), array![[1.5], [0.0]], "{name}");
        assert_eq!(
            (table.ids(), table.columns()),
            (&["x".into(), "y".into()][..], &["f [0]".into()][..])
        );
        assert!(table.labels().unwrap().rows().eq(["a", "b"]) && notes.len() == 1, "{name}");
    }
}

#[test]
fn faults_name_the_file_line_and_column() {
    let arff = "@relation x\n@attribute f numeric\n@attribute class {a}\n@data\n";
    let cases = [
        ("t.csv", "id,label,f\na,x,1\nb,x,1o\n".into(), "t.csv: line 3, column 3 (f): `1o`"),
        ("t.csv", "id,f,f\na,1,2\n".into(), "line 1, column 3 (f): an earlier column"),
        ("t.csv", "id,label,f\n".into(), "no rows of numbers"),
        ("t.arff", format!("{arff}1,a\nx,a\n"), "line 6, column 1 (f): `x`"),
        ("t.arff", format!("{arff}1,5,a\n"), "line 5: the row has 3 values"),
        ("t.arff", format!("{arff}{{9 1}}\n"), "no attribute 9"),
        ("t.npy", String::new(), "t.npy.bispec.json, which is missing"),
    ];
    for (name, text, expected) in cases {
        let message = read(name, &text).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
