//! `serve` and its audit under load, object churn, policy swaps, certificate rotation and API server restarts.
//!
//! `cargo bench --bench soak -- [SECONDS]` fails on any wrong answer, and on memory that grows.

mod platform;

use std::{
    collections::VecDeque,
    process::ExitCode,
    time::{Duration, Instant},
};

use platform::Platform;
use plimsoll_testbed::{Cluster, Component, Crds, Load, Upgrade, Worker, measure, plimsoll_from_environment};

const WORKERS: usize = 50;
const RESTARTS: u32 = 4;
/// The upgrades here stay Pending for good, which the audit rightly reports once they are 15 minutes old.
const NEARLY_STUCK: Duration = Duration::from_secs(14 * 60);

fn main() -> Result<ExitCode, String> {
    let Some([seconds]) = measure::numbers("[SECONDS]", [20 * 60]) else { return Ok(ExitCode::SUCCESS) };
    let duration = Duration::from_secs(seconds);
    let plimsoll = plimsoll_from_environment(env!("CARGO_BIN_EXE_plimsoll"));
    let cluster = Cluster::start(Crds::Minimal)?;
    let mut platform = Platform::new(&cluster, &plimsoll)?;
    let mut installation = platform.install(&plimsoll);
    installation.cache = Some(cluster.file("cache"));
    let [olm, mcn] = ["olm", "mcn"].map(Component::bundled);
    let mut replica = installation.replica("soak", &[]);
    installation.register(&replica);
    platform.wait_until_in_force(&replica);
    let mut workers: VecDeque<_> = (0..WORKERS).map(|n| Worker::create(&cluster.api, &format!("first-{n}"))).collect();
    let audited = Upgrade::create(&cluster.api, "audited");
    let load = Load::start(&cluster.api, &replica.api, Duration::from_millis(10));

    let start = Instant::now();
    let mut rounds = 0;
    let mut restarts = 0;
    let mut memory = Vec::new();
    let mut swap_seconds = Vec::new();
    let mut false_findings = Vec::new();
    while start.elapsed() < duration {
        rounds += 1;
        let open = rounds % 2 == 0;
        audited.set_gate(open).ok();

        workers.iter_mut().take(10).for_each(Worker::update_in_order);
        workers.rotate_left(10);
        if let Some(retired) = workers.pop_front() {
            cluster.api.remove(&retired.mcn());
            cluster.api.remove(&retired.node());
        }
        workers.push_back(Worker::create(&cluster.api, &format!("later-{rounds}")));

        if rounds % 5 != 0 {
            platform.change(&mut installation, rounds);
        }
        let component = if open { &olm } else { &mcn };
        let swapping = Instant::now();
        match rounds % 5 {
            0 => installation.swap_broken(&replica, component.broken()),
            _ => installation.swap(&replica, component.variant(rounds)),
        }
        swap_seconds.push(swapping.elapsed().as_secs_f64());
        platform.wait_until_in_force(&replica);
        installation.rotate_certificate(&replica);
        if restarts < RESTARTS && start.elapsed() > duration / (RESTARTS + 1) * (restarts + 1) {
            restarts += 1;
            load.outage(|| cluster.restart(&[]));
        }

        let results = replica.process.until("the audit follows the gate", || {
            let results = cluster.audit_results();
            let reported_closed = results.iter().any(|result| result.starts_with("olm/gate-closed audited/"));
            if reported_closed == open { None } else { Some(results) }
        });
        let is_expected = |result: &String| {
            result.starts_with("olm/gate-closed")
                || result.starts_with("undecided")
                || result.starts_with("upgrade/operator-stuck") && start.elapsed() > NEARLY_STUCK
        };
        false_findings.extend(results.into_iter().filter(|result| !is_expected(result)));
        memory.extend(replica.process.resident_megabytes());
        if rounds % 20 == 0 {
            eprintln!("{:>5.0?}: {:.1?} MB, {:?}", start.elapsed(), memory.last(), load.stats());
        }
    }

    let stats = load.finish();
    let failures = replica.metric("plimsoll_policy_failures_total");
    let exit = replica.process.terminate();
    false_findings.sort();
    false_findings.dedup();
    println!("{:.0?}: {rounds} policy swaps and certificate rotations, {restarts} restarts", start.elapsed());
    let [median, max] = [0.5, 1.0].map(|fraction| measure::quantile(&swap_seconds, fraction));
    println!("seconds for a swap, compilation included: median {median:.2}, max {max:.2}");
    println!("answers: {} right, {} wrong, {} lost to a restart", stats.right, stats.wrong, stats.lost_in_outage);
    println!("the instance, `Policy` object, Rego and CEL: {} right, {} wrong", platform.right, platform.wrong);
    println!("policy failures: {failures}; false findings in the audit: {}", false_findings.len());
    println!("resident MB, median of each quarter: {:.1?}", measure::quarters(&memory));
    for wrong in stats.examples.iter().chain(&false_findings) {
        println!("wrong: {wrong}");
    }
    let passed = stats.wrong + platform.wrong == 0 && false_findings.is_empty() && failures == 0.0 && exit == Some(0);
    Ok(if passed && measure::is_flat(&memory) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
