//! The command, run as a user runs it.

mod audit;
mod bad_input;
mod biosignals;
mod cache;
mod choosing;
mod clinics;
mod devices;
mod early_checks;
mod evaluate;
mod extract;
mod models;
mod nothing_lost;
mod outputs;
mod people;
mod protocols;
mod real_data;
mod real_guard;
mod real_scores;
mod real_speech;
mod recipes;
mod reports;
mod shards;
mod speakers;
mod stored;
mod utterances;
mod workspace;
