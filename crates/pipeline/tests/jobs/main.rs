//! Whole jobs, on small studies whose classes are known.

mod fold_to_file;
mod fusion;
mod predicting;
mod study;
