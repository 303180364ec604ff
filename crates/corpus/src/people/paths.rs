//! What paths say of who was recorded.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use regex_lite::Regex;

/// BIDS's `sub-01`; Sleep-EDF's `SC4ssN`, whose two nights are one person's; CHB-MIT's `chb01_03`;
/// and TUH's `aaaaaann_s001_t000`.
const SCHEMES: &str = r"(?:^|/)(sub-[A-Za-z0-9]+)[/_.]|(?:^|/)((?:SC4|ST7)\d\d)\d[A-Z]\d-PSG|(?:^|/)(chb\d\d)[a-z]?_\d|(?:^|/)([a-z]{8}|\d{8})_s\d{3}_t\d{3}";
/// A word for a person, and their number.
const NUMBERED: &str = r"(?i)(?:^|[^a-z0-9])(subject|subj|sub|patient|pat|pt|participant|person|user|speaker|spk|actor|volunteer|vp|pid)[-_ ]?0*(\d+)";
/// Like [`NUMBERED`], but with one letter for the word. That could also stand for a session or a
/// part.
const LETTERED: &str = r"(?i)(?:^|[^a-z0-9])([ps])0*(\d+)";
/// A whole name that is a sex and a number, as corpora of speech call their speakers.
const BY_SEX: &str = r"(?i)^(f|m|female|male|woman|man)[-_ ]?\d+$";
/// A word for a session and its number, or BIDS's `ses-pre`.
const SESSION: &str = r"(?i)(?:^|[^a-z0-9])(?:(?:session|sess|ses|visit|day|night)[-_ ]?(\d+)|ses-([a-z0-9]+))(?:[^a-z0-9]|$)";
/// Words for an occasion or a side of a split, which are not people.
const OCCASION: &str = r"(?i)^(?:visit|v|session|sess|ses|day|night|week|month|run|trial|take|block|part|fold|t|time|pre|post|baseline|followup|follow-up|train|training|test|testing|val|valid|validation|dev)[-_ ]?\d*$|^\d{4}-?\d\d-?\d\d$";

/// Compiling takes longer than measuring a short signal does, so each thread does it once.
fn compiled(expression: &'static str) -> Option<Rc<Regex>> {
    thread_local! {
        static KNOWN: RefCell<BTreeMap<&'static str, Option<Rc<Regex>>>> = RefCell::default();
    }
    let compile = || Regex::new(expression).ok().map(Rc::new);
    KNOWN.with_borrow_mut(|known| known.entry(expression).or_insert_with(compile).clone())
}

/// The number of folders that every path starts with.
pub(crate) fn shared_depth(paths: &[Vec<&str>]) -> usize {
    let shared =
        |&depth: &usize| paths.iter().all(|p| p.len() > depth + 1 && p[depth] == paths[0][depth]);
    (0..paths.first().map_or(0, Vec::len)).take_while(shared).count()
}

/// Tells the names of occasions, such as `visit2` and `test`, from those of people and classes.
pub(crate) fn occasions() -> impl Fn(&str) -> bool {
    let regex = compiled(OCCASION);
    move |name| regex.as_ref().is_some_and(|regex| regex.is_match(name))
}

/// Each path's folders and name, from where the paths part, and without its ending.
fn parts<'a>(ids: &[&'a str]) -> Vec<Vec<&'a str>> {
    let stem = |id: &'a str| {
        id.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(id, |(stem, _)| stem)
    };
    let paths: Vec<Vec<&str>> = ids.iter().map(|id| stem(id).split('/').collect()).collect();
    let depth = shared_depth(&paths);
    paths.into_iter().map(|path| path[depth..].to_vec()).collect()
}

/// What `expression` captures in each id that it matches.
fn captured_in_each(ids: &[&str], expression: &'static str) -> Vec<Option<String>> {
    let regex = compiled(expression);
    let name = |id: &&str| {
        let parts = regex.as_ref()?.captures(id)?;
        Some(parts.iter().skip(1).flatten().map(|part| part.as_str()).collect())
    };
    ids.iter().map(name).collect()
}

