//! Finds the files in a path, unpacks them, and turns their bytes into text.

mod archive;
mod budget;
mod compression;
mod folder;
mod open;
mod path;
mod progress;
mod read_ahead;
mod tar;
mod text;
mod zip;

pub(super) use folder::walk;
pub(super) use open::{open_file, open_path};
pub(super) use path::InputPath;
pub(super) use progress::Progress;
pub(super) use text::{Decoded, OwnedReader};
