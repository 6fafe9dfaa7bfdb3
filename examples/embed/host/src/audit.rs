//! Owns the checker: feeds it the informers' events, swaps its policies, and prints its findings as they change.

use std::time::{Duration, SystemTime};

use plimsoll::{Change, Checker, Config, Event, ObjectReader, Policy};
use tokio::{
    sync::mpsc::{self, Receiver, UnboundedReceiver, UnboundedSender},
    task::block_in_place,
    time::interval,
};

use crate::{client::ClusterClient, informer::Informer};

const CLOCK_INTERVAL: Duration = Duration::from_secs(1);

pub struct Auditor {
    checker: Checker,
    client: ClusterClient,
    informers: Vec<Informer>,
    event_sender: UnboundedSender<Event>,
    events: UnboundedReceiver<Event>,
}

impl Auditor {
    pub fn new(checker: Checker, client: ClusterClient) -> Self {
        let (event_sender, events) = mpsc::unbounded_channel();
        Self { checker, client, informers: Vec::new(), event_sender, events }
    }

    pub async fn run(mut self, mut swaps: Receiver<Vec<Policy>>) {
        self.observe(Event::order_guessed()).await;
        self.update_informers();
        let mut clock = interval(CLOCK_INTERVAL);
        loop {
            tokio::select! {
                Some(event) = self.events.recv() => self.observe(event).await,
                Some(policies) = swaps.recv() => self.swap(policies).await,
                _ = clock.tick() => self.observe(Event::time(SystemTime::now())).await,
            }
            self.checker.take_changes().iter().for_each(print_change);
        }
    }

    /// Gives the checker an event, and then the uncached reads that its policies ask for.
    async fn observe(&mut self, event: Event) {
        block_in_place(|| self.checker.observe(event));
        while let Some(read) = self.checker.pending_reads().pop() {
            let answer = self.client.read(&read).await;
            block_in_place(|| self.checker.observe(Event::read_answered(read, answer)));
        }
    }

    /// Reviews in flight finish with the old policies, and the next ones get the new.
    async fn swap(&mut self, policies: Vec<Policy>) {
        let count = policies.len();
        match block_in_place(|| self.checker.swap(policies, Config::default())) {
            Ok(()) => eprintln!("swapped to {count} policies"),
            Err(problem) => eprintln!("not swapped: {problem}"),
        }
        self.update_informers();
        self.observe(Event::flush()).await;
    }

    /// Keeps the informers that the policies still need, and starts those that they lack.
    fn update_informers(&mut self) {
        let wanted = self.checker.watches();
        self.informers.retain(|informer| wanted.contains(&informer.spec));
        for spec in wanted {
            if !self.informers.iter().any(|informer| informer.spec == spec) {
                self.informers.push(Informer::start(spec, self.client.clone(), self.event_sender.clone()));
            }
        }
    }
}

fn print_change(change: &Change) {
    let line = match change {
        Change::Raised(finding) | Change::Updated(finding) => {
            format!("{}[{}] {}: {}", finding.severity, finding.rule, finding.object, finding.message)
        }
        Change::Cleared(finding) => format!("cleared[{}] {}", finding.rule, finding.object),
        Change::Undecided(undecided) => format!("undecided: {}", undecided.reason),
        Change::Failed { policy, problem, .. } => format!("`{policy}` failed: {problem}"),
        _ => return,
    };
    // Messages quote objects, whose text must not reach the terminal as control characters.
    eprintln!("{}", line.replace(char::is_control, " "));
}
