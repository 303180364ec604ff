use std::path::PathBuf;

/// Why an encoder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The weights could not be fetched.
    #[error(
        "{model} is not a folder, and {cause}. Give a model's name on the Hugging Face hub, or a \
         folder with its config.json and model.safetensors"
    )]
    Fetch {
        /// The model's name.
        model: String,
        /// What went wrong.
        cause: String,
    },
    /// A file is not part of a model of the kind that was asked for.
    #[error(
        "{}: {cause}; it must be a {family} model as the transformers library saves one",
        path.display()
    )]
    Weights {
        /// The file.
        path: PathBuf,
        /// The kind of model, such as `Whisper`.
        family: &'static str,
        /// What is wrong with it.
        cause: String,
    },
}

impl From<Error> for dsp_core::Error {
    fn from(error: Error) -> Self {
        Self::of_source(error)
    }
}
