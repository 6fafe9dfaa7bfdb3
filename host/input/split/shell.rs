//! Follows shell here-documents, whose text may have variables that only the shell can fill in.

use std::io::Read;

use super::{here_document::HereDocument, splitter::Splitter};
use crate::{
    input::types::Diagnostic,
    model::{Problem, Source},
    yaml::SourceText,
};

impl<R: Read> Splitter<'_, R> {
    pub(super) fn open_here_document(&mut self, terminator: Vec<u8>) {
        self.abandon_here_document();
        self.here_document = Some(HereDocument { terminator, example: None });
    }

    /// For a here-document whose terminator never came. Its `<<` may have been prose, and its example a real object.
    pub(super) fn abandon_here_document(&mut self) {
        if let Some(place) = self.here_document.take().and_then(|open| open.example) {
            self.report_variables(
                place,
                "this follows a `<<` that is never ended and has a `$`, so it cannot be judged",
            );
        }
    }

    /// A document with variables. In a file that was only come across, such as a README, it is an example.
    pub(super) fn shell_template(&mut self, source: &SourceText) {
        if !self.file.names_wanted_kind(source.text.as_bytes()) {
            return;
        }
        if self.file.is_explicit {
            self.report_variables(source.place(0), "this here-document has variables, so it cannot be judged");
        } else if let Some(open) = &mut self.here_document {
            open.example.get_or_insert_with(|| source.place(0));
        }
    }

    fn report_variables(&mut self, place: Source, message: &str) {
        let problem = Problem::input(place, message).with_help("check the text that the shell makes of it");
        self.report(Diagnostic::Undecided(problem));
    }
}
