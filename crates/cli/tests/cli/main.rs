//! The command, run as a user runs it.

mod audit;
mod bad_input;
mod biosignals;
mod evaluate;
mod extract;
mod models;
mod recipes;
mod reports;
mod stored;
mod workspace;
