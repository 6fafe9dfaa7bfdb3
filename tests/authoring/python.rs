//! The contract is not Rust's alone.

use crate::support::{Desk, assert_says, finish, has, repository};

#[test]
fn the_python_example_passes_its_cases() {
    if !has("componentize-py") {
        return;
    }
    let (desk, example) = (Desk::with_own_cache(), repository("examples/python-policy"));
    // Building leaves bytecode beside the source.
    desk.write("app.py", std::fs::read(format!("{example}/app.py")).unwrap());
    let build = ["-d", &repository("wit"), "-w", "policy", "componentize", "app", "-o", "team.wasm"];
    finish(0, desk.command("componentize-py").args(build));

    let printed = desk.run(0, &["policy", "test", "--show-log", &format!("{example}/tests")]);
    assert_says(&printed, "4 passed");
    assert_says(&printed, "the namespace's team is checkout");
}
