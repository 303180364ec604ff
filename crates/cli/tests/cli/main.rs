//! The command, run as a user runs it.

mod audit;
mod bad_input;
mod biosignals;
mod cache;
mod evaluate;
mod extract;
mod models;
mod real_data;
mod recipes;
mod reports;
mod shards;
mod speakers;
mod stored;
mod workspace;
