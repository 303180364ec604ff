//! Replacing parts of a recipe.

use recipe::reduce::Normalise;
use recipe::{BUILT_IN, Overrides, Recipe};

/// Each replaces every part that `recipe` allows.
fn overrides_for(recipe: &Recipe) -> [Overrides; 3] {
    [
        ("time,wavelet:levels=3", "robust,pca:components=3", "knn:k=3", 2, Normalise::PerSpeaker),
        ("spectral", "none", "svm:c=2", 0, Normalise::None),
        ("speech:pitch_floor=80", "standard", "lda", 7, Normalise::PerSpeaker),
    ]
    .map(|(features, steps, classifier, copies, normalise)| Overrides {
        features: recipe.modalities.is_empty().then(|| features.into()),
        reduce: Some(steps.into()),
        classifier: Some(classifier.into()),
        copies: Some(copies),
        normalise: Some(normalise),
    })
}

/// The same overrides, one part at a time.
fn singly(overrides: &Overrides) -> [Overrides; 5] {
    let Overrides { features, reduce, classifier, copies, normalise } = overrides.clone();
    [
        Overrides { features, ..Overrides::default() },
        Overrides { reduce, ..Overrides::default() },
        Overrides { classifier, ..Overrides::default() },
        Overrides { copies, ..Overrides::default() },
        Overrides { normalise, ..Overrides::default() },
    ]
}

/// Every order of the numbers below `count`.
fn orders(count: usize) -> Vec<Vec<usize>> {
    let Some(last) = count.checked_sub(1) else { return vec![Vec::new()] };
    let with_last = |order: Vec<usize>| {
        (0..count).map(move |at| [&order[..at], &[last], &order[at..]].concat())
    };
    orders(last).into_iter().flat_map(with_last).collect()
}

fn unnamed(recipe: Recipe) -> Recipe {
    Recipe { name: String::new(), ..recipe }
}

#[test]
fn a_recipes_name_changes_nothing() {
    for (name, text) in BUILT_IN {
        let built_in = Recipe::built_in(name).unwrap();
        let whole = overrides_for(&built_in);
        for overrides in
            whole.iter().flat_map(singly).chain(whole.clone()).chain([Overrides::default()])
        {
            let expected = unnamed(built_in.clone().with(&overrides).unwrap());
            for other_name in ["mine.toml", "speech", "ecg"] {
                let renamed = Recipe::parse(other_name, text).unwrap().with(&overrides).unwrap();
                assert_eq!(unnamed(renamed), expected, "{name} as {other_name}: {overrides:?}");
            }
        }
    }
}

/// The recipes for speech alone are not covered. Other feature sets take away their copies,
/// including any that were asked for earlier, so there the order matters.
#[test]
fn overrides_together_equal_the_same_one_at_a_time_in_any_order() {
    let mut failures = Vec::new();
    for (name, _) in BUILT_IN {
        if ["speech", "speech-encoder", "speech-encoder-whisper"].contains(&name) {
            continue;
        }
        let built_in = Recipe::built_in(name).unwrap();
        for overrides in overrides_for(&built_in) {
            let together = unnamed(built_in.clone().with(&overrides).unwrap());
            let parts = singly(&overrides);
            let differs = |order: &Vec<usize>| {
                let apply = |recipe: Recipe, &part: &usize| recipe.with(&parts[part]).unwrap();
                unnamed(order.iter().fold(built_in.clone(), apply)) != together
            };
            let order = orders(parts.len()).into_iter().find(differs);
            failures.extend(
                order.map(|order| format!("{name}, in the order {order:?}: {overrides:?}")),
            );
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_wrong_override_is_refused() {
    let refusal = |overrides: Overrides| {
        Recipe::built_in("speech").unwrap().with(&overrides).unwrap_err().to_string()
    };
    let classifier =
        |text: &str| Overrides { classifier: Some(text.into()), ..Overrides::default() };
    for (overrides, phrase) in [
        (classifier("knn:kk=3"), "did you mean `k`"),
        (classifier("forest:trees=0"), "trees is 0"),
        (Overrides { copies: Some(99), ..Overrides::default() }, "at most 20"),
        (Overrides { features: Some("speech,voice".into()), ..Overrides::default() }, "falsify"),
    ] {
        let message = refusal(overrides);
        assert!(message.contains(phrase), "no `{phrase}` in: {message}");
    }
}
