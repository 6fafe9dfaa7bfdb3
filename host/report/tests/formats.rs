//! What holds in every format.

use std::process::Command;

use serde_json::{Value, json};

use super::fixtures::*;
use crate::{
    common::text::is_hidden,
    model::{Finding, Patch, Problem, Report, Severity, Source, Undecided, Waived},
    report::{Format, oc::oc_patch},
};

const PIECES: [&str; 24] = [
    "<script>",
    "</pre>",
    "]]>",
    "&",
    "\"",
    "'",
    "`",
    "$(id)",
    "\x1b[5m",
    "\x07",
    "\0",
    "\x7f",
    "\u{9b}",
    "\u{202e}",
    "\u{ffff}",
    "\n::error::x",
    "\r",
    "\t",
    "%0A",
    ",",
    "é",
    "-",
    "[a](b)",
    " ",
];

fn odd_texts() -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(6);
    let mixed = (0..12).map(move |_| (0..5).map(|_| random.choice(PIECES).unwrap()).collect());
    mixed.chain([PIECES.concat(), String::new()])
}

fn parsed(format: Format, report: &Report) -> Value {
    serde_json::from_str(&styled(format, report)).unwrap()
}

#[test]
fn no_format_lets_a_hidden_character_through() {
    for text in odd_texts() {
        let mut fleet = filled_with(&text);
        fleet.merge(&text, filled_with(&text));
        for (format, report) in
            FORMATS.iter().flat_map(|format| [(format, filled_with(&text)), (format, fleet.clone())])
        {
            let output = styled(*format, &report);
            assert!(!output.contains("\x1b[5m"), "{format:?} {text:?}");
            let own = |c| c == '\n' || c == '\x1b' && *format == Format::Text;
            assert_eq!(output.chars().find(|c| is_hidden(*c) && !own(*c)), None, "{format:?} {text:?}");
        }
    }
}

#[test]
fn input_text_adds_no_markup() {
    let shape = |report: &Report| {
        let junit = styled(Format::Junit, report);
        let elements =
            roxmltree::Document::parse(&junit).unwrap().descendants().filter(|node| node.is_element()).count();
        let html = styled(Format::Html, report);
        let tags = html
            .split('<')
            .filter(|tag| !["code>", "samp>", "br>"].iter().any(|own| tag.trim_start_matches('/').starts_with(own)));
        let github = styled(Format::Github, report);
        let properties = github.lines().map(|line| line.split("::").nth(1).unwrap().matches(',').count());
        (elements, tags.count(), properties.collect::<Vec<_>>())
    };
    let harmless = shape(&filled_with("word"));
    for text in odd_texts().filter(|text| !text.is_empty()) {
        let report = filled_with(&text);
        assert_eq!(shape(&report), harmless, "{text:?}");
        assert_eq!(parsed(Format::Json, &report)["findings"][0]["message"], text);
    }
}

#[test]
fn a_line_break_in_a_name_never_starts_a_line() {
    let mut report = filled_with("web\nFORGED");
    // A file's own lines are shown as lines, behind their numbers.
    for finding in report.findings.iter_mut().chain(report.waived.iter_mut().map(|waived| &mut waived.finding)) {
        finding.source.as_mut().unwrap().snippet = None;
        finding.symptoms[0].source = None;
        finding.related[0].source.as_mut().unwrap().snippet = None;
    }
    for format in [Format::Text, Format::Junit, Format::Html] {
        let output = written(format, &report);
        assert!(output.contains(r"web\nFORGED"), "{output}");
        assert!(!output.lines().any(|line| line.trim_start().starts_with("FORGED")), "{output}");
    }
    assert!(!styled(Format::Github, &report).contains("%0AFORGED"));
    let sarif = parsed(Format::Sarif, &report);
    assert!(!sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().contains("\nFORGED"));
}

#[test]
fn sarif_messages_hold_no_links_or_placeholders() {
    let sarif = parsed(Format::Sarif, &with_findings(vec![finding("[a](b){0}")]));
    let text = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.starts_with(r"Deployment shop/\[a\](b){{0}}: "), "{text}");
}

