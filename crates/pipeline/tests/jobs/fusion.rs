//! A fused model does all that a model of one modality does.

use evaluate::Extras;
use model::Adapting;
use pipeline::{
    Error, Experiment, Input, Model, NO_PROGRESS, Options, PredictRequest, Predictor, Recipe,
};

use crate::fold_to_file::check_first_fold;
use crate::study::{Kind, Study, timed, voice};

const FACE: Kind = Kind::Waves { channels: 2, rate: 30.0, seconds: 0.5 };

fn train(input: Input, recipe: &Recipe) -> Model {
    Experiment::new(&[input]).train(recipe).unwrap().0
}

fn windows_of_two(fusion: &str) -> (Study, Recipe) {
    let annotated =
        |rate| Kind::Annotated { channels: 1, rate, each: 4.0, classes: ["calm", "tense"] };
    let text = format!(
        "fusion = '{fusion}'\nsmoothing = 0.5\n[segments]\nkind = 'windows'\nseconds = 2\n\
         [modalities.fast]\nfeatures = [{{ kind = 'time' }}]\n[modalities.slow]\nfeatures = [{{ kind = 'time' }}]"
    );
    (
        Study::new(&[("fast", annotated(50.0)), ("slow", annotated(20.0))], 0),
        Recipe::parse(fusion, &text).unwrap(),
    )
}

#[test]
fn every_fusion_is_adapted_and_smoothed_as_it_was_scored() {
    for fusion in ["product", "stacking", "concatenation"] {
        let (study, recipe) = windows_of_two(fusion);
        let adapting = Adapting { recordings: Some(2), uses_labels: true, baseline: None };
        assert_eq!(check_first_fold(&study, &recipe, Some(adapting), 0), 2, "{fusion}");
    }
}

#[test]
fn adaptation_goes_with_smoothing_stress_permutations_and_episodes() {
    let (study, recipe) = windows_of_two("product");
    let inputs = [study.all()];
    let experiment = Experiment {
        adapt: Some(Adapting::default()),
        stress: true,
        extras: Extras { permutations: 4, episodes: vec!["tense".into()], ..Extras::default() },
        ..Experiment::new(&inputs)
    };
    let outcomes = experiment.evaluate(&[recipe]).unwrap();
    let assessment = &outcomes.0[0].best().run.assessment;
    let evaluation = &assessment.evaluation;
    let adaptation = assessment.adaptation.as_ref().unwrap();
    // Each of six people gives the eight windows of one recording, and seven recordings are scored.
    assert_eq!((adaptation.rows_adapted_on, evaluation.scores.n), (6 * 8, 6 * 7 * 8));
    assert!(evaluation.scores.uar > 0.9 && evaluation.scores.uar >= adaptation.unadapted.value);
    assert_eq!(evaluation.permutations.as_ref().unwrap().p_value, 1.0 / 5.0);
    assert_eq!(evaluation.episodes[0].n, 6 * 7);
    // A stress is one row, though the two rates make it do different things.
    let bands = Vec::from_iter(evaluation.stress.iter().filter(|stressed| stressed.kind == "band"));
    assert_eq!(bands.len(), 1);
    assert!(
        bands[0].description.starts_with("fast: Only 0.75 to ")
            && bands[0].description.contains("; slow: Only 0.30 to "),
        "{bands:?}"
    );
    assert!(
        evaluation.stress.iter().any(|stressed| stressed.brief.score.value < evaluation.scores.uar)
    );
}

#[test]
fn shards_give_the_same_model_with_its_degraded_copies() {
    let study = Study::new(&[("speech", Kind::Voice), ("face", FACE)], 0);
    let recipe = Recipe::built_in("speech-face").unwrap();
    let mut paths = Vec::new();
    for shard in ["2/3", "3/3", "1/3"] {
        let mut input = study.all();
        input.options = Options { shard: Some(shard.parse().unwrap()), ..Options::default() };
        let path = study.path(&format!("shard{}.csv", paths.len()));
        input.dataset(&recipe).unwrap().save(&path).unwrap();
        paths.push(path);
    }
    let whole = train(study.all(), &recipe);
    assert_eq!(whole.recipe.modalities["speech"].augment.as_ref().unwrap().copies, 5);
    assert!(train(Input::open_all(&paths, &Options::default()).unwrap(), &recipe) == whole);
}

#[test]
fn a_modality_in_another_unit_is_refused() {
    let (study, recipe) = windows_of_two("product");
    let model = train(study.all(), &recipe);
    let with_gain = |gain: f64| {
        study.write(
            "new.csv",
            &timed(1, 20.0, 16.0, |_, time| gain * (2.0 + 2.0 * (13.8 * time).sin())),
        );
        model.predict(&study.modalities(&[("fast", "fast00.csv"), ("slow", "new.csv")]))
    };
    assert_eq!(with_gain(1.0).unwrap().decisions.rows.len(), 8);
    let Err(Error::OtherUnit(refused)) = with_gain(1000.0) else { panic!("it was not refused") };
    assert!(refused[0].cause.contains("slow"), "{refused:?}");

    study.write(
        "test.csv",
        "fast,slow,annotations,subject\nfast00.csv,new.csv,fast00.csv.marks.csv,p0",
    );
    let (inputs, tests) = (
        [study.part(|recording| recording.person != "p0")],
        [Input::at(study.path("test.csv")).unwrap()],
    );
    let outcomes =
        Experiment { tests: &tests, ..Experiment::new(&inputs) }.evaluate(&[recipe]).unwrap();
    let findings = &outcomes.0[0].best().run.assessment.evaluation.findings;
    assert!(
        findings.iter().any(|finding| finding.message.contains("a factor of 1000")),
        "{findings:?}"
    );
}

