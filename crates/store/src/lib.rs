//! What bispec saves and loads. Every file is written whole or not at all.
//!
//! Saved forms are types of their own, and what earlier releases wrote is converted as it loads.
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
mod description;
mod error;
mod model_file;
mod output;
mod recipe_file;
mod saved_extraction;
mod split;
mod table;
mod v1;
mod versioned;

pub use arrays::{Array, has_first_array, write_arrays};
pub use atomic::{check_writable, is_headed_by, starts_with, write_atomically};
pub use cache::{Cache, Key};
pub use description::{Description, Origin, Shard, ShardSyntax};
pub use error::{Error, Problem};
pub use learn_core::{self, FeatureTable, ndarray};
pub use model_file::{MODEL_OUTPUT, read_model, write_model};
pub use output::Output;
pub use recipe_file::load_recipe;
pub use saved_extraction::SavedExtraction;
pub use split::read_split;
pub use table::{
    MAX_TABLE_BYTES, Names, StoredTable, TableFormat, check_table_output, is_array_table,
    is_first_row_number, read_table, write_table,
};
pub use versioned::companion_path;
pub use {delimited, model, recipe};

/// What a model's file holds.
#[derive(Debug, Clone)]
pub struct StoredModel {
    /// The recipe, with every default spelled out.
    pub recipe: recipe::Recipe,
    /// How its features are measured. A model trained on another tool's table has none.
    pub extraction: Option<recipe::Extraction>,
    /// What was fitted.
    pub trained: model::Trained,
}
