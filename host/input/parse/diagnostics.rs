//! Gathers the diagnostics of one file, and decides at its end what they come to.

use crate::{
    input::types::{Diagnostic, InputFile, Layout, MAX_DIAGNOSTICS, ReadSummary},
    model::{Problem, Source},
};

#[derive(Default)]
pub(super) struct FileDiagnostics {
    summary: ReadSummary,
    errors: Problems,
    kindless: Problems,
    undecided: Problems,
    unidentified: Problems,
    has_plain_text: bool,
    /// An error is about something that may be wanted.
    has_serious_error: bool,
    has_records: bool,
}

/// The first problems of one sort, and how many there were.
#[derive(Default)]
struct Problems {
    first: Vec<Problem>,
    count: usize,
}

impl Problems {
    fn add(&mut self, problem: Problem) {
        self.count += 1;
        if self.first.len() < MAX_DIAGNOSTICS {
            self.first.push(problem);
        }
    }

    fn is_empty(&self) -> bool {
        self.count == 0
    }
}

impl FileDiagnostics {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let summary = &mut self.summary;
        match diagnostic {
            Diagnostic::Read => {
                summary.report.read += 1;
                summary.is_understood = true;
            }
            Diagnostic::Unjudged { kind, is_stored } => {
                summary.report.read += 1;
                summary.is_understood = true;
                summary.has_stored_objects |= is_stored;
                summary.add_unjudged(kind);
            }
            Diagnostic::Recognized => summary.is_understood = true,
            Diagnostic::TypedByPath => summary.is_typed_by_path = true,
            Diagnostic::PlainText => self.has_plain_text = true,
            Diagnostic::Kindless(problem) => self.kindless.add(problem),
            Diagnostic::Unreadable(problem) => self.errors.add(problem),
            Diagnostic::Error(problem) => {
                self.has_serious_error = true;
                self.errors.add(problem);
            }
            Diagnostic::Undecided(problem) if !is_repeat(&problem, &self.undecided.first) => {
                self.undecided.add(problem)
            }
            Diagnostic::Unidentified(problem) if !is_repeat(&problem, &self.unidentified.first) => {
                self.unidentified.add(problem);
            }
            Diagnostic::NearMiss(miss)
                if summary.near_misses.len() < MAX_DIAGNOSTICS
                    && !is_repeat(&miss.problem, summary.near_misses.iter().map(|known| &known.problem)) =>
            {
                summary.near_misses.push(miss);
            }
            Diagnostic::Notice(problem) if summary.report.notices.len() < MAX_DIAGNOSTICS => {
                summary.report.notices.push(problem);
            }
            Diagnostic::Undecided(_)
            | Diagnostic::Unidentified(_)
            | Diagnostic::NearMiss(_)
            | Diagnostic::Notice(_) => {}
        }
    }

    /// Notes that something in the file went to the checker.
    pub fn note_record(&mut self) {
        self.has_records = true;
    }

    /// Every file ends as read, skipped, undecided or an error.
    pub fn close(mut self, file: &InputFile) -> ReadSummary {
        // An array or a list of values that are not objects is no list of objects.
        if self.summary.report.read == 0 && !self.kindless.is_empty() {
            self.summary.is_understood = false;
        }
        self.summary.is_blank = self.is_blank() && file.layout != Layout::Log;
        let must_be_whole =
            file.is_explicit || file.kind_from_layout().is_some() || self.has_serious_error || self.has_records;
        if must_be_whole {
            self.report_every_part(file);
        } else {
            self.report_as_incidental(file);
        }
        for problem in &self.undecided.first {
            self.summary.add_undecided(problem);
        }
        self.summary
    }

    fn is_blank(&self) -> bool {
        let problems = [&self.errors, &self.kindless, &self.undecided, &self.unidentified];
        !(self.summary.is_understood || self.has_plain_text || self.has_records)
            && problems.iter().all(|problems| problems.is_empty())
            && self.summary.near_misses.is_empty()
    }

    /// Whether the file has been accounted for as something that cannot be judged.
    fn has_open_question(&self) -> bool {
        !self.undecided.is_empty() || !self.summary.near_misses.is_empty()
    }

    /// For a file that the user named, or that holds or should hold something wanted.
    fn report_every_part(&mut self, file: &InputFile) {
        let kindless = std::mem::take(&mut self.kindless);
        if file.is_explicit && self.summary.is_understood {
            // kubectl refuses a file that mixes objects with other values.
            self.errors.count += kindless.count - kindless.first.len();
            kindless.first.into_iter().for_each(|problem| self.errors.add(problem));
        } else if let Some(problem) = kindless.first.into_iter().next() {
            self.undecided.add(problem.with_help(file.advice(None)));
        }

        let unidentified = std::mem::take(&mut self.unidentified).first;
        if self.has_records || !self.errors.is_empty() || self.has_open_question() {
            self.summary.report.notices.extend(unidentified);
        } else {
            unidentified.into_iter().for_each(|problem| self.undecided.add(problem));
        }

        if !self.summary.is_understood && self.errors.is_empty() && self.undecided.is_empty() {
            if let Some(problem) = self.missing_kind(file).filter(|_| file.kind_from_layout().is_some()) {
                self.errors.add(problem);
            } else if self.has_plain_text && !self.has_open_question() {
                let problem = about(file, "it holds no Kubernetes object, `oc describe` output or log");
                self.errors.add(problem.with_help(file.advice(None)));
            }
        }

        let unlisted = self.errors.count - self.errors.first.len();
        self.summary.report.errors.append(&mut self.errors.first);
        if unlisted > 0 {
            self.summary.report.errors.push(about(file, &format!("{unlisted} more parts of it cannot be read")));
        }
    }

    /// For a file that was only come across in a folder or an archive, and gave the checker nothing.
    fn report_as_incidental(&mut self, file: &InputFile) {
        self.summary.report.notices = std::mem::take(&mut self.unidentified.first);
        if self.has_open_question() || file.layout == Layout::Log {
            return;
        }
        let is_whole = self.summary.is_understood && self.errors.is_empty();
        // Insights names its own summaries after the kinds that they sum up.
        let is_insights_summary = matches!(file.layout, Layout::Insights(_)) && !self.kindless.is_empty();
        match self.missing_kind(file) {
            _ if is_whole => {}
            Some(problem) if file.may_hold_objects() && !is_insights_summary => self.undecided.add(problem),
            _ => self.summary.report.skipped_files.push(file.name.to_string()),
        }
    }

    /// The problem with a file whose path promises a wanted kind, and that does not deliver it.
    fn missing_kind(&self, file: &InputFile) -> Option<Problem> {
        let api = file.kind_from_path()?;
        let fault = match self.errors.first.first() {
            Some(error) => format!("it cannot be read ({})", error.message),
            None if self.summary.is_blank => "it is empty".into(),
            None => "it holds no object".into(),
        };
        Some(
            about(file, &format!("its path says that it holds {}, but {fault}", api.plural))
                .with_help(file.advice(None)),
        )
    }
}

fn about(file: &InputFile, message: &str) -> Problem {
    Problem::input(Source::file(&*file.name), message)
}

/// Whether the same has been said of another place in the file.
fn is_repeat<'a>(problem: &Problem, known: impl IntoIterator<Item = &'a Problem>) -> bool {
    known.into_iter().any(|known| known.message == problem.message && known.help == problem.help)
}
