//! Judges JSON objects from another program, with no default features:
//!
//! ```sh
//! cargo run --no-default-features --example embed-checker -- examples/embed/worker-0.json
//! ```

use plimsoll::{Checker, Config, Event, Object, Sandbox};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut checker = Checker::new(Sandbox::new()?.bundled()?, Config::default());
    for path in std::env::args().skip(1) {
        checker.observe(Event::snapshot(Object::from_json(&std::fs::read_to_string(path)?)?));
    }
    let report = checker.finish();
    for finding in &report.findings {
        println!("{}[{}] {}: {}", finding.severity, finding.rule, finding.object, finding.message);
    }
    for undecided in &report.undecided {
        println!("undecided: {}", undecided.reason);
    }
    for problem in &report.errors {
        println!("failed: {problem}");
    }
    println!("clean: {}", report.is_clean());
    Ok(())
}
