//! What reading came to, apart from the events.

use crate::model::{Problem, Source, Undecided};

/// Of each sort, in one file. A broken stream can have a fault on every line.
pub(super) const MOST_REMARKS: usize = 20;

#[derive(Debug, Default)]
pub(crate) struct Intake {
    /// Objects, events and log entries.
    pub read: usize,
    /// Files in a folder or archive that did not parse and name no wanted kind.
    pub skipped: usize,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
    /// Files that were understood but cannot be judged, such as tables. Each reason says what to run instead.
    pub undecided: Vec<Undecided>,
}

impl Intake {
    pub(super) fn add(&mut self, mut other: Self) {
        self.read += other.read;
        self.skipped += other.skipped;
        self.errors.append(&mut other.errors);
        self.notices.append(&mut other.notices);
        self.undecided.append(&mut other.undecided);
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
    Unjudgeable(Problem),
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
    unjudgeable: Vec<Problem>,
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
        let keep = |list: &mut Vec<Problem>, problem| list.extend((list.len() < MOST_REMARKS).then_some(problem));
        self.matters |= matches!(remark, Remark::Error(_) | Remark::Undecided(_));
        self.understood |= matches!(remark, Remark::Read | Remark::Understood);
        match remark {
            Remark::Error(problem) | Remark::Unreadable(problem) => {
                self.faults += 1;
                keep(&mut self.intake.errors, problem);
            }
            Remark::Unjudgeable(problem) => {
                if !self.unjudgeable.iter().any(|it| (&it.message, &it.help) == (&problem.message, &problem.help)) {
                    keep(&mut self.unjudgeable, problem);
                }
            }
            Remark::Undecided(problem) => keep(&mut self.undecided, problem),
            Remark::Notice(problem) => keep(&mut self.intake.notices, problem),
            Remark::Read => self.intake.read += 1,
            Remark::Understood => {}
            Remark::Prose => self.has_prose = true,
        }
    }

    /// A file that was `named` on the command line is never passed over in silence.
    pub fn close(self, file: &str, named: bool) -> Intake {
        let Self { mut intake, mut unjudgeable, mut undecided, faults, understood, has_prose, matters, yielded } = self;
        let about_file = |message: &str| Problem::new(Source::file(file), message);
        if !(named || matters || yielded) {
            let skipped = faults > 0 || has_prose && !understood;
            return Intake { read: intake.read, skipped: skipped.into(), notices: unjudgeable, ..Intake::default() };
        }
        if faults > MOST_REMARKS {
            intake.errors.push(about_file(&format!("{} more parts of it cannot be read", faults - MOST_REMARKS)));
        }
        if yielded || faults > 0 || !undecided.is_empty() {
            intake.notices.append(&mut unjudgeable);
        } else if !unjudgeable.is_empty() {
            undecided = unjudgeable;
        } else if !understood && has_prose {
            let problem = about_file("it holds no Kubernetes object, `oc describe` output or log");
            intake.errors.push(problem.help("save objects with `oc get KIND -o yaml`"));
        } else if !understood {
            intake.notices.push(about_file("it is empty"));
        }
        let entry =
            |it: &Problem| Undecided { policy: "input".into(), rule: None, object: None, reason: it.to_string() };
        intake.undecided.extend(undecided.iter().map(entry));
        intake
    }
}
