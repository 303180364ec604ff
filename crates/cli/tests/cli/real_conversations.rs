//! Conversations of speakers on whom nothing was trained or tuned. `--nocapture` shows the figures.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rand::seq::SliceRandom;
use serde_json::Value;

use crate::assembling::{
    Clip, EMOTIONS, NAMES, RATE, Truth, assemble, clips_in, manifest, take_sample,
};
use crate::real_data::run;
use crate::workspace::Workspace;

const CORPORA: [&str; 3] = ["ravdess", "emodb", "nemo/manifest.csv"];
const STEREO: &str = "stereo.wav --channels a=ch1,b=ch2";
const MONO: &str = "mono.wav --voice a=a.wav --voice b=b.wav";

/// The clips of each unheard speaker of each corpus. It leaves `model.json`, trained on other speakers.
fn unheard(here: &Workspace) -> [Vec<Vec<Clip>>; 3] {
    let mut training = Vec::new();
    let corpora = [(CORPORA[0], 18), (CORPORA[1], 5), (CORPORA[2], 0)].map(|(name, heard)| {
        let mut by_speaker: BTreeMap<String, Vec<Clip>> = BTreeMap::new();
        for clip in clips_in(name) {
            by_speaker.entry(clip.subject.clone()).or_default().push(clip);
        }
        let mut speakers = Vec::from_iter(by_speaker.into_values());
        for mut clip in speakers.drain(..heard).flatten() {
            clip.subject.insert_str(0, name);
            training.push(clip);
        }
        speakers
    });
    here.write("train.csv", manifest(&training));
    // The encoder takes too long for every run.
    let recipe = std::env::var("BISPEC_RECIPE").unwrap_or("speech".into());
    here.ok(&format!("train train.csv --recipe {recipe} -o model.json"));
    corpora
}

fn frames_of(row: &Value) -> Range<usize> {
    let frame = |key: &str| (100.0 * row[key].as_f64().unwrap()).round() as usize;
    frame("start")..frame("end")
}

/// The share of the time in which one person speaks that is given to them.
fn speaker_right(truth: &Truth, utterances: &[Value]) -> f64 {
    let mut given = truth.speaks.clone().map(|speaks| vec![false; speaks.len() + 2]);
    for row in utterances {
        given[usize::from(row["speaker"] == NAMES[1])][frames_of(row)].fill(true);
    }
    let [a, b] = &truth.speaks;
    let alone = Vec::from_iter((0..a.len()).filter(|&frame| a[frame] != b[frame]));
    alone.iter().filter(|&&frame| given[usize::from(b[frame])][frame]).count() as f64
        / alone.len() as f64
}

/// The share of the clips whose label is that of their speaker's utterance that covers most of them.
fn accuracy(truth: &Truth, utterances: &[Value]) -> f64 {
    let is_right = |clip: &&crate::assembling::Placed| {
        let shared = |row: &&Value| {
            let frames = frames_of(row);
            frames.end.min(clip.frames.end).saturating_sub(frames.start.max(clip.frames.start))
        };
        let theirs = utterances
            .iter()
            .filter(|row| row["speaker"] == NAMES[clip.speaker] && shared(row) > 0);
        theirs.max_by_key(shared).is_some_and(|row| row["label"] == clip.label)
    };
    truth.placed.iter().filter(is_right).count() as f64 / truth.placed.len() as f64
}

