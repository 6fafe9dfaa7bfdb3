//! Constant admission traffic whose right answers are known.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use crate::{Api, Reply, Upgrade, Worker};

const GATE: &str = "olm/gate-bypassed";

/// Clients that keep asking until it is finished or dropped.
pub struct Load {
    shared: Arc<Shared>,
    clients: Vec<JoinHandle<()>>,
}

/// How the answers were.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// As they should be.
    pub right: u64,
    /// Failed, or not judged, during an outage of the API server.
    pub excused: u64,
    /// Any other.
    pub wrong: u64,
    /// The first few wrong ones.
    pub examples: Vec<String>,
}

#[derive(Default)]
struct Shared {
    tally: Mutex<Tally>,
    done: AtomicBool,
    /// Odd during an outage.
    outages: AtomicU64,
}

enum Answer {
    Right,
    /// No verdict, which only an outage excuses.
    Lacking(Reply),
    Wrong(Reply),
}

impl Load {
    /// Starts three clients: an upgrade race and a status write through the API server, and reviews sent straight to
    /// the gate. Each pauses this long between rounds.
    pub fn start(api: &Api, gate: &Api, pause: Duration) -> Self {
        let mut load = Self { shared: Arc::default(), clients: Vec::new() };

        let raced = Upgrade::create(api, "load-raced");
        load.client(pause, move |round| {
            let open = round % 2 == 0;
            let written = raced.set_gate(open);
            let reply = if written.is_ok() { raced.rehearse() } else { return Answer::Lacking(written) };
            match (reply.is_ok() && reply.warnings.is_empty(), reply.is_denied_by(GATE)) {
                (passed, denied) if (passed, denied) == (open, !open) => Answer::Right,
                (false, false) => Answer::Lacking(reply),
                _ => Answer::Wrong(reply),
            }
        });

        let worker = Worker::create(api, "load");
        load.client(pause, move |_| match worker.try_status_ahead() {
            reply if reply.is_warned_by("mcn/status-ahead-of-spec") => Answer::Right,
            reply if reply.is_ok() && reply.warnings.is_empty() => Answer::Wrong(reply),
            reply => Answer::Lacking(reply),
        });

        let (held, gate) = (Upgrade::create(api, "load-held"), gate.clone());
        held.set_gate(false).ok();
        load.client(pause, move |_| {
            let reply = gate.post("/validate", &held.review());
            let response = &reply.json()["response"];
            match response["status"]["message"].as_str() {
                Some(message) if response["allowed"] == false && message.starts_with(GATE) => Answer::Right,
                _ if response["allowed"] == true && response["warnings"][0].is_string() => Answer::Lacking(reply),
                _ => Answer::Wrong(reply),
            }
        });
        load
    }

    /// Excuses requests that overlap this for having no verdict. A wrong verdict is never excused.
    pub fn outage(&self, during: impl FnOnce()) {
        self.shared.outages.fetch_add(1, SeqCst);
        during();
        self.shared.outages.fetch_add(1, SeqCst);
    }

    /// The answers so far.
    pub fn tally(&self) -> Tally {
        self.shared.tally.lock().unwrap().clone()
    }

    /// Stops the clients, and gives all their answers.
    pub fn finish(mut self) -> Tally {
        self.shared.done.store(true, SeqCst);
        self.clients.drain(..).for_each(|client| client.join().unwrap());
        self.tally()
    }

    fn client(&mut self, pause: Duration, ask: impl Fn(u64) -> Answer + Send + 'static) {
        let shared = self.shared.clone();
        self.clients.push(thread::spawn(move || {
            for round in (0..).take_while(|_| !shared.done.load(SeqCst)) {
                let before = shared.outages.load(SeqCst);
                let answer = ask(round);
                let in_outage = before % 2 == 1 || shared.outages.load(SeqCst) != before;
                shared.tally.lock().unwrap().count(answer, in_outage);
                thread::sleep(if in_outage { Duration::from_millis(100) } else { pause });
            }
        }));
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.shared.done.store(true, SeqCst);
    }
}

impl Tally {
    fn count(&mut self, answer: Answer, in_outage: bool) {
        match answer {
            Answer::Right => self.right += 1,
            Answer::Lacking(_) if in_outage => self.excused += 1,
            Answer::Lacking(Reply { code, warnings, text }) | Answer::Wrong(Reply { code, warnings, text }) => {
                self.wrong += 1;
                if self.examples.len() < 10 {
                    self.examples.push(format!("{} {code} {warnings:?} {text:.400}", crate::now()));
                }
            }
        }
    }
}
