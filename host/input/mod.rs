//! Turns files, folders, archives and standard input into the checker's events.
//!
//! Each layer imports only those before it:
//!
//! | Layer | Job |
//! |---|---|
//! | `types` | What the layers hand to each other |
//! | `decode` | Finds files, unpacks them and turns their bytes into text |
//! | `paste` | The guesses about prompts, prose and elisions in pasted text |
//! | `split` | Cuts a file into chunks as it streams by |
//! | `parse` | Reads chunks in parallel, and accounts for the whole file |
//! | `merge` | Gathers what one path holds, and chooses among copies of an object |
//! | `consistency` | The checks across files and paths |
//! | `replay` | Gives everything to the checker in order; `recording` is the format of `watch --record` |

mod types;

mod decode;
mod paste;
mod split;

mod parse;

mod merge;

mod consistency;

pub(crate) mod recording;
mod replay;

mod paths;

pub use paths::Input;
#[cfg(any(feature = "cli", test))]
pub(crate) use paths::read;
#[cfg(feature = "cli")]
pub(crate) use types::{FileOrigin, Options, STAGED_PREFIX, Tap, resource::resolve_among as resolve_resource};

#[cfg(test)]
pub(crate) mod tests;
