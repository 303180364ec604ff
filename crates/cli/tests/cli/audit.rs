use crate::workspace::{Workspace, buzz, codes};

/// A seeded value from 0 to 1.
fn noise(row: usize, column: usize) -> f64 {
    (((row * 7919 + column * 104_729) as f64).sin() * 43_758.545).rem_euclid(1.0)
}

/// Audits 360 rows of six columns, sorted by class and then by their 20 subjects.
fn audit(label: impl Fn(usize) -> usize, value: impl Fn(usize, usize) -> f64) -> Vec<String> {
    let row = |i: usize| {
        let values: String = (0..6).map(|column| format!(",{}", value(i, column))).collect();
        format!("r{i},c{},s{}{values}\n", label(i), i % 120 / 6)
    };
    let here = Workspace::new();
    here.write(
        "t.csv",
        "id,label,subject,a,b,c,d,e,f\n".to_owned() + &(0..360).map(row).collect::<String>(),
    );
    codes(&here.json("audit t.csv --classifier knn")).into_iter().map(String::from).collect()
}

#[test]
fn each_fault_in_a_table_is_found_and_an_honest_one_is_clean() {
    let class = |row: usize| row / 120;
    let subject = |row: usize| row % 120 / 6;
    assert_eq!(audit(class, noise), [""; 0]);
    let found =
        |code: &str, codes: Vec<String>| assert!(codes.contains(&code.into()), "{code}: {codes:?}");
    found(
        "order-leak",
        audit(class, |row, column| (row.saturating_sub(30)..=row).map(|r| noise(r, column)).sum()),
    );
    found(
        "label-in-features",
        audit(
            class,
            |row, column| if column == 0 { class(row) as f64 } else { noise(row, column) },
        ),
    );
    found(
        "near-duplicates",
        audit(class, |row, column| noise(row % 180, column) + 0.003 * noise(row, 9)),
    );
    let mostly_by_subject = |row: usize| (subject(row) + usize::from(row.is_multiple_of(6))) % 2;
    found("label-from-subject", audit(mostly_by_subject, noise));
    // Patients and controls are a design, and no fault.
    assert_eq!(audit(|row| subject(row) % 2, noise), [""; 0]);
    found(
        "split-gap",
        audit(class, |row, column| noise(row / 6, column) + 0.2 * noise(row, column + 9)),
    );
}

#[test]
fn durations_and_rates_that_give_the_class_away_are_found() {
    let here = Workspace::new();
    for take in 0..12 {
        here.wav(&format!("in/a/{take}.wav"), 8000, &buzz(150.0, take, 8000)[take as usize..]);
        here.wav(
            &format!("in/b/{take}.wav"),
            16_000,
            &buzz(150.0, take, 16_000).repeat(2)[take as usize..],
        );
    }
    for command in ["audit", "evaluate"] {
        let result = here.json(&format!("{command} in --recipe paper-entire --resample 8000"));
        assert!(
            ["label-from-duration", "label-from-rate"]
                .iter()
                .all(|code| codes(&result).contains(code)),
            "{result}"
        );
    }
}
