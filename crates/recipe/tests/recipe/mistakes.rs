//! What is wrong with a recipe is found as it is read.

use recipe::{Problem, Recipe};

use crate::assert_refused;

#[test]
fn a_mistake_in_a_recipe_is_located_and_corrected() {
    let set = "[[features]]\nkind = 'bispectrum'\n";
    let cases = [
        ("[signl]\n".to_owned(), "line 1, column 2: unknown key `signl`; did you mean `signal`?"),
        (
            format!("{set}  overlapp = 0.5\n"),
            "line 3, column 3: unknown key `overlapp`; did you mean `overlap`?",
        ),
        (
            format!("{set}[features.voicing]\nrange = 3\n"),
            "line 4, column 1: unknown key `range`; did you mean `range_db`?",
        ),
        (
            format!("{set}frames = 'voice'\n"),
            "line 3, column 1: unknown name `voice`; did you mean `voiced`?",
        ),
        (
            "[classifier]\nk = 2\nkind = 'kn'\n".into(),
            "line 3, column 1: unknown name `kn`; did you mean `knn`?",
        ),
        ("[classifier]\nkind = 'knn'\nk = 'two'\n".into(), "line 3, column 1: invalid type"),
        (
            "[search]\nclassifier.cc = [1]\n".into(),
            "line 2, column 12: unknown key `cc`; did you mean `c`?",
        ),
        (
            "[search]\npca.components = [1]\n".into(),
            "line 2, column 1: the recipe has no part `pca`",
        ),
        (format!("a = {}", "[".repeat(10_000)), "recurs"),
        (format!("{set}overlap = 1\n"), "overlap is 1, but must be from 0 to below 1"),
    ];
    for (text, expected) in cases {
        assert_refused(&text, expected);
    }
    let unknown = Recipe::built_in("paper-voice").unwrap_err().to_string();
    assert!(unknown.contains("did you mean `paper-voiced`"), "{unknown}");
}

#[test]
fn a_recipes_values_are_checked_as_it_is_read() {
    let cases = [
        ("[classifier]\nkind = 'forest'\ntrees = 0", "trees is 0"),
        ("[search]\nclassifier.c = [1, -1]", "c is -1"),
        ("search_folds = 1\n[search]\nclassifier.c = [1, 2]", "search_folds is 1"),
        ("[[reduce]]\nkind = 'pca'\nvariance = 2", "variance is 2"),
        ("[[features]]\nkind = 'wavelet'\nlevels = 0", "levels is 0"),
        ("[[prepare]]\nkind = 'filter'\nlow = 40\nhigh = 1", "below `high`"),
        ("[segments]\nkind = 'windows'\nseconds = -1", "seconds is -1"),
        ("[signal]\nrate = 0", "rate is 0"),
    ];
    for (text, phrase) in cases {
        assert_refused(text, phrase);
    }
}

#[test]
fn an_unknown_kind_of_degradation_is_refused() {
    assert_refused("[augment]\nkinds = ['rain']", "rain");
}

#[test]
fn context_needs_segments() {
    assert_refused("[[context]]\nkind = 'rolling'", "[segments]");
}

const EVENTS: &str = "[segments]\nkind = 'events'\naround = 'beats'";

#[test]
fn intervals_need_events() {
    let set = "features = [{ kind = 'intervals' }]\n";
    for segments in ["", "[segments]\nkind = 'windows'"] {
        let problem = assert_refused(&format!("{set}{segments}"), "kind = \"events\"");
        assert!(matches!(problem, Problem::NeedsEvents("intervals")), "{problem}");
    }
    Recipe::parse("r.toml", &format!("{set}{EVENTS}")).unwrap();
}

#[test]
fn runs_need_a_template() {
    let with_runs =
        |other: &str| format!("features = [{{ kind = '{other}' }}, {{ kind = 'runs' }}]\n{EVENTS}");
    let problem = assert_refused(&with_runs("intervals"), "`template`");
    assert!(matches!(problem, Problem::RunsWithoutTemplate), "{problem}");
    Recipe::parse("r.toml", &with_runs("template")).unwrap();
}
