//! What a paper needs: groups, rival tables, components and figures.

use crate::clinic::{items, number, patients};
use crate::workspace::Workspace;

/// These `columns` of `table`, with its rows in reverse.
fn columns_of(table: &str, columns: &[usize]) -> String {
    let pick = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        Vec::from_iter(columns.iter().map(|&column| cells[column])).join(",") + "\n"
    };
    let (header, rows) = table.split_once('\n').unwrap();
    pick(header) + &String::from_iter(rows.lines().rev().map(pick))
}

#[test]
fn each_group_has_its_people_an_interval_and_a_test() {
    let here = Workspace::new();
    here.write("t.csv", patients(0..41, 0));
    let result = here.json("evaluate t.csv --by sex --positive ill --sensitivity 0.9");
    let [women, men] = items(&result["by"]["sex"]) else { panic!("{result}") };
    assert!(women["subjects"] == 21 && men["subjects"] == 20 && women["sensitivity"]["n"] == 42);
    assert!(
        (number(&women["interval"]["low"])..number(&women["interval"]["high"]))
            .contains(&number(&women["uar"]))
    );
    let difference = number(&women["uar"]) - number(&men["uar"]);
    tests::assert_close(
        "difference",
        [number(&women["against_rest"]["uar_difference"])],
        [difference],
        1e-12,
    );
    assert_eq!(women["against_rest"]["p_value"], men["against_rest"]["p_value"]);
}

#[test]
fn tables_of_the_same_rows_are_ranked_on_the_same_folds() {
    let here = Workspace::new();
    let table = patients(0..40, 0);
    here.write("noise.csv", columns_of(&table, &[0, 1, 2, 5, 6]));
    here.write("marker.csv", columns_of(&table, &[0, 1, 2, 4, 7]));
    let result = here.json("evaluate noise.csv marker.csv --classifier lda,logistic");
    let tables =
        Vec::from_iter(items(&result["ranking"]).iter().map(|run| run["table"].as_str().unwrap()));
    assert_eq!(tables, ["marker.csv", "marker.csv", "noise.csv", "noise.csv"]);
    assert!(number(&result["ranking"][2]["behind_best"]["p_value"]) < 0.01);
    let alone = here.json(&format!(
        "evaluate marker.csv --classifier {}",
        result["classifier"].as_str().unwrap()
    ));
    assert_eq!(alone["confusion"], result["confusion"]);

    // Two days of one protocol have the same ids and the same columns.
    here.write("day2.csv", columns_of(&table, &[0, 1, 2, 6, 5]).replacen("b,a", "a,b", 1));
    assert!(!here.ok("evaluate noise.csv day2.csv --json").contains("ranking"));

    // Only one table says each row's sex.
    here.write("sexes.csv", columns_of(&table, &[0, 1, 2, 3, 5]));
    assert_eq!(items(&here.json("evaluate sexes.csv marker.csv --by sex")["by"]["sex"]).len(), 2);

    here.write("fewer.csv", columns_of(&patients(0..39, 0), &[0, 1, 5, 6]));
    let result = here.json("evaluate fewer.csv marker.csv");
    assert!(result["n"] == 390 && result["cv"] == "subjects:5" && result["table"] == "marker.csv");
    assert!(result["findings"].to_string().contains("left out of all: 10"));

    here.write("wrong.csv", here.read("noise.csv").replace("v0p7r0,ill", "v0p7r0,well"));
    here.fails("evaluate wrong.csv marker.csv", 1, &["label of `v0p7r0`"]);
}

#[test]
fn components_are_reported_with_their_errors_and_their_search() {
    let here = Workspace::new();
    here.write("t.csv", patients(0..100, 0));
    here.write("r.toml", "[[reduce]]\nkind = 'pca'\ncomponents = 3");
    let components = &here.json("evaluate t.csv --recipe r.toml")["components"][0];
    assert!(items(&components["kept"]) == [3; 5] && components["searched"].is_null());
    // The six columns are independent, so any three directions hold half of new rows' variance.
    assert!((number(&components["reconstruction_error"]) - 0.5).abs() < 0.03, "{components}");
    assert!(number(&components["training_error"]) < number(&components["reconstruction_error"]));
    assert!(
        here.ok("train t.csv --recipe r.toml -o m.json").contains("PCA keeps 3 of 6 components")
    );

    here.write(
        "r.toml",
        "[[reduce]]\nkind = 'pca'\n[search]\npca.components = [1, 6]\nclassifier.c = [0.1, 1]",
    );
    let result = here.json("evaluate t.csv --recipe r.toml --report r.html");
    let [one, six] = items(&result["components"][0]["searched"]) else { panic!("{result}") };
    assert!(one["components"] == 1.0 && six["components"] == 6.0);
    assert!(number(&six["inner_score"]) > number(&one["inner_score"]) + 0.1);
    assert!(here.read("r.html").contains("Score against the number kept"));
}

#[test]
fn each_plot_of_a_report_is_saved_as_svg() {
    let here = Workspace::new();
    here.write("t.csv", patients(0..10, 0).replace(",ill,", ",../</svg>,"));
    here.ok("evaluate t.csv --report r.html");
    let page = here.read("r.html");
    for _ in 0..2 {
        let written = here.json("figures r.html -o plots");
        assert_eq!(items(&written).len(), page.matches("<svg").count());
        assert_eq!(here.path("plots").read_dir().unwrap().count(), items(&written).len());
        for path in items(&written) {
            assert!(page.contains(&here.read(path.as_str().unwrap())));
        }
    }
    here.write("theirs/01-each-class-against-the-rest.svg", "<svg/>");
    here.fails("figures r.html -o theirs", 2, &["01-each-class"]);
    here.fails("figures t.csv -o plots", 1, &["t.csv", "no report"]);
}
