//! The layout of the text format.

use super::fixtures::*;
use crate::{
    model::{Finding, Fix, Related, Snippet, Source, TimelineStep, Undecided},
    report::Format,
};

#[test]
fn a_finding_shows_all_its_parts() {
    let rows = [["image", "shop:2", "shop:2"], ["replicas", "3", "1"]];
    let step = |when: &str, what: &str, at_fault| TimelineStep { when: when.into(), what: what.into(), at_fault };
    let related =
        |name, source| Related { object: object(name), path: "/spec".into(), label: "needs it".into(), source };
    let finding = Finding {
        path: Some("/spec/replicas".into()),
        label: "only one".into(),
        source: Some(source("web.yaml", 9, "spec:\r\n  replicas: 1\r\n", "1")),
        related: vec![related("live", None), related("cart", Some(source("cart.yaml", 3, "needs: web", "web")))],
        notes: vec!["a drain stops it".into()],
        timeline: vec![step("9:00", "scaled to 3", false), step("10:00", "scaled to 1", true)],
        tables: vec![table("web-a", &rows, &[1]), table("web-b", &rows, &[1]), table("web-c", &rows, &[])],
        help: vec!["run two".into()],
        fix: Some(Fix { description: "set replicas to 2".into(), patches: Vec::new() }),
        ..finding("web")
    };
    assert_eq!(written(Format::Text, &with_findings(vec![finding])), include_str!("full.txt"));
}

#[test]
fn a_live_object_is_named_with_its_field() {
    let finding = Finding { path: Some("/spec/replicas".into()), label: "only one".into(), ..finding("web") };
    let text = written(Format::Text, &with_findings(vec![finding]));
    assert!(text.contains("--> Deployment shop/web\n"), "{text}");
    assert!(text.contains("= field: /spec/replicas: only one\n"), "{text}");
}

#[test]
fn the_column_is_the_files_even_if_the_excerpt_is_clipped() {
    let source = Source { column: Some(9000), ..source("web.json", 1, r#""replicas":1"#, "1") };
    let text = written(Format::Text, &with_findings(vec![Finding { source: Some(source), ..finding("web") }]));
    assert!(text.contains("--> web.json:1:9000 "), "{text}");
}

#[test]
fn any_span_can_be_shown() {
    let text = "é: \t\u{202e}x\r\n\r\n  b \n";
    for (start, end) in (0..text.len() + 2).flat_map(|start| (0..text.len() + 2).map(move |end| (start, end))) {
        let snippet = Snippet { text: text.into(), first_line: 1, span: start..end };
        let source = Source { snippet: Some(snippet), ..Source::file("web.yaml") };
        let report = with_findings(vec![Finding { source: Some(source), ..finding("web") }]);
        assert!([Format::Text, Format::Html].iter().all(|format| written(*format, &report).contains("web.yaml")));
    }
}

#[test]
fn many_findings_of_a_rule_take_a_line_each() {
    let text = written(Format::Text, &with_findings((0..3000).map(|n| finding(&format!("web-{n}"))).collect()));
    assert_eq!(text.matches("error[apps/lonely]").count(), 3000);
    assert!(text.lines().count() < 3100);
    assert!(text.contains("error[apps/lonely]: Deployment shop/web-2999: `web-2999` has one replica\n"));
}

#[test]
fn long_values_stand_one_above_the_other() {
    let wanted = "a".repeat(70);
    let running = "b".repeat(70);
    let tables = vec![table("web-a", &[["image", &wanted, &running]; 11], &Vec::from_iter(0..11))];
    let text = written(Format::Text, &with_findings(vec![Finding { tables, ..finding("web") }]));
    assert!(text.contains(&format!("wanted   {wanted}\n       running  {running}\n")), "{text}");
    assert!(text.contains("and 3 more rows"), "{text}");
}

#[test]
fn a_long_timeline_keeps_its_fault() {
    let step = |n| TimelineStep { when: format!("t{n}"), what: "write".into(), at_fault: n == 50 };
    let finding = Finding { timeline: (0..100).map(step).collect(), ..finding("web") };
    let text = written(Format::Text, &with_findings(vec![finding]));
    for part in ["t0 ", "... 41 more steps", "t50  write  <- at fault", "... 47 more steps"] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn one_reason_for_many_objects_is_given_once() {
    let undecided = |n| {
        let object = Some(object(&format!("web-{n}")));
        Undecided { object, ..Undecided::by_policy("apps", "no Nodes") }
    };
    let mut report = clean();
    report.undecided = (0..40).map(undecided).collect();
    let text = written(Format::Text, &report);
    assert_eq!(text.matches("undecided[apps]: no Nodes").count(), 1);
    assert!(text.contains("and 35 more") && text.ends_with("40 undecided; 2 rules applied\n"), "{text}");
}

#[test]
fn documentation_loses_its_markers() {
    let mut out = Vec::new();
    crate::report::text::markdown("## Why\nSee `x`.\n```sh\n# not a heading\n```\n", &mut out).unwrap();
    let text = anstream::adapter::strip_str(str::from_utf8(&out).unwrap()).to_string();
    assert_eq!(text, "Why\nSee `x`.\n    # not a heading\n");
}
