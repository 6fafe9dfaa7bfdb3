//! One bad client or policy holds up nobody else.

use std::{io::Write, process::Command, thread};

use crate::{server::*, support::*};

#[test]
fn a_policy_that_hangs_is_cut_off_at_the_deadline_while_other_requests_pass() {
    let stage = Stage::new("");
    // Only the request's deadline can end these calls.
    let server = stage.serve(&["--max-evaluation-time", "1h"]);
    thread::scope(|scope| {
        let hang = || scope.spawn(|| server.review("/validate?timeout=6s", &creation(&acting("loop"))));
        let hanging: Vec<_> = (0..6).map(|_| hang()).collect();
        let mut passed = 0;
        while hanging.iter().any(|it| !it.is_finished()) {
            assert!(server.denial(&acting("say")).starts_with("puppet/said"));
            passed += 1;
        }
        assert!(passed > hanging.len());
        for response in hanging.into_iter().map(|it| it.join().unwrap()) {
            assert!(
                response["allowed"] == true && response["warnings"][0].as_str().unwrap().contains("deadline"),
                "{response}"
            );
        }
    });
    assert_eq!(server.metric(r#"plimsoll_policy_failures_total{policy="puppet"}"#), 6.0);
}

#[test]
fn load_is_shed_rather_than_queued_without_bound() {
    let stage = Stage::new("");
    let server = stage.serve(&["--max-evaluation-time", "1h"]);
    thread::scope(|scope| {
        for _ in 0..60 {
            scope.spawn(|| {
                assert_eq!(server.review("/validate?timeout=6s", &creation(&acting("loop")))["allowed"], true)
            });
        }
    });
    assert!(server.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="shed"}"#) > 0.0);
    eventually("it has recovered", || server.denial(&acting("say")).starts_with("puppet/said"));
}

#[test]
fn slow_and_oversized_requests_are_refused_while_others_pass() {
    let stage = Stage::new("");
    let server = stage.serve(&["--max-request-size", "64KiB"]);
    let start = |head: &str| {
        let mut stream = server.connect();
        write!(stream, "POST /validate?timeout=2s HTTP/1.1\r\nHost: gate\r\nConnection: close\r\n{head}").unwrap();
        stream
    };
    let (headless, bodiless) =
        (start(""), (0..50).map(|_| start("Content-Length: 60000\r\n\r\n{")).collect::<Vec<_>>());
    assert!(server.denial(&acting("say")).starts_with("puppet/said"));
    let (status, said) = response(start("Content-Length: 70000\r\n\r\n")).unwrap();
    assert_eq!((status, said.as_str()), (413, "the review is larger than 64KiB (`--max-request-size`)\n"));
    bodiless.into_iter().for_each(|stream| assert_eq!(response(stream).unwrap().0, 408));
    assert!(response(headless).is_err(), "it is closed without an answer");
}

#[test]
fn a_client_that_retries_a_denial_does_not_flood_the_log() {
    let stage = Stage::new("");
    let server = stage.serve(&[]);
    (0..300).for_each(|_| assert_eq!(server.validate(&acting("say"))["allowed"], false));
    eventually("the denial is logged", || !server.logged("puppet/said").is_empty());
    assert!(server.logged("puppet/said").len() <= 2);
    assert_eq!(server.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="deny"}"#), 300.0);
}

#[test]
fn sigterm_ends_readiness_and_lets_a_request_in_flight_finish() {
    let stage = Stage::new("");
    let mut server = stage.serve(&["--drain", "2s"]);
    let (mut in_flight, body) = (server.connect(), creation(&acting("say")).to_string());
    write!(in_flight, "POST /validate?timeout=30s HTTP/1.1\r\nHost: gate\r\nContent-Length: {}\r\n\r\n", body.len())
        .unwrap();
    assert!(Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success());
    eventually("it is not ready", || server.get("/readyz").0 == 503);
    eventually("it stops accepting", || std::net::TcpStream::connect(server.address).is_err());
    in_flight.write_all(body.as_bytes()).unwrap();
    assert!(response(in_flight).unwrap().1.contains(r#""allowed":false"#));
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}
