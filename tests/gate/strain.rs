//! One bad client or policy delays no other request.

use std::{io::Write, process::Command, thread};

use crate::{server::*, support::*};

#[test]
fn a_policy_that_hangs_is_cut_off_at_the_deadline_while_other_requests_pass() {
    let dir = ServeDir::new("");
    // Only the request's deadline can end these calls.
    let server = dir.serve(&["--max-evaluation-time", "1h"]);
    thread::scope(|scope| {
        let hang = || scope.spawn(|| server.review("/validate?timeout=6s", &create_review(&widget_doing("loop"))));
        let hanging: Vec<_> = (0..6).map(|_| hang()).collect();
        let mut passed = 0;
        while hanging.iter().any(|request| !request.is_finished()) {
            assert!(server.denial(&widget_doing("report")).starts_with("test/error"));
            passed += 1;
        }
        assert!(passed > hanging.len());
        for response in hanging.into_iter().map(|request| request.join().unwrap()) {
            assert!(
                response["allowed"] == true && response["warnings"][0].as_str().unwrap().contains("deadline"),
                "{response}"
            );
        }
    });
    assert_eq!(server.metric(r#"plimsoll_policy_failures_total{policy="test"}"#), 6.0);
}

#[test]
fn load_is_shed_rather_than_queued_without_bound() {
    let dir = ServeDir::new("");
    let server = dir.serve(&["--max-evaluation-time", "1h"]);
    thread::scope(|scope| {
        for _ in 0..60 {
            scope.spawn(|| {
                assert_eq!(
                    server.review("/validate?timeout=6s", &create_review(&widget_doing("loop")))["allowed"],
                    true
                )
            });
        }
    });
    assert!(server.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="shed"}"#) > 0.0);
    eventually("it has recovered", || server.denial(&widget_doing("report")).starts_with("test/error"));
}

#[test]
fn slow_and_oversized_requests_are_refused_while_others_pass() {
    let dir = ServeDir::new("");
    let server = dir.serve(&["--max-request-size", "64KiB"]);
    let start = |head: &str| {
        let mut stream = server.connect();
        write!(stream, "POST /validate?timeout=2s HTTP/1.1\r\nHost: gate\r\nConnection: close\r\n{head}").unwrap();
        stream
    };
    let unfinished_head = start("");
    let unfinished_bodies: Vec<_> = (0..50).map(|_| start("Content-Length: 60000\r\n\r\n{")).collect();
    assert!(server.denial(&widget_doing("report")).starts_with("test/error"));
    let (status, text) = response(start("Content-Length: 70000\r\n\r\n")).unwrap();
    assert_eq!((status, text.as_str()), (413, "the review is larger than 64KiB (`--max-request-size`)\n"));
    for stream in unfinished_bodies {
        assert_eq!(response(stream).unwrap().0, 408);
    }
    assert!(response(unfinished_head).is_err(), "it is closed without an answer");
}

#[test]
fn a_client_that_retries_a_denial_does_not_flood_the_log() {
    let dir = ServeDir::new("");
    let server = dir.serve(&[]);
    for _ in 0..300 {
        assert_eq!(server.validate(&widget_doing("report"))["allowed"], false);
    }
    eventually("the denial is logged", || !server.logged("test/error").is_empty());
    assert!(server.logged("test/error").len() <= 2);
    assert_eq!(server.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="deny"}"#), 300.0);
}

#[test]
fn sigterm_ends_readiness_and_lets_a_request_in_flight_finish() {
    let dir = ServeDir::new("");
    let mut server = dir.serve(&["--drain", "2s"]);
    let mut in_flight = server.connect();
    let body = create_review(&widget_doing("report")).to_string();
    write!(in_flight, "POST /validate?timeout=30s HTTP/1.1\r\nHost: gate\r\nContent-Length: {}\r\n\r\n", body.len())
        .unwrap();
    assert!(Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success());
    eventually("it is not ready", || server.get("/readyz").0 == 503);
    eventually("it stops accepting", || std::net::TcpStream::connect(server.address).is_err());
    in_flight.write_all(body.as_bytes()).unwrap();
    assert!(response(in_flight).unwrap().1.contains(r#""allowed":false"#));
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}
