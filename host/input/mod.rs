//! Turns files, folders, archives and standard input into the checker's events.
//!
//! `open` finds and decodes files, `split` cuts each into pieces as it streams by, and `parse` reads the pieces in
//! parallel. A `layer` gathers what one path holds, `review` finds what would go unjudged, and `replay` puts it all
//! in order.

mod contents;
mod copies;
mod intake;
mod layer;
mod layout;
mod miss;
mod open;
mod parse;
mod paths;
mod place;
pub(crate) mod recording;
mod records;
mod replay;
mod review;
mod split;

use std::path::PathBuf;

pub(crate) use intake::Intake;
pub(crate) use open::Encoding;
pub use paths::Input;
pub(crate) use place::Place;

use crate::{
    model::{EventKind, Limits},
    policy::Requirements,
};

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub wanted: &'a Requirements,
    pub limits: &'a Limits,
    /// A cluster has been loaded, and every object is laid over it.
    pub over_cluster: bool,
    /// Show a bar on standard error once reading has taken a while.
    pub progress: bool,
}

/// Reads each path, where `-` is standard input. What cannot be read is reported, and never stops the rest.
pub(crate) fn read(paths: &[PathBuf], options: &Options, sink: &mut dyn FnMut(EventKind)) -> Intake {
    let progress = open::Progress::new(options.progress);
    let layers: Vec<_> = paths.iter().map(|path| open::path(path, options, &progress)).collect();
    let doubts = review::review(&layers, options.over_cluster);
    let mut intake = replay::replay(layers, options, sink);
    intake.add(doubts);
    intake
}

#[cfg(test)]
pub(crate) mod tests;
