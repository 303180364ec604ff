//! Models' files that are not what they should be.

use features_neural::{W2vBertSettings, WhisperSettings};
use tests::Scratch;

const WHISPER_CONFIG: &str = include_str!("pinned/whisper/config.json");
const CONFIG: &str = include_str!("pinned/w2v-bert/config.json");
const WEIGHTS: &[u8] = include_bytes!("pinned/w2v-bert/model.safetensors");

/// Why layer `layer` of a w2v-BERT model with these files cannot be loaded.
fn refusal(config: &str, weights: &[u8], layer: usize) -> String {
    let folder = Scratch::new();
    folder.write("config.json", config);
    folder.write("model.safetensors", weights);
    let model = folder.path("").display().to_string();
    let settings = W2vBertSettings { model, layers: vec![layer], ..Default::default() };
    settings.plan(16_000.0).err().unwrap().to_string()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn an_empty_folder_is_refused_by_the_file_that_it_lacks() {
    let folder = Scratch::new();
    let model = folder.path("").display().to_string();
    let refusal = WhisperSettings { model, ..Default::default() }.plan(16_000.0).err().unwrap();
    assert_says(&refusal.to_string(), &["config.json", "a Whisper model"]);
}

#[test]
fn another_family_or_shape_is_refused() {
    assert_says(&refusal(WHISPER_CONFIG, WEIGHTS, 1), &["a `whisper` model", "a w2v-BERT model"]);
    assert_says(&refusal(CONFIG, WEIGHTS, 4), &["layers", "1 to 3"]);
    for (from, to, cause) in [
        (r#""relative_key""#, r#""rotary""#, "position_embeddings_type"),
        (r#""num_attention_heads": 4"#, r#""num_attention_heads": 0"#, "heads"),
        (r#""intermediate_size": 48"#, r#""intermediate_size": 65535"#, "of shape [65535, 32]"),
    ] {
        assert_says(&refusal(&CONFIG.replace(from, to), WEIGHTS, 1), &[cause]);
    }
}

#[test]
fn damaged_weights_are_refused_without_trusting_their_lengths() {
    assert_says(&refusal(CONFIG, &WEIGHTS[..WEIGHTS.len() / 2], 3), &["is cut off"]);
    let header = r#"{"feature_projection.layer_norm.weight": {
        "dtype": "F32", "shape": [160], "data_offsets": [0, 99999999999]
    }}"#;
    for (length, cause) in [(header.len() as u64, "is cut off"), (u64::MAX, "model.safetensors")] {
        let weights = [&length.to_le_bytes(), header.as_bytes()].concat();
        assert_says(&refusal(CONFIG, &weights, 1), &[cause]);
    }
}
