//! Columns that come from a recording's other rows.

use extract::{Dataset, Options};
use tests::Scratch;

use crate::common::{assert_refused, at_rate, open_with, parsed};

const WINDOWS: &str = "features = [{ kind = 'time' }]\n[segments]\nkind = 'windows'\nseconds = 1\n";

fn column(Dataset { table, .. }: &Dataset, name: &str) -> Vec<f64> {
    let position = table.columns().iter().position(|column| column == name).unwrap();
    table.values().column(position).iter().map(|value| (value * 1e6).round() / 1e6).collect()
}

/// Nine seconds at 10 Hz, whose means are 0 to 8. With `gap`, the fifth is missing.
fn staircase(gap: bool) -> String {
    let sample = |n: u32| match n / 10 {
        4 if gap => "NaN\n".into(),
        second => format!("{}\n", f64::from(second) + f64::from(n % 2) - 0.5),
    };
    format!("x\n{}", String::from_iter((0..90).map(sample)))
}

#[test]
fn a_rolling_mean_stops_at_a_gap_and_knows_no_label() {
    let here = Scratch::new();
    let context = "[[context]]\nkind = 'rolling'\nbefore = 2\nafter = 1\ncolumns = ['mean']\n\
                   [[context]]\nkind = 'recording'\ncolumns = ['time.mean']";
    let recipe = parsed(&format!("{WINDOWS}{context}"));
    here.write("a.csv", staircase(true));
    let broken = open_with(&here, "a.csv", &at_rate(10.0)).dataset(&recipe).unwrap();
    assert_eq!(broken.table.columns().len(), 12);
    let rolling = "time.mean.rolling.2s+1s";
    assert_eq!(column(&broken, rolling), [0.5, 1.0, 1.5, 2.0, 5.5, 6.0, 6.5, 7.0]);

    // Neither time with no class nor a class that is not wanted changes a row.
    here.write("b.csv", staircase(false));
    here.write("b-events.csv", "onset,duration,label\n1,2,x\n5,1,y\n6,1,x\n");
    let only_x = Options { classes: vec!["x".into()], ..at_rate(10.0) };
    let chosen = open_with(&here, "b.csv", &only_x).dataset(&recipe).unwrap();
    assert_eq!(column(&chosen, rolling), [1.0, 1.5, 5.5]);
    assert_eq!(column(&chosen, "time.mean.recording"), [-0.375, -0.25, 0.25]);

    // An event against a background does not move the grid.
    here.write("b-events.csv", "onset,duration,label\n1.4,2,x\n");
    let with_background = parsed(&format!("{WINDOWS}background = 'rest'\n{context}"));
    let event = open_with(&here, "b.csv", &only_x).dataset(&with_background).unwrap();
    assert_eq!(column(&event, "time.mean"), [1.0, 2.0]);

    let misspelt = parsed(&format!("{WINDOWS}{}", context.replace("'mean'", "'men'")));
    assert_refused(open_with(&here, "b.csv", &at_rate(10.0)).dataset(&misspelt), &["men"]);
}
