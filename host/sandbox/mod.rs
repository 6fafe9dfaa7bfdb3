//! Compiles, limits and calls policy components. It is the only part of the host that knows of WebAssembly.

mod budget;
mod cache;
mod component;
mod engine;
mod imports;
mod load;
mod runtime;
mod wasi;

pub(crate) use load::Language;
pub use load::{Sandbox, SandboxBuilder};
