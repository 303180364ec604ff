//! A row for each speaker of each recording.

use talk::{Conversation, Mark, Shares, Summary};

use crate::time::or_dash;
use crate::{Document, Table, number};

/// Adds the table of talk, and that of any model's classes.
pub fn add_summaries(document: &mut Document, conversation: &Conversation) {
    let Conversation { summaries, classes, .. } = conversation;
    let header =
        ["Recording", "Speaker", "Talk", "Turns", "Pauses", "Mean pause", "Pitch", "Arousal"];
    let table = Table::new(header).rows(summaries.iter().map(talk_row));
    let [overlap, music] = [Mark::Overlap, Mark::Music]
        .map(|kind| minutes_and_seconds(conversation.marked_seconds(kind)));
    document
        .table(table.caption(format!("Talk, without {overlap} of overlap and {music} of music")));
    if conversation.has_numbers() {
        let header = ["Recording", "Speaker", "Value", "90% interval", "Unfamiliar"];
        document.table(
            Table::new(header)
                .rows(summaries.iter().map(value_row))
                .caption("The model's mean value, with its utterances' mean interval"),
        );
    }
    if !classes.is_empty() {
        let names = ["Recording", "Speaker"].into_iter().chain(classes.iter().map(String::as_str));
        let rows = summaries.iter().map(|summary| shares_row(summary, classes));
        let table = Table::new(names.chain(["Unfamiliar"])).rows(rows);
        document.table(table.caption("Shares of the talk, with 95% intervals"));
    }
}

/// Seconds as `m:ss`.
fn minutes_and_seconds(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    format!("{}:{:02}", whole / 60, whole % 60)
}

fn talk_row(summary: &Summary) -> [String; 8] {
    let mean_pause = (summary.pauses > 0).then(|| summary.pause_seconds / summary.pauses as f64);
    [
        summary.recording.clone(),
        summary.speaker.clone(),
        minutes_and_seconds(summary.seconds),
        summary.turns.to_string(),
        summary.pauses.to_string(),
        or_dash(mean_pause, |seconds| format!("{seconds:.1} s")),
        or_dash(summary.pitch, |hertz| format!("{hertz:.0} Hz")),
        // Adding 0 turns a rounded −0 into 0.
        or_dash(summary.arousal, |arousal| {
            format!("{:+.2}", (100.0 * arousal).round() / 100.0 + 0.0)
        }),
    ]
}

fn value_row(summary: &Summary) -> Vec<String> {
    let mut cells = vec![summary.recording.clone(), summary.speaker.clone()];
    if let (Some(estimate), Some(shares)) = (summary.estimate, &summary.shares) {
        cells.push(number(estimate.value));
        cells.push(format!("{} to {}", number(estimate.low), number(estimate.high)));
        cells.push(format!("{:.0}%", 100.0 * shares.unfamiliar));
    }
    cells
}

fn shares_row(summary: &Summary, classes: &[String]) -> Vec<String> {
    let mut cells = vec![summary.recording.clone(), summary.speaker.clone()];
    let Some(Shares { shares, intervals, unfamiliar, .. }) = &summary.shares else { return cells };
    for class in classes {
        let (Some(share), Some([low, high])) = (shares.get(class), intervals.get(class)) else {
            continue;
        };
        cells.push(format!("{:.0}% ({:.0}–{:.0})", 100.0 * share, 100.0 * low, 100.0 * high));
    }
    cells.push(format!("{:.0}%", 100.0 * unfamiliar));
    cells
}
