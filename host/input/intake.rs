//! What reading came to, apart from the events.

use super::{layout::Layout, miss::Miss, records::File};
use crate::model::{GroupKind, Problem, Source, Undecided};

/// Of each sort, in one file. A broken stream can have a fault on every line.
pub(super) const MAX_REMARKS: usize = 20;

#[derive(Debug, Default)]
pub(crate) struct Intake {
    /// Objects, events and log entries.
    pub read: usize,
    /// Files in a folder or archive that did not parse and name no wanted kind.
    pub skipped: Vec<String>,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
    /// What was understood but is not judged, such as a table or an overridden edit. Each reason says what to do.
    pub undecided: Vec<Undecided>,
    pub(super) misses: Vec<Miss>,
    /// It is of one file, which holds only white space and comments.
    pub(super) is_blank: bool,
}

impl Intake {
    pub(super) fn add(&mut self, mut other: Self) {
        self.read += other.read;
        self.skipped.append(&mut other.skipped);
        self.errors.append(&mut other.errors);
        self.notices.append(&mut other.notices);
        self.undecided.append(&mut other.undecided);
        self.misses.append(&mut other.misses);
    }

    pub(super) fn leave_open(&mut self, problems: impl IntoIterator<Item = Problem>) {
        let entry =
            |it: Problem| Undecided { policy: "input".into(), rule: None, object: None, reason: it.to_string() };
        self.undecided.extend(problems.into_iter().map(entry));
    }
}

/// Something to say about part of a file.
#[derive(Debug)]
pub(super) enum Remark {
    /// It cannot be read, and may have mattered.
    Error(Problem),
    /// It cannot be read, and names no wanted kind.
    Unreadable(Problem),
    /// It is a wanted object in a form that cannot be judged, so the verdict is open whatever else the file holds.
    Undecided(Problem),
    /// It is about objects, but is not enough to judge them by. That matters if the file has nothing better.
    Unjudgeable(Problem, Option<GroupKind>),
    Missed(Miss),
    Notice(Problem),
    /// An object, event or log entry, wanted or not.
    Read,
    /// A known shape with nothing in it to count, such as an empty list.
    Understood,
    /// Text of no known shape.
    Prose,
}

/// Whether a fault matters depends on the whole file, so its remarks wait here until its end.
#[derive(Default)]
pub(super) struct Tally {
    intake: Intake,
    unjudgeable: Vec<(Problem, Option<GroupKind>)>,
    undecided: Vec<Problem>,
    faults: usize,
    understood: bool,
    has_prose: bool,
    matters: bool,
    /// Something in it went to the checker.
    pub yielded: bool,
}

impl Tally {
    pub fn note(&mut self, remark: Remark) {
        self.matters |= matches!(remark, Remark::Error(_) | Remark::Undecided(_));
        self.understood |= matches!(remark, Remark::Read | Remark::Understood);
        match remark {
            Remark::Error(problem) | Remark::Unreadable(problem) => {
                self.faults += 1;
                keep(&mut self.intake.errors, problem);
            }
            Remark::Unjudgeable(problem, kind) => {
                let is_same = |it: &Problem| (&it.message, &it.help) == (&problem.message, &problem.help);
                if !self.unjudgeable.iter().any(|(it, _)| is_same(it)) {
                    keep(&mut self.unjudgeable, (problem, kind));
                }
            }
            Remark::Missed(miss) => keep(&mut self.intake.misses, miss),
            Remark::Undecided(problem) => keep(&mut self.undecided, problem),
            Remark::Notice(problem) => keep(&mut self.intake.notices, problem),
            Remark::Read => self.intake.read += 1,
            Remark::Understood => {}
            Remark::Prose => self.has_prose = true,
        }
    }

    /// A file that was named on the command line, or whose path promises a wanted kind, is never passed over in silence.
    pub fn close(self, file: &File) -> Intake {
        let Self { mut intake, unjudgeable, undecided, faults, understood, has_prose, matters, yielded } = self;
        let about_file = |message: &str| Problem::input(Source::file(&*file.name), message);
        let is_blank = !(understood || has_prose || matters || yielded) && faults == 0 && unjudgeable.is_empty();
        if !(file.named || file.promised().is_some() || matters || yielded) {
            let skipped = unjudgeable.is_empty() && (faults > 0 || has_prose && !understood);
            let is_blank = is_blank && file.layout != Layout::Log;
            let Intake { read, misses, .. } = intake;
            let mut intake = Intake {
                read,
                misses,
                skipped: Vec::from_iter(skipped.then(|| file.name.to_string())),
                is_blank,
                ..Intake::default()
            };
            for (problem, kind) in unjudgeable {
                match kind {
                    Some(kind) => intake.misses.push(Miss { kind, problem, notable: true }),
                    None => intake.notices.push(problem),
                }
            }
            return intake;
        }
        if faults > MAX_REMARKS {
            intake.errors.push(about_file(&format!("{} more parts of it cannot be read", faults - MAX_REMARKS)));
        }
        let unjudgeable = unjudgeable.into_iter().map(|(problem, _)| problem);
        if yielded || faults > 0 || !undecided.is_empty() {
            intake.notices.extend(unjudgeable);
        } else if unjudgeable.len() > 0 {
            intake.leave_open(unjudgeable);
        } else if let Some(api) = file.promised().filter(|_| !understood) {
            let fault = if is_blank { "it is empty" } else { "it holds no object" };
            let problem = about_file(&format!("its path says that it holds {}, but {fault}", api.plural));
            intake.errors.push(problem.with_help(file.advice(None)));
        } else if !understood && has_prose {
            let problem = about_file("it holds no Kubernetes object, `oc describe` output or log");
            intake.errors.push(problem.with_help("save objects with `oc get` and `-o yaml`"));
        } else {
            intake.is_blank = is_blank;
        }
        intake.leave_open(undecided);
        intake
    }
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    list.extend((list.len() < MAX_REMARKS).then_some(item));
}
