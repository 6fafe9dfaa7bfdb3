//! Parses the chunks of a file into records, and accounts for whatever gives none.

mod audit;
mod chunk;
mod convert;
mod describe;
mod diagnostics;
mod document;
mod header;
mod list;
mod locator;
mod misspelling;
mod object;
mod outcome;
mod prometheus;
mod records;
mod unjudged;

pub(super) use records::Records;
