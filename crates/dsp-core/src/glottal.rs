use crate::{Error, Window, dot, linear_predictor, mean};

/// The order of the model of the glottal pulse's own spectrum.
const GLOTTAL_ORDER: usize = 4;
/// The cut-off of the leaky integrator that undoes lip radiation.
const LEAK_HZ: f64 = 25.0;

/// Estimates the airflow through the glottis by iterative adaptive inverse filtering (Alku 1992).
///
/// A first-order model of the glottis is cancelled, the vocal tract is fitted to what is left and
/// cancelled in turn, and both steps are repeated with the better glottal model that this gives.
#[derive(Debug, Clone)]
pub struct InverseFilter {
    window: Vec<f64>,
    tract_order: usize,
    /// The leaky integrator's feedback coefficient.
    retention: f64,
}

impl InverseFilter {
    /// Plans for frames of `length` samples, with two poles for each kHz of bandwidth and two more.
    pub fn new(length: usize, rate: f64) -> Result<Self, Error> {
        let tract_order = 2 * (rate / 2000.0).round() as usize + 2;
        let allowed = format_args!("above {}", 2 * tract_order);
        Error::require(length > 2 * tract_order, "the frame length", length, allowed)?;
        let retention = (-std::f64::consts::TAU * LEAK_HZ / rate).exp();
        Ok(Self { window: Window::Hann.symmetric(length), tract_order, retention })
    }

    /// The glottal flow in one frame of speech, up to a scale and an offset. Its first samples, as
    /// many as the tract has poles, lack the history that the filter needs and stay level.
    pub fn flow(&self, frame: &[f64]) -> Vec<f64> {
        let centre = mean(frame);
        let speech: Vec<f64> = frame.iter().map(|x| x - centre).collect();

        let spectral_tilt = self.fit_predictor(&speech, 1);
        let without_tilt = residual(&speech, &spectral_tilt);
        let rough_tract = self.fit_predictor(&without_tilt, self.tract_order);
        let rough_flow = self.integrate(residual(&speech, &rough_tract));

        let glottis = self.fit_predictor(&rough_flow, GLOTTAL_ORDER);
        let without_glottis = self.integrate(residual(&speech, &glottis));
        let tract = self.fit_predictor(&without_glottis, self.tract_order);
        self.integrate(residual(&speech, &tract))
    }

    /// Linear prediction coefficients, by the autocorrelation method.
    fn fit_predictor(&self, signal: &[f64], order: usize) -> Vec<f64> {
        let windowed: Vec<f64> = signal.iter().zip(&self.window).map(|(x, w)| x * w).collect();
        let autocorrelation: Vec<f64> = (0..=order)
            .map(|lag| dot(&windowed, windowed.get(lag..).unwrap_or_default()))
            .collect();
        linear_predictor(&autocorrelation)
    }

    fn integrate(&self, mut signal: Vec<f64>) -> Vec<f64> {
        for n in 1..signal.len() {
            signal[n] += self.retention * signal[n - 1];
        }
        signal
    }
}

/// The prediction error. It is 0 for the first samples, which have too little history.
fn residual(signal: &[f64], predictor: &[f64]) -> Vec<f64> {
    let start = predictor.len().min(signal.len());
    let mut errors = signal.to_vec();
    errors[..start].fill(0.0);
    for (weight, lag) in predictor.iter().zip(1..=start) {
        for (error, earlier) in errors[start..].iter_mut().zip(&signal[start - lag..]) {
            *error -= weight * earlier;
        }
    }
    errors
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    use super::*;

    fn correlation(a: &[f64], b: &[f64]) -> f64 {
        let [a, b] = [a, b].map(|x| x.iter().map(|value| value - mean(x)).collect::<Vec<_>>());
        dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
    }

    /// Rosenberg pulses, and the vowel that they make through a formant in each kHz and the lips.
    fn vowel(pitch: f64, formants: [f64; 4], rate: f64) -> (Vec<f64>, Vec<f64>) {
        let pulse = |n: u32| match (f64::from(n) * pitch / rate).fract() {
            t if t < 0.4 => (1.0 - (PI * t / 0.4).cos()) / 2.0,
            t if t < 0.56 => (PI * (t - 0.4) / 0.32).cos(),
            _ => 0.0,
        };
        let flow: Vec<f64> = (0..4000).map(pulse).collect();
        let mut speech: Vec<f64> =
            (0..4000).map(|n: u32| pulse(n) - pulse(n.saturating_sub(1))).collect();
        let all = formants
            .into_iter()
            .chain([4500.0, 5500.0, 6500.0, 7500.0])
            .filter(|&hertz| hertz < rate / 2.0);
        for (hertz, bandwidth) in all.zip([80.0, 100.0, 140.0, 200.0, 250.0, 300.0, 350.0, 400.0]) {
            let radius = (-PI * bandwidth / rate).exp();
            for n in 2..speech.len() {
                speech[n] += 2.0 * radius * (TAU * hertz / rate).cos() * speech[n - 1]
                    - radius * radius * speech[n - 2];
            }
        }
        (flow, speech)
    }

    #[test]
    fn a_known_source_is_recovered_from_synthetic_vowels() {
        let vowels = [
            [730.0, 1090.0, 2440.0, 3400.0],
            [530.0, 1840.0, 2480.0, 3500.0],
            [570.0, 840.0, 2410.0, 3300.0],
        ];
        for (rate, pitch) in [(8000.0, 100.0), (16_000.0, 125.0), (16_000.0, 200.0)] {
            for formants in vowels {
                let (flow, speech) = vowel(pitch, formants, rate);
                let length = (0.032 * rate) as usize;
                let [flow, speech] = [&flow, &speech].map(|x| &x[3000..][..length]);
                let found = InverseFilter::new(length, rate).unwrap().flow(speech);
                let [ours, untreated] = [&found[..], speech]
                    .map(|x| correlation(&x[length / 4..], &flow[length / 4..]));
                println!("{rate} Hz, pitch {pitch}: {ours:.3}, and {untreated:.3} untreated");
                // At a high pitch the model of the tract is drawn towards the harmonics.
                let least = if pitch < 150.0 { 0.9 } else { 0.75 };
                assert!(ours > least && untreated < 0.5, "{ours} at {pitch} Hz, {formants:?}");
            }
        }
    }
}
