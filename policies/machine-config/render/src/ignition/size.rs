//! The length of a config as the controller writes it.

use super::{
    node::{Data, Node},
    schema::{CONFIG, NEWEST, Type},
};

/// The length in bytes of Go's JSON for a config, but for its version.
pub fn json_size(root: &Node) -> usize {
    size(root, Type::Record(CONFIG))
}

/// The length of Go's JSON for a string, which escapes HTML too.
pub fn string_size(text: &str) -> usize {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        b'<' | b'>' | b'&' | ..b' ' => 6,
        _ => 1,
    });
    escaped.sum::<usize>() + 2
}

fn size(node: &Node, r#type: Type) -> usize {
    match (&node.data, r#type) {
        (Data::Flag(flag), _) => flag.to_string().len(),
        (Data::Number(number), _) => number.to_string().len(),
        (Data::Text(text), _) => string_size(text),
        (_, Type::List(item_type, _)) => bracketed(node.items().iter().map(|item| size(item, *item_type))),
        (_, Type::Record(fields)) => bracketed(fields.iter().filter(|field| field.is_in(NEWEST)).filter_map(|field| {
            let value = match (node.get(field.name), field.r#type) {
                (Some(child), _) => size(child, field.r#type),
                // Go writes an empty struct out.
                (None, Type::Record(_)) => size(&Node::default(), field.r#type),
                (None, _) => return None,
            };
            Some(string_size(field.name) + 1 + value)
        })),
        (_, Type::Flag | Type::Number | Type::Text) => 0,
    }
}

/// Parts between two brackets, with a comma between each two.
fn bracketed(parts: impl Iterator<Item = usize>) -> usize {
    parts.map(|part| part + 1).sum::<usize>().max(1) + 1
}
