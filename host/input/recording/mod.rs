//! The recording format: what a watcher told the checker, a JSON object to a line, so that a replay gives the same
//! findings. `docs/live.md` describes it.

mod format;
mod read;
#[cfg(feature = "service")]
mod write;

pub(super) use format::SIGNATURE;
pub(crate) use read::replay;
#[cfg(feature = "service")]
pub(crate) use write::Recorder;
