//! Kubernetes label selectors.

use serde_json::Value;

use crate::json::{Json, sorted_entries};

pub(crate) fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |expression: &Value| {
        let label = labels.get(expression.text("/key"));
        let is_listed = label.is_some_and(|label| expression.items("/values").contains(label));
        match expression.text("/operator") {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            _ => false,
        }
    };
    sorted_entries(selector.at("/matchLabels")).into_iter().all(|(key, value)| labels.get(key) == Some(value))
        && selector.items("/matchExpressions").iter().all(holds)
}
