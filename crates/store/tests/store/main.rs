//! Files, as they are saved and loaded.

mod recipes;
mod tables;
