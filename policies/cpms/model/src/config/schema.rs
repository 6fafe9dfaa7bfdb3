//! Builders for a provider's field table, which has one line for each field.

use crate::release::{self, Change};

/// A struct's fields, in the operator's order.
pub type Fields = &'static [Field];

/// One field of a config.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) field_type: FieldType,
    pub(crate) is_list: bool,
    pub(crate) optional: bool,
    pub(crate) keeps_empty: bool,
    pub(crate) significant: bool,
    pub(crate) has_nullable_items: bool,
    pub(crate) cloud_default: Option<&'static str>,
    pub(crate) since: Change,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldType {
    Text,
    /// A string that no other scalar is converted to.
    StrictText,
    Int32,
    Int64,
    Boolean,
    Quantity,
    Timestamp,
    Map,
    Struct(Fields),
    /// Kept and compared as it is.
    Raw,
}

const fn field(name: &'static str, field_type: FieldType) -> Field {
    let since = release::FIRST;
    Field {
        name,
        field_type,
        is_list: false,
        optional: false,
        keeps_empty: false,
        significant: false,
        has_nullable_items: false,
        cloud_default: None,
        since,
    }
}

/// A string.
pub const fn text(name: &'static str) -> Field {
    field(name, FieldType::Text)
}

/// A 32-bit integer.
pub const fn int32(name: &'static str) -> Field {
    field(name, FieldType::Int32)
}

/// A 64-bit integer.
pub const fn int64(name: &'static str) -> Field {
    field(name, FieldType::Int64)
}

/// A boolean.
pub const fn boolean(name: &'static str) -> Field {
    field(name, FieldType::Boolean)
}

/// A Kubernetes quantity, such as `16Gi`.
pub const fn quantity(name: &'static str) -> Field {
    field(name, FieldType::Quantity)
}

/// A map from strings to strings.
pub const fn map(name: &'static str) -> Field {
    field(name, FieldType::Map)
}

/// A nested struct.
pub const fn group(name: &'static str, fields: Fields) -> Field {
    field(name, FieldType::Struct(fields))
}

/// A list of structs.
pub const fn list(name: &'static str, fields: Fields) -> Field {
    Field { is_list: true, ..group(name, fields) }
}

/// A list of strings.
pub const fn texts(name: &'static str) -> Field {
    Field { is_list: true, ..text(name) }
}

const fn timestamp(name: &'static str) -> Field {
    field(name, FieldType::Timestamp)
}

pub(crate) const fn raw(name: &'static str) -> Field {
    field(name, FieldType::Raw).optional()
}

impl Field {
    /// Absent differs from a written zero: a pointer, in Go.
    pub const fn optional(self) -> Self {
        Self { optional: true, keeps_empty: true, ..self }
    }

    /// Optional, and writing it changes the VM even when it is empty or zero.
    pub const fn significant(self) -> Self {
        Self { significant: true, ..self.optional() }
    }

    /// An empty list or map stays empty when serialised, rather than becoming absent.
    pub const fn keeps_empty(self) -> Self {
        Self { keeps_empty: true, ..self }
    }

    /// A null item of the list stays null, rather than becoming an empty struct: a list of pointers, in Go.
    pub const fn nullable_items(self) -> Self {
        Self { has_nullable_items: true, ..self }
    }

    /// What the cloud does when the field is absent. Writing it out is cosmetic.
    pub const fn cloud_default(self, value: &'static str) -> Self {
        Self { cloud_default: Some(value), ..self }
    }

    /// The first 4.x release that knows the field. Older ones drop it.
    pub const fn since(self, minor: u32) -> Self {
        Self { since: Change::since(minor), ..self }
    }

    pub(crate) const fn is_plain_struct(&self) -> bool {
        matches!(self.field_type, FieldType::Struct(_)) && !self.is_list && !self.optional
    }

    /// One item of a list, or one value of a map.
    pub(crate) const fn element(&self) -> Self {
        field(self.name, if self.is_list { self.field_type } else { FieldType::Text }).optional()
    }
}

/// Every config starts with this field, [`API_VERSION`] and [`METADATA`].
pub const KIND: Field = field("kind", FieldType::StrictText);
/// The operator compares this field, although the machine controllers never read it.
pub const API_VERSION: Field = field("apiVersion", FieldType::StrictText);
/// The config's own metadata.
pub const METADATA: Field = group(
    "metadata",
    &[
        text("name"),
        text("generateName"),
        text("namespace"),
        text("selfLink"),
        text("uid"),
        text("resourceVersion"),
        int64("generation"),
        timestamp("creationTimestamp"),
        timestamp("deletionTimestamp"),
        int64("deletionGracePeriodSeconds").optional(),
        map("labels"),
        map("annotations"),
        list("ownerReferences", OWNER_REFERENCE),
        texts("finalizers"),
        list("managedFields", MANAGED_FIELDS_ENTRY),
    ],
);

const OWNER_REFERENCE: Fields = &[
    text("apiVersion"),
    text("kind"),
    text("name"),
    text("uid"),
    boolean("controller").optional(),
    boolean("blockOwnerDeletion").optional(),
];

const MANAGED_FIELDS_ENTRY: Fields = &[
    text("manager"),
    text("operation"),
    text("apiVersion"),
    timestamp("time"),
    text("fieldsType"),
    raw("fieldsV1"),
    text("subresource"),
];

/// A reference by name alone.
pub const NAME: Fields = &[text("name")];
/// A reference by name and namespace.
pub const NAME_AND_NAMESPACE: Fields = &[text("name"), text("namespace")];
