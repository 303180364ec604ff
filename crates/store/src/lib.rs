//! What bispec saves and loads. Every file is written whole or not at all.
//!
//! [`v1`] has the saved form of each file.
//!
//! ```
//! use learn_core::FeatureTable;
//!
//! let table = FeatureTable::new(vec!["a.wav".into()], vec!["amp".into()], ndarray::array![[0.1]])?;
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("features.arff");
//! store::write_table(&path, &table, &"any settings")?;
//!
//! let stored = store::read_table::<String>(&path)?;
//! assert_eq!(stored.table, table);
//! assert_eq!(stored.origin.as_deref(), Some("any settings"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod atomic;
mod cache;
mod error;
mod model_file;
mod recipe_file;
mod split;
mod table;
pub mod v1;
mod versioned;

pub use arrays::{Array, write_arrays};
pub use atomic::{check_writable, starts_with, write_atomically};
pub use cache::{Cache, Key};
pub use error::{Error, Problem};
pub use learn_core::{self, FeatureTable, ndarray};
pub use model_file::{read_model, write_model};
pub use recipe_file::load_recipe;
pub use split::read_split;
pub use table::{
    MAX_TABLE_BYTES, Names, StoredTable, TableFormat, companion_path, is_companion_name,
    is_first_row_number, read_table, starts_as_own_table, write_table,
};
pub use versioned::{is_companion, is_model};
pub use {delimited, prepare};

/// What a model's file holds.
#[derive(Debug, Clone)]
pub struct StoredModel<R, E> {
    /// The recipe's name.
    pub recipe_name: String,
    /// The recipe, with every default spelled out.
    pub recipe: R,
    /// How its features are measured. A model trained on another tool's table has none.
    pub extraction: Option<E>,
    /// What was fitted.
    pub trained: model::Trained,
}
