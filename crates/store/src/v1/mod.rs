//! Version 1 of each saved file, as types of its own.
//!
//! These are what is on users' disks, so they do not change when a working type does. They may gain
//! a field that can be left out. Anything else is a new version beside this one.
//!
//! The parts that a `kind` selects, such as a feature set or a fitted classifier, are type
//! parameters: each saves itself, so that adding one stays a matter of one file.

mod extraction;
mod model;
mod origin;
mod recipe;

pub use extraction::{Extraction, Signal};
pub(crate) use model::Model;
pub use origin::{Origin, Shard};
pub(crate) use recipe::finish_recipe;
