//! EDF+'s time-stamped lists of annotations.

use dsp_core::Annotation;

/// The list that opens a record, and says when that starts.
pub(super) fn record_start(seconds: f64) -> String {
    format!("{}\x14\x14\0", signed(seconds))
}

/// The list for one annotation, which is moved later by `shift` seconds.
pub(super) fn list_of(Annotation { onset, duration, text }: &Annotation, shift: f64) -> String {
    let mut times = signed(onset + shift);
    if *duration > 0.0 {
        times += &format!("\x15{}", number(*duration));
    }
    format!("{times}\x14{}\x14\0", text.replace(char::is_control, " "))
}

/// To the microsecond, and never with an exponent.
pub(super) fn number(seconds: f64) -> String {
    format!("{seconds:.6}").trim_end_matches('0').trim_end_matches('.').into()
}

fn signed(seconds: f64) -> String {
    format!("{}{}", if seconds < 0.0 { '-' } else { '+' }, number(seconds.abs()))
}
