//! The host's own code for JSON, filters, selectors and lookups. The SDK compiles the same files, so that its dispatch
//! and its test host cannot differ from the real host.
#![allow(dead_code, unused_imports, reason = "some of this code serves only the host")]

#[path = "../../../host/common/filter.rs"]
pub(crate) mod filter;
#[path = "../../../host/common/json/mod.rs"]
pub(crate) mod json;
#[path = "../../../host/common/kinds.rs"]
pub(crate) mod kinds;
#[path = "../../../host/common/listed.rs"]
pub(crate) mod listed;
#[path = "../../../host/common/lookup.rs"]
pub(crate) mod lookup;
#[path = "../../../host/common/release.rs"]
pub(crate) mod release;
#[path = "../../../host/common/selector.rs"]
pub(crate) mod selector;
#[path = "../../../host/common/text.rs"]
pub(crate) mod text;
