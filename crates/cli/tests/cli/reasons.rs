//! Explanations of decisions, and each class's importance.

use serde_json::Value;

use crate::clinic::{items, number, patients, with_planted_rhythm};
use crate::workspace::Workspace;

/// The share that the item with this `name` has in a list.
fn share_of(list: &Value, name: &str) -> f64 {
    items(list).iter().filter(|item| item["name"] == name).map(|item| number(&item["share"])).sum()
}

#[test]
fn a_class_that_is_planted_in_one_channel_is_found_there() {
    let here = with_planted_rhythm(2.0);
    for recipe in ["eeg.toml", "imagery", "imagery --reduce csp"] {
        let scored = here.json(&format!(
            "evaluate eeg --pattern {{subject}}/* --recipe {recipe} --report r.html"
        ));
        assert_eq!(items(&scored["class_importance"]).len(), 2);
        for class in items(&scored["class_importance"]) {
            assert!(share_of(&class["channels"], "C4") > 0.8, "{recipe}: {class}");
            assert!(class["features"][0]["name"].as_str().unwrap().contains("C4"));
        }
        here.ok(&format!("train eeg/s0 eeg/s1 eeg/s2 --recipe {recipe} -o m.json"));
        for pooling in ["", "--episodes"] {
            let decisions = here.json(&format!("predict m.json eeg/s3 --explain {pooling}"));
            let shares =
                items(&decisions).iter().map(|row| share_of(&row["explanation"]["channels"], "C4"));
            let mean = shares.sum::<f64>() / items(&decisions).len() as f64;
            println!("{recipe} {pooling}: {mean}");
            assert!(mean > 0.8, "{recipe}: {mean}");
        }
    }
}

#[test]
fn a_linear_models_effects_add_up_to_its_change_in_log_odds() {
    let here = Workspace::new();
    here.write("old.csv", patients(0..30, 0));
    for steps in ["standard", "pca:components=4", "signed-log,ica", "impute,anova:keep=6,min-max"] {
        here.write("r.toml", "calibrate = false");
        here.ok(&format!("train old.csv --recipe r.toml --reduce {steps} -o m.json"));
        here.write("new.csv", "marker,a,b,c,d,e\n104,1,-1,0.5,0.3,2\n");
        let decision = &here.json("predict m.json new.csv --explain")[0];
        let explanation = &decision["explanation"];
        let features = items(&explanation["features"]);
        assert!(
            explanation["exact"] == true && explanation["against"] == "well" && features.len() == 6
        );
        let marker = &features[0];
        assert!(
            marker["name"] == "marker"
                && marker["value"] == 104.0
                && number(&marker["effect"]) > 0.0
        );
        assert!(
            (number(&marker["usual"]) - 102.0).abs() < 0.4
                && (number(&marker["usual_against"]) - 100.0).abs() < 0.4
        );

        let cells = |key: &str| {
            Vec::from_iter(features.iter().map(|feature| feature[key].to_string())).join(",")
        };
        here.write("usual.csv", format!("{}\n{}\n", cells("name"), cells("usual_against")));
        let log_odds = |row: &Value| {
            (number(&row["probabilities"]["ill"]) / number(&row["probabilities"]["well"])).ln()
        };
        let change = log_odds(decision) - log_odds(&here.json("predict m.json usual.csv")[0]);
        let sum = features.iter().map(|feature| number(&feature["effect"])).sum();
        tests::assert_close(steps, [sum, number(&explanation["total"])], [change; 2], 1e-9);
    }
    assert!(here.ok("predict m.json new.csv --explain").contains("Usual in well"));
}

#[test]
fn a_fused_model_names_the_modality_that_decided() {
    let here = Workspace::new();
    let named = |table: String| {
        table.replacen("marker,a,b,c,d,e", "lab:marker,lab:a,lab:b,ward:c,ward:d,ward:e", 1)
    };
    here.write("old.csv", named(patients(0..60, 0)));
    here.write("new.csv", named("marker,a,b,c,d,e\n104,1,-1,0.5,0.3,1\n104,1,1,,,\n".into()));
    for fusion in ["product", "stacking", "concatenation"] {
        here.write("r.toml", format!("fusion = '{fusion}'\n[modalities.lab.classifier]\nkind = 'forest'\n[modalities.ward]"));
        here.ok("train old.csv --recipe r.toml --positive ill --specificity 0.8 -o m.json");
        let decisions = here.json("predict m.json new.csv --explain");
        assert!(share_of(&decisions[0]["explanation"]["channels"], "lab") > 0.8, "{decisions}");
        assert_eq!(share_of(&decisions[1]["explanation"]["channels"], "lab"), 1.0);
    }
}
