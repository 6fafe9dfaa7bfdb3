//! An edit that is not judged must not be called clean.

use super::*;

const SOUND: &str = "cpms-vsphere-rollout/sound";

fn check_all(paths: &[&Path]) -> Checked {
    run(Command::new(PLIMSOLL).args(["check", "-o", "json"]).args(paths), io::empty())
}

#[test]
fn an_edit_that_reaches_no_policy_is_undecided() {
    let (sound, folder) = (in_repository("examples").join(SOUND), tempfile::tempdir().unwrap());
    let (set, edit) = (example(&format!("{SOUND}/cpms.yaml")), folder.path().join("edit.yaml"));
    for (text, order, reason) in [
        (set.replace("numCPUs: 4", "numCPUs: 8"), [&*edit, &sound], "edit.yaml` last"),
        (set.replace("namespace: openshift-machine-api", "namespace: default"), [&sound, &edit], "its namespace"),
        (set.replace("ControlPlane", "Controlplane"), [&sound, &edit], "did you mean `ControlPlaneMachineSet`"),
        (String::new(), [&sound, &edit], "it is empty"),
    ] {
        std::fs::write(&edit, text).unwrap();
        let checked = check_all(&order);
        assert!(checked.code == 3 && checked.says("undecided", reason), "{checked:?}");
    }
}

#[test]
fn two_clusters_are_not_judged_as_one() {
    let [one, other] = [SOUND, "cpms-recreate-loop/sound"].map(|path| in_repository("examples").join(path));
    let checked = check_all(&[&one, &other]);
    assert!(checked.code != 0 && checked.says("undecided", "`--each`"), "{checked:?}");
}
