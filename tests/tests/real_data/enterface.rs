//! The real download's listing, with all its quirks.

use pipeline::{Input, Options};

#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_listing_gives_the_papers_counts() {
    let folder = tempfile::tempdir().unwrap();
    let listing = std::fs::read_to_string(tests::data("enterface/paths.tsv")).unwrap();
    for line in listing.lines().skip(1) {
        let path = folder.path().join("enterface database").join(line.split('\t').next().unwrap());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    let summary =
        Input::open(folder.path(), &Options::default()).unwrap().inspect(&|_, _| {}).unwrap();
    assert_eq!((summary.recordings, summary.subjects.len()), (1293, 44));
    assert!(summary.classes.iter().map(|class| class.count).eq([216, 216, 216, 213, 216, 216]));
}
