//! Parses the chunks of a file into records, and accounts for whatever gives none.

mod audit;
mod chunk;
mod describe;
mod diagnostics;
mod document;
mod list;
mod near_miss;
mod object;
mod outcome;
mod records;

pub(super) use near_miss::in_other_namespace;
pub(super) use records::Records;
