//! Reads the configuration's YAML.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::Config;
use crate::{
    common::json,
    model::{Limits, Problem, ProblemKind, Source},
    policy::names::did_you_mean,
    yaml::{self, Document},
};

const VERSION: u32 = 1;
pub(crate) const MAX_INSTANCES: usize = 5000;

impl Config {
    /// Reads the text of a `plimsoll.yaml`. `file` names it in errors.
    pub fn from_yaml(file: &str, text: &str) -> Result<Self, Problem> {
        parse(file, text).map_err(|problem| Problem { kind: ProblemKind::Config, ..problem })
    }
}

fn parse(file: &str, text: &str) -> Result<Config, Problem> {
    let documents = yaml::documents(file, text, &Limits::default())?;
    let document = match documents.as_slice() {
        [] => return Ok(Config { file: Some(file.into()), is_blank: true, ..Config::default() }),
        [document] => document,
        [_, second, ..] => return Err(Problem::input(second.locate(""), "the configuration must be one document")),
    };
    let mut value = json::parse(document.json()).map_err(|cause| Problem::input(Source::file(file), cause))?;
    if let Some(version) = value.get("version").filter(|version| **version != VERSION) {
        let message = format!("this Plimsoll reads version {VERSION} of the configuration, not `{version}`");
        return Err(Problem::input(document.locate("/version"), message).with_help("upgrade Plimsoll"));
    }
    undo_yaml_quirks(&mut value);
    let is_blank = value.as_object().is_none_or(serde_json::Map::is_empty);
    let mut config = Config { file: Some(file.into()), is_blank, ..deserialize_document(document, value)? };
    if config.instances.len() > MAX_INSTANCES {
        return Err(Problem::input(
            document.locate("/instances"),
            format!("there are more than {MAX_INSTANCES} instances"),
        ));
    }
    for (index, instance) in config.instances.iter_mut().enumerate() {
        instance.source = Some(document.locate(&format!("/instances/{index}/name")));
    }
    // A key's file is named relative to the configuration.
    #[expect(clippy::disallowed_types, reason = "joining names reads no file")]
    for key in config.verify_keys.iter_mut().filter(|key| !key.contains('\n')) {
        *key = std::path::Path::new(file).with_file_name(&*key).to_string_lossy().into_owned();
    }
    Ok(config)
}

/// In YAML an empty section is null, and `off` is `false`.
fn undo_yaml_quirks(value: &mut Value) {
    let Value::Object(settings) = value else { return };
    settings.retain(|_, value| !value.is_null());
    if let Some(mode @ Value::Bool(false)) = settings.get_mut("mode") {
        *mode = "off".into();
    }
    if let Some(Value::Object(policies)) = settings.get_mut("policies") {
        policies.values_mut().for_each(undo_yaml_quirks);
    }
    if let Some(Value::Array(instances)) = settings.get_mut("instances") {
        instances.iter_mut().for_each(undo_yaml_quirks);
    }
}

/// Reads a document's value into a type. An error points at the field, and suggests the nearest known key or value.
pub(crate) fn deserialize_document<T: DeserializeOwned>(document: &Document, value: Value) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let segments = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(format!("/{index}")),
            Segment::Map { key } => Some(format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        let source = document.locate(&segments.collect::<String>());
        let message = error.inner().to_string();
        let help = suggestion(&message);
        let message =
            message.replacen("unknown field", "unknown key", 1).replacen("unknown variant", "unknown value", 1);
        Problem { help, ..Problem::input(source, message) }
    })
}

/// serde's message for an unknown word quotes that word first, and then each known one.
fn suggestion(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown")?.split('`').skip(1).step_by(2);
    did_you_mean(quoted.next()?, quoted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::config::Mode;

    fn error(text: &str) -> String {
        Config::from_yaml("plimsoll.yaml", text).unwrap_err().to_string()
    }

    #[test]
    fn an_unknown_key_gets_its_line_and_the_nearest_known_one() {
        let error = error("version: 1\npolicies:\n  mcn:\n    on-falure: deny\n");
        assert!(error.starts_with("plimsoll.yaml:4:"), "{error}");
        assert!(error.contains("unknown key `on-falure`") && error.ends_with("did you mean `on-failure`?"), "{error}");
    }

    #[test]
    fn off_needs_no_quotes_and_sections_may_be_empty() {
        let config = Config::from_yaml("f", "mode: warn\nwaivers:\npolicies:\n  mcn: {mode: off}\n").unwrap();
        assert_eq!([config.mode_of("mcn"), config.mode_of("olm")], [Mode::Off, Mode::Warn]);
    }

    #[test]
    fn an_unquoted_version_is_refused_rather_than_misread() {
        assert!(error("parameters: {openshift-version: 4.20}").contains("in quotes"));
    }

    #[test]
    fn a_newer_format_is_named_before_its_keys_are_judged() {
        assert!(error("version: 2\nnovelty: 1").contains("not `2`"));
    }

    #[test]
    fn the_command_line_outranks_a_policy_which_outranks_the_rest() {
        let config = Config::from_yaml("f", "parameters: {a: 1, b: x}\npolicies: {p: {parameters: {a: true, b: z}}}");
        let config = config.unwrap().set("b", "set");
        let values = [("p", "a"), ("q", "a"), ("p", "b")]
            .map(|(policy, name)| config.parameter(&config.settings_of(policy), name).unwrap());
        assert_eq!(values, ["true", "1", "set"]);
    }
}
