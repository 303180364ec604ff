//! What bispec saves and loads. Every file is written whole or not at all.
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

mod atomic;
mod cache;
mod error;
mod model;
mod split;
mod table;
mod versioned;

pub use atomic::write_atomically;
pub use cache::{Cache, Key};
pub use error::{Error, Problem};
pub use model::{read_model, write_model};
pub use split::read_split;
pub use table::{
    MAX_TABLE_BYTES, Names, StoredTable, TableFormat, companion_path, read_table, write_table,
};
