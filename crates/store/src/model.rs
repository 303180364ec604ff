use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::versioned::Format;

const MODEL: Format = Format { name: "bispec-model", version: 1, pretty: false };

/// Writes a model as one JSON file, stamped with its format and version.
pub fn write_model<T: Serialize>(path: &Path, model: &T) -> Result<(), Error> {
    MODEL.save(path, model)
}

/// Reads a model. Every number comes back exactly as it was.
pub fn read_model<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    MODEL.load(path)
}