#[test]
fn only_a_clean_report_looks_like_a_pass() {
    let passes = |report: &Report| {
        let sarif = &parsed(Format::Sarif, report)["runs"][0];
        [
            written(Format::Text, report).ends_with("Result  clean; 2 rules applied\n"),
            sarif["results"] == json!([]) && sarif["invocations"][0]["executionSuccessful"] == true,
            !styled(Format::Junit, report).contains("<error"),
            styled(Format::Github, report).starts_with("::notice"),
            styled(Format::Html, report).contains(r#"<header class="passing">"#),
        ]
    };
    let mut undecided = clean();
    undecided.undecided.push(Undecided::by_policy("apps", "no Nodes"));
    let mut unreadable = clean();
    unreadable.errors.push(Problem::input(Source::file("web.yaml"), "it is cut short"));
    let mut only_waived = Report::default();
    only_waived.waived.push(Waived { finding: finding("web"), reason: "planned".into(), expires: None });
    assert_eq!(passes(&clean()), [true; 5]);
    for report in [undecided, unreadable, only_waived, Report::default()] {
        assert_eq!(passes(&report), [false; 5], "{report:?}");
    }
    assert!(written(Format::Text, &Report::default()).contains("nothing was checked"));
}

#[test]
fn junit_fails_what_the_exit_code_fails() {
    let warning = Finding { severity: Severity::Warning, ..finding("cart") };
    let junit = styled(Format::Junit, &with_findings(vec![finding("web"), finding("web"), warning]));
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let cases = junit.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases =
        cases.map(|case| (case.attribute("name").unwrap(), case.first_element_child().unwrap().tag_name().name()));
    let expected = [
        ("apps/lonely: Deployment shop/web", "failure"),
        ("apps/lonely: Deployment shop/web (2)", "failure"),
        ("apps/lonely: Deployment shop/cart", "skipped"),
        ("StatefulSet", "skipped"),
    ];
    assert_eq!(Vec::from_iter(cases), expected);
}

#[test]
fn an_annotation_points_at_its_line() {
    let finding = Finding { source: Some(source("./a,b.yaml", 7, "replicas: 1", "1")), ..finding("100%") };
    let github = styled(Format::Github, &with_findings(vec![finding]));
    let expected =
        "::error file=a%2Cb.yaml,line=7,col=11,title=apps/lonely::Deployment shop/100%25: `100%25` has one replica";
    assert_eq!(github.lines().nth(1), Some(expected));
}

#[test]
fn a_shell_reads_a_patch_command_as_it_was_meant() {
    for text in odd_texts() {
        let name: String = text.chars().filter(|c| !is_hidden(*c)).collect();
        let steps = json!([{"op": "add", "path": "/spec/x", "value": text}]);
        let patch = Patch {
            object: object(&name),
            patch: steps.clone(),
            on_proposal: false,
            before: "{}".into(),
            origin: None,
        };
        let script = format!("oc() {{ printf '%s\\n' \"$@\"; }}; {}", oc_patch(&patch));
        let printed = String::from_utf8(Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap();
        let mut words: Vec<_> = printed.lines().collect();
        let json = words.remove(words.iter().position(|word| *word == "-p").unwrap() + 1);
        assert_eq!(serde_json::from_str::<Value>(json).unwrap(), steps);
        if name.starts_with('-') {
            assert_eq!(words, ["patch", "-n", "shop", "--type=json", "-p", "--", "deployment.apps", &name])
        } else {
            assert_eq!(words, ["patch", "deployment.apps", &name, "-n", "shop", "--type=json", "-p"])
        }
    }
}

#[test]
fn a_patch_of_status_goes_to_the_subresource() {
    let steps = json!([{"op": "test", "path": "/spec/x", "value": 1}, {"op": "remove", "path": "/status/x"}]);
    let patch = Patch { object: object("web"), patch: steps, on_proposal: false, before: "{}".into(), origin: None };
    assert!(oc_patch(&patch).contains(" --subresource=status "));
}
