use super::*;

pub(super) const DESCRIBED: &str = "\
Name:         w
Namespace:    n
Labels:       a/b=1
              c=
Annotations:  long:
                on the next line
              short: x
API Version:  example.com/v2
Kind:         Widget
Metadata:
  Generation:        4
  Resource Version:  73
Spec:
  Disk Gi B:  120
  Paused:     false
  Empty:
  Tags:
    one
Status:
  Conditions:
    Message:  two
lines
    Status:   False
    Type:     A
    Message:  ok
    Status:   True
    Type:     B
  Image Sets:
    Name:  1
Events:    <none>
";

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
fn a_description_becomes_an_excerpt() {
    let reading = file(DESCRIBED);
    let expected = json!({
        "apiVersion": "example.com/v2", "kind": "Widget",
        "metadata": {
            "name": "w", "namespace": "n", "generation": 4, "resourceVersion": "73",
            "labels": {"a/b": "1", "c": ""}, "annotations": {"long": "on the next line", "short": "x"},
        },
        "spec": {"diskGiB": 120, "paused": false, "tags": ["one"]},
        "status": {
            "conditions": [{"message": "two", "status": "False", "type": "A"}, {"message": "ok", "status": "True", "type": "B"}],
            "imageSets": [{"name": "1"}],
        },
    });
    assert_eq!((reading.sound(), reading.trees()), ("w@73?".into(), vec![expected]));
    let source = reading.objects().next().unwrap().origin.as_ref().unwrap().locate("/status/conditions/1/status");
    assert_eq!(source.line.zip(source.column), Some((26, 15)));
}

#[test]
fn a_node_has_a_description_of_its_own() {
    let text = "Name:   a\nRoles:  worker\nAnnotations:  k: v\nUnschedulable:  true\nConditions:\n  Type   Status  Message\n  \
        ----   ------  -------\n  Ready  False   down: since 10:00\nAddresses:\n  Hostname:  a\n";
    let node = &file(text).trees()[0];
    assert_eq!((&node["kind"], &node["spec"]), (&json!("Node"), &json!({"unschedulable": true})));
    assert_eq!(node["status"], json!({"conditions": [{"type": "Ready", "status": "False"}]}));
}

#[test]
fn excerpts_after_a_command_are_one_object_in_time() {
    let state = |size| format!("Spec:\n  Size:  {size}\n--\nStatus:\n  Ready:  true\n\n");
    let text =
        format!("Run `oc -n n describe widget w | grep -A 2 Size`:\n\n{}Later:\n{}{}", state(1), state(2), state(3));
    assert_eq!(file(text).sound(), "added w?, modified w?, modified w?");
}

#[test]
fn what_cannot_be_judged_names_the_command_to_run() {
    for (text, command) in [
        ("$ oc get widgets -n n -o wide\nNAME   AGE\nw      1d\n".to_owned(), "`oc get widgets -n n -o yaml`"),
        ("$ oc get 'x;rm' \nNAME   AGE\n".into(), "`oc get` for these objects"),
        (node_yaml("a", 1).replace('\n', " "), "`oc get nodes -o yaml`"),
        (format!("it printed {}\n", node("a", 1)), "`oc get nodes -o yaml`"),
        ("$ oc get node a -oyaml\n…\n  taints:\n  - key: k\n".into(), "`oc get node a -o yaml`"),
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
