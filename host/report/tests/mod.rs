//! Every writer, on reports made by hand. The tests that need a browser or a schema are in `tests/reports`.

mod accounting;
mod fixtures;
mod formats;
mod text;
