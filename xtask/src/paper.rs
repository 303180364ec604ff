//! What the paper reports, on eNTERFACE'05. These figures are quoted, never computed from.

/// The recordings that the paper used.
pub(crate) const RECORDINGS: usize = 1293;

/// Its six emotions, each with the other names that corpora give it.
pub(crate) const EMOTIONS: [&[&str]; 6] = [
    &["anger", "angry"],
    &["disgust", "disgusted"],
    &["fear", "fearful", "afraid"],
    &["happiness", "happy", "joy"],
    &["sadness", "sad"],
    &["surprise", "surprised"],
];

/// The columns of Table 1, as recipe and classifier.
pub(crate) const COLUMNS: [(&str, &str); 4] = [
    ("paper-voiced", "knn"),
    ("paper-entire", "knn"),
    ("paper-voiced", "simple-logistic"),
    ("paper-entire", "simple-logistic"),
];

/// Table 1, in percent.
pub(crate) const TABLE_1: [(&str, [f64; 4]); 6] = [
    ("Recall", [84.7, 23.0, 82.83, 28.2]),
    ("Precision", [84.7, 22.9, 83.1, 22.7]),
    ("F-measure", [84.7, 23.0, 82.8, 21.3]),
    ("TP rate", [84.7, 23.0, 82.8, 28.2]),
    ("FP rate", [3.1, 15.4, 3.4, 14.4]),
    ("ROC area", [91.7, 53.4, 93.8, 62.6]),
];

/// Table 2: voiced frames with KNN.
pub(crate) const TABLE_2: [[usize; 6]; 6] = [
    [181, 24, 6, 3, 0, 2],
    [17, 166, 17, 15, 1, 0],
    [4, 13, 184, 15, 0, 0],
    [2, 7, 17, 174, 13, 0],
    [0, 2, 0, 9, 190, 15],
    [0, 1, 0, 0, 12, 203],
];

/// Table 3: every frame with SimpleLogistic.
pub(crate) const TABLE_3: [[usize; 6]; 6] = [
    [129, 10, 9, 9, 26, 33],
    [74, 4, 7, 17, 67, 47],
    [64, 1, 5, 9, 94, 43],
    [112, 2, 16, 13, 31, 39],
    [17, 2, 6, 4, 152, 35],
    [76, 2, 8, 11, 57, 62],
];

/// Table 4: the work, its features, and its recognition rate.
pub(crate) const TABLE_4: [[&str; 3]; 6] = [
    ["Sahoo and Routray 2016", "MFCC", "57% men, 51% women"],
    ["Fayek et al. 2015", "low-level descriptors", "60.53%"],
    ["Yan et al. 2016", "INTERSPEECH 2010 set", "76.23%"],
    ["Zhalehpour et al. 2017", "MFCC, PLP", "72.95%"],
    ["Gajsek et al. 2010", "descriptors, MFCC, HNR, ZCR", "62.9%"],
    ["The paper", "13 bispectral", "84.68%"],
];

/// Scores one of the paper's confusion matrices.
pub(crate) fn scores(table: [[usize; 6]; 6]) -> anyhow::Result<evaluate::Scores> {
    let confusion = evaluate::Confusion::new(table.map(Vec::from).to_vec())?;
    let classes = EMOTIONS.map(|names| names[0].into());
    Ok(evaluate::Scores::new(&classes, confusion, Vec::new()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How far each of our metrics is from Table 1's, in points. A matrix holds no ROC area.
    fn gaps(table: [[usize; 6]; 6], column: usize) -> Vec<f64> {
        let rates = scores(table).unwrap().weighted;
        let ours = [rates.recall, rates.precision, rates.f_measure, rates.tp_rate, rates.fp_rate];
        let printed = TABLE_1.map(|(_, row)| row[column]);
        ours.iter().zip(printed).map(|(ours, printed)| (100.0 * ours - printed).abs()).collect()
    }

    #[test]
    fn table_3_gives_table_1_to_the_printed_digit() {
        let gaps = gaps(TABLE_3, 3);
        assert!(gaps.iter().all(|&gap| gap < 0.05), "{gaps:?}");
    }

    #[test]
    fn table_2_holds_three_more_hits_than_table_1_implies() {
        assert_eq!(scores(TABLE_2).unwrap().accuracy, 1098.0 / RECORDINGS as f64);
        let gaps = gaps(TABLE_2, 0);
        assert!(gaps.iter().all(|&gap| gap < 0.3), "{gaps:?}");
    }
}
