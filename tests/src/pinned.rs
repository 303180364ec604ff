use ndarray::Array2;
use serde_json::Value;

/// Values that a peer computed, from a crate's `tests/pinned/values.json`.
#[derive(Debug)]
pub struct Pinned(Value);

impl Pinned {
    /// Takes the file's text.
    pub fn parse(json: &str) -> Self {
        Self(serde_json::from_str(json).expect("pinned values are JSON"))
    }

    /// All the numbers under `key`, in order.
    pub fn numbers(&self, key: &str) -> Vec<f64> {
        fn flatten(value: &Value) -> Vec<f64> {
            match value {
                Value::Array(items) => items.iter().flat_map(flatten).collect(),
                number => vec![number.as_f64().expect("a number")],
            }
        }
        flatten(self.0.get(key).unwrap_or_else(|| panic!("nothing is pinned as {key}")))
    }

    /// The whole numbers under `key`.
    pub fn codes(&self, key: &str) -> Vec<usize> {
        self.numbers(key).into_iter().map(|number| number as usize).collect()
    }

    /// The rows under `key`.
    pub fn matrix(&self, key: &str) -> Array2<f64> {
        let values = self.numbers(key);
        let rows = self.0[key].as_array().expect("rows").len();
        Array2::from_shape_vec((rows, values.len() / rows), values).expect("rows of one length")
    }

    /// See [`assert_close`].
    #[track_caller]
    pub fn check(&self, key: &str, actual: impl IntoIterator<Item = f64>, tolerance: f64) {
        assert_close(key, actual, self.numbers(key), tolerance);
    }
}

/// Each value must be within `tolerance` of the one expected: relatively, or absolutely below 1.
#[track_caller]
pub fn assert_close(
    what: &str,
    actual: impl IntoIterator<Item = f64>,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
) {
    let actual = Vec::from_iter(actual);
    let expected = Vec::from_iter(expected);
    assert_eq!(actual.len(), expected.len(), "{what}: the number of values");
    for (index, (a, e)) in actual.into_iter().zip(expected).enumerate() {
        assert!((a - e).abs() <= tolerance * e.abs().max(1.0), "{what}[{index}] is {a}, not {e}");
    }
}
