//! Recipes from TOML, and the built-in ones.

use std::cell::RefCell;

use toml::Spanned;
use toml::de::DeTable;

use crate::settings::{self, Position};
use crate::{Error, Problem, Recipe};

/// The built-in recipes' names and TOML texts.
pub const BUILT_IN: [(&str, &str); 17] = [
    ("paper-voiced", include_str!("../recipes/paper-voiced.toml")),
    ("paper-entire", include_str!("../recipes/paper-entire.toml")),
    ("speech", include_str!("../recipes/speech.toml")),
    ("speech-encoder", include_str!("../recipes/speech-encoder.toml")),
    ("speech-encoder-whisper", include_str!("../recipes/speech-encoder-whisper.toml")),
    ("speech-face", include_str!("../recipes/speech-face.toml")),
    ("speech-encoder-face", include_str!("../recipes/speech-encoder-face.toml")),
    ("classic", include_str!("../recipes/classic.toml")),
    ("eeg", include_str!("../recipes/eeg.toml")),
    ("sleep", include_str!("../recipes/sleep.toml")),
    ("ecg", include_str!("../recipes/ecg.toml")),
    ("rhythm", include_str!("../recipes/rhythm.toml")),
    ("emg", include_str!("../recipes/emg.toml")),
    ("imagery", include_str!("../recipes/imagery.toml")),
    ("erp", include_str!("../recipes/erp.toml")),
    ("ssvep", include_str!("../recipes/ssvep.toml")),
    ("wrist", include_str!("../recipes/wrist.toml")),
];

/// A recipe's TOML, whose keys have not yet been read. A reader of stored recipes can edit it, and
/// mistakes are still reported at their places in the text.
#[derive(Debug)]
pub struct Draft<'a> {
    name: &'a str,
    text: &'a str,
    /// The parsed text.
    pub document: Spanned<DeTable<'a>>,
}

impl<'a> Draft<'a> {
    /// Fails if `text` is not TOML. `name` is what messages and results call the recipe.
    pub fn new(name: &'a str, text: &'a str) -> Result<Self, Error> {
        let document = settings::document(text).map_err(|cause| Error::new(name, cause))?;
        Ok(Self { name, text, document })
    }

    /// Reads the keys, lets `amend` change the recipe, and then [checks](Recipe::check) it.
    pub fn finish(self, amend: impl FnOnce(&mut Recipe)) -> Result<Recipe, Error> {
        let Self { name, text, document } = self;
        let mut recipe: Recipe =
            settings::read(text, document).map_err(|cause| Error::new(name, cause))?;
        recipe.name = name.into();
        recipe.write_out_likes().map_err(|problem| Error::new(name, problem))?;
        amend(&mut recipe);
        match recipe.first_problem() {
            Ok(()) => Ok(recipe),
            Err(Problem::Search { key, cause, .. }) => {
                let position = Position::of_key(text, "search", &key);
                Err(Error::new(name, Problem::Search { key, position, cause }))
            }
            Err(problem) => Err(Error::new(name, problem)),
        }
    }
}

fn built_in_text(name: &str) -> Result<&'static str, Problem> {
    match BUILT_IN.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => Ok(text),
        None => {
            let built_in = BUILT_IN.map(|(known, _)| known.into()).to_vec();
            Err(Problem::Unknown { given: name.into(), built_in })
        }
    }
}

impl Recipe {
    /// The built-in recipe with this name.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        thread_local! {
            /// A program that measures short signals one at a time asks for the same recipe each time.
            static LAST: RefCell<Option<Recipe>> = RefCell::default();
        }
        let if_alike =
            |last: &Option<Self>| last.as_ref().filter(|last| last.name == name).cloned();
        if let Some(last) = LAST.with_borrow(if_alike) {
            return Ok(last);
        }
        let text = built_in_text(name).map_err(|problem| Error::new(name, problem))?;
        let recipe = Self::parse(name, text)?;
        LAST.set(Some(recipe.clone()));
        Ok(recipe)
    }

    /// Reads a recipe from TOML, and [checks](Self::check) it.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Draft::new(name, text)?.finish(|_| {})
    }

    /// Replaces each modality that is `like` a built-in recipe by that recipe.
    fn write_out_likes(&mut self) -> Result<(), Problem> {
        let sets_segments = self.segments.is_some();
        for (name, modality) in &mut self.modalities {
            let Some(like) = modality.like.take() else { continue };
            let file = modality.file.take();
            if *modality != Self::default() {
                return Err(Problem::MoreThanLike.in_modality(name));
            }
            let text = built_in_text(&like).map_err(|problem| problem.in_modality(name))?;
            *modality =
                Self { file, smoothing: 0.0, ..settings::read(text, settings::document(text)?)? };
            let Some(segments) = modality.segments.take() else { continue };
            if sets_segments {
                // These went with the segments that it no longer cuts.
                modality.features.retain(|set| !set.is_for_whole_segment());
                if modality.stretches() {
                    modality.augment = None;
                }
            } else if self.segments.get_or_insert_with(|| segments.clone()) != &segments {
                return Err(Problem::UnlikeSegments);
            }
        }
        Ok(())
    }
}
