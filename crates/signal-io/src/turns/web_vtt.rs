//! The W3C's Web Video Text Tracks, as transcribers and meeting programs write them, and SubRip, which is much the same.
//!
//! A cue is a line of times and then lines of text, up to an empty line. The standard names a speaker
//! as `<v Name>`. Some programs start the text with `Name:` or `[Name]` instead.

use super::{ListedTurn, checked, elapsed, on_line};
use crate::Error;

const ARROW: &str = "-->";
/// More words before a colon than this are part of what is said.
const MAX_NAME_WORDS: usize = 10;

pub(super) fn read(text: &str) -> Result<Vec<ListedTurn>, Error> {
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let has_voice_tags = lines.iter().any(|line| !tagged_voices(line).is_empty());
    let mut turns = Vec::new();
    let mut nameless = 0;
    for (index, line) in lines.iter().enumerate() {
        let Some((start, rest)) = line.split_once(ARROW) else { continue };
        // Settings may follow the end.
        let times = elapsed(start).zip(rest.split_whitespace().next().and_then(elapsed));
        let (start, end) = times.ok_or_else(|| {
            on_line(index + 1, "a cue's times should read like `00:01:02.500 --> 00:01:05.000`")
        })?;
        let span = checked(start..end, index + 1)?;
        let cue =
            lines[index + 1..].iter().take_while(|line| !line.is_empty() && !line.contains(ARROW));
        let cue = Vec::from_iter(cue.copied()).join(" ");
        let speakers =
            if has_voice_tags { tagged_voices(&cue) } else { Vec::from_iter(leading_name(&cue)) };
        nameless += usize::from(speakers.is_empty());
        // A cue with no name is left out, so that any speech in it is listed as nobody's.
        for name in speakers {
            let speaker = html_escape::decode_html_entities(name).into();
            turns.push(ListedTurn { recording: None, span: span.clone(), speaker });
        }
    }
    // Among plain subtitles, the few that start like `She said: ` name nobody either.
    if !has_voice_tags && nameless > turns.len() {
        return Err(Error::Turns(
            "most of its cues name no speaker; export it with speakers".into(),
        ));
    }
    Ok(turns)
}

/// The names in tags such as `<v Name>` and `<v.loud Name>`.
fn tagged_voices(cue: &str) -> Vec<&str> {
    let tags = cue.split('<').skip(1).filter_map(|rest| rest.split_once('>'));
    let named = tags.filter_map(|(tag, _)| tag.split_once(char::is_whitespace));
    let voices = named.filter(|(kind, _)| *kind == "v" || kind.starts_with("v."));
    voices.map(|(_, name)| name.trim()).filter(|name| !name.is_empty()).collect()
}

/// The name in `Name: text`, `[Name]: text` or `[Name] text`. A bare `[music]` names nobody.
fn leading_name(cue: &str) -> Option<&str> {
    let (name, said) = match cue.strip_prefix('[') {
        Some(rest) => rest.split_once(']')?,
        None => cue.split_once(':').filter(|(_, said)| said.starts_with(char::is_whitespace))?,
    };
    let is_name = (1..=MAX_NAME_WORDS).contains(&name.split_whitespace().count());
    (is_name && !said.trim().is_empty()).then_some(name.trim())
}
