//! The stages of sleep, and the names that scorers give them.
//!
//! ```
//! use sleep_stage::Stage;
//!
//! assert_eq!(Stage::of("Sleep stage 4"), Some(Stage::N3));
//! assert_eq!(Stage::of("R").and_then(Stage::aasm_name), Some("REM"));
//! ```

/// A stage of sleep. They are ordered as a hypnogram has them, from the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Wake.
    Wake,
    /// Sleep with rapid eye movements.
    Rem,
    /// The lightest sleep.
    N1,
    /// N1 or N2.
    Light,
    /// Sleep with spindles and K-complexes.
    N2,
    /// Any sleep but REM.
    NonRem,
    /// Any sleep.
    Asleep,
    /// Slow-wave sleep, which is both of Rechtschaffen and Kales's stages 3 and 4.
    N3,
    /// Deep sleep, in a scheme that has only light and deep.
    Deep,
}

/// Each stage's names, as [`key`] gives them.
const NAMES: [(Stage, &[&str]); 9] = [
    (Stage::Wake, &["w", "wake", "awake", "wakefulness", "wk", "0", "s0", "n0"]),
    (Stage::Rem, &["r", "rem", "5"]),
    (Stage::N1, &["1", "n1", "s1", "nrem1", "nonrem1"]),
    (Stage::Light, &["light"]),
    (Stage::N2, &["2", "n2", "s2", "nrem2", "nonrem2"]),
    (Stage::NonRem, &["nrem", "nonrem"]),
    (Stage::Asleep, &["sleep", "asleep"]),
    (Stage::N3, &["3", "4", "n3", "n4", "s3", "s4", "nrem3", "nrem4", "nonrem3", "nonrem4", "sws"]),
    (Stage::Deep, &["deep"]),
];

/// What scorers put for movement time, and for an epoch that they could not score.
const UNSCORED: [&str; 3] = ["mt", "m", "?"];

/// A name in lower case, without separators, anything after `|`, or the words that all stages share.
fn key(text: &str) -> String {
    let name =
        text.split('|').next().unwrap_or_default().to_lowercase().replace([' ', '_', '-'], "");
    if ["sleep", "asleep"].contains(&&*name) {
        return name;
    }
    name.replace("sleep", "").replace("stage", "")
}

fn stage_with_key(key: &str) -> Option<Stage> {
    NAMES.iter().find(|(_, names)| names.contains(&key)).map(|&(stage, _)| stage)
}

/// Whether a text is a bare number. Schemes differ in which stage such a one is.
pub fn is_number(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok()
}

/// Whether a hypnogram could have this text for an epoch: a stage in any scheme, or a mark for none.
pub fn is_score(text: &str) -> bool {
    let key = key(text);
    stage_with_key(&key).is_some() || UNSCORED.contains(&&*key)
}

impl Stage {
    /// The stages of the American Academy of Sleep Medicine, with their names.
    pub const AASM: [(Self, &str); 5] = [
        (Self::Wake, "W"),
        (Self::N1, "N1"),
        (Self::N2, "N2"),
        (Self::N3, "N3"),
        (Self::Rem, "REM"),
    ];

    /// The stage that a text such as `N2`, `Sleep stage 4`, `SLEEP-S2` or `REM sleep|5` names.
    pub fn of(text: &str) -> Option<Self> {
        // A sign is no separator, and the schemes that count downwards do not agree.
        if is_number(text) && text.trim().len() > 1 {
            return None;
        }
        stage_with_key(&key(text))
    }

    /// Its name, if it is one of the [AASM's](Self::AASM).
    pub fn aasm_name(self) -> Option<&'static str> {
        Self::AASM.iter().find(|(stage, _)| *stage == self).map(|&(_, name)| name)
    }

    /// Whether these classes are plainly stages of sleep: each is one, and wake is there by name.
    ///
    /// Classes such as `0`, `1` and `2`, or just `W` and `R`, are more often something else.
    pub fn are_all(classes: &[String]) -> bool {
        let names_wake =
            |class: &String| Self::of(class) == Some(Self::Wake) && !key(class).contains('0');
        let are_two_letters = matches!(classes, [a, b] if a.len() == 1 && b.len() == 1);
        classes.iter().all(|class| Self::of(class).is_some())
            && classes.iter().any(names_wake)
            && !are_two_letters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_stages(classes: &str) -> bool {
        Stage::are_all(&Vec::from_iter(classes.split(',').map(String::from)))
    }

    #[test]
    fn every_scorers_names_are_stages() {
        for classes in [
            "W,N1,N2,N3,R",
            "W,1,2,3,4,R",
            "Sleep stage W,Sleep stage 4,Sleep stage R",
            "wake,light,deep,REM",
            "Wake|0,Stage 2 sleep|2",
            "awake,asleep",
            "W,sleep",
            "SLEEP-REM,NREM,WK",
        ] {
            assert!(are_stages(classes), "{classes}");
        }
    }

    #[test]
    fn other_classes_are_not_taken_for_stages() {
        for classes in
            ["0,1,2", "n0,n1,n2", "s0,s1", "R,W", "N1,N2,REM", "W,REM,walking", "W,-1", "W,stage"]
        {
            assert!(!are_stages(classes), "{classes}");
        }
    }

    #[test]
    fn a_hypnogram_also_has_unscored_epochs_and_numbers_that_count_downwards() {
        assert!(["Sleep stage ?", "MT", "-2", "Stage_N3"].into_iter().all(is_score));
        assert!(!["", "stage", "arousal", "12"].into_iter().any(is_score));
    }
}
