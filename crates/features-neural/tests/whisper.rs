//! Against PyTorch, and on weights that are not what they should be.

use dsp_core::Signal;
use features_neural::WhisperSettings;
use tests::Pinned;

/// As `pinned/make.py` has it.
fn sweep(count: u32) -> Signal {
    let sample = |n: u32| {
        let t = f64::from(n) / 16_000.0;
        0.3 * (t * 4.0).sin() * (t * (130.0 + 20.0 * t.sin())).fract()
            + f64::from(n % 977 * (n % 1009) % 101) / 1e4
    };
    Signal::new((0..count).map(sample).collect(), 16_000.0).unwrap()
}

#[test]
#[ignore = "downloads openai/whisper-tiny"]
fn embeddings_match_pytorch() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let settings = WhisperSettings {
        model: "openai/whisper-tiny".into(),
        layers: vec![1, 3, 4],
        spread: true,
        ..Default::default()
    };
    let whisper = settings.plan(16_000.0).unwrap();
    assert_eq!(whisper.columns()[2 * 384], "whisper.layer3.mean.0");
    for count in [450, 20_123, 520_000] {
        let ours = whisper.extract(&sweep(count)).unwrap().into_iter().step_by(7);
        let gap = ours
            .zip(pinned.numbers(&count.to_string()))
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max);
        println!("{count} samples: largest gap {gap:.1e}");
        assert!(gap < 1e-3);
    }
    let too_deep = WhisperSettings { layers: vec![5], ..settings }.plan(16_000.0);
    assert!(too_deep.err().unwrap().to_string().contains("1 to 4"));
}

#[test]
fn a_folder_of_something_else_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let settings = WhisperSettings {
        model: folder.path().display().to_string(),
        layers: vec![1],
        ..Default::default()
    };
    let message = || settings.plan(16_000.0).err().unwrap().to_string();
    assert!(message().contains("config.json"));
    let config = r#"{
        "d_model": 4, "encoder_attention_heads": 2, "encoder_ffn_dim": 8, "encoder_layers": 1,
        "max_source_positions": 9, "num_mel_bins": 80
    }"#;
    std::fs::write(folder.path().join("config.json"), config).unwrap();
    let header = r#"{"encoder.conv1.weight": {
        "dtype": "F32", "shape": [4, 80, 3], "data_offsets": [0, 99999999999]
    }}"#;
    for (length, expected) in
        [(header.len() as u64, "conv1.weight is cut off"), (u64::MAX, "model.safetensors")]
    {
        let contents = [&length.to_le_bytes(), header.as_bytes()].concat();
        std::fs::write(folder.path().join("model.safetensors"), contents).unwrap();
        assert!(message().contains(expected), "{}", message());
    }
}