/// The accuracy on the clips, cut out of `file` at their true times. In stereo, each is in its own channel.
fn accuracy_of_true_cuts(here: &Workspace, truth: &Truth, file: &str) -> f64 {
    let mut right = 0;
    for speaker in 0..2 {
        let clips = Vec::from_iter(truth.placed.iter().filter(|clip| clip.speaker == speaker));
        let seconds = |frame: usize| frame as f64 / 100.0;
        let rows = clips.iter().map(|clip| {
            format!("{file},{},{}\n", seconds(clip.frames.start), seconds(clip.frames.end))
        });
        here.write("cuts.csv", String::from("path,start,end\n") + &String::from_iter(rows));
        let channel = if file == "mono.wav" { 1 } else { speaker + 1 };
        let found =
            here.json(&format!("predict model.json cuts.csv --whole --channels ch{channel}"));
        right += clips
            .iter()
            .zip(found.as_array().unwrap())
            .filter(|(clip, row)| row["label"] == clip.label)
            .count();
    }
    right as f64 / truth.placed.len() as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn speakers_are_told_apart_and_classified_as_well_as_their_true_cuts() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut scores: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for speakers in unheard(&here) {
        // RAVDESS's actors alternate in sex, so a step of two gives pairs of one sex.
        for (first, step) in (0..speakers.len()).flat_map(|first| [(first, 1), (first, 2)]) {
            let mut clips = [first, (first + step) % speakers.len()].map(|at| speakers[at].clone());
            for (name, clips) in NAMES.iter().zip(&mut clips) {
                take_sample(&here, &format!("{name}.wav"), clips, &mut rng);
                clips.truncate(20);
            }
            let truth = assemble(&here, clips, &mut rng);
            for arguments in [STEREO, MONO] {
                let file = arguments.split(' ').next().unwrap();
                let found = here.json(&format!("conversation {arguments} --model model.json"));
                let utterances = found["utterances"].as_array().unwrap();
                let mut add = |what: &str, score| {
                    scores.entry(format!("{file} {what}")).or_default().push(score)
                };
                add("speaker", speaker_right(&truth, utterances));
                add("accuracy", accuracy(&truth, utterances));
                add("true cuts", accuracy_of_true_cuts(&here, &truth, file));
                assert!(
                    found["marks"].as_array().unwrap().iter().all(|mark| mark["kind"] == "overlap")
                );
            }
        }
    }
    for (what, all) in &scores {
        let by_corpus = [&all[..12], &all[12..22], &all[22..]].map(mean);
        println!(
            "{what}: {:.3}, by corpus {by_corpus:.3?}, least {:.3}",
            mean(all),
            all.iter().copied().fold(1.0, f64::min)
        );
    }
    let score = |what: &str| mean(&scores[what]);
    assert!(score("stereo.wav speaker") > 0.98);
    assert!(score("mono.wav speaker") > 0.92);
    assert!(score("stereo.wav accuracy") > score("stereo.wav true cuts") - 0.03);
    assert!(score("mono.wav accuracy") > score("mono.wav true cuts") - 0.03);
}

/// A client has all their sad clips, and half as many of anger and happiness.
#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_client_who_is_mostly_sad_is_found_so() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(1, 0);
    let mut found_sad = [Vec::new(), Vec::new()];
    for speakers in unheard(&here) {
        for (position, clips) in speakers.iter().enumerate() {
            let mut clips = clips.clone();
            clips.shuffle(&mut rng);
            let of = |labels: &[&str], count: usize| {
                Vec::from_iter(
                    clips.iter().filter(|clip| labels.contains(&&*clip.label)).take(count).cloned(),
                )
            };
            here.write("calm.csv", manifest(&of(&["neutral"], 3)));
            let mut client = of(&["sadness"], 12);
            client.extend(of(&EMOTIONS[..2], client.len() / 2));
            client.shuffle(&mut rng);
            let mut other = speakers[(position + 1) % speakers.len()].clone();
            other.shuffle(&mut rng);
            assemble(&here, [client, other], &mut rng);
            for (options, found) in
                ["", "--calm a=calm.csv --baseline neutral"].iter().zip(&mut found_sad)
            {
                let followed =
                    here.json(&format!("conversation {STEREO} --model model.json {options}"));
                let share =
                    |class: &str| followed["summaries"][0]["shares"][class].as_f64().unwrap();
                found.push(f64::from(
                    EMOTIONS[..3].iter().all(|other| share("sadness") > share(other)),
                ));
            }
        }
    }
    println!("found sad, without and with a baseline: {found_sad:?}");
    assert!(mean(&found_sad[1]) >= 0.7);
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn long_pauses_do_not_change_a_message() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(2, 0);
    let [speakers, ..] = unheard(&here);
    for (number, (clips, label)) in
        speakers.iter().flat_map(|clips| EMOTIONS.map(|label| (clips, label))).enumerate()
    {
        let sounds = Vec::from_iter(
            clips
                .iter()
                .filter(|clip| clip.label == label)
                .take(4)
                .map(|clip| clip.spoken(&mut rng)),
        );
        for (folder, pause) in [("quick", 6 * RATE / 10), ("slow", 3 * RATE)] {
            here.wav(
                &format!("{folder}/{number:02}.wav"),
                RATE as u32,
                &sounds.join(&vec![0.0; pause][..]),
            );
        }
    }
    let [quick, slow] =
        ["quick", "slow"].map(|folder| here.json(&format!("predict model.json {folder} --whole")));
    let same = (0..24).filter(|&at| quick[at]["label"] == slow[at]["label"]).count();
    let right = (0..24).filter(|&at| slow[at]["label"] == EMOTIONS[at % 4]).count();
    println!("of 24 messages, {same} keep their class, and {right} are right");
    // A cut can move by a frame, which is enough to tip a close call.
    assert!(same >= 21 && right >= 14);
}

