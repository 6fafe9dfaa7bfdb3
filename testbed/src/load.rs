//! Constant admission traffic whose right answers are known.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use crate::{
    api::{Api, Reply},
    time::now,
    upgrade::Upgrade,
    worker::Worker,
};

const GATE_BYPASSED: &str = "olm/gate-bypassed";
const MAX_EXAMPLES: usize = 10;

/// Clients that send requests until this is finished or dropped.
pub struct Load {
    shared: Arc<Shared>,
    clients: Vec<JoinHandle<()>>,
}

/// Counts of the answers.
#[derive(Clone, Debug, Default)]
pub struct LoadStats {
    /// Answers with the expected verdict.
    pub right: u64,
    /// Requests that failed, or got no verdict, during an outage of the API server.
    pub lost_in_outage: u64,
    /// All other answers.
    pub wrong: u64,
    /// The first few wrong ones.
    pub examples: Vec<String>,
}

#[derive(Default)]
struct Shared {
    stats: Mutex<LoadStats>,
    done: AtomicBool,
    /// Incremented when an outage starts and when it ends, so it is odd during one.
    outage_edges: AtomicU64,
}

enum Answer {
    Right,
    /// Counts as wrong, except during an outage.
    NoVerdict(Reply),
    Wrong(Reply),
}

impl Load {
    /// Starts three clients: an upgrade race and a status write through the API server, and reviews sent straight to
    /// the webhook. Each pauses this long between rounds.
    pub fn start(api: &Api, webhook: &Api, pause: Duration) -> Self {
        let mut load = Self { shared: Arc::default(), clients: Vec::new() };

        let raced = Upgrade::create(api, "load-raced");
        load.spawn_client(pause, move |round| race_upgrade(&raced, round % 2 == 0));

        let worker = Worker::create(api, "load");
        load.spawn_client(pause, move |_| write_status_ahead(&worker));

        let held = Upgrade::create(api, "load-held");
        held.set_gate(false).ok();
        let webhook = webhook.clone();
        load.spawn_client(pause, move |_| review_held_upgrade(&webhook, &held));
        load
    }

    /// Runs `during` as an outage: requests that overlap it may get no verdict, but never a wrong one.
    pub fn outage(&self, during: impl FnOnce()) {
        self.shared.outage_edges.fetch_add(1, SeqCst);
        during();
        self.shared.outage_edges.fetch_add(1, SeqCst);
    }

    /// The answers so far.
    pub fn stats(&self) -> LoadStats {
        self.shared.stats.lock().unwrap().clone()
    }

    /// Stops the clients, and returns the final counts.
    pub fn finish(mut self) -> LoadStats {
        self.shared.done.store(true, SeqCst);
        for client in self.clients.drain(..) {
            client.join().unwrap();
        }
        self.stats()
    }

    fn spawn_client(&mut self, pause: Duration, ask: impl Fn(u64) -> Answer + Send + 'static) {
        let shared = self.shared.clone();
        self.clients.push(thread::spawn(move || {
            for round in (0..).take_while(|_| !shared.done.load(SeqCst)) {
                let before = shared.outage_edges.load(SeqCst);
                let answer = ask(round);
                let in_outage = before % 2 == 1 || shared.outage_edges.load(SeqCst) != before;
                shared.stats.lock().unwrap().count(answer, in_outage);
                thread::sleep(if in_outage { Duration::from_millis(100) } else { pause });
            }
        }));
    }
}

/// Sets the gate and at once tries the upgrade, which must pass only if the gate is open.
fn race_upgrade(upgrade: &Upgrade, open: bool) -> Answer {
    let written = upgrade.set_gate(open);
    if !written.is_ok() {
        return Answer::NoVerdict(written);
    }
    let reply = upgrade.attempt_dry_run();
    let passed = reply.is_ok() && reply.warnings.is_empty();
    let denied = reply.is_denied_by(GATE_BYPASSED);
    if !passed && !denied {
        Answer::NoVerdict(reply)
    } else if passed == open {
        Answer::Right
    } else {
        Answer::Wrong(reply)
    }
}

/// Moves a MachineConfigNode's status ahead of its spec, which must get a warning.
fn write_status_ahead(worker: &Worker) -> Answer {
    let reply = worker.try_status_ahead();
    if reply.is_warned_by("mcn/status-ahead-of-spec") {
        Answer::Right
    } else if reply.is_ok() && reply.warnings.is_empty() {
        Answer::Wrong(reply)
    } else {
        Answer::NoVerdict(reply)
    }
}

/// Sends the webhook an upgrade whose gate is closed, which must be denied.
fn review_held_upgrade(webhook: &Api, upgrade: &Upgrade) -> Answer {
    let reply = webhook.post("/validate", &upgrade.review());
    let response = &reply.json()["response"];
    let message = response["status"]["message"].as_str().unwrap_or_default();
    if response["allowed"] == false && message.starts_with(GATE_BYPASSED) {
        Answer::Right
    } else if response["allowed"] == true && response["warnings"][0].is_string() {
        Answer::NoVerdict(reply)
    } else {
        Answer::Wrong(reply)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.shared.done.store(true, SeqCst);
    }
}

impl LoadStats {
    fn count(&mut self, answer: Answer, in_outage: bool) {
        match answer {
            Answer::Right => self.right += 1,
            Answer::NoVerdict(_) if in_outage => self.lost_in_outage += 1,
            Answer::NoVerdict(reply) | Answer::Wrong(reply) => {
                let Reply { code, warnings, text, .. } = reply;
                self.wrong += 1;
                if self.examples.len() < MAX_EXAMPLES {
                    self.examples.push(format!("{} {code} {warnings:?} {text:.400}", now()));
                }
            }
        }
    }
}
