//! What the layers of the reader hand to each other.

mod chunk;
mod command;
mod diagnostic;
mod file;
pub(super) mod klog;
pub(super) mod layout;
mod log_entry;
mod options;
mod origin;
mod packed;
mod record;
pub(crate) mod resource;
mod summary;

pub(super) use chunk::{Chunk, Document, Role};
pub(super) use command::Command;
pub(super) use diagnostic::{Diagnostic, MAX_DIAGNOSTICS, NearMiss, io_problem};
pub(super) use file::InputFile;
pub(crate) use file::STAGED_PREFIX;
pub(super) use layout::Layout;
pub(super) use log_entry::LogEntry;
pub(crate) use options::{Options, Tap};
pub(crate) use origin::FileOrigin;
pub(super) use origin::{EXCERPT, EditTarget, STREAM};
pub(super) use record::{Record, WatchEvent, is_same_state, revision};
pub(super) use summary::ReadSummary;
