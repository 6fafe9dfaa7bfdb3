//! Starts a real API server on loopback, plays four reported OpenShift faults against it, and shows `plimsoll watch`
//! catching each. Run it with `scripts/demo`, which installs the API server if need be.

use std::{
    env,
    io::{self, IsTerminal},
    process::ExitCode,
    thread,
    time::Duration,
};

use plimsoll_testbed::{Cluster, Crds, Process, read_objects, repository};
use serde_json::Value;

/// The story, the folder under `examples/` that holds its writes, and the rule that catches it.
const REPORTS: [(&str, &str, &str); 4] = [
    ("A MachineConfigNode's status moves before its spec", "mcn-order", "mcn/status-ahead-of-spec"),
    ("OLM upgrades an operator that has just said not to", "olm-upgrade-race", "olm/gate-bypassed"),
    ("Activating a vSphere set would replace a healthy control plane", "cpms-vsphere-rollout", "cpms/rollout"),
    ("The operator would delete and recreate an Inactive set for ever", "cpms-recreate-loop", "cpms/recreate-loop"),
];

fn main() -> ExitCode {
    // Cargo builds no binary for an example, so this one runs itself as `plimsoll`.
    if env::args_os().len() > 1 {
        return plimsoll::cli::main();
    }
    if let Err(cause) = run_demo() {
        eprintln!("error: {cause}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn run_demo() -> Result<(), String> {
    let this_program = env::current_exe().map_err(|error| error.to_string())?;
    eprintln!("starting etcd and kube-apiserver on loopback");
    let cluster = Cluster::start(Crds::Minimal)?;
    for (story, example, rule) in REPORTS {
        // The sets come last, so that each is judged among its Machines.
        let mut writes = read_objects(&repository(&format!("examples/{example}/faulty")));
        writes.sort_by_key(|object| text(object, "/kind") == "ControlPlaneMachineSet");
        println!("\n== {story} (examples/{example})\n\n$ plimsoll watch");
        let mut command = cluster.command(&this_program);
        if io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none() {
            command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
        }
        let watch = Process::start(command.arg("watch"));
        watch.wait_for_log("watching");

        let mut shown = 0;
        let mut show = || {
            thread::sleep(Duration::from_millis(300));
            let lines = watch.output_from(shown);
            shown += lines.len();
            for line in &lines {
                println!("{}", line.text);
            }
        };
        for object in &writes {
            println!("  (writing {} {})", text(object, "/kind"), text(object, "/metadata/name"));
            cluster.api.store(object);
            show();
        }
        watch.until(rule, || watch.output_from(0).into_iter().find(|line| line.text.contains(&format!("[{rule}]"))));
        show();
        drop(watch);
        cluster.clear();
    }
    println!("\nAll four were caught. `plimsoll explain RULE` says what to do about each.");
    Ok(())
}

fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}
