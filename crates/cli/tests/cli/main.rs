//! The command, run as a user runs it.

mod bad_input;
mod evaluate;
mod extract;
mod recipes;
mod workspace;
