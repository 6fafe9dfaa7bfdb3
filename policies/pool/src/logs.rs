//! What the logs of the machine config daemon and controller say of each node, as of their last lines.

use std::collections::{BTreeMap, BTreeSet};

use openshift::words::word_after;
use plimsoll_sdk::{Line, Time};

use crate::errors;

const MANAGES: &str = "Starting to manage node: ";
const DESIRED_CONFIG: &str = "Desired config: ";
const DEGRADED: &str = "Marking Degraded due to: ";
const UNRECONCILABLE: &str = "Marking Unreconcilable due to: ";
const IN_CONFIG: &str = "In desired config ";
const IN_STATE: &str = "In desired state ";
const UPDATED: &str = "Update completed for config ";
const REBOOTS: &str = "initiating reboot: ";
const REPORTING: &str = " is reporting: ";
const DRAINS: &str = ": initiating drain";
const DRAIN_FAILED: &str = ": Drain failed";
const DRAIN_TIMED_OUT: &str = ": drain exceeded timeout";
const DRAIN_ENDED: &str = ": operation successful";
const REFUSED: &str = "error when evicting pods/";
const EVICTED: &str = "Evicted pod ";
/// The last word of `oc adm drain`, which prints refusals as the controller does.
const DRAINED: &str = " drained";

/// The lines that the policy collects.
pub const PHRASES: &[&str] = &[
    MANAGES,
    DESIRED_CONFIG,
    DEGRADED,
    UNRECONCILABLE,
    IN_CONFIG,
    IN_STATE,
    UPDATED,
    REBOOTS,
    REPORTING,
    DRAINS,
    DRAIN_FAILED,
    DRAIN_TIMED_OUT,
    DRAIN_ENDED,
    REFUSED,
    EVICTED,
    DRAINED,
];

/// Whom a line is about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    Node(String),
    /// The node of a log that does not name it.
    Unnamed(Stream<'a>),
}

/// The file and the prefix, which together stand for one process.
type Stream<'a> = (&'a str, &'a str);

#[derive(Default)]
pub struct NodeLog<'a> {
    /// The config that the daemon is heading for.
    pub config: Option<&'a str>,
    /// The daemon's last error, unless it has got further since.
    pub failure: Option<Failure<'a>>,
    /// The drain that has not ended.
    pub drain: Option<Drain<'a>>,
    pub has_daemon_lines: bool,
    /// When it last got further. An earlier repeat of a line belongs to another fault.
    progress: Option<Time>,
}

pub struct Failure<'a> {
    pub line: &'a Line,
    pub error: String,
    pub is_unreconcilable: bool,
    pub since: Option<Time>,
}

#[derive(Default)]
pub struct Drain<'a> {
    /// The last line that says that it fails, or why.
    pub line: Option<&'a Line>,
    pub pods: BTreeSet<String>,
    pub has_timed_out: bool,
    pub since: Option<Time>,
    pub last: Option<Time>,
}

impl<'a> NodeLog<'a> {
    pub fn is_empty(&self) -> bool {
        !self.has_daemon_lines && self.failure.is_none() && self.drain.is_none()
    }

    fn since(&self, line: &Line) -> Option<Time> {
        if line.first > self.progress { line.first } else { line.last }
    }

    fn fail(&mut self, line: &'a Line, error: String, is_unreconcilable: bool) {
        let since = self.failure.as_ref().and_then(|earlier| earlier.since).into_iter().chain(self.since(line)).min();
        self.failure = Some(Failure { line, error, is_unreconcilable, since });
    }

