/// The value below which `fraction` of `values` lies; 0 if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * fraction).round() as usize, f64::total_cmp).1
}

/// `x` less its mean.
pub(crate) fn centred(x: &[f64]) -> Vec<f64> {
    let centre = dsp_core::mean(x);
    x.iter().map(|value| value - centre).collect()
}

/// Pearson's correlation; 0 if either is flat.
pub(crate) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b].map(centred);
    let scale = dsp_core::dot(&a, &a).sqrt() * dsp_core::dot(&b, &b).sqrt();
    if scale > 0.0 { dsp_core::dot(&a, &b) / scale } else { 0.0 }
}
