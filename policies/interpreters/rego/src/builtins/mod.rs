//! The built-in functions that a template may call. `tests` compares each with OPA's.

mod collections;
mod corrected;
mod network;
mod operators;
mod patterns;
mod sprintf;
mod values;

use regorus::{Engine, Value, unstable::BUILTINS};

use self::values::Builtin;

const OWN: [&[Builtin]; 6] =
    [collections::ALL, corrected::ALL, network::ALL, operators::ALL, patterns::ALL, sprintf::ALL];

/// Those of regorus that agree with OPA's.
const INHERITED: &str = "abs array.concat array.reverse array.slice base64.encode base64url.encode \
    base64url.encode_no_pad bits.and bits.lsh bits.negate bits.or bits.rsh bits.xor concat contains count endswith \
    graph.reachable hex.decode hex.encode intersection is_array is_boolean is_null is_number is_object is_set is_string \
    json.unmarshal lower max min numbers.range_step object.filter object.get object.keys object.remove \
    object.union object.union_n product round sort split startswith strings.any_prefix_match strings.any_suffix_match \
    strings.count strings.replace_n strings.reverse sum trim trim_left trim_prefix trim_right trim_space trim_suffix \
    type_name union upper walk";

/// The number of a function's parameters, or why it cannot be called.
pub(crate) fn parameter_count(name: &str) -> Result<usize, String> {
    let own = OWN.into_iter().flatten().find(|(own, ..)| *own == name).map(|(_, count, _)| *count);
    let inherited =
        || BUILTINS.get(name).filter(|_| INHERITED.split(' ').any(|own| own == name)).map(|(_, count)| *count);
    let why_not = || match name {
        "external_data" => "asks an external data provider, and a policy has no network",
        "http.send" | "net.lookup_ip_addr" => "needs the network, which a policy does not have",
        "time.now_ns" => "needs the clock, which a policy does not have",
        "rand.intn" | "uuid.rfc4122" => "needs randomness, which a policy does not have",
        _ => "is not defined in the template, and is not among the built-in functions that Plimsoll has",
    };
    own.or_else(inherited).map(usize::from).ok_or_else(|| format!("`{name}` {}", why_not()))
}

/// Every function that a template may call.
#[cfg(test)]
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    OWN.into_iter().flatten().map(|(name, ..)| *name).filter(|name| !name.starts_with("__")).chain(INHERITED.split(' '))
}

/// Adds the functions that a module calls, and no others, since each evaluation copies the table.
pub(crate) fn add_used(engine: &mut Engine, module: &str) {
    for &(name, count, function) in OWN.into_iter().flatten().filter(|(name, ..)| module.contains(&format!("{name}(")))
    {
        let call = move |arguments: Vec<Value>| Ok(function(&arguments).unwrap_or(Value::Undefined));
        // It fails only if an earlier module has added the function.
        drop(engine.add_extension(name.into(), count, Box::new(call)));
    }
}
