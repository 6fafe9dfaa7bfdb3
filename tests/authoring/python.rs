//! The contract is not Rust's alone.

use crate::support::{TestDir, assert_contains, assert_exit, has_program, repository};

#[test]
fn the_python_example_passes_its_cases() {
    if !has_program("componentize-py") {
        return;
    }
    let (dir, example) = (TestDir::with_own_cache(), repository("examples/python-policy"));
    // Building leaves bytecode beside the source.
    dir.write("app.py", std::fs::read(format!("{example}/app.py")).unwrap());
    let build = ["-d", &repository("wit"), "-w", "policy", "componentize", "app", "-o", "team.wasm"];
    assert_exit(0, dir.command("componentize-py").args(build));

    let printed = dir.run(0, &["policy", "test", "--show-log", &format!("{example}/tests")]);
    assert_contains(&printed, "4 passed");
    assert_contains(&printed, "the namespace's team is checkout");
}
