//! What a platform team waits for: a `Policy` object taking effect, admission seeing a write, and `check` of many Ingresses.
//!
//! `cargo bench --bench platform -- [INGRESSES] [SECONDS] [WRITES_PER_SECOND]`. It fails if a goal is missed.

use std::{
    fs,
    path::Path,
    process::{Command, ExitCode},
    thread,
    time::{Duration, Instant},
};

use plimsoll_testbed::{
    Cluster, Crds, Installation, Registry, Replica, SignatureFormat, Signer, collection_of, eventually, example_policy,
    measure, path_of, plimsoll_from_environment,
};
use serde_json::{Value, json};

const WRITERS: usize = 4;

fn main() -> Result<ExitCode, String> {
    let Some([count, seconds, rate]) =
        measure::numbers("[INGRESSES] [SECONDS] [WRITES_PER_SECOND]", [5000_u32, 60, 50])
    else {
        return Ok(ExitCode::SUCCESS);
    };
    let plimsoll = plimsoll_from_environment(env!("CARGO_BIN_EXE_plimsoll"));
    let cluster = Cluster::start(Crds::Minimal)?;
    let (registry, signer) = Registry::start().zip(Signer::new()).ok_or("docker-registry and cosign are needed")?;

    let [small, large] = [count, count * 10].map(|count| time_check(&cluster, &plimsoll, count));
    let (small, large) = (small?, large?);
    let growth = large.as_secs_f64() / small.as_secs_f64();
    println!("check: {count} Ingresses in {small:.0?}, ten times as many in {large:.0?}: {growth:.1} times as long");

    cluster.api.namespace("shop");
    thread::scope(|scope| {
        for first in 0..WRITERS {
            let create = |number| {
                cluster.api.post(&collection_of(&ingress(0, "")), &ingress(number, &format!("h{number}"))).ok()
            };
            scope.spawn(move || (0..count).skip(first).step_by(WRITERS).map(create).count());
        }
    });
    let tag = registry.reference("hosts:1");
    signer.sign(
        run(Command::new(&plimsoll).args(["policy", "push", &tag, &example_policy("unique-hosts")]))?.trim(),
        SignatureFormat::Bundle,
    );
    let rules = r#"[{"apiGroups": ["networking.k8s.io"], "resources": ["ingresses"], "verbs": ["list", "watch"]}]"#;
    let needs =
        [format!("--set-json=needs.cluster={rules}"), format!("--set-file=verifyKeys[0]={}", signer.public_key())];
    let mut installation =
        Installation::new(&cluster, &plimsoll, &["--set=webhook.managed=true", &needs[0], &needs[1]]);
    installation.cache = Some(cluster.file("empty-cache"));
    let replica = installation.replica("plimsoll-0", &["--no-bundled"]);
    installation.apply_registration(&replica);

    let applied = Instant::now();
    let spec = json!({"module": tag, "mode": "enforce"});
    cluster
        .api
        .apply(&json!({"apiVersion": "plimsoll.dev/v1", "kind": "Policy", "metadata": {"name": "hosts"}, "spec": spec}))
        .ok();
    let rehearsal = format!("{}?dryRun=All", collection_of(&ingress(0, "")));
    eventually("it denies", || cluster.api.post(&rehearsal, &ingress(count, "h0")).is_denied_by("hosts/taken"));
    let until_denial = applied.elapsed();
    println!("a signed Policy, never pulled or compiled before, denies {until_denial:.2?} after it is applied");

    let delays = write_and_ask(&cluster, &replica, count, seconds, rate);
    let [median, p99, worst] = [0.5, 0.99, 1.0].map(|fraction| measure::quantile(&delays, fraction));
    println!(
        "{} writes: admission sees one after {median:.1} ms at the median, {p99:.1} ms at p99, {worst:.1} ms at worst",
        delays.len()
    );
    let is_met = growth <= 12.0 && until_denial <= Duration::from_secs(5) && p99 <= 100.0;
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn ingress(number: u32, host: &str) -> Value {
    let metadata = json!({"namespace": "shop", "name": format!("ingress-{number}")});
    let spec = json!({"rules": [{"host": format!("{host}.example")}]});
    json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": spec})
}

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stdout) + &text(&output.stderr)) }
}

/// The shortest of three runs.
fn time_check(cluster: &Cluster, plimsoll: &Path, count: u32) -> Result<Duration, String> {
    let file = cluster.file("ingresses.json");
    let text: String = (0..count).map(|number| ingress(number, &format!("h{number}")).to_string() + "\n").collect();
    fs::write(&file, text).map_err(|error| error.to_string())?;
    let mut shortest = Duration::MAX;
    for _ in 0..3 {
        let started = Instant::now();
        run(Command::new(plimsoll).args(["check", "--policies", &example_policy("unique-hosts")]).arg(&file))?;
        shortest = shortest.min(started.elapsed());
    }
    Ok(shortest)
}

/// For each write of a new host, the milliseconds from the API server's answer until the gate denies a copy of it.
fn write_and_ask(cluster: &Cluster, replica: &Replica, count: u32, seconds: u32, rate: u32) -> Vec<f64> {
    let start = Instant::now();
    let write = |turn: u32| {
        thread::sleep((start + Duration::from_secs(1) * turn / rate.max(1)).saturating_duration_since(Instant::now()));
        let (written, copy) = (ingress(turn % count, &format!("w{turn}")), ingress(count, &format!("w{turn}")));
        let kind = json!({"group": "networking.k8s.io", "kind": "Ingress"});
        let request = json!({"uid": "1", "kind": kind, "operation": "CREATE", "object": copy});
        let review = json!({"apiVersion": "admission.k8s.io/v1", "request": request});
        cluster.api.merge(&path_of(&written), &written).ok();
        let answered = Instant::now();
        while !replica.api.post("/validate", &review).text.contains("hosts/taken") && answered.elapsed().as_secs() < 60
        {
            thread::sleep(Duration::from_millis(1));
        }
        answered.elapsed().as_secs_f64() * 1000.0
    };
    thread::scope(|scope| {
        let share =
            |first| scope.spawn(move || Vec::from_iter((0..seconds * rate).skip(first).step_by(WRITERS).map(write)));
        Vec::from_iter((0..WRITERS).map(share))
            .into_iter()
            .flat_map(|writer| writer.join().unwrap_or(vec![f64::MAX]))
            .collect()
    })
}
