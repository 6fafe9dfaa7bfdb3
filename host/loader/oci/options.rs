//! The settings of one pull or push.

use std::path::PathBuf;

use crate::{model::Size, sandbox::Sandbox};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// Allows a registry that has no TLS. One on loopback always may.
    pub plain_http: bool,
    /// The largest component to download.
    pub max_size: Size,
    /// A folder for the last copy of each reference. Without one, every fetch is a download.
    pub cache: Option<PathBuf>,
}

impl Options {
    pub fn new(sandbox: &Sandbox, plain_http: bool) -> Self {
        Self { plain_http, max_size: sandbox.limits().component_size, cache: sandbox.cache_folder().map(Into::into) }
    }
}
