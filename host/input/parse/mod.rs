//! Reads one piece of a file. Pieces do not depend on each other, so many are read at once.

mod audit;
mod describe;
mod document;
mod elision;
pub(super) mod klog;
mod list;
mod object;

pub(super) use klog::LogEntry;
pub(super) use list::List;

use super::{
    intake::Remark,
    records::{File, Outcome, Record},
    split::{Document, Piece},
};

pub(super) fn piece(piece: Piece, file: &File) -> Vec<Outcome> {
    match piece {
        Piece::Document(document) => document::read(document, None, file),
        Piece::Description(document) => describe::read(&document, file),
        Piece::Log(passage) => {
            let entry = LogEntry::read(passage, &file.options.wanted.log_messages);
            entry.into_iter().flat_map(|entry| [Remark::Read.into(), Record::Log(entry).into()]).collect()
        }
        Piece::Audit(passage) => match passage.convert(file.options.limits) {
            Ok(converted) => audit::read(&converted.json, passage.place(0), file),
            Err(fault) => {
                vec![Remark::Error(crate::model::Problem::input(passage.place(fault.at), fault.message)).into()]
            }
        },
        Piece::Gap => vec![Record::Gap.into()],
        Piece::Remark(remark) => vec![remark.into()],
    }
}

/// Reads an item again, now that its list has said what it is.
pub(super) fn item(item: Document, list: &List, file: &File) -> Vec<Outcome> {
    document::read(item, Some(list), file)
}
