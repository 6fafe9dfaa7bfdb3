//! Every format says what was read and not judged.

use serde_json::{Value, json};

use super::fixtures::*;
use crate::{
    model::Report,
    report::{Format, ReportWriter},
};

const FORMATS_IN_WORDS: [Format; 4] = [Format::Text, Format::Junit, Format::Github, Format::Html];

/// A clean report on an input with a hundred kinds that no policy judges.
fn must_gather() -> Report {
    let mut report = clean();
    for count in 1..=100 {
        report.summary.add_unjudged(&format!("Kind{count}"), count);
    }
    report.summary.looked_up = 3;
    report.summary.skipped = 2;
    report.summary.skipped_files = vec!["notes.txt".into(), "logo.png".into()];
    report
}

#[test]
fn the_most_numerous_unjudged_kinds_are_named_and_the_rest_counted() {
    for format in FORMATS_IN_WORDS {
        let output = written(format, &must_gather());
        let unjudged = "100 Kind100, 99 Kind99, 98 Kind98, 97 Kind97, 96 Kind96, and 4560 of 95 other kinds";
        for part in [unjudged, "looked up", "clean; 2 rules applied"] {
            assert!(output.contains(part), "{part} in {output}");
        }
        assert_eq!(output.contains("7 Kind7"), format == Format::Html, "{output}");
    }
}

#[test]
fn skipped_files_are_listed_on_request_and_otherwise_the_flag_is_named() {
    for format in FORMATS_IN_WORDS {
        for show_skipped in [false, true] {
            let output = write_with(ReportWriter::new(format).show_skipped(show_skipped), &must_gather());
            assert!(output.contains("2 unrelated files"), "{output}");
            assert_eq!(output.contains("logo.png"), show_skipped, "{output}");
            assert_eq!(output.contains("--show-skipped"), !show_skipped, "{output}");
        }
    }
}

#[test]
fn json_and_sarif_hold_the_whole_summary() {
    for (format, pointer) in [(Format::Json, "/summary"), (Format::Sarif, "/runs/0/properties/summary")] {
        let output: Value = serde_json::from_str(&write_with(ReportWriter::new(format), &must_gather())).unwrap();
        let summary = output.pointer(pointer).unwrap();
        assert_eq!(summary["unjudged"].as_array().unwrap().len(), 100);
        assert_eq!(summary["unjudged"][0], json!({"kind": "Kind1", "count": 1}));
        assert_eq!(summary["skippedFiles"], json!(["notes.txt", "logo.png"]));
        assert_eq!(summary["lookedUp"], 3);
        assert_eq!(summary["rules"], 2);
    }
}
