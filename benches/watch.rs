//! How soon `watch` prints a finding after the write that caused it, and in how much memory, on a large cluster.
//!
//! `cargo bench --bench watch -- [NODES] [SECONDS] [UPDATES_PER_SECOND] [FAULTY_ONE_IN]`. An update is five writes, to a
//! Node and its MachineConfigNode. It fails if a finding is missed or false.

use std::{
    collections::HashMap,
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use plimsoll_testbed::{Cluster, Crds, Line, Watcher, Worker, measure, plimsoll_from_environment};
use serde_json::Value;

const WRITERS: usize = 4;

/// What one writer did.
#[derive(Default)]
struct Writes {
    updates: u32,
    faults: Vec<Fault>,
}

/// A status write that came before its spec.
struct Fault {
    /// The MachineConfigNode, and the config that its status named too soon.
    identity: (String, String),
    sent: Instant,
    answered: Instant,
}

fn main() -> Result<ExitCode, String> {
    let usage = "[NODES] [SECONDS] [UPDATES_PER_SECOND] [FAULTY_ONE_IN]";
    let Some([nodes, seconds, rate, faulty_one_in]) = measure::numbers(usage, [5000_u32, 300, 20, 4]) else {
        return Ok(ExitCode::SUCCESS);
    };
    let plimsoll = plimsoll_from_environment(env!("CARGO_BIN_EXE_plimsoll"));
    let cluster = Cluster::start(Crds::Minimal)?;
    eprintln!("creating {nodes} Nodes and MachineConfigNodes");
    let mut shares: [Vec<Worker>; WRITERS] = Default::default();
    thread::scope(|scope| {
        for (first, share) in shares.iter_mut().enumerate() {
            let create = |number| Worker::create(&cluster.api, &format!("worker-{number}"));
            scope.spawn(move || share.extend((0..nodes).skip(first).step_by(WRITERS).map(create)));
        }
    });
    let starting = Instant::now();
    let watcher = Watcher::start(&cluster, &plimsoll, &[]);
    println!("{nodes} nodes listed and judged in {:.1?}", starting.elapsed());

    let start = Instant::now();
    let duration = Duration::from_secs(seconds.into());
    let interval = Duration::from_secs(1) / rate.max(1);
    let mut memory = Vec::new();
    let mut outcomes: [Writes; WRITERS] = Default::default();
    thread::scope(|scope| {
        for ((turn, share), outcome) in (0..).zip(&mut shares).zip(&mut outcomes) {
            let turns = (turn..).step_by(WRITERS).map(move |turn| start + interval * turn);
            scope.spawn(move || {
                *outcome = update(share, faulty_one_in, turns.take_while(|_| start.elapsed() < duration))
            });
        }
        while start.elapsed() < duration {
            memory.extend(watcher.process.resident_megabytes());
            thread::sleep(Duration::from_millis(500));
        }
    });
    thread::sleep(Duration::from_secs(2));

    let mut raised: HashMap<_, _> = watcher.process.output_from(0).iter().filter_map(raised).collect();
    let faults: Vec<_> = outcomes.iter().flat_map(|writes| &writes.faults).collect();
    let caught: Vec<_> = faults.iter().filter_map(|fault| Some((fault, raised.remove(&fault.identity)?))).collect();
    let updates: u32 = outcomes.iter().map(|writes| writes.updates).sum();
    println!(
        "{updates} updates in {seconds} s: {} faults, {} caught, {} false",
        faults.len(),
        caught.len(),
        raised.len()
    );
    let summarize = |since: &str, moment: fn(&Fault) -> Instant| {
        let delays: Vec<_> = caught.iter().map(|(fault, at)| (*at - moment(fault)).as_secs_f64() * 1e3).collect();
        let [median, p99, max] = [0.5, 0.99, 1.0].map(|fraction| measure::quantile(&delays, fraction));
        println!("ms from {since} to the finding: median {median:.1}, p99 {p99:.1}, max {max:.1}");
    };
    summarize("sending the write", |fault| fault.sent);
    summarize("the API server's answer", |fault| fault.answered);
    let quarters = measure::quarters(&memory);
    let peak = measure::quantile(&memory, 1.0);
    println!("resident MB, median of each quarter: {quarters:.1?}; max {peak:.1}");
    Ok(if caught.len() == faults.len() && raised.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Updates the next worker at each of these moments.
fn update(workers: &mut [Worker], faulty_one_in: u32, moments: impl Iterator<Item = Instant>) -> Writes {
    let mut writes = Writes::default();
    for (moment, index) in moments.zip((0..workers.len()).cycle()) {
        let Some(worker) = workers.get_mut(index) else { break };
        thread::sleep(moment - Instant::now());
        writes.updates += 1;
        if !writes.updates.is_multiple_of(faulty_one_in) {
            worker.update_in_order();
            continue;
        }
        let next = worker.config + 1;
        worker.set_node(next, worker.config);
        let sent = Instant::now();
        worker.set_status(next, worker.config).ok();
        writes.faults.push(Fault {
            identity: (worker.name.clone(), Worker::config_name(next)),
            sent,
            answered: Instant::now(),
        });
        worker.set_spec(next);
        worker.finish();
    }
    writes
}

/// The identity of the fault that a line of `watch` raises, and when the line was printed.
fn raised(line: &Line) -> Option<((String, String), Instant)> {
    let finding: Value = serde_json::from_str(&line.text).ok()?;
    let text = |pointer| finding.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    if text("/event") != "raised" {
        return None;
    }
    Some(((text("/object/name"), text("/data/status")), line.at))
}
