//! Recipes, by their built-in names or from files.

use std::path::Path;

use recipe::{BUILT_IN, Draft, Recipe};

use crate::{Error, Problem, v1};

const MAX_BYTES: u64 = 1 << 20;

/// The built-in recipe called `name`, or else the TOML file at that path, which any release may have printed.
pub fn load_recipe(name: impl AsRef<Path>) -> Result<Recipe, Error> {
    let path = name.as_ref();
    let name = path.to_string_lossy();
    let in_file = |error: recipe::Error| Problem::Recipe(error.problem).at(path);
    if BUILT_IN.iter().any(|(known, _)| *known == name) || !path.exists() {
        return Recipe::built_in(&name).map_err(in_file);
    }
    let text =
        delimited::read_text(path, MAX_BYTES).map_err(|cause| Problem::Text(cause).at(path))?;
    v1::finish_recipe(Draft::new(&name, &text).map_err(in_file)?).map_err(in_file)
}
