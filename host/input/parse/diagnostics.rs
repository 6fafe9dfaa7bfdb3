//! What reading came to, apart from the events.

use crate::{
    input::types::{Diagnostic, InputFile, Layout, MAX_DIAGNOSTICS, NearMiss, ReadSummary},
    model::{GroupKind, InputSummary, Problem, Source},
};

/// Whether a fault matters depends on the whole file, so its diagnostics wait here until its end.
#[derive(Default)]
pub(super) struct FileDiagnostics {
    summary: ReadSummary,
    unjudgeable: Vec<(Problem, Option<GroupKind>)>,
    undecided: Vec<Problem>,
    faults: usize,
    understood: bool,
    has_prose: bool,
    matters: bool,
    /// Something in it went to the checker.
    pub yielded: bool,
}

impl FileDiagnostics {
    pub fn note(&mut self, diagnostic: Diagnostic) {
        self.matters |= matches!(diagnostic, Diagnostic::Error(_) | Diagnostic::Undecided(_));
        self.understood |= matches!(diagnostic, Diagnostic::Read | Diagnostic::Recognized);
        match diagnostic {
            Diagnostic::Error(problem) | Diagnostic::Unreadable(problem) => {
                self.faults += 1;
                keep(&mut self.summary.report.errors, problem);
            }
            Diagnostic::Partial(problem, kind) => {
                let is_same = |it: &Problem| (&it.message, &it.help) == (&problem.message, &problem.help);
                if !self.unjudgeable.iter().any(|(it, _)| is_same(it)) {
                    keep(&mut self.unjudgeable, (problem, kind));
                }
            }
            Diagnostic::NearMiss(miss) => keep(&mut self.summary.near_misses, miss),
            Diagnostic::Undecided(problem) => keep(&mut self.undecided, problem),
            Diagnostic::Notice(problem) => keep(&mut self.summary.report.notices, problem),
            Diagnostic::Read => self.summary.report.read += 1,
            Diagnostic::Recognized => {}
            Diagnostic::PlainText => self.has_prose = true,
        }
    }

    /// A file that was named on the command line, or whose path promises a wanted kind, is never passed over in silence.
    pub fn close(self, file: &InputFile) -> ReadSummary {
        let Self { mut summary, unjudgeable, undecided, faults, understood, has_prose, matters, yielded } = self;
        let about_file = |message: &str| Problem::input(Source::file(&*file.name), message);
        let is_blank = !(understood || has_prose || matters || yielded) && faults == 0 && unjudgeable.is_empty();
        if !(file.is_explicit || file.kind_from_path().is_some() || matters || yielded) {
            let skipped = unjudgeable.is_empty() && (faults > 0 || has_prose && !understood);
            let is_blank = is_blank && file.layout != Layout::Log;
            let report = InputSummary {
                read: summary.report.read,
                skipped_files: Vec::from_iter(skipped.then(|| file.name.to_string())),
                ..InputSummary::default()
            };
            let mut summary = ReadSummary { report, near_misses: summary.near_misses, is_blank, read_only: None };
            for (problem, kind) in unjudgeable {
                match kind {
                    Some(kind) => summary.near_misses.push(NearMiss { kind, problem, is_notable: true }),
                    None => summary.report.notices.push(problem),
                }
            }
            return summary;
        }
        if faults > MAX_DIAGNOSTICS {
            summary
                .report
                .errors
                .push(about_file(&format!("{} more parts of it cannot be read", faults - MAX_DIAGNOSTICS)));
        }
        let unjudgeable = unjudgeable.into_iter().map(|(problem, _)| problem);
        if yielded || faults > 0 || !undecided.is_empty() {
            summary.report.notices.extend(unjudgeable);
        } else if unjudgeable.len() > 0 {
            unjudgeable.for_each(|problem| summary.add_undecided(&problem));
        } else if let Some(api) = file.kind_from_path().filter(|_| !understood) {
            let fault = if is_blank { "it is empty" } else { "it holds no object" };
            let problem = about_file(&format!("its path says that it holds {}, but {fault}", api.plural));
            summary.report.errors.push(problem.with_help(file.advice(None)));
        } else if !understood && has_prose {
            let problem = about_file("it holds no Kubernetes object, `oc describe` output or log");
            summary.report.errors.push(problem.with_help("save objects with `oc get` and `-o yaml`"));
        } else {
            summary.is_blank = is_blank;
        }
        undecided.iter().for_each(|problem| summary.add_undecided(problem));
        summary
    }
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    list.extend((list.len() < MAX_DIAGNOSTICS).then_some(item));
}
