//! Files, read into rows.

mod cache;
mod choosing;
mod clinics;
mod common;
mod context;
mod devices;
mod events;
mod measuring;
mod roles;
mod shards;
mod sleep;
