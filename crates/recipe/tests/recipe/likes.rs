//! Modalities that are `like` a built-in recipe.

use recipe::{Problem, Recipe};

use crate::assert_refused;

fn likes(first: &str, second: &str) -> String {
    format!("[modalities.first]\nlike = '{first}'\n[modalities.second]\nlike = '{second}'\n")
}

#[test]
fn a_built_in_recipes_segments_move_to_the_top() {
    for (first, second) in [("eeg", "classic"), ("classic", "emg"), ("eeg", "eeg")] {
        let fused = Recipe::parse("r.toml", &likes(first, second)).unwrap();
        let [first, second] = [first, second].map(|name| Recipe::built_in(name).unwrap());
        assert!(fused.segments.is_some());
        assert_eq!(fused.segments, first.segments.clone().or(second.segments.clone()));
        for (modality, built_in) in fused.modalities.values().zip([first, second]) {
            assert_eq!(
                *modality,
                Recipe { name: modality.name.clone(), segments: None, ..built_in }
            );
        }
    }
}

#[test]
fn different_segments_are_refused_unless_the_recipe_sets_them() {
    let problem = assert_refused(&likes("eeg", "emg"), "[segments]");
    assert!(matches!(problem, Problem::UnlikeSegments), "{problem}");

    let segments = "[segments]\nkind = 'windows'\nseconds = 5";
    let fused = Recipe::parse("r.toml", &(likes("eeg", "emg") + segments)).unwrap();
    assert_eq!(fused.segments, Recipe::parse("r.toml", segments).unwrap().segments);
}