/// Each clip's label and arousal. A clip of several utterances has their mean.
fn arousals(here: &Workspace, input: &str) -> Vec<(String, f64)> {
    let entries = corpus::Corpus::open(tests::data(input), None).unwrap().entries;
    let labels =
        BTreeMap::from_iter(entries.into_iter().map(|entry| (entry.id, entry.label.unwrap())));
    let found = run(here, &format!("conversation @{input} --skip-bad"));
    let rated = |summary: &Value| {
        Some((labels[summary["recording"].as_str()?].clone(), summary["arousal"].as_f64()?))
    };
    let rated = Vec::from_iter(found["summaries"].as_array().unwrap().iter().filter_map(rated));
    println!("{input}: {} of {} clips are rated", rated.len(), labels.len());
    assert!(20 * rated.len() > 19 * labels.len());
    rated
}

/// The rank of each value, with ties at their middle.
fn ranks(values: &[f64]) -> Vec<f64> {
    let count = |holds: &dyn Fn(&&f64) -> bool| values.iter().filter(holds).count() as f64;
    values
        .iter()
        .map(|own| count(&|other| *other < own) + count(&|other| *other == own) / 2.0)
        .collect()
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn arousal_parts_anger_and_happiness_from_calm_and_sadness() {
    let here = Workspace::new();
    let roc_area = |input: &str| {
        let rated = arousals(&here, input);
        let [high, low] = [&EMOTIONS[..2], &EMOTIONS[2..]].map(|labels| {
            Vec::from_iter(
                rated
                    .iter()
                    .filter(|(label, _)| labels.contains(&&**label))
                    .map(|(_, arousal)| *arousal),
            )
        });
        mean(&Vec::from_iter(
            high.iter().flat_map(|high| low.iter().map(move |low| f64::from(high > low))),
        ))
    };
    let areas = CORPORA.map(roc_area);
    let (levels, rated): (Vec<String>, Vec<f64>) =
        arousals(&here, "baved/manifest.csv").into_iter().unzip();
    assert_eq!(BTreeSet::from_iter(&levels).len(), 3);
    let levels = Vec::from_iter(levels.iter().map(|level| level.parse().unwrap()));
    let spearman = dsp_core::statistics::correlation(&ranks(&levels), &ranks(&rated));
    println!("ROC areas {areas:.3?}, mean {:.3}; Spearman {spearman:.3}", mean(&areas));
    assert!(mean(&areas) > 0.90 && spearman > 0.62);
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_baseline_of_three_clips_helps_on_new_corpora() {
    let corpora = CORPORA.map(|name| format!("@{name}")).join(" ");
    let arguments = format!(
        "evaluate {corpora} --recipe speech --classes {} --adapt --baseline neutral",
        EMOTIONS.join(",")
    );
    let result = run(&Workspace::new(), &arguments);
    let gain = |test: &Value| {
        test["uar"].as_f64().unwrap() - test["adaptation"]["unadapted_uar"].as_f64().unwrap()
    };
    let gains = Vec::from_iter(result["tests"].as_array().unwrap().iter().map(gain));
    assert!(mean(&gains) > 0.04, "{gains:?}");
}