/// What `expression` captures in each id, if it matches all.
fn captured(ids: &[&str], expression: &'static str) -> Option<Vec<String>> {
    captured_in_each(ids, expression).into_iter().collect()
}

/// Whether each folder is named as BIDS or CHB-MIT names a person's.
pub(crate) fn are_known_people(folders: &[&str]) -> bool {
    captured(folders, r"^(sub-[A-Za-z0-9]+|chb\d\d)$").is_some()
}

/// Whether each name is like `patient3` or `p03`.
pub(crate) fn are_numbered_people(names: &[&str]) -> bool {
    captured(names, NUMBERED).or_else(|| captured(names, LETTERED)).is_some()
}

/// Whether the names are all like `speaker3`, or like `f1` and `m2` if there are over two or of both sexes.
pub(crate) fn are_people(names: &[&str]) -> bool {
    let are_all = |expression: &'static str| {
        let regex = compiled(expression);
        let is_whole = |name: &&str| {
            regex
                .as_ref()
                .and_then(|regex| regex.find(name))
                .is_some_and(|found| found.len() == name.len())
        };
        names.iter().all(is_whole)
    };

    are_all(NUMBERED)
        || are_all(LETTERED)
        || captured(names, BY_SEX).is_some_and(|sexes| {
            BTreeSet::from_iter(sexes).len() > 1 || BTreeSet::from_iter(names).len() > 2
        })
}

/// The session that each id names, if it does.
pub(super) fn sessions(ids: &[&str]) -> Vec<Option<String>> {
    captured_in_each(ids, SESSION)
}

/// The subjects that a standard or a well-known corpus's names give, if most names follow one.
pub(super) fn by_scheme(ids: &[&str]) -> Option<Vec<Option<String>>> {
    // CHB-MIT recorded its first patient again under another number.
    let one_name = |name: String| if name == "chb21" { "chb01".into() } else { name };
    let names = captured_in_each(ids, SCHEMES).into_iter().map(|name| name.map(one_name));
    Some(Vec::from_iter(names)).filter(|names| 2 * names.iter().flatten().count() > ids.len())
}

/// The first folder or file name at which each path parts from the others.
pub(super) fn by_place(ids: &[&str]) -> Vec<String> {
    parts(ids).into_iter().map(|path| path[0].into()).collect()
}

/// Ways in which the paths might name people, the likeliest first.
pub(super) fn guesses(ids: &[&str]) -> impl Iterator<Item = Vec<String>> {
    let lower_case = |names: Vec<String>| names.iter().map(|name| name.to_lowercase()).collect();
    let is_occasion = occasions();
    let mut paths = parts(ids);
    let mut had_occasions = false;
    for path in &mut paths {
        let name = path.pop();
        had_occasions |= path.iter().any(|folder| is_occasion(folder));
        path.retain(|folder| !is_occasion(folder));
        path.extend(name);
    }
    let folder = |level: usize| -> Option<Vec<String>> {
        paths.iter().map(|path| (level + 1 < path.len()).then(|| path[level].into())).collect()
    };
    let names = || paths.iter().filter_map(|path| path.last().copied());
    // A name that recurs in class folders is usually a counter, but one in each visit's is a person.
    let whole_name = had_occasions.then(|| names().map(String::from).collect());
    let first_word = |name: &str| {
        let parts = name.split(['_', ' ']).filter(|part| !is_occasion(part));
        let word = parts.flat_map(|part| part.split('-')).find(|word| !is_occasion(word))?;
        (word != name).then(|| word.to_owned())
    };
    let guesses = [
        captured(ids, NUMBERED).map(lower_case),
        folder(0),
        folder(1),
        captured(ids, LETTERED).map(lower_case),
        names().map(first_word).collect(),
        whole_name,
    ];
    guesses.into_iter().flatten()
}
