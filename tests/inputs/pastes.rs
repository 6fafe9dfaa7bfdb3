//! What people paste into a support case.

use super::*;

#[test]
fn excerpts_of_a_description_show_the_order_of_writes() {
    let state = |spec, status| {
        format!(
            "Spec:\n  Config Version:\n    Desired:  {spec}\n...\nStatus:\n  Config Version:\n    Current:  old\n    Desired:  {status}\n\n"
        )
    };
    let paste = |middle| format!("$ oc describe mcn w0\n{}{middle}{}", state("old", "old"), state("new", "new"));
    assert_eq!(check_piped(paste(state("old", "new"))).rules(), ["mcn/status-ahead-of-spec"]);
    assert_eq!(check_piped(paste(state("new", "old"))).rules(), [""; 0]);
}

#[test]
fn a_log_inside_a_must_gather_shows_a_loop() {
    let line = |second, message| {
        let fields = r#"controller="controlplanemachinesetgenerator" namespace="openshift-machine-api" name="cluster""#;
        format!(
            "2025-07-23T17:28:0{second}Z I0723 17:28:0{second}.000000 1 controller.go:1] {message} {fields} reconcileID=\"{second}\"\n"
        )
    };
    let outdated = r#""Control plane machine set is outdated" diff=["Spec.AuthoritativeAPI: MachineAPI != "]"#;
    let cycle = |second| line(second, outdated) + &line(second, r#""Deleted outdated control plane machine set""#);
    let logs = "gather/namespaces/openshift-machine-api/pods/operator/manager/manager/logs";
    let rotated = (format!("{logs}/rotated/0.log.gz"), gzip((0..3).map(cycle).collect::<String>().as_bytes()));
    let checked =
        check_piped(tar(&[(format!("{logs}/current.log"), (2..5).map(cycle).collect::<String>().into()), rotated]));
    assert_eq!(checked.rules(), ["cpms/recreate-loop"]);
    assert!(checked.says("findings", "5 times"), "{checked:?}");
}

#[test]
fn a_table_is_undecided_and_names_the_command() {
    let checked = check_piped("$ oc get mcn\nNAME   DESIREDCONFIG\nw0     rendered-a\n");
    assert_eq!(checked.code, 3);
    assert!(checked.says("undecided", "`oc get mcn -o yaml`"));
}
