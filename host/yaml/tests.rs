use super::{
    source_text::{SourceText, Syntax},
    writer::Converted,
    *,
};
use crate::model::Limits;

fn read(text: &str) -> Result<String, String> {
    let documents = documents("f", text, &Limits::default()).map_err(|problem| problem.to_string())?;
    Ok(documents.iter().map(Document::json).collect::<Vec<_>>().join(" "))
}

fn source(text: &str, syntax: Syntax) -> SourceText {
    SourceText { file: "f".into(), text: text.into(), line: 1, column: 1, syntax }
}

#[test]
fn scalars_mean_what_they_do_to_kubectl() {
    for (yaml, json) in [
        ("[y, Yes, ON, n, off, NO, oN, 'yes']", r#"[true,true,true,false,false,false,"oN","yes"]"#),
        ("[0644, 0x1F, 0b11, 1_000, -0o17, 089, +5, 0]", "[420,31,3,1000,-15,89,5,0]"),
        (
            "[1.0, 4.20, .5, 1e3, 1e999, 1.2.3, 1:30, -inf, +-1]",
            r#"[1,4.2,0.5,1000,"1e999","1.2.3","1:30","-inf","+-1"]"#,
        ),
        ("[~, null, 2025-03-04T14:05:24Z, !!str 1, !!int '2']", r#"[null,null,"2025-03-04T14:05:24Z","1",2]"#),
        ("on: a\n0x10: b\n'no': \nc: |\n  \"d\"\n", r#"{"true":"a","16":"b","no":null,"c":"\"d\"\n"}"#),
    ] {
        assert_eq!(read(yaml).as_deref(), Ok(json));
    }
}

#[test]
fn a_merge_overwrites_what_is_above_it() {
    let text = "a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc:\n  p: 0\n  <<: [*a, *b]\n  q: 3\n";
    assert_eq!(read(text).unwrap(), r#"{"a":{"p":1,"q":1},"b":{"p":2,"r":2},"c":{"p":1,"r":2,"q":3}}"#);
}

#[test]
fn the_last_of_repeated_keys_wins_and_is_named() {
    for syntax in [Syntax::Yaml, Syntax::Json] {
        let converted = source(r#"{"a/b": [0, {"k": 1, "j": 2, "k": 3}]}"#, syntax).convert(&Limits::default());
        let expected = Converted { json: r#"{"a/b":[0,{"k":3,"j":2}]}"#.into(), repeated: vec!["/a~1b/1/k".into()] };
        assert_eq!(converted.unwrap(), expected);
    }
    assert_eq!(read("a: 1\na: 2\n").unwrap_err(), "f:2:4: the key `/a` is written twice");
}

#[test]
fn empty_documents_are_left_out() {
    assert_eq!(read("%YAML 1.1\n---\n# none\n--- # one\na: 1\n---\n---\r\nb: 2\r\n").unwrap(), r#"{"a":1} {"b":2}"#);
}

#[test]
fn faults_name_the_place_and_the_limit() {
    let bomb = (1..12).fold("a0: &a0 [x, x]\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
    });
    for (text, expected) in [
        ("---\né: 1\nb: c: d\n", "f:3:5: invalid YAML"),
        ("a: &a [*a]", "itself"),
        ("a: .inf", "f:1:4: `.inf`"),
        ("a: 1\0\nb: 2", "f:1:5: there is a NUL"),
        (&"- ".repeat(257), "`Limits::nesting`"),
        (&"[".repeat(100_000), "`Limits::nesting`"),
        (&bomb, "`Limits::alias_expansion`"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn fields_are_found_in_every_style() {
    let yaml =
        "# é\r\nkind: K\r\né: 'it''s'  # c\r\nlist:\r\n- a: \"q\" # d\r\n  b:\r\n- [1, {c: 2}]\r\ntext: |\r\n  t\r\n";
    let json = "{\"kind\": \"K\",\n\t\"list\": [{\"a\": \"\\ud83d\\ude00\"}, [1, {\"c\": 2}]]}";
    for (text, syntax, pointer, place, marked) in [
        (yaml, Syntax::Yaml, "", "f:2:7", "K"),
        (yaml, Syntax::Yaml, "/é", "f:3:4", "'it''s'"),
        (yaml, Syntax::Yaml, "/list/9", "f:4:1", "list"),
        (yaml, Syntax::Yaml, "/list/0/a", "f:5:6", "\"q\""),
        (yaml, Syntax::Yaml, "/list/0/b", "f:6:3", "b"),
        (yaml, Syntax::Yaml, "/list/1/1/c", "f:7:11", "2"),
        (yaml, Syntax::Yaml, "/text", "f:8:7", "|"),
        (json, Syntax::Json, "/list/1/1", "f:2:38", "{\"c\": 2}"),
    ] {
        let source = source(text, syntax).locate("", pointer);
        let snippet = source.snippet.clone().unwrap();
        assert_eq!((&*source.to_string(), &snippet.text[snippet.span]), (place, marked), "{pointer}");
    }
}

#[test]
fn snippets_never_show_a_secret() {
    let list = r#"[{"kind":"Secret","data":{"k":"hunter2"}},{"kind":"Node"},{"data":"hunter2"}]"#;
    assert_eq!(source(list, Syntax::Json).locate("/1", "/kind").snippet.unwrap().text, r#"{"kind":"Node"}"#);
    let broken = documents("f", "data:\n  k: hunter2: x\n", &Limits::default()).unwrap_err();
    assert_eq!(broken.source.unwrap().snippet, None);
}

#[test]
fn a_long_line_is_shown_through_a_window() {
    let text = format!(r#"{{"a":"{0}","b":1,"c":"{0}"}}"#, "é".repeat(500));
    let snippet = source(&text, Syntax::Json).locate("", "/b").snippet.unwrap();
    assert!(snippet.text.len() < 100);
    assert_eq!(&snippet.text[snippet.span], "1");
}

/// Runs a case for each of the first seeds, and for more until `PLIMSOLL_FUZZ_SECONDS` have passed.
#[expect(clippy::disallowed_macros, clippy::disallowed_methods, reason = "it drives tests")]
pub(crate) fn fuzz(least: u64, mut case: impl FnMut(&mut fastrand::Rng)) {
    let seconds = std::env::var("PLIMSOLL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let start = std::time::Instant::now();
    let seeds = (0..).take_while(|seed| *seed < least || start.elapsed().as_secs() < seconds);
    let count = seeds.map(|seed| {
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut fastrand::Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "with seed {seed}");
    });
    println!("{} cases", count.count());
}

/// Damages text in the ways that reach a reader's corners: by cutting, repeating and adding punctuation.
pub(crate) fn mutate(sample: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    const TOKENS: &str = "\n| |  |: |:|- |-|#| #|\"|'|\\|{|}|[|]|,|&a |*a|<<: |!!str |? |>\n|\t|\r\n|\r|\n---\n|\n...\n|…|é|\
        \u{a0}|\u{feff}|\0|\nitems:\n- |\"items\":[|\n$ oc describe mcn/a\n|\nName:  a\n|\n```\n|=<\n\t|=|null|1e9|no";
    let tokens: Vec<_> = TOKENS.split('|').chain(["|\n"]).collect();
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let span = start..bytes.len().min(start + rng.usize(..40));
        match rng.u8(..10) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(span)),
            2 => drop(bytes.splice(start..start, bytes[span].to_vec())),
            3 => drop(bytes.splice(start..bytes.len().min(start + 1), [rng.u8(..)])),
            4 => drop(bytes.drain(start..bytes.len().min(start + 1))),
            _ => drop(bytes.splice(start..start, rng.choice(&tokens).unwrap().bytes())),
        }
    }
    bytes
}

const PRINTED: &str = r#"# note
a:
  .: {}
  f:b: []
  k:{"t":"R"}: 1
  "on": off
list:
- x: one two
    three
  z:
  - - 0644
    - --flag=a#b
  - 'it''s: a
    b'
-   wide: "a\n\"b\"
      c"
text: |
  first

    # second
cut: |-
  é
none:
last: http://a/b
"#;

#[test]
fn the_fast_path_agrees_with_the_parser() {
    let (limits, sample) = (Limits::default(), PRINTED.replace("-   wide", "- wide"));
    assert!(fast_path::convert(&sample, &limits).is_some() && fast_path::convert(PRINTED, &limits).is_none());
    fuzz(5000, |rng| {
        let text = String::from_utf8_lossy(&mutate(sample.as_bytes(), rng)).into_owned();
        if let Some(quick) = fast_path::convert(&text, &limits) {
            assert_eq!(Ok(quick), parser::convert(&text, &limits).map_err(|fault| fault.message), "{text}");
        }
    });
}

#[test]
fn fuzzed_text_gives_json_or_a_place() {
    let flow = r#"{"a": [1, {"b": "\u00e9"}, []], "list": {"c": null}}"#;
    let anchors = "a: &a {b: [1, c: d]}\nlist:\n  - *a\n  - <<: *a\n    ? e\n    : >-\n      f\n";
    fuzz(2000, |rng| {
        let (sample, syntax) =
            rng.choice([(PRINTED, Syntax::Yaml), (anchors, Syntax::Yaml), (flow, Syntax::Json)]).unwrap();
        let source = source(&String::from_utf8_lossy(&mutate(sample.as_bytes(), rng)), syntax);
        let source = match source.convert(&Limits::default()) {
            Ok(converted) => {
                crate::common::json::parse(&converted.json).unwrap();
                source.locate("", rng.choice(["", "/a/1/b", "/list/0/z/1", "/list/1/e", "/text"]).unwrap())
            }
            Err(fault) => source.problem(fault).source.unwrap(),
        };
        assert!(source.snippet.is_none_or(|snippet| snippet.text.get(snippet.span).is_some()));
    });
}
