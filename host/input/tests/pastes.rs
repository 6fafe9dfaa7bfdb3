use super::*;

#[test]
fn objects_are_found_among_prompts_fences_and_prose() {
    let (yaml, json) = (node_yaml("a", 1), format!("{:#}\n", node("a", 1)));
    let indented = |margin: &str| yaml.lines().map(|line| format!("{margin}{line}\n")).collect::<String>();
    for text in [
        format!("$ oc get node a -o yaml\n{yaml}$ \n"),
        format!("[me@host ~]$ oc get node a -o json\n{json}[me@host ~]$ exit\n"),
        format!("me@host:~/dir$ cat a.yaml\n{yaml}me@host:~/dir$\n"),
        format!("PS C:\\Users\\me> oc get node a -o yaml\n{yaml}PS C:\\Users\\me>"),
        format!("# oc get node a -o yaml\n{yaml}"),
        format!("Warning: v1 is old\n{yaml}"),
        format!("# Title\n\nNote: see: below\n\n- a point\n\n```yaml\n{yaml}```\nThanks: me\n"),
        format!("Here it is:\n\n{}\nAny idea?\n", indented("    ")),
        format!("It says\n{yaml}\nwhich is odd.\n"),
        yaml.replace("  ", "\u{a0}\u{a0}"),
    ] {
        let reading = file(&text);
        assert_eq!((reading.sound(), reading.trees()), ("a@1".into(), vec![node("a", 1)]), "{text}");
    }
}

#[test]
fn an_elision_makes_an_excerpt() {
    let head = node_yaml("a", 1);
    for tail in [
        "spec:\n  ...\n",
        "…\nspec: {}\n",
        "...\nspec: {}\n",
        "<snip>\n",
        "spec: {...}\n",
        "spec:\n  # ...\n",
        "x:\n- ...\n",
    ] {
        let reading = file(format!("{head}{tail}"));
        assert_eq!(reading.sound(), "a@1?", "{tail}");
        assert!(!reading.objects().any(|object| object.json.contains("...") || object.proposal));
    }
    for tail in ["...\n", "x: |\n  a\n  ...\n", "x: 'a\n  ...\n  b'\n", "x: wait...\n", "x: [cut]\n", "x:\n- skipped\n"]
    {
        assert_eq!(file(format!("{head}{tail}")).sound(), "a@1", "{tail}");
    }
    assert_eq!(file("$ oc get node/a -o yaml\n...\nspec:\n  unschedulable: true\n").sound(), "a?");
}

#[test]
fn what_cannot_be_judged_names_the_command_to_run() {
    for (text, command) in [
        ("$ oc get widgets -n n -o wide\nNAME   AGE\nw      1d\n".to_owned(), "`oc get widgets -n n -o yaml`"),
        ("$ oc get 'x;rm' \nNAME   AGE\n".into(), "`oc get` for these objects"),
        (node_yaml("a", 1).replace('\n', " "), "`oc get nodes -o yaml`"),
        (format!("it printed {}\n", node("a", 1)), "`oc get nodes -o yaml`"),
        ("$ oc get node a -oyaml\n…\n  taints:\n  - key: k\n".into(), "`oc get node a -o yaml`"),
        ("$ oc get nodes -o jsonpath='{..name}'\na b\n".into(), "`oc get nodes -o yaml`"),
        ("    Status:   True\n    Type:     Degraded\n".into(), "`oc get` for these objects"),
        ("$ oc describe node a | grep -A1 Cap\n  Capacity:\n    cpu:  4\n".into(), "`oc get node a -o yaml`"),
    ] {
        let Reading { events, summary } = file(&text);
        assert!(events.is_empty() && summary.errors.is_empty(), "{text}");
        assert!(summary.undecided[0].reason.contains(command), "{text}");
    }
}

#[test]
fn both_styles_of_klog_give_the_same_fields() {
    for body in [
        r#""Widget is \"old\"" name="w" diff=["a: b != ] c"] index=2 err="x\ny""#,
        r#" ctl "msg"="Widget is \"old\"" "name"="w" "diff"=["a: b != ] c"] "index"=2 "err"="x\ny""#,
        "\"Widget is \\\"old\\\"\" name=\"w\" err=<\n\tx\n\ty\n > diff=[\"a: b != ] c\"] index=2",
    ] {
        let reading = file(format!(
            "We saw:\n  [pod/p/c] 2025-07-23T17:28:09Z I0723 17:28:09.1       1 a.go:2] {body}\nand more.\n"
        ));
        let [EventKind::Log(line)] = &reading.events[..] else { panic!("{body}") };
        let fields = json!({"name": "w", "diff": r#"["a: b != ] c"]"#, "index": "2", "err": "x\ny"});
        assert_eq!(json!(line), json!({"message": "Widget is \"old\"", "fields": fields}));
        assert_eq!(line.time.unwrap().to_string(), "2025-07-23T17:28:09Z");
    }
}

#[test]
fn a_log_with_no_year_stays_in_order_over_new_year() {
    let log = "I1231 23:59:59.0 1 a.go:1] \"Deleted old\"\nI0101 00:00:01.0 1 a.go:1] \"Deleted new\"\n";
    assert_eq!(file(log).sound(), "Deleted old, Deleted new");
}

#[test]
fn an_old_log_line_is_dated_before_its_archive() {
    let log = "I0120 10:00:00.0 1 a.go:1] \"Deleted old\"\nI0914 10:00:00.0 1 a.go:1] \"Deleted new\"\n";
    let reading = folder(&[("timestamp", "2021-09-14 12:17:49 +0200 CEST m=+227.5\n"), ("operator.log", log)]);
    let date = |event: &EventKind| match event {
        EventKind::Log(line) => Some(line.time?.strftime("%F").to_string()),
        _ => None,
    };
    assert_eq!(reading.events.iter().filter_map(date).collect::<Vec<_>>(), ["2021-01-20", "2021-09-14"]);
}
