//! Hands everything to the checker in order: the time, snapshots, history, overlays, and last the logs.

mod entries;
mod history;
mod order;
mod queue;
mod replayer;

pub(super) use order::replay;
