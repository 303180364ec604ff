use crate::workspace::Workspace;

#[test]
fn a_mistake_in_an_option_is_wrong_usage_and_one_in_a_file_is_not() {
    let here = Workspace::with_voices();
    here.write("r.toml", "[signl]\n");
    for command in ["recipe r.toml", "evaluate voices --recipe r.toml"] {
        here.fails(command, 1, &["r.toml: line 1, column 2"]);
    }
    for (option, phrase) in [
        ("--recipe paper-voice", "did you mean `paper-voiced`"),
        ("--classifier knn:kk=3", "did you mean `k`"),
        ("--features speech,voice", "falsify"),
        ("--augment 99", "at most 20"),
    ] {
        here.fails(&format!("evaluate voices {option}"), 2, &[phrase]);
    }
}

#[test]
fn every_built_in_recipe_prints_as_a_file_that_means_the_same() {
    let here = Workspace::new();
    for recipe in here.json("recipe").as_array().unwrap() {
        let command = format!("recipe {}", recipe["name"].as_str().unwrap());
        here.write("commented.toml", here.ok(&command));
        here.write("spelled-out.toml", here.ok("recipe commented.toml"));
        assert_eq!(here.json("recipe spelled-out.toml"), here.json(&command));
    }
}
