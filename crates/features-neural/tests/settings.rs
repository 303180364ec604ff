//! What is refused before any weights are looked for.

use features_neural::WhisperSettings;

#[test]
fn check_needs_no_model() {
    WhisperSettings::default().check().unwrap();
    let missing =
        WhisperSettings { model: "no such folder".into(), layers: vec![99], ..Default::default() };
    missing.check().unwrap();
}

#[test]
fn layers_must_rise_from_one() {
    for layers in [vec![], vec![0], vec![2, 2], vec![3, 1]] {
        let settings = WhisperSettings { layers, ..Default::default() };
        let message = settings.check().unwrap_err().to_string();
        assert!(message.contains("a rising list"), "{message}");
        assert_eq!(settings.plan(16_000.0).err().unwrap().to_string(), message);
    }
}

#[test]
fn the_model_must_be_named() {
    assert!(WhisperSettings { model: String::new(), ..Default::default() }.check().is_err());
}
