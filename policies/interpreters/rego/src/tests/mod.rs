//! Compares the language and each built-in function with the real `opa`.

mod builtins;
mod language;
mod support;
