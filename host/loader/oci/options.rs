//! The settings of one pull or push.

use std::path::PathBuf;

use super::key::PublicKey;
use crate::{model::Size, sandbox::Sandbox};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// Allows a registry that has no TLS. One on loopback always may.
    pub plain_http: bool,
    /// The largest component to download.
    pub max_size: Size,
    /// A folder for the last copy of each reference. Without one, every fetch is a download.
    pub cache: Option<PathBuf>,
    /// If there are any, one of them must have signed what is pulled.
    pub keys: Vec<PublicKey>,
}

impl Options {
    pub fn new(sandbox: &Sandbox, plain_http: bool) -> Self {
        let cache = sandbox.cache_folder().map(Into::into);
        Self { plain_http, max_size: sandbox.limits().component_size, cache, keys: Vec::new() }
    }
}