    fn drain(&mut self, line: &Line) -> &mut Drain<'a> {
        let since = self.since(line);
        let drain = self.drain.get_or_insert_default();
        drain.since = drain.since.into_iter().chain(since).min();
        drain.last = line.last;
        drain
    }

    fn get_further(&mut self, line: &Line) {
        (self.failure, self.drain, self.progress) = (None, None, line.last);
    }

    fn read_daemon(&mut self, line: &'a Line) {
        let after = |phrase| line.text.split_once(phrase).map(|(_, rest)| rest);
        self.has_daemon_lines = true;
        if let Some(error) = after(DEGRADED).or(after(UNRECONCILABLE)) {
            self.fail(line, errors::unquote(error), after(UNRECONCILABLE).is_some());
        } else if let Some(config) = word_after(&line.text, DESIRED_CONFIG) {
            self.config = Some(config);
        } else if after(MANAGES).is_none() {
            self.get_further(line);
        }
    }

    fn read_controller(&mut self, line: &'a Line) {
        let says = |phrase| line.text.contains(phrase);
        if says(DRAIN_ENDED) {
            (self.drain, self.progress) = (None, line.last);
            self.failure.take_if(|failure| failure.error.contains("failed to drain"));
        } else if says(DRAIN_FAILED) {
            let drain = self.drain(line);
            (drain.line, drain.pods) = (Some(line), errors::blocking_pods(&line.text).into_iter().collect());
        } else if says(DRAIN_TIMED_OUT) {
            let drain = self.drain(line);
            (drain.line, drain.has_timed_out) = (drain.line.or(Some(line)), true);
        } else if says(DRAINS) {
            self.drain(line);
        }
    }

    fn read_refusal(&mut self, line: &'a Line) {
        let drain = self.drain(line);
        drain.pods.extend(errors::blocking_pods(&line.text));
        drain.line = drain.line.or(Some(line));
    }
}

/// Reads lines that are in order within each file.
pub fn read(lines: &[Line]) -> BTreeMap<Subject<'_>, NodeLog<'_>> {
    let mut lines: Vec<_> = lines.iter().collect();
    // A node's story goes on from one Pod's log to the next.
    if lines.iter().all(|line| line.last.is_some()) {
        lines.sort_by_key(|line| line.last);
    }
    let daemons: BTreeMap<_, _> = lines.iter().filter_map(|line| Some((stream(line), own_node(line)?))).collect();
    let controllers: BTreeSet<_> =
        lines.iter().filter(|line| drained_node(line).is_some()).map(|line| stream(line)).collect();

    let mut logs = BTreeMap::<Subject, NodeLog>::new();
    let mut draining = BTreeSet::new();
    for line in lines {
        let says = |phrase| line.text.contains(phrase);
        let own = daemons.get(&stream(line)).map(|&name| Subject::Node(name.into()));
        let own = own.unwrap_or(Subject::Unnamed(stream(line)));
        if [MANAGES, DESIRED_CONFIG, DEGRADED, UNRECONCILABLE, IN_CONFIG, IN_STATE, UPDATED, REBOOTS]
            .into_iter()
            .any(says)
        {
            logs.entry(own).or_default().read_daemon(line);
        } else if says(REPORTING) {
            for (node, error) in errors::by_node(&line.text) {
                logs.entry(Subject::Node(node)).or_default().fail(line, error, false);
            }
        } else if let Some(pod) = word_after(&line.text, EVICTED) {
            let subject = drained_node(line).map_or(own, |node| Subject::Node(node.into()));
            logs.get_mut(&subject).and_then(|log| log.drain.as_mut()).map(|drain| drain.pods.remove(pod));
        } else if let Some(node) = drained_node(line) {
            let log = logs.entry(Subject::Node(node.into())).or_default();
            log.read_controller(line);
            if log.drain.is_some() {
                draining.insert(node)
            } else {
                draining.remove(node)
            };
        } else if says(REFUSED) {
            // The controller does not say of which node a refusal is, so it counts only if one alone is draining.
            let subject = match draining.first() {
                _ if !controllers.contains(&stream(line)) => own,
                Some(&only) if draining.len() == 1 => Subject::Node(only.into()),
                _ => continue,
            };
            logs.entry(subject).or_default().read_refusal(line);
        } else if line.text.starts_with("node/") {
            logs.entry(own).or_default().drain = None;
        }
    }
    logs
}

fn stream(line: &Line) -> Stream<'_> {
    (&line.file, &line.prefix)
}

/// The node that a daemon's line shows it to run on.
fn own_node(line: &Line) -> Option<&str> {
    let in_error = word_after(&line.text, "failed to drain node: ").filter(|_| line.text.contains(DEGRADED));
    word_after(&line.text, MANAGES).or(in_error)
}

/// The `NAME` of the drain controller's `node NAME: ...`.
fn drained_node(line: &Line) -> Option<&str> {
    let phrases = [DRAINS, DRAIN_FAILED, DRAIN_TIMED_OUT, DRAIN_ENDED, ": Evicted pod "];
    let (before, _) = phrases.into_iter().find_map(|phrase| line.text.split_once(phrase))?;
    before.rsplit_once("node ").map(|(_, name)| name).filter(|name| !name.contains(' '))
}
