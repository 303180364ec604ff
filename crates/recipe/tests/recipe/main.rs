//! Recipes, read from text and changed.

mod likes;
mod mistakes;
mod overrides;

/// Expects `text` to be refused by its name, with `phrase` in the message, and gives the problem.
#[track_caller]
fn assert_refused(text: &str, phrase: &str) -> recipe::Problem {
    let error = recipe::Recipe::parse("r.toml", text).unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with("r.toml: ") && message.contains(phrase),
        "no `{phrase}` in: {message}"
    );
    *error.problem
}