#[test]
fn every_modality_is_cut_at_the_speechs_utterances() {
    let study = Study::new(&[("speech", Kind::Voice), ("face", FACE)], 0);
    let model = train(study.all(), &Recipe::built_in("speech-face").unwrap());
    let mut rng = learn_core::seeded(1, 0);
    let pause = vec![0.0; 16_000];
    let talk =
        [pause.clone(), voice(0.3, 1.0, &mut rng), pause.clone(), voice(2.3, 1.0, &mut rng), pause];
    study.write_wav("talk.wav", talk.concat());
    study.write(
        "face.csv",
        &timed(2, 30.0, 8.0, |_, time| 2.0 + (20.0 * time).sin() * (1.0 + time / 3.0)),
    );

    let request = PredictRequest { utterances: Some(true), ..PredictRequest::default() };
    let input = study.modalities(&[("speech", "talk.wav"), ("face", "face.csv")]);
    let predictor = Predictor::with(&model, request).unwrap();
    let rows = predictor.predict(&[&input], NO_PROGRESS).unwrap().decisions.rows;
    let starts = rows.iter().map(|row| row.key.span.as_ref().unwrap().start.round());
    assert_eq!(Vec::from_iter(starts), [2.0, 5.0]);
    assert!(rows.iter().all(|row| row.lacking.is_empty()));

    study.write("apart.csv", "speech,face\ntalk.wav,\n,face.csv\n");
    let apart =
        predictor.predict(&[&Input::at(study.path("apart.csv")).unwrap()], NO_PROGRESS).unwrap();
    assert_eq!(
        Vec::from_iter(apart.decisions.rows.iter().map(|row| &row.lacking[0])),
        ["face", "face", "speech"]
    );
    assert!(format!("{:?}", apart.findings).contains("gives no clip"));
}

#[test]
fn every_modality_is_cut_at_the_hearts_beats() {
    let pulse = Kind::Waves { channels: 1, rate: 200.0, seconds: 30.0 };
    let study = Study::new(&[("heart", Kind::Beats), ("pulse", pulse)], 0);
    let text = "beats_from = 'heart'\n[modalities.heart]\nlike = 'ecg'\n[modalities.pulse]\nfeatures = [{ kind = 'time' }]";
    let model = train(study.all(), &Recipe::parse("beats", text).unwrap());

    // This has no annotations, so its beats are detected.
    let input = study.modalities(&[("heart", "heart00.csv"), ("pulse", "pulse00.csv")]);
    let decisions = model.predict(&input).unwrap().decisions;
    let classes =
        String::from_iter(decisions.rows.iter().map(|row| &*decisions.classes[row.class]));
    assert_eq!(classes, "NNNNV".repeat(7));
    assert!(decisions.rows.iter().all(|row| row.lacking.is_empty()));
}

#[test]
fn shards_that_lack_a_modality_join_with_no_recipe() {
    let (study, recipe) = windows_of_two("product");
    study.write("some.csv", "fast,slow,label\nfast00.csv,slow00.csv,a\nfast01.csv,,b\n");
    let shard = |shard: &str| {
        let options = Options { shard: Some(shard.parse().unwrap()), ..Options::default() };
        (
            shard.into(),
            Input::open(&study.path("some.csv"), &options).unwrap().dataset(&recipe).unwrap(),
        )
    };
    let joined = Input::of_tables(vec![shard("1/2"), shard("2/2")], &Options::default()).unwrap();
    let default = joined.default_recipe().unwrap();
    assert_eq!(joined.dataset(&default).unwrap().table.ids().len(), 16);
    let refusal = Experiment::new(&[joined]).train(&default).unwrap_err();
    assert!(refusal.to_string().contains("fast, slow; give a recipe that fuses"), "{refusal}");
}

#[test]
fn a_table_of_an_unknown_modality_is_refused() {
    let study = Study::new(&[("path", FACE)], 0);
    let table = study
        .all()
        .dataset(&Recipe::parse("one", "[[features]]\nkind = 'contour'").unwrap())
        .unwrap();
    table.save(study.path("t.csv")).unwrap();
    let both = study.modalities(&[("a", "t.csv"), ("b", "t.csv")]);
    let model = train(both.clone(), &both.default_recipe().unwrap());
    let refusal = model.predict(&study.modalities(&[("a", "t.csv"), ("c", "t.csv")])).unwrap_err();
    assert!(refusal.to_string().contains("one of a, b"), "{refusal}");
}
