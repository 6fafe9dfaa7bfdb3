//! The four reported faults, in the shapes in which people paste them into a ticket: prose, prompts, tables, elided
//! `oc` output and operator logs. The fixtures are written for this project, so these tests always run.

use std::fs;

use crate::support::{CommandOutput, plimsoll, repository, run};

fn fixture(name: &str) -> String {
    fs::read_to_string(repository(&format!("tests/check/pasted/{name}.txt"))).unwrap()
}

fn check_text(text: &str) -> CommandOutput {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ticket.txt");
    fs::write(&file, text).unwrap();
    run(plimsoll().args(["check", "-o", "json"]).arg(file))
}

/// Asserts that a paste has one error, however a ticket system has wrapped it.
#[track_caller]
fn assert_names_fault(name: &str, rule: &str, detail: &str) {
    let plain = fixture(name);
    let (introduction, body) = plain.split_once("\n\n").unwrap();
    let variants = [
        ("as written", plain.clone()),
        ("in a Markdown fence", format!("{introduction}\n\n```console\n{body}```\n\nThanks!\n")),
        ("with CRLF line ends", plain.replace('\n', "\r\n")),
        ("elided with three dots", plain.replace('…', "...")),
    ];
    for (variant, text) in variants {
        let output = check_text(&text);
        let report = output.json();
        let findings = report["findings"].as_array().unwrap();
        let errors: Vec<_> = findings.iter().filter(|finding| finding["severity"] == "error").collect();
        assert!(output.code == 1 && errors.len() == 1, "{variant}: {report:#}");
        assert_eq!(errors[0]["rule"], rule, "{variant}");
        assert!(errors[0]["message"].as_str().unwrap().contains(detail), "{variant}: {report:#}");
    }
}

#[test]
fn excerpts_of_oc_describe_show_status_moving_before_spec() {
    assert_names_fault("mcn-order", "mcn/status-ahead-of-spec", "rendered-infra-e8b24d07");
}

#[test]
fn a_timestamped_operator_log_shows_the_recreate_loop() {
    assert_names_fault("cpms-recreate-loop", "cpms/recreate-loop", "authoritativeAPI");
}

#[test]
fn one_log_line_among_tables_and_fragments_shows_the_rollout() {
    assert_names_fault("cpms-vsphere-rollout", "cpms/rollout", "north-k7q2x-master-1");
}

#[test]
fn a_terminal_transcript_shows_the_bypassed_gate() {
    assert_names_fault("olm-upgrade-race", "olm/gate-bypassed", "invoices are being closed");
}

#[test]
fn a_transcript_that_lost_its_line_breaks_is_undecided() {
    let one_line = fixture("olm-upgrade-race").split_whitespace().collect::<Vec<_>>().join(" ");
    let output = check_text(&one_line);
    assert_eq!(output.code, 3);
    assert!(output.each("undecided", "reason").concat().contains("lost its line breaks"), "{}", output.stdout);
}
