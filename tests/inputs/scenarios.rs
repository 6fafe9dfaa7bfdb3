//! Small inputs and plans that must not be called clean, or refused. Each folder's `expect.json` has the command and its answer,
//! which is model-labelled.

use super::*;

#[test]
fn each_scenario_gets_its_answer() {
    let folders =
        std::fs::read_dir(in_repository("tests/inputs/scenarios")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for folder in folders {
        let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expect.json")).unwrap()).unwrap();
        let list = |key: &str| expected[key].as_array().cloned().unwrap_or_default();
        let words = |key: &str| list(key).into_iter().map(|word| word.as_str().unwrap().to_owned());
        let checked =
            run(Command::new(PLIMSOLL).current_dir(&folder).args(words("run")).args(["-o", "json"]), io::empty());

        let context = format!("{}: {}\n{:#}", folder.display(), expected["why"], checked.report);
        assert!(list("exit").contains(&checked.code.into()), "exit {} in {context}", checked.code);
        assert!(words("mentions").all(|word| checked.says("findings", &word)), "{context}");
        assert!(words("reports").all(|word| checked.report.to_string().contains(&word)), "{context}");
        assert!(words("absent").all(|rule| !checked.rules().contains(&rule.as_str())), "{context}");
        assert!(words("not_mentions").all(|word| !checked.says("findings", &word)), "{context}");
        assert!(expected["findings"].as_u64().is_none_or(|count| count == checked.rules().len() as u64), "{context}");
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn the_status_of_an_update_asks_for_the_cluster_version() {
    let paste = std::fs::read_to_string(in_repository("tests/inputs/scenarios/adm-upgrade-text/paste.txt")).unwrap();
    for text in [&paste, paste.split_once('\n').unwrap().1] {
        let checked = check_piped(text);
        assert!(checked.code == 3 && checked.says("undecided", "`oc get clusterversion -o yaml`"), "{checked:?}");
    }
}

#[test]
fn a_repositorys_workloads_fail_nothing_though_a_policy_may_read_their_kinds() {
    let deployment = |replicas| {
        format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec: {{replicas: {replicas}}}\n")
    };
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("mcn.yaml", std::fs::read_to_string(in_repository("examples/mcn-order/sound/worker-0.yaml")).unwrap()),
        ("east.yaml", deployment("1")),
        ("west.yaml", deployment("2")),
        ("chart.yaml", deployment("{{ .Values.replicas }}")),
        ("scale.yaml", deployment("3")),
        ("kustomization.yaml", "patches: [{path: scale.yaml, target: {kind: Deployment}}]\n".into()),
        ("settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n".into()),
        ("images.yaml", "web: 1.4\n".into()),
        ("proxy.yaml", String::new()),
        ("pods.yaml", String::new()),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let checked = check(folder.path());
    assert_eq!((checked.code, &checked.report["notices"]), (0, &Value::Array(Vec::new())), "{checked:?}");
}

#[test]
fn a_short_name_that_two_kinds_share_means_the_one_that_is_judged() {
    let checked = check_piped(
        "$ oc get ip -n ledger\nNAME        CSV         APPROVAL   APPROVED\ninstall-a   ledger.v1   Manual     false\n",
    );
    assert!(checked.code == 3 && !checked.says("undecided", "magepolic"), "{checked:?}");
}

#[test]
fn the_text_report_counts_what_would_bury_it() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..25 {
        std::fs::write(folder.path().join(format!("{number}-nodes.yaml")), "").unwrap();
    }
    let printed =
        String::from_utf8(Command::new(PLIMSOLL).arg("check").arg(folder.path()).output().unwrap().stdout).unwrap();
    assert!(printed.matches("it is empty").count() == 20 && printed.contains("and 5 more"), "{printed}");
    assert_eq!(check(folder.path()).all("undecided", "reason").len(), 25);
}
