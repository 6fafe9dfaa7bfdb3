//! Parsing and comparing configs, as the operator's controllers and webhook all do.

use serde_json::Value;

use crate::{
    cluster::Cluster,
    config::{self, DecodeError, Decoded, Mismatch},
    json::Json,
    kinds::{
        DECODED_KINDS, Editable, Machine, config_kind,
        paths::{CONFIG, MACHINE_CONFIG},
    },
    provider::FieldError,
};

impl Cluster<'_> {
    /// Whether a raw config is for the set's platform.
    pub fn is_same_platform(&self, raw: &Value) -> bool {
        let kind = config_kind(raw);
        match self.provider {
            Some(provider) => kind == provider.platform().kind,
            None => !DECODED_KINDS.iter().any(|(decoded, since)| *decoded == kind && self.release().has(*since)),
        }
    }

    pub fn parse(&self, raw: &Value) -> Result<Decoded, DecodeError> {
        if !raw.is_object() {
            return Err(DecodeError { path: String::new(), cause: "`providerSpec.value` is missing".into() });
        }
        let Some(provider) = self.provider else {
            config::check_type_meta(raw, self.release())?;
            return Ok(Decoded { value: raw.clone(), unknown_keys: Vec::new() });
        };
        let mut decoded = config::decode(raw, provider.platform().fields, self.release())?;
        provider.strip_on_parse(&mut decoded.value, self.release());
        Ok(decoded)
    }

    pub fn template_config(&self) -> Result<Decoded, FieldError> {
        self.parse(self.set.at(CONFIG))
            .map_err(|error| FieldError::in_config(&error.path, format!("in the template, {}", error.cause)))
    }

    /// A Machine's config, or `None` if it is for another platform.
    pub fn machine_config(&self, machine: &Editable<Machine>) -> Result<Option<Decoded>, FieldError> {
        let raw = machine.at(MACHINE_CONFIG);
        if raw.is_object() && !self.is_same_platform(raw) {
            return Ok(None);
        }
        self.parse(raw).map(Some).map_err(|error| FieldError::in_config(&error.path, error.cause).moved_to(machine))
    }

    /// A config after it has been serialised and parsed again.
    pub fn round_trip(&self, config: &Value) -> Result<Value, FieldError> {
        let mut config = self.parse(config).map_err(|error| FieldError::in_config(&error.path, error.cause))?.value;
        if let Some(provider) = self.provider {
            config::omit_empty(&mut config, provider.platform().fields);
        }
        Ok(config)
    }

    /// The differences that the operator sees between two decoded configs.
    pub fn compare(&self, left: &Value, right: &Value) -> Result<Vec<Mismatch>, FieldError> {
        let Some(provider) = self.provider else { return Ok(config::compare(left, right, None)) };
        let mut left = left.clone();
        let mut right = right.clone();
        provider.strip_on_compare(&mut left, &mut right, self.release())?;
        let mut mismatches = config::compare(&left, &right, Some(provider.platform().fields));
        for mismatch in &mut mismatches {
            if let (Value::String(left), Value::String(right)) = (&mismatch.left, &mismatch.right) {
                mismatch.is_cosmetic |= provider.is_equivalent(&mismatch.path, left, right);
            }
        }
        Ok(mismatches)
    }
}
