//! `oc describe`. `tests/live/describe.rs` compares with the real `oc`.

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
            "conditions": [{"message": "two\nlines", "status": "False", "type": "A"}, {"message": "ok", "status": "True", "type": "B"}],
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
    assert_eq!(
        node["status"],
        json!({"conditions": [{"type": "Ready", "status": "False", "message": "down: since 10:00"}]})
    );
}

#[test]
fn excerpts_after_a_command_are_one_object_in_time() {
    let state = |size| format!("Spec:\n  Size:  {size}\n--\nStatus:\n  Ready:  true\n\n");
    let text =
        format!("Run `oc -n n describe widget w | grep -A 2 Size`:\n\n{}Later:\n{}{}", state(1), state(2), state(3));
    assert_eq!(file(text).sound(), "added w?, modified w?, modified w?");
}

#[test]
fn a_message_may_hold_anything() {
    for message in
        ["a\nEtcdDegraded: 2 of 3", "a\n\n* b\n  c: d\nName: e", "a\nDetails:\n  Code:  7\n{\"x\": 1}\n# y", "a\n  b"]
    {
        let text = DESCRIBED.replace("two\nlines", message).repeat(2).replacen("Name:         w", "Name:         v", 1);
        let reading = file(&text);
        assert_eq!(reading.sound(), "v@73?, w@73?", "{text}");
        let conditions = &reading.trees()[0]["status"]["conditions"];
        assert_eq!(conditions[0], json!({"message": message, "status": "False", "type": "A"}));
        assert_eq!(conditions[1]["type"], "B");
    }
}

#[test]
fn an_item_that_lacks_its_first_keys_takes_none_from_the_next() {
    let conditions = "    Status:  True\n    Type:    A\n    Message:  m\n    Status:   False\n    Type:     B\n";
    let reading = file(format!("$ oc describe widget w -n n\nStatus:\n  Conditions:\n{conditions}"));
    let expected = json!([{"status": "True", "type": "A"}, {"message": "m", "status": "False", "type": "B"}]);
    assert_eq!(reading.trees()[0]["status"]["conditions"], expected);
}
