//! Reads labels and subjects from the paths of well-known corpora.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use regex_lite::Regex;

use crate::Entry;

/// Where a corpus's labels and subjects come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `subject N/<emotion>/…`. Its file names have mistakes, so only the folders are read.
    Enterface,
    /// `03-01-05-01-01-01-12`.
    Ravdess,
    /// `03a01Fa`.
    EmoDb,
    /// `1001_DFA_ANG_XX`.
    CremaD,
    /// `DC/a01` or `DC_a01`.
    Savee,
    /// `OAF_back_angry`.
    Tess,
    /// One folder for each class.
    FolderPerClass,
    /// One folder for each person, which says nothing of the classes.
    FolderPerPerson,
    /// One folder for each class, and within it one for each person.
    ClassAndPerson,
    /// A list with labels.
    Manifest,
    /// A [`Pattern`](crate::Pattern).
    Pattern,
    /// No layout was recognised.
    Unlabelled,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Enterface => "eNTERFACE",
            Self::Ravdess => "RAVDESS",
            Self::EmoDb => "EmoDB",
            Self::CremaD => "CREMA-D",
            Self::Savee => "SAVEE",
            Self::Tess => "TESS",
            Self::FolderPerClass => "folder-per-class",
            Self::FolderPerPerson => "folder-per-person",
            Self::ClassAndPerson => "class/person",
            Self::Manifest => "manifest",
            Self::Pattern => "pattern",
            Self::Unlabelled => "unlabelled",
        })
    }
}

/// A naming scheme. Its expression captures the `subject` and a `code` for the emotion.
struct Scheme {
    layout: Layout,
    expression: &'static str,
    /// Pairs of code and class.
    codes: &'static str,
}

const SCHEMES: [Scheme; 6] = [
    Scheme {
        layout: Layout::Enterface,
        expression: r"subject[ _]?(?<subject>\d+)/(?<code>[a-z]+)/(?:sentence[^/]*/)?[^/]+",
        codes: "anger=anger disgust=disgust fear=fear happiness=happiness sadness=sadness \
                surprise=surprise",
    },
    Scheme {
        layout: Layout::Ravdess,
        expression: r"0\d-0\d-(?<code>\d\d)-0\d-0\d-0\d-(?<subject>\d\d)(?:\D[^/]*)?",
        codes: "01=neutral 02=calm 03=happiness 04=sadness 05=anger 06=fear 07=disgust 08=surprise",
    },
    Scheme {
        layout: Layout::EmoDb,
        expression: r"(?<subject>\d\d)[ab]\d\d(?<code>[a-z])[a-z](?:[^a-z/][^/]*)?",
        codes: "w=anger l=boredom e=disgust a=fear f=happiness t=sadness n=neutral",
    },
    Scheme {
        layout: Layout::CremaD,
        expression: r"(?<subject>\d{4})_[a-z]{3}_(?<code>[a-z]{3})_[^/]+",
        codes: "ang=anger dis=disgust fea=fear hap=happiness neu=neutral sad=sadness",
    },
    Scheme {
        layout: Layout::Savee,
        expression: r"(?<subject>DC|JE|JK|KL)[/_](?<code>[a-z]{1,2})\d\d\.[^/]+",
        codes: "a=anger d=disgust f=fear h=happiness n=neutral sa=sadness su=surprise",
    },
    Scheme {
        layout: Layout::Tess,
        // One published file is named `OA_…` for `OAF_…`.
        expression: r"(?<subject>[OY]A)F?_[^/_]+_(?<code>[a-z]+)[^a-z/][^/]*",
        codes: "angry=anger disgust=disgust fear=fear happy=happiness neutral=neutral \
                ps=surprise sad=sadness",
    },
];

