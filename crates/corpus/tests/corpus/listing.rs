//! Folders, zips and manifests, as they come from downloads and from people.

use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};

use corpus::{Corpus, Layout, Pattern};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

fn write_zip(path: &std::path::Path, files: &[&str], contents: &[u8], method: CompressionMethod) {
    let mut zip = ZipWriter::new(fs::File::create(path).unwrap());
    for name in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap();
}

fn summary(corpus: &Corpus) -> String {
    let name = |name: &Option<String>| name.clone().unwrap_or("-".into());
    let pairs = corpus.entries.iter().map(|e| format!("{}/{}", name(&e.label), name(&e.subject)));
    pairs.collect::<Vec<_>>().join(" ")
}

/// Lists `files` as a folder and as a zip, and expects `label/subject` for each recording.
#[track_caller]
fn check(files: &[&str], pattern: Option<&str>, layout: Layout, expected: &str) {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("corpus");
    let zip = home.path().join("corpus.ZIP");
    for name in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), "").unwrap();
    }
    write_zip(&zip, files, b"", CompressionMethod::Deflated);
    let pattern: Option<Pattern> = pattern.map(|text| text.parse().unwrap());
    for path in [folder, zip] {
        let corpus = Corpus::open(&path, pattern.as_ref()).unwrap();
        assert_eq!((corpus.layout, summary(&corpus).as_str()), (layout, expected));
    }
}

#[test]
fn enterface_is_read_from_its_folders() {
    let files = [
        "enterface database/subject 11/anger/sentence 1/s12_an_1.avi",
        "enterface database/subject 3/fear/sentence 2/s_3_ha_2.AVI",
        "enterface database/subject 3/fear/sentence 2/Thumbs.db",
        "enterface database/subject 3/fear/sentence 2/._s_3_ha_2.avi",
        "enterface database/subject 6/sadness/s6_sa.avi",
        "__MACOSX/enterface database/subject 6/sadness/s6_sa.avi",
        "README.txt",
    ];
    check(&files, None, Layout::Enterface, "anger/11 fear/3 sadness/6");
}

#[test]
fn known_corpora_are_read_from_their_names() {
    let ravdess = ["Actor_01/03-01-05-01-01-01-01.wav", "Actor_12/03-01-02-01-01-01-12.wav"];
    check(&ravdess, None, Layout::Ravdess, "anger/01 calm/12");
    check(&["03a01Aa.wav", "16b10Lb.wav", "x.wav"], None, Layout::EmoDb, "fear/03 boredom/16 -/-");
    check(&["AudioWAV/1040_ITH_SAD_X.wav"], None, Layout::CremaD, "sadness/1040");
    check(
        &["ALL/KL_su03.wav", "DC/sa01.wav", "DC/su01.wav"],
        None,
        Layout::Savee,
        "surprise/KL sadness/DC surprise/DC",
    );
    let tess = ["OAF_ps/OA_bite_ps.wav", "YAF_ps/YAF_bar_ps.wav"];
    check(&tess, None, Layout::Tess, "surprise/OAF surprise/YAF");
}

#[test]
fn folders_are_classes_unless_that_would_be_a_guess() {
    let classes = ["top/colère é/a b.WAV", "top/joie/1.flac", "top/joie/2.mp3", "top/joie/x/3.ogg"];
    check(&classes, None, Layout::FolderPerClass, "colère é/- joie/- joie/- joie/-");
    let resorted = ["high/03a01Fa.wav", "high/08a01Wa.wav", "low/03a01Ta.wav"];
    check(&resorted, None, Layout::FolderPerClass, "high/03 high/08 low/03");
    check(&["test/03a01Fa.wav", "train/08a01Wa.wav"], None, Layout::EmoDb, "happiness/03 anger/08");
    check(&["ann/joy/1.wav", "bob/joy/1.wav"], None, Layout::Unlabelled, "-/- -/-");
}

#[test]
fn a_pattern_describes_the_end_of_a_path() {
    let files = ["top/ann/joy_1_b.wav", "top/bob/other.wav", "top/bob/sad_2.wav"];
    check(&files, Some("{subject}/{label}_*"), Layout::Pattern, "joy/ann -/- sad/bob");
    check(&["p1-joy.wav"], Some("P{subject}-{label}"), Layout::Pattern, "joy/1");
    check(&["03-01-12.wav"], Some("*-{subject}"), Layout::Pattern, "-/12");
    check(&["1_very_sad.wav"], Some("{subject}_{label}"), Layout::Pattern, "very_sad/1");
    check(&["a/x/y/1.wav"], Some("{label}/**/*.wav"), Layout::Pattern, "a/-");
    for wrong in ["*.wav", "{speaker}/*", "{label}/{label}"] {
        assert!(wrong.parse::<Pattern>().is_err(), "{wrong}");
    }
}

#[test]
fn a_manifest_keeps_its_order_and_finds_files_beside_it() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("in")).unwrap();
    fs::write(home.path().join("in/b.wav"), "bytes").unwrap();
    let text = "Study 4\r\nPath;Label;Speaker;Rate\r\nin\\b.wav;joy;7;173,61\r\na.wav;;;\r\n";
    fs::write(home.path().join("list.csv"), text).unwrap();

    let corpus = Corpus::open(home.path().join("list.csv"), None).unwrap();
    assert_eq!(summary(&corpus), "joy/7 -/-");
    let first = &corpus.entries[0];
    assert_eq!((first.id.as_str(), first.rate), ("in/b.wav", Some(173.61)));
    assert_eq!(first.bytes.clone().open().unwrap().1, 5);

    let is_manifest = |text: &str| {
        let path = home.path().join("list.csv");
        fs::write(&path, text).unwrap();
        !corpus::is_table(&path, None)
    };
    assert!(is_manifest(text) && is_manifest("file,label,seconds\nin/b.wav,x,1\n"));
    assert!(
        !is_manifest("file,label,f0\na.wav,x,1\n") && !is_manifest("id,label,f0\nin/b.wav,x,1\n")
    );
}

#[test]
fn zip_members_seek_and_are_checked() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.zip");
    let contents: Vec<u8> = (0..100_000u32).map(|n| (n % 251) as u8).collect();
    let open = || Corpus::open(&path, None).unwrap().entries[0].bytes.clone().open().unwrap().0;
    for method in [CompressionMethod::Deflated, CompressionMethod::Stored] {
        write_zip(&path, &["a.wav"], &contents, method);
        let mut member = open();
        for (to, at) in
            [(SeekFrom::End(-4), 99_996), (SeekFrom::Start(9), 9), (SeekFrom::Current(7), 20)]
        {
            let mut four = [0; 4];
            assert_eq!(member.seek(to).unwrap(), at as u64);
            member.read_exact(&mut four).unwrap();
            assert_eq!(four, contents[at..at + 4]);
        }
    }
    let mut damaged = fs::read(&path).unwrap();
    damaged[5000] ^= 1;
    fs::write(&path, damaged).unwrap();
    assert!(open().read_to_end(&mut Vec::new()).unwrap_err().to_string().contains("checksum"));
}
