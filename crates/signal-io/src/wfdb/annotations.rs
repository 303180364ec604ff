//! The MIT annotation format: 16-bit words, each a 6-bit code and 10 bits of elapsed time.

use dsp_core::Annotation;

use crate::Error;

/// The symbol of each code. A space has none.
const SYMBOLS: &str = " NLRaVFJASEj/Q~ | sT*D\"=pB^t+u?![]en@xf()r";
const COMMENT: u16 = 22;
const RHYTHM: u16 = 28;
const SKIP: u16 = 59;
const TEXT: u16 = 63;

/// A beat is its symbol. A change of rhythm is its name, such as `(AFIB`, and lasts until the next.
pub(super) fn parse(bytes: &[u8], mut rate: f64) -> Result<Vec<Annotation>, Error> {
    let (mut rest, mut time) = (bytes, 0i64);
    let mut marks: Vec<(i64, u16, String)> = Vec::new();
    while let Some((word, after)) = rest.split_first_chunk() {
        let (code, value) =
            (u16::from_le_bytes(*word) >> 10, usize::from(u16::from_le_bytes(*word) & 0x3FF));
        rest = after;
        match code {
            0 if value == 0 => break,
            SKIP => {
                let &[a, b, c, d] = rest.split_off(..4).unwrap_or_default() else {
                    return Err(Error::CutOff);
                };
                time += i64::from(i32::from_le_bytes([c, d, a, b]));
            }
            TEXT => {
                let text = rest.split_off(..value.next_multiple_of(2)).ok_or(Error::CutOff)?;
                let text = String::from_utf8_lossy(&text[..value]);
                marks
                    .last_mut()
                    .into_iter()
                    .for_each(|mark| mark.2 = text.trim_matches(['\0', ' ']).into());
            }
            // These set an annotation's number, subtype and channel.
            60..=62 => {}
            _ => {
                time += value as i64;
                marks.push((time, code, String::new()));
            }
        }
    }
    let resolution = marks
        .iter()
        .find_map(|(_, _, text)| text.strip_prefix("## time resolution:")?.trim().parse().ok());
    rate = resolution.filter(|&ticks: &f64| ticks > 1e-3).unwrap_or(rate);
    marks.retain(|(_, code, text)| *code != 0 && !(*code == COMMENT && text.starts_with("## ")));

    let mut rhythm_end = f64::INFINITY;
    let annotation = |(time, code, text): (i64, u16, String)| {
        let onset = time as f64 / rate;
        if code == RHYTHM && !text.is_empty() {
            return Annotation {
                onset,
                duration: std::mem::replace(&mut rhythm_end, onset) - onset,
                text,
            };
        }
        let symbol = SYMBOLS.chars().nth(code.into()).filter(|&symbol| symbol != ' ');
        Annotation {
            onset,
            duration: 0.0,
            text: symbol.map_or_else(|| format!("code {code}"), String::from),
        }
    };
    let mut annotations: Vec<_> = marks.into_iter().rev().map(annotation).collect();
    annotations.reverse();
    Ok(annotations)
}