/// A label and a subject.
type Names = (&'static str, String);

impl Scheme {
    /// Each entry's names, unless half of the entries or more do not follow the scheme.
    fn read(&self, entries: &[Entry]) -> Option<Vec<Option<Names>>> {
        let regex = Regex::new(&format!("(?i)(?:^|/){}$", self.expression));
        let names_of = |entry: &Entry| {
            let fields = regex.as_ref().ok()?.captures(&entry.id)?;
            let mut codes = self.codes.split_whitespace().filter_map(|pair| pair.split_once('='));
            let (_, label) = codes.find(|(code, _)| code.eq_ignore_ascii_case(&fields["code"]))?;
            let suffix = if self.layout == Layout::Tess { "F" } else { "" };
            Some((label, fields["subject"].to_uppercase() + suffix))
        };
        let mut all = Vec::new();
        let mut misses = 0;
        for entry in entries {
            let names = names_of(entry);
            misses += usize::from(names.is_none());
            if 2 * misses >= entries.len() {
                return None;
            }
            all.push(names);
        }
        (!all.is_empty()).then_some(all)
    }
}

/// Labels `entries` by the scheme that most of them follow. The rest stay unlabelled.
pub(crate) fn recognise(entries: &mut [Entry]) -> Layout {
    let folders = class_folders(entries);
    let known = SCHEMES.iter().find_map(|scheme| Some((scheme.layout, scheme.read(entries)?)));
    let mut layout = Layout::Unlabelled;
    if let Some((scheme, names)) = &known {
        layout = *scheme;
        for (entry, names) in entries.iter_mut().zip(names) {
            entry.label = names.as_ref().map(|(label, _)| (*label).into());
            entry.subject = names.as_ref().map(|(_, subject)| subject.clone());
        }
    }
    if let Some(folders) = folders
        && known.as_ref().is_none_or(|(_, names)| sorted_by_class(&folders, names))
    {
        if crate::people::are_people(&Vec::from_iter(folders.iter().flatten().map(String::as_str)))
        {
            if known.is_none() {
                layout = Layout::FolderPerPerson;
            }
        } else {
            layout = Layout::FolderPerClass;
            entries.iter_mut().zip(folders).for_each(|(entry, folder)| entry.label = folder);
        }
    }
    if layout == Layout::Unlabelled
        && let Some(classes) = classes_above_people(entries)
    {
        layout = Layout::ClassAndPerson;
        for (entry, class) in entries.iter_mut().zip(classes) {
            entry.label = Some(class);
        }
    }
    layout
}

/// Each file's top folder, if the paths are plainly class, person and name: the top folders are
/// words, and each has several folders that are numbered or that no other has.
fn classes_above_people(entries: &[Entry]) -> Option<Vec<String>> {
    let paths: Vec<Vec<&str>> = entries.iter().map(|e| e.id.split('/').collect()).collect();
    let depth = crate::people::shared_depth(&paths);
    let is_occasion = crate::people::occasions();
    let mut people_by_class: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for path in &paths {
        let &[class, person, _] = &path[depth..] else { return None };
        if is_occasion(class) || is_occasion(person) {
            return None;
        }
        people_by_class.entry(class).or_default().insert(person);
    }
    let is_numbered = |name: &&str| name.contains(|c: char| c.is_ascii_digit());
    let people: Vec<&str> = people_by_class.values().flatten().copied().collect();
    let are_unshared = BTreeSet::from_iter(&people).len() == people.len();
    let are_words_above_numbers = people.iter().all(is_numbered)
        && !people_by_class.keys().any(is_numbered)
        && (are_unshared || crate::people::are_numbered_people(&people));
    let are_few_above_many = are_unshared && people.len() >= people_by_class.len().pow(2);
    let each_has_several = people_by_class.values().all(|people| people.len() > 1);
    (each_has_several && (are_words_above_numbers || are_few_above_many))
        .then(|| paths.iter().map(|path| path[depth].into()).collect())
}

/// Each file's folder, if most files lie one folder below the point where paths part. `train` and
/// `test` are never classes.
fn class_folders(entries: &[Entry]) -> Option<Vec<Option<String>>> {
    let paths: Vec<Vec<&str>> = entries.iter().map(|e| e.id.split('/').collect()).collect();
    let depth = crate::people::shared_depth(&paths);
    let folder = |path: &Vec<&str>| (path.len() > depth + 1).then(|| path[depth].to_owned());
    let direct = paths.iter().filter(|path| path.len() == depth + 2).count();
    let sides = ["train", "training", "test", "testing", "val", "valid", "validation", "dev"];
    let is_split = paths
        .iter()
        .all(|path| path.len() == depth + 1 || sides.contains(&&*path[depth].to_lowercase()));
    let folders: Vec<&str> = paths.iter().map(|path| path[depth]).collect();
    (2 * direct > paths.len() && !is_split && !crate::people::are_known_people(&folders))
        .then(|| paths.iter().map(folder).collect())
}

/// Whether someone has sorted a known corpus into class folders of their own: no emotion is in
/// two folders, and the folders are not the subjects'.
fn sorted_by_class(folders: &[Option<String>], names: &[Option<Names>]) -> bool {
    let mut by_label: BTreeMap<&str, BTreeSet<_>> = BTreeMap::new();
    for (folder, (label, _)) in
        folders.iter().zip(names).filter_map(|(f, n)| Some((f, n.as_ref()?)))
    {
        by_label.entry(label).or_default().insert(folder);
    }
    let names_a_subject = folders.iter().zip(names).any(|(folder, names)| {
        folder.as_ref().zip(names.as_ref()).is_some_and(|(f, (_, subject))| f.ends_with(subject))
    });
    !names_a_subject && by_label.values().all(|folders| folders.len() == 1)
}
