//! Corpora, as they are found on disk.

mod inspecting;
mod listing;
